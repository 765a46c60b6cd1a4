# shellcheck shell=bash disable=SC2016
# needs: stock
# Stacks and control groups of tasks, against what /proc says.
mkdir groups
mount -t cgroup2 none groups
mkdir -p groups/outer/inner.scope
sleep 600 &
sleeper=$!
echo $sleeper >groups/outer/inner.scope/cgroup.procs
until grep -qs nanosleep /proc/$sleeper/stack; do sleep 0.1; done

report="task = pid2task($sleeper); printdln(\" \", cgroup_path(task), cgroup_id(task), cgroup_path())
	print_syms(task_backtrace(task))"
for point in oneshot 'process.function("trigger")'; do
	run stap -e "probe $point { $report }" -c trigger
	check_equal "control groups in $point" "$(head -1 <<<"$OUT")" \
		"/outer/inner.scope $(stat -c %i groups/outer/inner.scope) /"
	# /proc leaves out the scheduler's own frames.
	check_equal "the stack of a sleeper in $point" \
		"$(grep -oE '[a-zA-Z0-9_.]+\+0x[0-9a-f]+' <<<"$OUT" | tail -n "$(wc -l </proc/$sleeper/stack)")" \
		"$(cut -d ' ' -f 2 /proc/$sleeper/stack | cut -d / -f 1)"
	check_match "which starts in the scheduler" "$OUT" $'^[^\n]*\n[^\n]*__s(chedule|witch_to)\\+'
done
kill $sleeper
wait $sleeper
rmdir groups/outer/inner.scope groups/outer
umount groups

run stap -e 'probe process.function("trigger") { println(strftime_utc("%c", 1234567890 + int_arg(1)), " ", ipv6_ntop(0x120, 1 << 56 + int_arg(1))) }' -c trigger
check_output "dates and addresses in the kernel" 'Fri Feb 13 23:31:30 2009 2001::1'
