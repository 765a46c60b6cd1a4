# shellcheck shell=bash
# needs: root host
# timeout: 180
# Probes on 32-bit programs read what the program itself prints.
require gcc clang
echo 'int main(void) { return 0; }' | gcc -m32 -xc -o nothing - 2>/dev/null
./nothing 2>/dev/null || unsupported "32-bit programs cannot be built or run"
cat >shared.c <<'END'
int shared_count = -41;
__thread int shared_own = 17;
int shared_work(int amount) { return amount + shared_count + shared_own; }
END
cat >narrow.c <<'END'
#include <stdio.h>
#include <sys/sdt.h>
#define APART __attribute__((noinline, used))
struct node { char tag; struct node *next; long value; long long wide; };
struct pair { int first, second; };
static struct node last = { 'z', 0, -7, -5000000000LL };
__thread int own = -3;
volatile int seed = 2;
int shared_work(int);
APART long long take(long small, long long wide, const char *text, struct node *node)
{
	STAP_PROBE3(narrow, taken, small, text, seed);
	return small + wide + *text + node->next->value;
}
APART struct pair make(int first) { return (struct pair){ first, first + seed }; }
int main(void)
{
	struct node first = { 'a', &last, 1, 2 };
	long long result = take(-seed, 3000000000LL * seed, "text", &first);
	struct pair pair = make(seed * 10);
	printf("%lld %d %d\n", result, pair.second, shared_work(seed));
	return 0;
}
END
cat >narrow.stp <<'END'
probe process.function("take") {
	printdln(" ", $small, $wide, user_string($text), $node->next->value, $node->next->wide, $own, $last->tag)
	printdln(" ", long_arg(1), s64_arg(2), user_string(pointer_arg(4)), probing_32bit_app())
	println(@var("shared_count", "./libshared.so"))
}
probe process.mark("taken") { printdln(" ", $arg1, user_string($arg2), $arg3) }
probe process.function("take").return { printdln(" ", $return, @entry($small)) }
probe process.function("main").callee("make") { println("callee ", $first) }
probe process.function("make").return { printdln(" ", $return->second, @entry($first)) }
probe process.plt("shared_work") { println("linked ", int_arg(1)) }
probe process.library("libshared.so").function("shared_work").return { printdln(" ", $return, @entry($shared_own)) }
END
for build in 'gcc -O0' 'gcc -O2 -fno-ipa-cp -fno-pie -no-pie' 'clang -O0' 'clang -O2'; do
	gcc -m32 -g -O2 -shared -fPIC -o libshared.so shared.c
	$build -m32 -g -I"/usr/include/$(gcc -print-multiarch)" -o narrow narrow.c -L. -lshared -Wl,-rpath,"$PWD"
	read -r result second shared < <(./narrow)
	run stap narrow.stp -c './narrow >/dev/null'
	check_output "$build" "-2 6000000000 text -7 -5000000000 -3 122
-2 6000000000 text 1
-41
-2 text 2
$result -2
callee 20
$second 20
linked 2
$shared 17"
done
