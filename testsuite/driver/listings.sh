# shellcheck shell=bash disable=SC2016
mkdir tapsets
cat >tapsets/fruit.stp <<'END'
probe fruit.pear = begin { weight = 2 }
probe fruit.apple = begin, end? { weight = 1; colour = "red" }
function peel:string(fruit:string, times:long) { return fruit }
function _inner() {}
private function secret() {}
END
run stap -I tapsets -l 'fruit.*'
check_output "-l" $'fruit.apple\nfruit.pear'
run stap -I tapsets -L 'fruit.p*'
check_output "-L" 'fruit.pear weight:long'
run stap -l 'fruit.*'
check_equal "no match" "$STATUS $OUT$ERR" '1 '

run stap -I tapsets --dump-functions
check_equal "--dump-functions" "$(grep -E '^(peel|_inner|secret|pid):' <<<"$OUT")$ERR" \
	$'peel:string (fruit:string, times:long)\npid:long ()'
run stap -I tapsets --dump-probe-aliases
check_equal "--dump-probe-aliases" "$(grep '^fruit' <<<"$OUT")$ERR" \
	$'fruit.apple = begin, end?\nfruit.pear = begin'
run stap --dump-probe-types
check_match "--dump-probe-types" "$OUT" $'^begin\n.*\ntimer\\.ms\\(number\\)\n'
check "which is sorted and unique" env LC_ALL=C sort -cu <<<"$OUT"

run stap --check-system
check_match "--check-system" "$STATUS $OUT" "^0 Kernel +$(uname -r | tr + .).*Lockdown.*Capabilities"

run stap -p1 --example syscall-errors
check_match "--example" "$OUT" '# file .*/examples/.*syscall-errors\.stp'
run stap --example syscall-erors.stp
check_error "an unknown example" 'no example.*similar: syscall-errors\.stp'

# shellcheck source=translator/driver/completion.bash
source "$SOURCE/translator/driver/completion.bash"
# completes PREVIOUS WORD WANTED: a WORD that starts with a quote is within it.
completes() {
	COMP_WORDS=(stap "$1" "$2") COMP_CWORD=2
	_bpftap_stap stap "${2#\'}" "$1"
	check_equal "completing $1 $2" "$(printf '%s|' "${COMPREPLY[@]}")" "$3"
}
touch script.stp script.txt
completes stap scr 'script.stp|'
completes stap --dump-probe '--dump-probe-types|--dump-probe-aliases|'
completes --example syscall-err 'syscall-errors.stp|'
completes stap -DMAXSTR '-DMAXSTRINGLEN=|'
completes -D MAXSTR 'MAXSTRINGLEN=|'
completes -l syscall.getppi 'syscall.getppid|syscall.getppid.return|'
completes -l "'kernel.tra" 'kernel.trace("|kernel.tracepoint("|'
completes -L "'timer.ms(10).ran" 'timer.ms(10).randomize(|timer.ms(10).randomize( |'
completes -l "'process(\"trigger\").function(\"trigg" 'process("trigger").function("trigger")|'
completes -l "'kernel.trace(\"sched_swit" 'kernel.trace("sched_switch")|'
completes -e "'global n probe begin, onesh" \
	'global n probe begin, oneshot|global n probe begin, oneshot |'

for command in 'trigger 3' "'$WORKLOADS/trigger' 3" 'A=1 trigger 3 | cat'; do
	run stap -c "$command" -l 'process.function("trigger")'
	check_match "-c $command names the program" "$OUT" '^process\(".*/trigger"\)\.function\("trigger'
done
