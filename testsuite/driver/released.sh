# shellcheck shell=bash
# A run keeps nothing of the files that translation has read.
# shellcheck disable=SC2016 # the script has variables of its own
run stap -e 'probe oneshot {
	println(&@cast(0, "struct record", @1)->count)
	system(sprintf("cd /proc/%d; (ls -l fd; cat maps) | grep -c -e workloads/specimens; :", stp_pid()))
}' "$WORKLOADS/specimens"
check_output 'neither open nor mapped' $'2\n0'
