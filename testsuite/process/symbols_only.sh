# shellcheck shell=bash
# needs: root host
# What a program without DWARF offers, and what the errors say of the rest.
require gcc strip
cat >bare.c <<'END'
int answer = 42;
__thread int mine = 7;
static volatile int hidden = 9;
__attribute__((noinline)) int work(int amount) { return amount + hidden + mine; }
int rest(void) { return 0; }
int main(void) { return work(answer) != 58; }
END
gcc -rdynamic -o bare bare.c
run stap -c ./bare -e 'probe process.function("work") {
	printdln(" ", user_int(&@var("answer")), user_int(&@var("mine")), user_int(&@var("hidden@bare.c")))
}'
check_output "addresses from the symbol table" '42 7 9'
strip bare
run stap -c ./bare -e 'probe process.function("work") { println(user_int(&@var("answer", "./bare"))) }'
check_output "and from that of a stripped program" 42
run stap -p2 -c ./bare -e 'probe process.function("work") { println(@var("answer")) }'
check_error "the value needs a type" "type of 'answer' is not known.*address with &"
run stap -p2 -c ./bare -e 'probe process.function("work") { println($amount) }'
check_error "a parameter" 'no debug information.*debug package.*pointer_arg\(1\).*returnval\(\)'
run stap -p2 -c ./bare -e 'probe process.function("work").return { println($return) }'
check_error "a result" 'no debug information.*debug package.*returnval\(\)'

gcc -g -o full bare.c
run stap -p2 -c ./full -e 'probe process.function("[wr]???") { println($amount) }'
check_error "the one match that lacks a variable" 'in probe process\(.*function\("rest@.*@defined'

run stap -e 'probe oneshot {
	before = jiffies(); seen = @var("jiffies"); wide = @var("jiffies_64")
	println(before <= seen && seen <= wide && wide <= jiffies())
}'
check_output "jiffies, whether or not the kernel lists its variables" 1
