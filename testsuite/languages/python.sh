# shellcheck shell=bash
# needs: root slow
# timeout: 120
# Python's frames, judged by its own traceback.  PYTHON names another interpreter.
# shellcheck source=testsuite/lib/profiles.sh
. "$SOURCE/testsuite/lib/profiles.sh"
# A copy, so that the probes touch no other process.
[[ -n ${PYTHON:-} ]] || { cp /usr/bin/python3 . && PYTHON=$PWD/python3; }
chain="$PYTHON -S $HERE/data/chain.py"

run stap -c "$chain traced" -e 'probe syscall.getppid { if (pid() == target()) print(sprint_ubacktrace()) }'
check_equal "functions, files and lines" "$(grep -E '(\.py|>):[0-9]+\]$' <<<"$OUT" | grep -v '^traced ')" "$ERR"
check_match "in order among the native frames" "$OUT" $'^getppid.*\ntraced .*\ngröße .*\nShop.outer .*Py_BytesMain.*\n_start'
check_no_match "the loop does not show" "$OUT" '_PyEval_EvalFrameDefault'

run stap -c "$chain traced" -e 'global calls, seen, place
probe syscall.getppid {
	if (pid() != target()) next
	calls += isinstr(folded_ubacktrace(), ";größe;traced;")
	seen += sprint_ubacktrace() =~ "\nShop.outer \\[chain.py:[0-9]+\\]\n"
	for (n = 0; address = ustack(n); n++) if (usymname(address) == "größe") place = usymfileline(address)
}
probe end { printdln(" ", calls, seen, place) }'
check_equal "a kernel handler decides on them" "$OUT" "2 2 $HERE/data/chain.py:$(grep -nx '    work()' "$HERE/data/chain.py" | cut -d: -f1)"

check_profile "a profile" spin ';<module>;.*;generate;Shop.outer;.*;größe;spin;' "$chain spin 1.5"

$chain hang >state &
sleeper=$!
wait_for grep -qs asleep state
wait_for grep -q '^State:.S' "/proc/$sleeper/status"
run stap -T 1 -x $sleeper --example off-cpu.stp
check_match "a thread that was asleep already" "$OUT$ERR" '^python[^;]*;_start;.*;Shop.outer;.*;größe;hang;.*;clock_nanosleep[; ][^ ]* ?[0-9]{6,}$'
kill $sleeper

readelf -n "$PYTHON" | grep -q function__entry || exit 0
run stap -c "$chain traced" -e '
probe python3.module("chain").function("outer") { println("call ", funcname) }
probe python3.module("chain").function("gr*").return { println("return ", funcname) }
probe python3.module("thread*").function("join@threading.py") { joins++ }
global joins
probe end { println(joins) }'
check_equal "probes on its functions" "$OUT" $'call outer\nreturn größe\ncall outer\nreturn größe\n1'
