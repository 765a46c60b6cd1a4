/* exits: calls functions that end in every way, and after each call that returns writes
 * "NAME ARGUMENT RESULT" to the file `returned`.  Those functions are called exit_*, and are not
 * called by each other; their helpers are also called directly. */
// build exits: -O2 -g -L. -lexits '-Wl,-rpath,$ORIGIN'
// build exits-fixed on x86_64: -O2 -no-pie -fno-pie -fcf-protection -L. -lexits '-Wl,-rpath,$ORIGIN'
// build exits-direct: -Os -fno-plt -L. -lexits '-Wl,-rpath,$ORIGIN'
// build exits-thunks on x86_64: -O2 -mindirect-branch=thunk -mfunction-return=thunk -fcf-protection=none -L. -lexits '-Wl,-rpath,$ORIGIN'
// build exits-fixed on arm64: -O2 -no-pie -fno-pie -L. -lexits '-Wl,-rpath,$ORIGIN'
// build exits-thunks on arm64: -O2 -mbranch-protection=standard -L. -lexits '-Wl,-rpath,$ORIGIN'
#include <setjmp.h>
#include <stdio.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif
#define FUNCTION(name)          \
	long name(long number); \
	APART long name(long number)

long library_triple(long number);
long library_onward(long number);
long library_apply(long number, long (*function)(long));
long library_chosen(long number);

static jmp_buf escape;
static volatile long sink;
static FILE *record;

FUNCTION(twice)
{
	sink = number;
	return 2 * number;
}

FUNCTION(square)
{
	return number > 3 ? twice(number) : number * number;
}

FUNCTION(risky)
{
	if (number % 2)
		longjmp(escape, 1);
	return number + 100;
}

__attribute__((cold)) FUNCTION(seldom)
{
	return sink = number + 7;
}

static long (*volatile operations[])(long) = { twice, square, library_triple };
static long (*volatile hazard)(long) = risky;

FUNCTION(exit_plainly)
{
	return number + sink;
}

FUNCTION(exit_by_jump)
{
	return square(number + 1);
}

FUNCTION(exit_to_library)
{
	return library_onward(number);
}

FUNCTION(exit_to_chosen)
{
	return library_chosen(number);
}

FUNCTION(exit_by_pointer)
{
	return operations[number % 3](number);
}

FUNCTION(exit_by_library_pointer)
{
	return library_apply(number, square);
}

/* Nobody can know all the callers of these two. */
FUNCTION(exit_pointed_to_library)
{
	return library_onward(number);
}

FUNCTION(exit_pointed_by_pointer)
{
	return operations[number % 3](number + 1);
}

FUNCTION(exit_from_cold_part)
{
	if (number == 3) {
		sink = seldom(number);
		return sink * seldom(number + 1);
	}
	return twice(number) + 1;
}

FUNCTION(exit_from_table)
{
	switch (number) {
	case 0:
		return sink + 5;
	case 1:
		return twice(7);
	case 2:
		return sink ^ 9;
	case 3:
		return square(2);
	case 4:
		return sink * 11;
	default:
		return -1;
	}
}

FUNCTION(exit_by_goto)
{
	static const void *const labels[] = { &&even, &&odd };
	goto *labels[number & 1];
even:
	return sink + 20;
odd:
	return sink * 30;
}

FUNCTION(exit_or_not)
{
	return risky(number);
}

FUNCTION(exit_by_pointer_or_not)
{
	return hazard(number);
}

long exit_if(long number), exit_unsized(long number), exit_falling(long number),
	exit_sharing(long number), lender(long number), fallen_into(long number);

#define START(name) ".globl " #name "; .type " #name ", @function; " #name ": "
#define END(name) "; .size " #name ", . - " #name ";"
/* clang-format off */
#ifdef __aarch64__
__asm__(".pushsection .text;"
	START(exit_if) "cmp x0, 2; b.gt twice; mov x0, -5; ret" END(exit_if)
	START(exit_unsized) "tbnz x0, 0, 1f; mov x0, 1; ret; 1: mov x0, 2; ret;"
	".word 0xd65f03c0, 0x00ffffff;"
	START(exit_falling) "add x0, x0, 10" END(exit_falling) ".p2align 4;"
	START(fallen_into) "add x0, x0, 1; ret" END(fallen_into)
	START(exit_sharing) "add x0, x0, 40; b 2f" END(exit_sharing)
	START(lender) "nop; 2: add x0, x0, 1; ret" END(lender)
	".popsection");
#else
__asm__(".pushsection .text;"
	START(exit_if) "cmp $2, %rdi; jg twice; mov $-5, %rax; ret" END(exit_if)
	START(exit_unsized) "test $1, %dil; jnz 1f; mov $1, %eax; ret; 1: mov $2, %eax; ret;"
	".byte 0xc3, 0x06, 0xc3;"
	START(exit_falling) "add $10, %rdi" END(exit_falling) ".p2align 4;"
	START(fallen_into) "lea 1(%rdi), %rax; ret" END(fallen_into)
	START(exit_sharing) "lea 40(%rdi), %rax; jmp 2f" END(exit_sharing)
	START(lender) "mov %rdi, %rax; 2: inc %rax; ret" END(lender)
	".popsection");
#endif
/* clang-format on */

#define CALL_AS(name, function, number) \
	fprintf(record, "%s %ld %ld\n", #name, (long)(number), function(number))
#define CALL(name, number) CALL_AS(name, name, number)

/* One call instruction serves both, so an abandoned call leaves just the frame of the next. */
APART static void attempt(long (*function)(long), long number)
{
	if (setjmp(escape))
		return;
	long result = function(number);
	if (function == exit_or_not)
		fprintf(record, "exit_or_not %ld %ld\n", number, result);
}

APART static void attempt_directly(long number)
{
	if (!setjmp(escape))
		CALL(exit_by_pointer_or_not, number);
}

int main(void)
{
	long (*volatile pointed[])(long) = { exit_pointed_to_library, exit_pointed_by_pointer };
	record = fopen("returned", "w");
	for (long number = 0; record && number < 6; number++) {
		CALL(exit_plainly, number);
		CALL(exit_by_jump, number);
		CALL(exit_to_library, number);
		CALL(exit_to_chosen, number);
		CALL(exit_by_pointer, number);
		CALL(exit_by_library_pointer, number);
		CALL_AS(exit_pointed_to_library, pointed[0], number);
		CALL_AS(exit_pointed_by_pointer, pointed[1], number);
		CALL(exit_from_cold_part, number);
		CALL(exit_from_table, number);
		CALL(exit_by_goto, number);
		CALL(exit_if, number);
		CALL(exit_unsized, number);
		CALL(exit_falling, number);
		CALL(exit_sharing, number);
		attempt(exit_or_not, number);
		attempt(risky, 2);
		attempt_directly(number);
		sink = square(number) + library_onward(number) + lender(number) +
		       fallen_into(number);
	}
	return !record || fclose(record);
}
