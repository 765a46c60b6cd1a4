# shellcheck shell=bash
# needs: stock slow 6.1
# Maps leave room in a control group that is nearly full.
group=/sys/fs/cgroup/full
mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir $group && echo 128M >$group/memory.max
in_group() { sh -c 'echo $$ >$0/cgroup.procs && exec "$@"' $group "$@"; }

# with_array ENTRIES: about 1 KB each.
with_array() {
	run in_group stap -c 'trigger 3' -e "global a[$1] probe process.function(\"trigger\") { a[0] <<< 1 }
		probe end { println(@hist_log(a[0])[65]) }"
}

with_array 40000
check_output "an array that fits is made" 3

in_group dd if=/dev/zero of=/dev/shm/ballast bs=1M count=100 status=none
with_array 40000
check_error "one that does not fit beside the others is refused" "MiB is available.*global 'a'"
with_array 7000
check_output "copies for each CPU are given up" 3
check_match "nobody was killed" "$(<$group/memory.events)" 'oom_kill 0'
rm /dev/shm/ballast
wait_for rmdir $group 2>/dev/null
