/* Markers with every form of operand.  It prints nothing. */
// build markers: -O2 -g
// build markers-O0: -O0
#define _SDT_HAS_SEMAPHORES 1
#include <stdint.h>
#include <sys/sdt.h>

#define SEMAPHORE(name) \
	volatile unsigned short test_##name##_semaphore __attribute__((section(".probes")))
SEMAPHORE(sizes);
SEMAPHORE(constants);
SEMAPHORE(forms);
SEMAPHORE(two__sites);
SEMAPHORE(guarded);

volatile int8_t small = -5;
int32_t table[4] = { 10, -20, 30, -40 };
__thread int64_t per_thread = -77;

int main(void)
{
	int8_t tiny = small;
	small = 0; /* which also makes the page of `table` resident */
	STAP_PROBE8(test, sizes, tiny, (uint8_t)tiny, (int16_t)(tiny * 100), (uint16_t)tiny,
		    (int32_t)tiny, (uint32_t)tiny, (int64_t)tiny << 40,
		    (uint64_t)(uint8_t)tiny << 33);
	STAP_PROBE3(test, constants, -1, 4000000000U, 1LL << 40);
	/* clang-format off */
#ifdef __aarch64__
	/* A comma would end the macro's argument, so it is spelled \054. */
	register long high __asm__("x0") = 0xa1, low __asm__("x1") = 0x1234a180, two __asm__("x3") = 2;
	register long back __asm__("x4") = 0x1ffffffff, one __asm__("x5") = 0xff, nine __asm__("x9") = -9;
	register int32_t *start __asm__("x2") = table, *third __asm__("x6") = table + 2;
	register int64_t *own __asm__("x7") = &per_thread;
	__asm__ volatile(STAP_PROBE_ASM(test, forms,
		1@x0 -1@w1 -2@x1 -4@w9 -1@x5 -4@[x2\054 4] -4@[x2\054 x3\054 lsl 2] -4@[x6\054 w4\054 sxtw 2]
		-4@[x8\054 :lo12:table] -4@[x8\054 #:lo12:table+4] -4@[x2\054 #12] -8@[x7] -4@-7 1@0x1ff)
		: : "r"(high), "r"(low), "r"(start), "r"(two), "r"(back), "r"(one), "r"(third), "r"(own),
		"r"(nine) : "memory");
#else
	register long nine __asm__("r9") = -9;
	__asm__ volatile(STAP_PROBE_ASM(test, forms,
		1@%%ah -1@%%al -2@%%ax -4@%%r9d -1@%%sil -4@4(%%rbx) -4@(%%rbx,%%rcx,4)
		-4@-4(%%rbx,%%rcx,4) -4@table(%%rip) -4@4+table(%%rip) -4@table+12(%%rip)
		-8@%%fs:per_thread@tpoff -4@$-7 1@$0x1ff)
		: : "a"(0x1234a180), "b"(table), "c"(2L), "S"(0xff), "r"(nine) : "memory");
#endif
	/* clang-format on */
	STAP_PROBE1(test, two__sites, "first");
	STAP_PROBE1(test, two__sites, "second");
	if (test_guarded_semaphore)
		STAP_PROBE1(test, guarded, test_guarded_semaphore);
	return 0;
}
