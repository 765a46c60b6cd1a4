# shellcheck shell=bash
# needs: root host
# timeout: 180
# The examples give what a workload knows that it did, while a bystander does the same beside it.
mkdir aside
cp "$WORKLOADS/chores" aside/bystander
(cd aside && while [[ -d $PWD && ! -e ../done ]]; do
	for kind in remove talk pages allocate; do ./bystander $kind; done
	./bystander 'a bystander'
	sleep 0.05
done) &

# example NAME COMMAND [ARGUMENT...]
example() {
	run stap "$SOURCE/examples/$1.stp" -c "$2" "${@:3}"
	[[ $STATUS$ERR == 0 && $OUT != *bystander* ]] || fail "$1.stp" "status $STATUS" "$ERR" "$OUT"
}

# near NAME GOT TRUTH: the truth is taken before the process exits, and counts from its fork.
near() {
	check_equal "$1" "$(($2 > $3 * 8 / 10 && $2 < $3 * 12 / 10 ? $3 : $2))" "$3"
}

example file-top 'chores files' -G shown=3000 1000
check_equal 'file-top.stp, copies' "$(awk 'NR > 1 && NR < 5 { print $2, $3, $4 }' <<<"$OUT")" "7560 9000 $PWD/source
0 7000 $PWD/copied
0 500 $PWD/sent"
check_equal 'file-top.stp, many files' "$(grep -cE " 0 +3 $PWD/many/" <<<"$OUT")" 2500

example file-removals 'chores remove' -G failures=1
check_equal file-removals.stp "$(cut -c25- <<<"${OUT//$PWD/}")" 'ACTION PATH
rename "/folder/old" to "/new\nline"
rename "/new\nline" to "/folder/last"
remove "/absent": ENOENT
remove "/folder/last"
remove "/folder"'

example tcp-connections 'chores talk'
check_equal tcp-connections.stp \
	"$(awk -v server="127.0.0.1:$(<truth)" 'NR > 1 { print $2, $3 == server, $4 == server, $6, $7 }' <<<"$OUT" | sort)" \
	$'chores 0 1 300 20\nchores 1 0 20 300'

example exec-snoop $'chores "two\nlines"'
check_match exec-snoop.stp "$OUT" "^[^"$'\n'"]*"$'\n'" *[0-9]+ +[0-9]+ +$UID .*chores two\\\\nlines\$"

example page-faults 'chores pages'
near page-faults.stp "$(awk '$1 == "chores" { print $2 + $3 }' <<<"$OUT")" "$(<truth)"

example run-queue-latency 'chores doze'
near run-queue-latency.stp "${OUT%% *}" "$(<truth)"

# Of the fourteen calls of malloc for that size, seven are freed.
example malloc-sizes 'chores allocate'
check_match malloc-sizes.stp "$OUT" $'\n *524288 \\|@* +14\n'

# With -x, a process and its children.
mkfifo go
sh -c ': >ready; read word <go; chores remove; :' &
target=$!
wait_for test -e ready
stap "$SOURCE/examples/file-removals.stp" -x $target -o removals &
tracer=$!
wait_for test -s removals
echo >go
wait $target
kill -INT $tracer
wait $tracer
check_equal "-x" "$(grep -c ' chores ' removals) $(grep -c bystander removals)" '4 0'
: >'done'
wait
