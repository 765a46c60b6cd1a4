# shellcheck shell=bash
# needs: root host
# The kernel gives a new task the address of one that has ended.  That makes no stranger ours.
cp "$WORKLOADS/records" .
./records abandon 4000 &
run stap -c './records abandon 4000' -e 'global calls
probe process.function("leave_thread") { calls[pid() == target()]++ }'
wait
check_output "threads that come and go beside the target's are not counted" 'calls[1]=8000'
