/* restarts: four threads call functions that jump back to their own start, 25 times each. */
// build restarts: -O2 -g -pthread
// build restarts-unoptimized: -O0 -g -pthread
#include <pthread.h>
#include <stddef.h>

enum {
	THREADS = 4,
	CALLS = 25,
	FLAG_STATES = 32
};

#define FUNCTION(name, code)                                                             \
	".globl " name "; .type " name ", @function; " name ": .cfi_startproc; 1: " code \
	"; .cfi_endproc; .size " name ", . - " name ";"

#define DECLARE(condition) void on_##condition(long flags, long round);
#define CALL(condition) on_##condition(flags, 0);
void regrows(long times);
void recurses(long depth);

#ifdef __aarch64__
/* The same functions as below.  The last two jumps test a register. */
#define JUMP(condition) "b." #condition " 1b"
#define ON_JUMP(name, jump) \
	FUNCTION("on_" #name, "add x1, x1, 1; cmp x1, 2; b.eq 2f; msr nzcv, x0; " jump "; 2: ret")
#define ON(condition) ON_JUMP(condition, JUMP(condition))
#define FLAG_CONDITIONS(X) \
	X(eq) X(ne) X(cs) X(cc) X(mi) X(pl) X(vs) X(vc) X(hi) X(ls) X(ge) X(lt) X(gt) X(le)
#define CONDITIONS(X) FLAG_CONDITIONS(X) X(zero) X(bit)
#define FLAGS_OF(state) (((state)&15) << 28)
__asm__(".pushsection .text;" FLAG_CONDITIONS(ON) ON_JUMP(zero, "cbz w0, 1b") ON_JUMP(
	bit, "tbnz x0, 29, 1b") FUNCTION("regrows", "subs x0, x0, 1; b.pl 2f; ret; .skip 200; 2: "
						    "mov x3, x30; bl 3f; mov x30, x3; b 1b; 3: ret")
		FUNCTION("recurses",
			 "sub sp, sp, 16; .cfi_def_cfa_offset 16; subs x0, x0, 1; b.mi 2f; "
			 "add sp, sp, 16; .cfi_def_cfa_offset 0; nop; b 1b; "
			 "2: .cfi_def_cfa_offset 16; add sp, sp, 16; .cfi_def_cfa_offset "
			 "0; ret") ".popsection");
#else
/* Every mix of carry, parity, zero, sign and overflow. */
#define FLAGS_OF(state) (((state)&1) | ((state)&2) << 1 | ((state)&12) << 4 | ((state)&16) << 7)

/* Each loads the flags from its argument, and goes round at most once. */
#define ON(condition)              \
	FUNCTION("on_" #condition, \
		 "inc %rsi; cmp $2, %rsi; je 2f; push %rdi; popf; j" #condition " 1b; 2: ret")
#define CONDITIONS(X) \
	X(o) X(no) X(b) X(ae) X(e) X(ne) X(be) X(a) X(s) X(ns) X(p) X(np) X(l) X(ge) X(le) X(g)
__asm__(".pushsection .text;" CONDITIONS(ON) ".popsection");

/* Go begins again like this after it has grown the stack. */
__asm__(".pushsection .text;" FUNCTION("regrows", "dec %rdi; jns 2f; ret; .skip 200, 0xcc; "
						  "2: call 3f; jmp 1b; 3: ret") ".popsection");

/* This one does call itself. */
__asm__(".pushsection .text;" FUNCTION("recurses",
				       "push %rbx; .cfi_def_cfa_offset 16; dec %rdi; js 2f; "
				       "pop %rbx; .cfi_def_cfa_offset 8; nop; jmp 1b; "
				       "2: .cfi_def_cfa_offset 16; pop %rbx; "
				       ".cfi_def_cfa_offset 8; ret") ".popsection");
#endif
CONDITIONS(DECLARE)

__attribute__((noinline)) static long count_down(volatile long *left)
{
again:
	if (--*left)
		goto again;
	return *left + 7;
}

static void *work(void *unused)
{
	for (int call = 0; call < CALLS; call++) {
		long left = 10;
		count_down(&left);
		regrows(3);
		recurses(2);
	}
	return unused;
}

int main(void)
{
	pthread_t threads[THREADS];
	for (int index = 0; index < THREADS; index++)
		pthread_create(&threads[index], NULL, work, NULL);
	for (int index = 0; index < THREADS; index++)
		pthread_join(threads[index], NULL);

	for (long state = 0; state < FLAG_STATES; state++) {
		long flags = FLAGS_OF(state);
		CONDITIONS(CALL)
	}
	return 0;
}
