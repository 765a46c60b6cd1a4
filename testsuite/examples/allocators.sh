# shellcheck shell=bash
# needs: 6.12
# timeout: 120
# The examples on malloc, with the system's libraries.
jemalloc=$(echo /usr/lib/*/libjemalloc.so.2)
[[ -f $jemalloc ]] || unsupported "libjemalloc2 is not installed"
for command in 'chores-shared allocate' "env LD_PRELOAD=$jemalloc chores-shared allocate"; do
	run stap -w "$SOURCE/examples/malloc-sizes.stp" -c "$command"
	check_match "malloc-sizes.stp: ${command%% *}" "$OUT" $'\n *524288 \\|@* +14\n'
	run stap -w "$SOURCE/examples/leaks.stp" -G shown=2 -c "$command"
	check_match "leaks.stp: ${command%% *}" "$OUT" \
		$'^7000021 bytes in 7 blocks\n[^\n]*lose_small.*\n2000003 bytes in 1 blocks\n[^\n]*lose_grown.*\n9[0-9]{6} bytes in all$'
done
