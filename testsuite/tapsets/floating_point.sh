# shellcheck shell=bash
# needs: root host
require python3
python3 "$HERE/data/floating_point.py"

sums='function plain(x) { return fp_eq(x, x) ? x : 0xfff8 << 48 }
function calculate(a, b) {
	printf("%x %x %x %x %x %x %x %x %x %x %x %x %x %x %x\n", fp_add(a, b), fp_sub(a, b),
		fp_mul(a, b), fp_div(a, b), fp_rem(a, b), fp_sqrt(a), long_to_fp(a),
		plain(fp32_to_fp64(a >>> 32)), fp_eq(a, b), fp_lt(a, b), fp_le(a, b),
		fp_to_long(a, 0, 0), fp_to_long(a, 1, 0), fp_to_long(a, 2, 0), fp_to_long(a, 3, 0))
}'

run stap operands.stp -E "$sums" -E 'probe oneshot { foreach (n in left) calculate(left[n], right[n]) }'
check_output 'in the interpreter' "$(<answers)"

run stap operands.stp -E "$sums" -c "trigger $(grep -c '' answers)" \
	-E 'probe process.function("trigger") { calculate(left[long_arg(1)], right[long_arg(1)]) }'
check_output 'in the kernel' "$(<answers)"

run stap -e 'function show(text, digits) { println(fp_to_string(string_to_fp(text), digits)) }
probe oneshot {
	show("3.14159", 3) show("-0.00001", 8) show("9.9996", 3) show("2.5", 0) show("1e-3", 4)
	show("+12.5E+2", 1) show("0.5", 20) show("1e400", 2)
	printf("%x\n", string_to_fp("0.1"))
	try { show("1.5x", 1) } catch (message) { println(message) }
}'
check_output 'text' "$(LC_ALL=C printf '%.3f\n%.8f\n%.3f\n%.0f\n%.4f\n%.1f\n%.20f\n' \
	3.14159 -0.00001 9.9996 2.5 1e-3 1250 0.5)
inf
3fb999999999999a
not a floating-point number: 1.5x"
