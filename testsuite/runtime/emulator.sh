# shellcheck shell=bash
# needs: stock
# The emulated kernel survives attaching and detaching while another CPU runs the code in question.
dd if=/dev/zero of=/dev/null bs=1 &
neighbour=$!
for _ in {1..5}; do
	stap -e "probe syscall.read { if (pid() == $neighbour && !seen++) { println(name); exit() } }
		global seen"
done >seen
stap -e "probe kernel.function(\"vfs_read\") { if (pid() == $neighbour && !seen++) { println(\$count); exit() } }
	global seen" >>seen
kill "$neighbour"
check_equal "every run saw its event" "$(<seen)" $'read\nread\nread\nread\nread\n1'

run stap -e 'probe syscall.getppid { exit() }
	probe begin { system("grep Cpus_allowed: /proc/self/status"); exit() }'
check_output "stap is not left pinned" "$(grep Cpus_allowed: /proc/self/status)"
