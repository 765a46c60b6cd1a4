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
	register long nine __asm__("r9") = -9;
	/* clang-format off */
	__asm__ volatile(STAP_PROBE_ASM(test, forms,
		1@%%ah -1@%%al -2@%%ax -4@%%r9d -1@%%sil -4@4(%%rbx) -4@(%%rbx,%%rcx,4)
		-4@-4(%%rbx,%%rcx,4) -4@table(%%rip) -4@4+table(%%rip) -4@table+12(%%rip)
		-8@%%fs:per_thread@tpoff -4@$-7 1@$0x1ff)
		: : "a"(0x1234a180), "b"(table), "c"(2L), "S"(0xff), "r"(nine) : "memory");
	/* clang-format on */
	STAP_PROBE1(test, two__sites, "first");
	STAP_PROBE1(test, two__sites, "second");
	if (test_guarded_semaphore)
		STAP_PROBE1(test, guarded, test_guarded_semaphore);
	return 0;
}
