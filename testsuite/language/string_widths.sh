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

# A key that is read from a process is the same whether it fits or is cut.
for length in 0 6 7 8 62 63 64 65 600; do
	text=$(printf '%*s' $length '' | tr ' ' k)
	run stap --runtime=bpf -c "greet ${text@Q}" -e 'global seen
		probe process.function("greet") { seen[user_string(pointer_arg(1))]++; seen[user_string_n(pointer_arg(1), 70)]++ }
		probe end { foreach (key in seen) println(strlen(key), " ", seen[key]) }'
	check_equal "a key of $length bytes" "$OUT $(grep -c ' cut to ' <<<"$ERR" | sed 's/^[1-9]/cut/')" \
		"$((length < 63 ? length : 63)) 2 $( ((length > 63)) && echo cut || echo 0)"
done
