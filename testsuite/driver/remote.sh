# shellcheck shell=bash
# shellcheck source=testsuite/driver/data/remote_checks.sh
source "$HERE/data/remote_checks.sh"
hello='probe oneshot { println(remote_id(), remote_uri()) }'
run stap -e "$hello"
check_output "without --remote" -1

for url in '' -oOption=x 'a b' libvirt://domain unix:/path ssh:// user@; do
	run stap --remote="$url" -e "$hello"
	check_error "--remote '$url' is refused" 'is not supported: write'
done
run stap --remote direct: -p4 -e "$hello"
check_error "-p4" 'cannot be used with --remote'
run stap --serve-remote < <(printf 'version\0001\0\0word\0')
check_error "a request cut short" 'cut short'
run stap --serve-remote < <(printf 'version\00099\0\0')
check_error "a request from another release" 'another release'

mkdir scratch
TMPDIR=$PWD/scratch check_remotes direct: direct:
