# shellcheck shell=bash
# needs: root slow
# Go's frames, judged by its own traceback.
# shellcheck source=testsuite/lib/profiles.sh
. "$SOURCE/testsuite/lib/profiles.sh"
start='^runtime.goexit[.abi0]*;runtime.main;main.main;main.outer;main.inlined;main.inner;'

for program in goroutines{,-stripped,-moved}; do
	[[ -z $GUEST || $program == *stripped ]] || continue
	run stap -c "$program traced" -e 'probe process.function("main.mark") { print_ubacktrace_fileline() }'
	check_equal "$program: names and lines" "$(sed -nE '3,$s/^ 0x[0-9a-f]+ : ([^+ ]+)[^ ]* at [^ ]*\/([^/ ]+) .*/\1 \2/p' <<<"$OUT" | grep -v goexit)" "$ERR"

	run stap -c "$program traced" -e 'probe process.function("runtime.callers.func1") { println(folded_ubacktrace()) }'
	check_match "$program: through systemstack" "${OUT##*$'\n'}" "${start}main.traced;runtime.Callers;runtime.callers;runtime.systemstack[.abi0]*;runtime.callers.func1$"

	run stap -c "$program foreign" -e 'probe process.function("main.mark") { println(folded_ubacktrace()) }'
	check_match "$program: to C and back" "$OUT$ERR" "${start}.*runtime.cgocall;.*runtime.asmcgocall[.abi0]*;(inC|\[$program\]);.*crosscall2;runtime.cgocallback.*main.calledBack;main.inner;main.mark$"

	run stap -c "$program grow" -e 'probe process.function("runtime.copystack") { println(folded_ubacktrace()) }'
	check_match "$program: from a stack that grows" "$(grep deep <<<"$OUT")" "${start}main.main.func[0-9];main.deep;runtime.morestack[.abi0]*;runtime.newstack;runtime.copystack$"

	run stap -c "$program fault" -e 'probe process.function("main.mark") { println(folded_ubacktrace()) }'
	check_match "$program: from a fault" "$OUT$ERR" "${start}main.fault;main.load;runtime.sigpanic;.*runtime.gopanic;.*main.fault.func1;main.mark$"

	check_profile "$program: a profile" main.spin "${start}main.spin;" "$program spin"
done
