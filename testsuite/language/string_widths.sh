# shellcheck shell=bash
# needs: root
# Text from a traced program is whole, and storage is only as wide as what can reach it.
path=$(printf '/%084d/leaf' 0)
for runtime in kernel bpf; do
	run stap --runtime=$runtime -e 'probe syscall.chdir {
		if (pid() == target()) { p = user_string($filename); printdln(" ", strlen(p), p =~ "leaf$") } }' \
		-c "sh -c 'cd $path 2>/dev/null; true'"
	check_output "a path is whole under --runtime=$runtime" '90 1'
done

run stap -e 'global seen
	probe syscall.chdir { if (pid() == target()) seen[user_string($filename)]++ }
	probe end { foreach (p+ in seen) println(substr(p, 86, 9), seen[p]) }' \
	-c "sh -c 'cd ${path}a 2>/dev/null; cd ${path}b 2>/dev/null; true'"
check_output "paths that differ late are two keys" $'leafa1\nleafb1'

code() { stap -p3 "$@" -e 'global a, own = "cat"; probe syscall.read { if (execname() != own) a[execname()]++ }'; }
check_equal "short text costs the same in either mode" "$(code)" "$(code --runtime=bpf)"
