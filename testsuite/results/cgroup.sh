# shellcheck shell=bash disable=SC2016
# needs: stock
mkdir groups && mount -t cgroup2 none groups && mkdir -p groups/{ours/below,theirs}
cat >work <<'END'
for place in ours:2 ours/below:30 theirs:400; do
	echo $$ >"groups/${place%:*}/cgroup.procs" && trigger "${place#*:}"
done
END
script="global n probe process(\"$WORKLOADS/trigger\").function(\"trigger\") { n++ } probe end { println(n) }"

run stap --cgroup /ours -e "$script" -c 'sh work'
check_output "a script sees a cgroup and those below it" 32

sleep 1000 &
echo $! >groups/theirs/cgroup.procs
stap -p4 -m confined --cgroup groups/ours -e "$script" >/dev/null
run stapbpf --cgroup $! -c 'sh work' confined.bo
check_output "or that of a process" 400
run stapbpf confined.bo
check_error "such a module never runs unconfined" 'translated with --cgroup'
run stap --cgroup nowhere -e "$script"
check_error "an unknown cgroup" 'cannot use the cgroup .*nowhere: No such file'
kill $! && wait
rmdir groups/{ours/below,ours,theirs} && umount groups
