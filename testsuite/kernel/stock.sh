# shellcheck shell=bash
# shellcheck disable=SC2016
# needs: stock

if grep -qw init_task /proc/kallsyms; then
	run stap -e 'global hits probe kernel.function("finish_task_switch") { hits++ }
		probe kernel.data("vm_swappiness").rw { if (execname() == "cat") watched = 1 } global watched
		probe begin { println(@var("vm_swappiness"), " ", kernel_string(@var("init_task")->comm)) }
		probe end { printdln(" ", hits > 0, watched) }' -c 'cat /proc/sys/vm/swappiness'
	most=$(</proc/sys/vm/swappiness)
	check_output "globals, a watchpoint and a compiler's clone" "$most swapper/0"$'\n'"$most"$'\n1 1'

	run stap -p2 -e 'probe begin { println(@var("sysctl_nr_open")) }'
	check_error "a global's type may need DWARF" "BTF lacks the type of 'sysctl_nr_open'"
else
	run stap -p2 -e 'probe begin { println(@var("pid_max")) }'
	check_error "a kernel that lists no variables" "built without CONFIG_KALLSYMS_ALL"
fi

run stap -p2 -e 'probe kernel.function("finish_task_switch") { println($prev) }'
check_error "a clone's parameter is refused" "compiler changed the parameters.*linux-image-.*-dbg"

run stap -e 'global seen probe module("overlay").function("ovl_lookup").return {
	if (pid() == target()) seen[@entry(kernel_string($dentry->d_name->name)), pp()] = @defined(
		@cast(0, "ovl_fs")->numlayer) }' -c "rm -f $PWD/absent"
check_output "a module's function and types" \
	'seen["absent","module("overlay").function("ovl_lookup").return"]=1'

address=0x$(grep -m 1 -w ksys_write /proc/kallsyms | cut -d ' ' -f 1)
run stap -g -e 'global bytes probe kernel.statement($1).absolute {
	if (pid() == target()) bytes += register(%( arch == "arm64" %? "x2" %: "rdx" %)) }' "$address" -c 'kernel_calls 1 10'
check_output "an absolute address" bytes=55
