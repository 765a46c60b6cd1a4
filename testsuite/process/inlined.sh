# shellcheck shell=bash
# needs: root host
# An inlined function fires once for each call, and what cannot do so is refused.
require gcc clang++
cat >calls.cc <<'END'
volatile int sink, rounds = 1000;
int table[4096];
template <class T> struct Rooted {
	T held;
	int *registry;
	explicit Rooted(T value) : held(value) { static int own; registry = &own; asm volatile("" :: "r"(this) : "memory"); }
};
static inline void count_down(int left) { do sink = left; while (--left > 0); }
static inline int triple(int value) { return value * 3; }
__attribute__((noinline)) void construct(int count) { for (int index = 0; index < count; index++) Rooted<double> rooted(index); }
__attribute__((noinline)) void loop_first(int left) { count_down(left); sink = 0; }
__attribute__((noinline)) void vectorized(int count) { for (int index = 0; index < count; index++) table[index] = triple(table[index]); }
int main() { construct(rounds); loop_first(rounds); loop_first(rounds / 2); vectorized(rounds); }
END
for build in 'g++ -O2' 'g++ -Os' 'clang++ -O2' 'clang++ -Os'; do
	$build -g -o calls calls.cc
	run stap -c ./calls -e 'global made, loops
		probe process.function("Rooted") { made++ }
		probe process.function("count_down") { loops++ }
		probe end { printdln(" ", made, loops) }'
	check_output "$build" '1000 2'
done

g++ -g -O3 -o calls calls.cc
run stap -c ./calls -e 'probe process.function("count_down") { printdln(" ", int_arg(1), $left) }'
check_output "arguments by their number" $'1000 1000\n500 500'
run stap -w -c ./calls -e 'probe process.function("count_d*"), process.function("Root*") {
	if (ppfunc() == "count_down") println(int_arg(1)); else unused = int_arg(2) }'
check_output "a wildcard goes on without the copies that lack them" $'1000\n500'
for compiler in g++ clang++; do
	$compiler -g -O3 -o calls calls.cc
	run stap -p2 -c ./calls -e 'probe process.function("triple") { println(1) }'
	check_error "$compiler: a vectorized loop" "in 'vectorized', the compiler has vectorized.*\.call"
done
