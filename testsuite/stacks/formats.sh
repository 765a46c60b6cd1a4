# shellcheck shell=bash
# needs: root
# The texts of the user functions, against what nm and addr2line say of a program at a fixed address.
program=$(realpath "$WORKLOADS/scenes-fixed")
run stap -e '
probe process.function("mark") {
	print_ubacktrace(); println("--")
	print_ubacktrace_brief(); println("--")
	print(sprint_ubacktrace()); println("--")
	print_ubacktrace_fileline(); println("--")
	println(folded_ubacktrace()); println("--")
	println(ucallers(1)); println("--")
	back = ustack(1)
	printf("%p %p %d\n", uaddr(), back, ustack(100)); println("--")
	printf("%s|%s|%s|%s|%s\n", usymname(back), usymdata(back), umodname(back), probefunc(), usymname(1))
	printf("%s|%s|%s\n", usymfileline(back - 1), usymfile(back - 1), usymline(back - 1)); println("--")
	print_ustack(ubacktrace()); println("--")
	print(sprint_usyms(sprintf("junk %p %x", uaddr(), back)))
	print(sprint_usyms(ustack_top(ubacktrace(), 2))); println("--")
	try { umodname_of_nothing = umodname(8) println(umodname_of_nothing) } catch { println("error") }
}' -c "$program inlined"
check_equal 'no warning' "$STATUS$ERR" 0
parts=()
rest=$OUT$'\n--\n'
while [[ -n $rest ]]; do
	parts+=("${rest%%$'\n--\n'*}")
	rest=${rest#*$'\n--\n'}
done

hex() { printf '0x%x' "$1"; }
symbols=$(nm -S "$program")
read -r mark mark_size _ < <(grep ' mark$' <<<"$symbols")
read -r host host_size _ < <(grep ' has_inlined$' <<<"$symbols")
mark=$(hex "0x$mark") mark_size=$(hex "0x$mark_size") host_size=$(hex "0x$host_size")
back=$(hex "0x$(objdump -d --disassemble=has_inlined "$program" | sed -n '/\(call\|bl\)\s.*<mark>/{n;s/^ *\([0-9a-f]*\):.*/\1/p}')")
offset=$(hex $((back - 0x$host)))
file=$(addr2line -e "$program" "$mark") && file=${file%:*}
line() { grep -n "line: $1" "$SOURCE/testsuite/workloads/stacks/scenes.c" | cut -d: -f1; }
starts() { check_equal "$1" "${2:0:${#3}}" "$3"; }

starts print_ubacktrace "${parts[0]}" " $mark : mark+0x0/$mark_size [$program]
 $back : has_inlined+$offset/$host_size [$program]"
check_match 'print_ubacktrace: to the end' "${parts[0]}" ' : _start\+0x[0-9a-f]+/0x[0-9a-f]+ \[[^]]*\]$'
starts print_ubacktrace_brief "${parts[1]}" " mark+0x0
 has_inlined+$offset
 main+0x"
starts sprint_ubacktrace "${parts[2]}" "mark+0x0 [scenes-fixed]
has_inlined+$offset [scenes-fixed]"
starts print_ubacktrace_fileline "${parts[3]#*$'\n'}" " $back : inlined_inner at $file:$(line inner) (inlined)
 $back : inlined_outer at $file:$(line outer) (inlined)
 $back : has_inlined+$offset/$host_size at $file:$(line host) [$program]"
check_match folded_ubacktrace "${parts[4]}" '^_start;.*;main;has_inlined;inlined_outer;inlined_inner;mark$'
check_equal ucallers "${parts[5]}" "$mark $back "
check_equal 'uaddr and ustack' "${parts[6]}" "$mark $back 0"
check_equal 'names and lines' "${parts[7]}" \
	"has_inlined|has_inlined+$offset/$host_size [$program]|$program|mark|0x1
$file:$(line inner)|$file|$(line inner)"
check_equal print_ustack "${parts[8]}" "${parts[0]}"
two=$(head -n 2 <<<"${parts[2]}")
check_equal 'lists of addresses, and ustack_top' "${parts[9]}" "$two"$'\n'"$two"
check_equal 'umodname of nothing' "${parts[10]}" error
