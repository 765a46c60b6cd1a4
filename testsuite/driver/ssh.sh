# shellcheck shell=bash disable=SC2016
# needs: root host
# --remote against an sshd of the test's own, on loopback.
require ssh ssh-keygen unshare
# shellcheck source=testsuite/driver/data/remote_checks.sh
source "$HERE/data/remote_checks.sh"

# The package is only unpacked, since installing it would start a service.
sshd=/usr/sbin/sshd
[[ -x $sshd ]] || sshd=$BUILD/openssh$sshd
if [[ ! -x $sshd ]]; then
	apt-get -qq download openssh-server 2>/dev/null && dpkg -x openssh-server_*.deb "$BUILD/openssh"
fi
[[ -x $sshd ]] || unsupported "sshd is not installed"

for key in host user stranger; do ssh-keygen -q -t ed25519 -N '' -f "$key"; done
mkdir bin scratch home
printf '%s\n' "root:x:0:0::$PWD/home:/bin/sh" 'sshd:x:65534:65534::/:/bin/false' >passwd
cat >sshd_config <<END
ListenAddress 127.0.0.1
HostKey $PWD/host
AuthorizedKeysFile $PWD/user.pub
PidFile $PWD/sshd.pid
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
SetEnv TMPDIR=$PWD/scratch
END

# sshd wants a user and a folder of its own, which only it gets to see.
has_settled() {
	[[ -s sshd.pid ]] || ! kill -0 "$server" 2>/dev/null
}
for _ in 1 2 3 4 5; do
	port=$((20000 + RANDOM % 10000))
	unshare --mount sh -c 'mount --bind passwd /etc/passwd && mount -t tmpfs tmpfs /run &&
		mkdir /run/sshd && exec "$@"' sh "$sshd" -D -e -f "$PWD/sshd_config" -p "$port" 2>sshd.log &
	server=$!
	wait_for has_settled
	[[ ! -s sshd.pid ]] || break
done
[[ -s sshd.pid ]] || unsupported "sshd did not start: $(<sshd.log)"
trap 'kill "$server"' EXIT

echo "test $(<host.pub)" >known_hosts
cat >ssh_config <<END
Host locked
IdentityFile $PWD/stranger
Host * !locked
IdentityFile $PWD/user
Host *
HostName 127.0.0.1
Port $port
HostKeyAlias test
UserKnownHostsFile $PWD/known_hosts
KexAlgorithms curve25519-sha256
IdentitiesOnly yes
BatchMode yes
END
printf '#!/bin/sh\nexec %q -F %q "$@"\n' "$(command -v ssh)" "$PWD/ssh_config" >bin/ssh
chmod +x bin/ssh
PATH=$PWD/bin:$PATH

check_remotes first "ssh://root@127.0.0.1:$port"

run stap --remote locked --remote first -e 'probe oneshot { println(remote_uri()) }'
check_error "a host that refuses us is named" 'ERROR: locked: ssh could not connect'
check_equal "and the other still runs" "$OUT" first
