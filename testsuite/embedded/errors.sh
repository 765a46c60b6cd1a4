# shellcheck shell=bash
while IFS='@' read -r code message; do
	run stap -g -p2 -e "%{ static int again(int n) { return again(n); } struct broken { nothing_t x; }; %}
function f:long(n:long) %{
$code
%} probe begin { println(f(1)) }"
	check_error "$code" "^semantic error: $message"
done <<'END'
kfree((void *)STAP_ARG_n);@BPF cannot call 'kfree': identifier 'kfree' at <input>:3:1
if (0) spin_lock(NULL);@BPF cannot call 'spin_lock'.* at <input>:3:8
fput(NULL);@BPF cannot call 'fput'
struct { int (*run)(void); } *p = 0; p->run();@BPF cannot call 'run'
*(int *)STAP_ARG_n = 1;@BPF cannot write to the kernel's memory.* at <input>:3:1
strcpy((char *)STAP_ARG_n, "x");@BPF cannot write to the kernel's memory: identifier 'strcpy' at <input>:3:1
asm("nop");@BPF cannot run the CPU's own instructions
double d = 1;@cannot convert 'int' to 'double'
STAP_RETVALUE = 1.5;@BPF cannot calculate with floating point
again(1);@C function 'again' calls itself
struct broken b;@expected a type: identifier 'nothing_t' at <input>:1:
struct { int count; } s; s.cuont = 1;@.* has no member 'cuont' \(similar: count
STAP_RETVALUE = STAP_ARG_m;@the function has no parameter 'm'
STAP_GLOBAL_SET_absent(1);@the script has no global 'absent'
STAP_RETVALUE = E_NO_SUCH;@unknown constant 'E_NO_SUCH'
STAP_PRINTF("%d %d", 1);@the format needs more values
char b[9]; sprintf(b, "%pZ", b);@the format '%pZ' is not supported
goto away;@there is no label 'away'
break;@there is no loop around this
int a[STAP_ARG_n];@expected a constant
char a[1 << 20]; a[STAP_ARG_n] = 1;@the arrays and structures of one C function may take at most 32768 bytes
const int c = 1; c++;@a constant cannot be assigned to
int x = 1@expected ';': end of C code
#if 1@#if has no #endif
#error stop here@#error stop here
END

run stap -g -p2 -e "function f() %{ $(printf '(%.0s' {1..5000}) %} probe begin { f() }"
check_error "deep nesting" 'nested more than 256 deep'
run stap -g -p2 -e "%{
#define A0 1+1
$(for n in {1..40}; do echo "#define A$n A$((n - 1))+A$((n - 1))"; done)
%} probe begin { print(%{ A40 %}) }"
check_error "macros that double" 'more than [0-9]+ tokens'

run stap -g -e 'function unused() %{ not C at all %} function idle:long() %{ /* pure */ kfree(0); %}
	probe oneshot { idle(); println("ran") }' -w
check_output "code that is not in use is no error" ran

mkdir library
echo '%{
#define TWICE(x) (2 * (x))
%} function twice:long(n:long) %{ STAP_RETURN(TWICE(STAP_ARG_n)); %}
function risky() %{ /* guru */ STAP_PRINTF("risky"); %}' >library/c.stp
run stap -I library -e 'probe oneshot { println(twice(21)) }'
check_output "a tapset's C needs no -g" 42
run stap -I library -e 'probe oneshot { risky() }'
check_error "unless it says so" "unless -g.*'risky'"
