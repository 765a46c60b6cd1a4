# shellcheck shell=bash disable=SC2016
# Each wrong script gets its own message, at the token that is to blame.

# refused NAME REGEX SCRIPT [OPTION...]
refused() {
	run stap -p2 "${@:4}" -e "$3"
	check_error "$1" "$2"
}

refused "unknown component" "mismatch \(similar: timer.*'tmer' at <input>:1:7" 'probe tmer.s(1) { exit() }'
refused "truncated point" 'truncated \(follow:.* s\(number\)' 'probe timer { exit() }'
refused "wrong kind of argument" 'expected: s\(number\)' 'probe timer.s("1") { exit() }'
refused "wildcard without a match" 'mismatch' 'probe timer.q* { exit() }'
refused "only optional points" 'no probes found' 'probe nothing? { exit() }'
refused "only empty probes" "has been elided.*no probes found" 'probe begin {}'
refused "one bad target of an alias" "mismatch.*'nothing'" 'probe a = begin, nothing {} probe a { exit() }'
refused "alias of optional points" "mismatch" 'probe a = nothing? {} probe a { exit() }'
refused "suffix that a target lacks" "mismatch" \
	'probe a = timer.s(1), begin {} probe a.randomize(1) { exit() }'
refused "recursive alias" 'recursive loop' 'probe a = b {} probe b = a {} probe a { exit() }'
refused "alias name with a parameter" 'alias name' 'probe a(1) = begin {} probe begin { exit() }'
refused "condition on a local" 'undeclared global' 'probe begin if (x) { exit() }'
refused "condition with a call" 'must not reference function' 'probe begin if (pid()) { exit() }'
refused "condition with an effect" 'must not modify' 'global x probe begin if (x++) { exit() }'

refused "unknown function" "unresolved function exitt \(similar: exit" 'probe begin { exitt() }'
refused "wrong arity" "function 'f' takes 1 args" 'function f(x) { print(x) } probe begin { f() }'
refused "unknown intrinsic" 'unresolved function __builtin_x' 'probe begin { __builtin_x() }'
refused "intrinsic needs a constant" 'must be a constant' \
	'probe begin { print(__builtin_read_kernel(0, pid())) }'
refused "local array" "global array cuont, missing global declaration\? \(similar: count" \
	'global count probe begin { cuont[1] = 2 }'
refused "two globals of one name" 'conflicting global' 'global a probe begin { exit() }' -E 'global a'
refused "two parameters of one name" 'duplicate parameter' \
	'function f(a, a) { print(a) } probe begin { f(1, 2) }'
refused "guru function" "unless -g.*'raise'" 'probe begin { raise(9) }'
refused "unknown constant" "unknown constant 'E_NO_SUCH'" 'probe begin { print(@const("E_NO_SUCH")) }' -g

refused "mismatch names the first use" "expected string but found long.*first inferred.*:1:19" \
	'probe begin { x = "a"; x = 1; print(x) }'
refused "mismatch at the call" "found string: string 'a'" \
	'probe begin { print(f("a")) } function f(x) { return x + 1 }'
refused "overloads disagree" 'type mismatch' \
	'function f() { next } function f:string() { next } function f() { return 1 } probe begin { print(f()) }'
refused "string as a condition" 'type mismatch' 'probe begin { if (execname()) exit() }'
refused "key types" 'type mismatch' 'global a probe begin { a[1] = 1; a["b"] = 1 }'
refused "key counts" 'inconsistent arity \(1 vs 2\)' 'global a probe begin { a[1] = 1; a[1, 2] = 1 }'
refused "ten keys" 'at most 9 keys' 'global a probe begin { a[1,2,3,4,5,6,7,8,9,10] = 1 }'
refused "no type" "unresolved type: identifier 'y'" 'probe begin { print(y) }'
refused "no type, and no effect" "unresolved type" 'probe begin { x = y; y = x }'
refused "value of nothing" 'returns no value' 'probe begin { print(exit()) }'
refused "too few for the format" 'takes 2, not 1' 'probe begin { printf("%*d", 1) }'
refused "wrong type for the format" 'expected string' 'probe begin { printf("%s", 1) }'
refused "return without the value" 'needs one' 'function f:long() { return; } probe begin { print(f()) }'
refused "break without a loop" 'outside a loop' 'probe begin { break }'
refused "an unread local's update" 'type mismatch' 'probe begin { x = "a"; x += 1; exit() }'
refused "-u checks both arms" 'type mismatch' 'probe begin { print(1 ? "a" : 2) }' -u
refused "no place to assign" 'Expecting lvalue' 'probe begin { pid() = 1 }'
refused "wildcard key" 'wildcard' 'global a probe begin { a[*] = 1 }'
refused "bad pattern" 'regex compilation error' 'probe begin { print("a" =~ "(") }'

