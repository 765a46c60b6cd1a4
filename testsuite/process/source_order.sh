# shellcheck shell=bash
# needs: root
# Handlers on one instruction run in source order, however each of them names it.
# handlers POINT...: each notes its number.
handlers() {
	echo 'global order probe end { println(order) }'
	for ((turn = 1; turn <= $#; turn++)); do
		echo "probe ${!turn} { order .= \"$turn\" }"
	done
}
cp "$WORKLOADS/watched" own
ln own link

touch go
run stap -c './own wait' -e "$(handlers 'process.'{function,mark,function,mark}'("step")')"
check_output "a function and a guarded marker" $'probed\n123412341234'

for ending in '' .return; do
	step="function(\"step\")$ending"
	run stap -c './own wait' -e "$(handlers 'process("./'{own,link,own}"\").$step")"
	check_output "hard links$ending" $'probed\n123123123'

	for option in '' -x; do
		rm ready go
		./own wait >/dev/null &
		wait_for test -e ready
		run stap ${option:+"$option" $!} -e "$(handlers "process("{$!,\"./own\",$!}").$step")
			global released probe timer.ms(20) { if (!released++) system(\"touch go\") }
			probe process($!).end { exit() }"
		check_output "by process and by path$ending $option" 123123123
		wait
	done
done
