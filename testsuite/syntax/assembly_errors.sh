# shellcheck shell=bash disable=SC2016
while IFS='|' read -r code message; do
	run stap -g -p2 -e "function f:long(n:long) %{ /* bpf */
$code
%} probe begin { println(f(1)) }"
	check_error "$code" "^semantic error: $message"
done <<'END'
move $$, 1|invalid bpf embeddedcode opcode: assembly 'move' at <input>:2:1
0x95, -, -, -, -|invalid bpf embeddedcode opcode
mov $$, n|invalid bpf register.*'n' at <input>:2:9
mov r11, 1|invalid bpf register
mov r10, 1|invalid bpf register: only r0 to r9
mov $ctx, 1|invalid bpf register: only r0 to r9
mov $$|.*wrong operands
mov $$ 1|.*expected ',' or ';'
ldxw $$, [$n+8|.*expected '\]'
ldxw $$, [$n+40000]|this field must be from -32768 to 32767
add $$, 0x100000000|this field must be from
lsh32 $$, 32|this field must be from 0 to 31
div $$, 0|division by 0
0xb7, $$, $n, -, 1|this opcode does not use this field
ja nowhere|undefined label
jeq $n, 1, 2|expected the name of a label
again: jeq $n, 1, again|assembly can only jump forward
twice: label twice|duplicate label
alloc $p, 100000|expected a size from 0 to 512
call $$, ktime_get_nz|unknown BPF helper \(similar: ktime_get_ns
call $$, get_prandom_u32, 1, 2, 3, 4, 5, 6|a BPF helper takes at most 5
call -, printf, "%d %d", $n|the format takes 2 values, but is given 1
call -, printf, $n|expected a literal format
terminate 1|.*expected 'terminate'
END
