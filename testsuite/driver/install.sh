# shellcheck shell=bash
# needs: root host
# What was built is installed under another name, and then moved.
require make
run env -u MAKEFLAGS make -s -C "$BUILD" -o Makefile install DESTDIR="$PWD/staged here" 'transform=s/^/bpf-/'
check_equal "make install" "$STATUS" 0
program=$(find 'staged here' -name bpf-stap -type f -perm -u+x)
mv "${program%/bin/bpf-stap}" moved
for file in bin/bpf-stapbpf share/man/man1/bpf-stap.1 share/bpftap/tapsets/.index; do
	check "$file is installed" test -s "moved/$file"
done
check_equal "completion is for that name" "$(tail -n 1 moved/share/bash-completion/completions/bpf-stap)" \
	'complete -F _bpftap_stap bpf-stap'

run moved/bin/bpf-stap -e 'probe oneshot { println(substr("installed", 0, 7), syscall_name(0)) }'
check_output "it runs" installread
run moved/bin/bpf-stap -p1 --example syscall-errors
check_match "it has its own examples" "$OUT" "# file $PWD/moved/share/bpftap/examples/"
check_equal "and every tapset" "$(moved/bin/bpf-stap --dump-functions 2>&1)" "$(stap --dump-functions)"

find moved/share/bpftap/tapsets -type f -delete
run moved/bin/bpf-stap -e 'probe begin { exit() }'
check_error "without its tapsets, it says where it looked" "none in $PWD/moved/share/bpftap/tapsets"
