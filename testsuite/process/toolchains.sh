# shellcheck shell=bash
# needs: root host
# Markers and first instructions as other assemblers and linkers leave them.
# shellcheck disable=SC2016 # the scripts have variables of their own
require gcc ld.lld

cat >guarded.c <<'END'
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>
static volatile unsigned short demo_tick_semaphore __attribute__((section(".probes"), used));
void TICK(void) { if (demo_tick_semaphore) STAP_PROBE(demo, tick); }
END
echo 'void own(void), shared(void); int main(void) { own(); shared(); shared(); }' >main.c
gcc -O1 -fuse-ld=lld -DTICK=shared -shared -fPIC -o libguarded.so guarded.c
gcc -O1 -fuse-ld=lld -DTICK=own -o guarded main.c guarded.c -L. -lguarded -Wl,-rpath,"$PWD"
run stap -c ./guarded -e 'global own, shared
probe process.mark("tick") { own++ } probe process.library("libguarded.so").mark("tick") { shared++ }'
check_output "lld's semaphores are raised" $'own=1\nshared=2'

cat >operands.c <<'END'
#include <stdint.h>
int global = -7;
long table[4] = { 10, 20, 30, 40 };
__attribute__((noinline)) void mark(long *pointer, long index, int8_t small)
{
	__asm__ volatile("990: nop\n.pushsection .note.stapsdt, \"\", \"note\"\n.balign 4\n"
			 ".4byte 8, 992f-991f, 3\n.asciz \"stapsdt\"\n991: .8byte 990b, 0, 0\n"
			 ".asciz \"demo\", \"values\", \"" OPERANDS "\"\n992: .balign 4\n.popsection");
}
int main(void) { void (*volatile call)(long *, long, int8_t) = mark; call(table, 2, -3); }
END
for operands in \
	'-1@dl 8@QWORD PTR [rdi+rsi*8] -8@QWORD PTR -8[rdi+rsi*8] -4@DWORD PTR global[rip] -4@-5 8@QWORD PTR table[rip+24]' \
	'-1@dl 8@qword ptr [rdi + 8*rsi] -8@qword ptr [rdi + 8*rsi - 8] -4@dword ptr [rip + global] -4@-5 8@qword ptr [rip + table+24]'; do
	gcc -O2 -DOPERANDS="\"$operands\"" -o operands operands.c
	run stap -c ./operands -e 'probe process.mark("values") { printdln(" ", $arg1, $arg2, $arg3, $arg4, $arg5, $arg6) }'
	check_output "Intel syntax: ${operands:6:22}" "-3 30 20 -7 -5 40"
done

echo 'void take(_Atomic int *count) { ++*count; } int main(void) {}' >locked.c
gcc -O2 -fcf-protection=none -o locked locked.c
run stap -c ./locked -e 'probe process.function("take") { println(1) }'
check_error "a first instruction that the kernel declines" 'cannot safely step over.*"take"'

require unshare
cat >jit.c <<'END'
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
void callback(void) { __asm__ volatile(""); }
int main(void)
{
	/* Sets up a frame, and calls its argument. */
	unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
	char *page = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(page, code, sizeof(code));
	while (access("go", F_OK) != 0) {
		((void (*)(void *))page)(callback);
		usleep(10000);
	}
	fprintf(fopen("/tmp/perf-1.map", "w"), "%lx 8 compiled\n", (long)page);
}
END
gcc -O2 -o jit jit.c
run stap -c "unshare -pmf sh -c 'mount -t tmpfs none /tmp && exec ./jit'" -e 'global stack, ticks
probe process("./jit").function("callback") { stack = ubacktrace() }
probe timer.ms(100) { if (stack != "" && ++ticks == 3) system("touch go") }
probe end { println(fold_ustack(stack)) }'
check_match "names that a container writes as it ends" "$STATUS $OUT" '^0 .*;compiled;callback$'
