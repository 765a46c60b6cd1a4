# shellcheck shell=bash
# needs: root
calls=300
run stap -c "swarm 1 $calls hop" -e '
probe begin { println("begin") }
probe process.function("hit") { println(long_arg(2)) }
probe end { println("end") }'
check_output "a thread that hops between CPUs prints in order" \
	"$(echo begin && seq 0 $((calls - 1)) && echo end)"

run stap -c "swarm 8 $calls" -e '
probe process.function("hit") {
	thread = long_arg(1); number = long_arg(2)
	for (piece = 0; piece < 3; piece++) printf("%d ", thread)
	if (number % 100) println(number)
	else if (usymname(uaddr()) == "hit") println(number)
}'
check_equal "lines printed in pieces stay whole, also when the handler is split" \
	"$(awk '$1 == $2 && $2 == $3 && NF == 4 && $4 == seen[$1]++' <<<"$OUT" | wc -l) $ERR" \
	"$((8 * calls)) "
