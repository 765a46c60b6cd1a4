# shellcheck shell=bash
# needs: root x86_64
# Doing a return instruction's work in its probe shows neither to the program nor to other tracers.
counting() {
	echo "global calls probe process.function(\"$1\").return { calls++ } probe end { println(calls) }"
}

run stap -e "$(counting plain)" -c 'odd_returns plain'
case $GUEST in
unstable) way=direct ;;
6.*) way=stepped ;;
*) way=${OUT%% *} ;; # this machine's kernel may go either way
esac
check_output "a plain return is $way" "$way 1000"$'\n1000'

for scene in again:6 popping:1 wild:0 stepping:1; do
	run stap -e "$(counting "${scene%:*}")" -c "odd_returns ${scene%:*}"
	check_output "${scene%:*}: the program does what it does alone" \
		"$(odd_returns "${scene%:*}")"$'\n'"${scene#*:}"
done

# start_beside POINT ADDEND [OPTION]: another run, until stop_beside, which sets SUM.
start_beside() {
	rm -f beside
	stap "${@:3}" -o beside -e "global sum probe begin { println(\"ready\") }
	probe process(\"$PWD/own\").$1 { sum += $2 } probe end { println(sum) }" &
	wait_for grep -qs ready beside
}

stop_beside() {
	kill -INT $! && wait
	SUM=$(tail -n 1 beside)
}

cp "$WORKLOADS/odd_returns" own
start_beside 'function("plain").return' 'returnval()'
run stap -e "$(counting plain)" -c './own plain'
stop_beside
check_output 'two runs return once between them' "$way 1000"$'\n1000'
check_equal 'and both see each call' "$SUM" 500500

# The kernel runs the latest first, so the earlier tracer would get the changed registers.  A probe
# on a bare address takes guru mode, which stays in the guests.
[[ -n $GUEST ]] || exit 0
address=0x$(nm own | sed -n 's/ . plain_return$//p')
start_beside "statement($address)" "register(\"rip\") == $address" -g
run stap -e "$(counting plain)" -c './own plain'
stop_beside
check_output 'beside another tracer it is stepped' $'stepped 1000\n1000'
check_equal 'and that one sees the instruction' "$SUM" 1000

# A later tracer runs first, but the kernel plants its uretprobe after all have run.
start_beside 'function("plain").return' 1
events=/sys/kernel/tracing
printf 'r:odd/plain %s:%#x\n' "$PWD/own" $((address - 0x400000)) >>$events/uprobe_events
echo 1 >$events/events/odd/plain/enable
run ./own plain
fired=$(grep -c ' plain: ' $events/trace)
echo 0 >$events/events/odd/plain/enable
echo -:odd/plain >>$events/uprobe_events
stop_beside
check_equal 'a uretprobe on the instruction works too' "$STATUS ${OUT#* } $SUM $fired" '0 1000 1000 1000'
