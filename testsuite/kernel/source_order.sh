# shellcheck shell=bash disable=SC2016
# needs: stock
# Handlers on one kernel function run in source order, whichever hook each would have had alone.
# in_order NAME [POINT VALUE]...
in_order() {
	local name=$1 script='global order, sum' wanted=''
	for ((turn = 1; $# > 1; turn++)); do
		script+="
		probe $2 { if (pid() == target() && ppfunc() == \"ksys_write\") { sum += $3; order .= \"$turn\" } }"
		wanted+=$turn
		shift 2
	done
	run stap -c /bin/echo -e "$script"' probe end { println(order, " ", sum != 0) }'
	check_output "$name" $'\n'"$wanted 1"
}

for ending in '' .return; do
	named="kernel.function(\"ksys_write\")$ending"
	matched="kernel.function(\"ksys_*\")$ending"
	kprobe="kprobe.function(\"ksys_write\")$ending"
	in_order "by name and by wildcard$ending" "$named" 1 "$matched" 1 "$named" 1
	in_order "with and without registers$ending" "$named" 1 "$named" 'register("sp")' "$named" 1 "$kprobe" 1
done
in_order "with saved values and different room" "$named" '@entry($count)' "$named.maxactive(50)" '$return' \
	"$kprobe" '@entry(ulong_arg(3))' "$named.maxactive(5)" 1

run stap -c /bin/echo -e 'global entered
probe kernel.function("ksys_write") { entered[tid()]++ }
probe kernel.function("ksys_write").return { if (pid() == target()) print(@entry(entered[tid()])) }
probe kernel.function("ksys_write").return { if (pid() == target()) println(2) }'
check_output "@entry comes after an earlier handler of the entry" $'\n12'
