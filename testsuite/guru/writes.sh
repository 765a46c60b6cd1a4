# shellcheck shell=bash disable=SC2016
# needs: stock
run stap -g -c writable -e 'probe process.function("scale") {
	before = $options->level++
	$total *= before; $options->middle = -7; $options->table[$factor - 1] = -1
	set_user_string_n(&$options->name[0], 5, "afterwards"); set_user_short(&$options->table[2], 9)
	try { set_user_int(0, 1) } catch (why) { $options->low = why =~ "^write fault" ? 7 : 0 }
}'
check_output "memory" "22 1000 7 -7 3 after 4 -1 9"

run stap -g -c writable-plain -e 'probe process.function("scale") { $factor = 5 }'
check_output "a parameter in the frame" "50 100 1 2 3 before 4 5 6"

run stap -g -c writable -e 'probe process.function("scale") { $factor = -3; for (n = 0; n < 2; n++) $factor-- }
	probe process.function("scale").return { $return += 1 }'
if [[ $GUEST == unstable ]]; then
	check_output "registers" "-49 100 1 2 3 before 4 5 6"
else
	check_error "registers" "in a register.*Linux 6.18"
fi

run stap -c writable -e 'probe process.function("scale") { $total = 1 }'
check_error "a write needs -g" "need stap -g: identifier '.total' at <input>:1:35"
run stap -c writable -e 'probe process.function("scale") { set_user_int(&$total, 1) }'
check_error "so do the functions" "unless -g.*set_user_int"
run stap -g -p2 -e 'probe kernel.function("vfs_read") { $file->f_pos = 0 }'
check_error "the kernel's memory" "does not let BPF change its own memory"
