# shellcheck shell=bash
require readelf
stap -p4 -m hello -e 'global who = "world", times = 1
	probe oneshot { for (n = 0; n < times; n++) printf("hello %s\n", who) }' >/dev/null

run env SYSTEMTAP_TAPSET=/nowhere stapbpf hello.bo
check_output "a module runs without tapsets" 'hello world'
run stapbpf -o output hello.bo who=you times=2
check_equal "with its globals set" "$(<output)" $'hello you\nhello you'
run stapbpf hello.bo nobody=1
check_error "but only those that it has" "'nobody'"

run readelf --all --wide hello.bo
check_match "readelf reads it" "$STATUS$ERR $OUT" '^0 .*Linux BPF.*\.bpftap\.programs.* FUNC '

run stapbpf missing.bo
check_error "a missing file" "missing.bo.*No such file"
echo 'probe begin {}' >script.stp
run stapbpf script.stp
check_error "a script" 'script.stp: this is not a module'
run stapbpf "$(command -v readelf)"
check_error "a program" 'not for BPF'
run stapbpf .
check_error "a folder" 'not a regular file'

size=$(wc -c <hello.bo)
for length in 3 40 100 $((size / 2)) $((size - 1)); do
	head -c "$length" hello.bo >cut.bo
	run stapbpf cut.bo
	check_error "cut to ${length/$((size - 1))/all but one} bytes" '^ERROR: cut.bo: '
done

# overwrite SECTION OFFSET BYTE: copies the module to changed.bo with that byte in it.
overwrite() {
	local start
	start=$(readelf -SW hello.bo | sed -n "s/.* $1 *[A-Z]* *[0-9a-f]* \([0-9a-f]*\) .*/\1/p")
	cp hello.bo changed.bo
	printf %b "$3" | dd of=changed.bo bs=1 seek=$((0x$start + $2)) conv=notrunc status=none
}
for section in .text .bpftap.strings .bpftap.module .bpftap.globals .bpftap.initial; do
	overwrite $section 4 '\x5a'
	run stapbpf changed.bo
	check_error "a changed byte in $section" '^ERROR: changed.bo: the module is damaged'
done
overwrite .note.bpftap 20 '\x09'
run stapbpf changed.bo
check_error "another version" 'changed.bo: .*version 9.*translate the script again'

run stapbpf -c true -x 1 hello.bo
check_error "-c with -x" 'exclude each other'
run stapbpf
check_error "no module" 'no module'