refused "aggregate as a value" 'invalid use of an aggregate' 'global s probe begin { s <<< 1; print(s) }'
refused "aggregate as a loop's value" 'invalid use of an aggregate' \
	'global s probe begin { s[1] <<< 1; foreach (v = k in s) print(k) }'
refused "local aggregate" 'not global' 'probe begin { s <<< 1; print(@count(s)) }'
refused "two histograms" 'multiple histogram types' \
	'global s probe begin { s <<< 1; print(@hist_log(s)); print(@hist_linear(s, 0, 9, 1)) }'
refused "too many buckets" '128 buckets' 'global s probe begin { s <<< 1; print(@hist_linear(s, 0, 126, 1)) }'
refused "no step" 'positive step' 'global s probe begin { s <<< 1; print(@hist_linear(s, 0, 9, 0)) }'
refused "large shift" 'out of range' 'global s probe begin { s <<< 1; print(@variance(s, 63)) }'
refused "two shifts" 'conflicting bit shifts' \
	'global s probe begin { s <<< 1; print(@variance(s, 1), @variance(s, 2)) }'
refused "percentile in a wrapping array" 'declare it without %' \
	'global a% probe begin { a[1] <<< 1; print(@percentile(a[1], 50)) }'
refused "percentile by a string" 'type mismatch' 'global s probe begin { s <<< 1; print(@percentile(s, "9")) }'
refused "sort by percentile" 'cannot sort by @percentile' \
	'global a probe begin { a[1] <<< 1; foreach (k in a @percentile-) print(k) }'
refused "extractor sort of numbers" 'sorted by an extractor' \
	'global a probe begin { a[1] = 1; foreach (k in a @sum-) print(k) }'
refused "array changed in its loop" "'a' modified during 'foreach'" \
	'global a probe begin { foreach (k in a) delete a[k] }'
refused "array changed in its histogram's loop" "'a' modified during 'foreach'" \
	'global a probe begin { foreach (k in @hist_log(a[1])) a[2] <<< k }'
refused "array changed two calls down" "modifies var 'a'.*identifier 'f'" \
	'global a function g() { a[1]++ } function f() { g() } probe begin { foreach (k in a) f() }'

task='@cast(0, "task_struct")'
refused "no such variable" 'unable to find .\$x' 'probe begin { print($x) }'
refused "-u checks dead code" 'unable to find .\$x' 'probe begin { y = $x; exit() }' -u
refused "no such type" "type definition 'no_such' not found" 'probe begin { print(@cast(0, "no_such")->a) }'
refused "no such member" "member 'tgidd' for struct task_struct \(alternatives: tgid" \
	"probe begin { print($task->tgidd) }"
refused "structure as a value" 'accessed instead of a member' "probe begin { print($task->se) }"
refused "member of a number" "invalid access '->a'" "probe begin { print($task->pid->a) }"
refused "through a void pointer" "void" "probe begin { print($task->stack->a) }"
refused "address of a bit field" 'bit-field' "probe begin { print(&$task->in_execve) }"
refused "untyped pointer" 'unknown type in dereference' 'probe begin { p = 1; print(p->pid) }'
refused "pointer of two types" 'different types' \
	"probe begin { if (pid()) p = $task->mm; else p = $task->parent; print(p->flags) }"
refused "one type from two sets of headers" 'different types' \
	'probe begin { p = &@cast(0, "timeval", "<sys/time.h>"); p = &@cast(0, "timeval", "<time.h><sys/time.h>"); print(p->tv_sec) }'
refused "write to the target" 'write to target variable' "probe begin { $task->pid = 1 }" -g
refused "@entry outside a return probe" 'only valid in .return' 'probe begin { print(@entry(1)) }'
refused "odd size" '1, 2, 4 or 8' 'probe begin { print(@kderef(3, 0)) }' -g

run stap -p2 -e 'probe nothing { } probe begin { one(); print($two, 3 + "three") }'
check_equal "errors of several steps come in one run" "$(grep -c '^semantic error' <<<"$ERR")" 4
