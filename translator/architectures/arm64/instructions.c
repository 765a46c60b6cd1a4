/* What arm64 instructions mean to a breakpoint and to the flow of control.  Each is one word, whose
 * kind a mask tells, so no library is needed. */
#include "translator/architectures/architecture.h"
#include "translator/architectures/machine_code.h"

enum {
	SIZE = 4,
	NO_OPERATION = 0xd503201f,
	FARTHEST_PAGE_LOAD = 64 * SIZE,
	LONGEST_EXCLUSIVE_SEQUENCE = 16 * SIZE,
};

/* Each is a mask, and what it must leave. */
#define BRANCH 0xfc000000, 0x14000000
#define BRANCH_AND_LINK 0xfc000000, 0x94000000
#define BRANCH_ON_FLAGS 0xff000000, 0x54000000
#define BRANCH_ON_ZERO 0x7e000000, 0x34000000
#define BRANCH_ON_BIT 0x7e000000, 0x36000000
#define BRANCH_TO_REGISTER 0xfe000000, 0xd6000000
#define PLAIN_BRANCH_TO_REGISTER 0xff9ffc1f, 0xd61f0000 /* br, blr or ret, unsigned */
#define EXCEPTION 0xff000000, 0xd4000000
#define SYSTEM_CALL 0xffe0001f, 0xd4000001
#define SYSTEM_WRITE 0xffe00000, 0xd5000000 /* msr, sys, and the hints and barriers */
#define BARRIER 0xfffff000, 0xd5033000
#define HINT 0xfffff01f, 0xd503201f
#define LANDING_PAD 0xffffff3f, 0xd503241f
#define WAITING_HINT 0xffffff1f, 0xd503201f /* the first eight: nop, yield, wfe and so on */
#define EXCLUSIVE 0x3f800000, 0x08000000
#define EXCLUSIVE_LOAD 0x3fc00000, 0x08400000
#define ADDRESS_OF_BYTE 0x9f000000, 0x10000000
#define ADDRESS_OF_PAGE 0x9f000000, 0x90000000
#define ADD_NUMBER 0xffc00000, 0x91000000
#define ADD_REGISTER 0xff000000, 0x8b000000
#define LOAD_WORD 0xffc00000, 0xf9400000
#define STORE 0x3a400000, 0x38000000 /* or, with bit 23 of a general register, a signed load */
#define STORE_PAIR 0x3a400000, 0x28000000
#define LOAD_LITERAL 0x3b000000, 0x18000000
#define VECTOR_ARITHMETIC 0x9f200400, 0x0e200400
#define VECTOR_LOGIC 0x9f20fc00, 0x0e201c00
#define UNDEFINED 0xffff0000, 0x00000000

static bool is(uint32_t word, uint32_t mask, uint32_t value)
{
	return (word & mask) == value;
}

static uint32_t field(uint32_t word, unsigned lowest, unsigned width)
{
	return word >> lowest & ((1U << width) - 1);
}

static uint64_t signed_field(uint32_t word, unsigned lowest, unsigned width)
{
	uint64_t sign = 1ULL << (width - 1);
	return (field(word, lowest, width) ^ sign) - sign;
}

static uint32_t word_at(struct code code, uint64_t offset)
{
	uint32_t word = 0;
	if (offset < code.size && code.size - offset >= SIZE)
		memcpy(&word, code.bytes + offset, SIZE);
	return word;
}

static uint64_t distance_of_address(uint32_t word)
{
	return signed_field(word, 5, 19) << 2 | field(word, 29, 2);
}

/* An address is made in two steps: `adrp` gives its page, and a later instruction the rest. */
static uint64_t completed_address(struct code code, uint64_t offset, uint64_t within_page)
{
	uint32_t base = field(word_at(code, offset), 5, 5);
	for (uint64_t back = SIZE; back <= offset && back <= FARTHEST_PAGE_LOAD; back += SIZE) {
		uint32_t word = word_at(code, offset - back);
		if (is(word, ADDRESS_OF_PAGE) && field(word, 0, 5) == base)
			return ((code.address + offset - back) & ~0xfffULL) +
			       (distance_of_address(word) << 12) + within_page;
		if ((is(word, ADD_NUMBER) || is(word, LOAD_WORD)) && field(word, 0, 5) == base)
			break;
	}
	return 0;
}

static uint64_t relative_address(struct code code, uint64_t offset)
{
	uint32_t word = word_at(code, offset);
	if (is(word, ADDRESS_OF_BYTE))
		return code.address + offset + distance_of_address(word);
	if (is(word, LOAD_LITERAL))
		return code.address + offset + signed_field(word, 5, 19) * SIZE;
	if (is(word, ADD_NUMBER) || is(word, LOAD_WORD))
		return completed_address(code, offset,
					 (uint64_t)field(word, 10, 12)
						 << (is(word, LOAD_WORD) ? 3 : 0));
	return 0;
}

/* A trap between an exclusive load and its store makes the store fail, and the loop around them
 * then never ends.  The kernel does not check for that in programs. */
static bool is_in_exclusive_sequence(struct code code, uint64_t offset)
{
	for (uint64_t back = SIZE; back <= offset && back <= LONGEST_EXCLUSIVE_SEQUENCE;
	     back += SIZE) {
		uint32_t word = word_at(code, offset - back);
		if (is(word, EXCLUSIVE) || is(word, BRANCH) || is(word, BRANCH_TO_REGISTER))
			return is(word, EXCLUSIVE_LOAD);
	}
	return false;
}

static bool is_unprobeable(uint32_t word)
{
	if (is(word, HINT))
		return is(word, WAITING_HINT) && word != NO_OPERATION && field(word, 5, 3) != 7;
	return is(word, EXCEPTION) || is(word, EXCLUSIVE) ||
	       (is(word, SYSTEM_WRITE) && !is(word, BARRIER)) ||
	       (is(word, BRANCH_TO_REGISTER) && !is(word, PLAIN_BRANCH_TO_REGISTER));
}

static bool stores(uint32_t word)
{
	uint32_t base = field(word, 5, 5);
	return base != architecture.stack_pointer && base != architecture.frame_pointer &&
	       (is(word, STORE_PAIR) ||
		(is(word, STORE) && (field(word, 26, 1) || !field(word, 23, 1))));
}

static struct jump_condition condition_of(uint32_t word)
{
	enum {
		OVERFLOW = 1 << 28,
		CARRY = 1 << 29,
		ZERO = 1 << 30
	};
	const uint64_t negative = 1ULL << 31;
	/* For eq, cs, mi, vs, ls, lt and le.  Each has its opposite beside it. */
	const uint64_t any_of[] = { ZERO, CARRY, negative, OVERFLOW, CARRY | ZERO, 0, ZERO };
	unsigned test = field(word, 1, 3), tested = field(word, 0, 5);
	if (is(word, BRANCH_ON_FLAGS) && test < ARRAY_LENGTH(any_of))
		return (struct jump_condition){ .any_of = any_of[test],
						.one_of = test >= 5 ? negative | OVERFLOW : 0,
						.inverted = test == 4 ? CARRY : 0,
						.is_negated = (word & 1) != (test >= 4) };
	if (!is(word, BRANCH_ON_ZERO) && !is(word, BRANCH_ON_BIT))
		return (struct jump_condition){ .is_negated = true };
	uint64_t bits = is(word, BRANCH_ON_BIT)
				? 1ULL << (field(word, 31, 1) << 5 | field(word, 19, 5))
			: field(word, 31, 1) ? UINT64_MAX
					     : UINT32_MAX;
	return (struct jump_condition){ .any_of = tested == architecture.stack_pointer ? 0 : bits,
					.is_negated = !field(word, 24, 1),
					.tests_register = true,
					.tested = tested };
}

static uint64_t branch_distance(uint32_t word)
{
	if (is(word, BRANCH) || is(word, BRANCH_AND_LINK))
		return signed_field(word, 0, 26) * SIZE;
	return signed_field(word, 5, is(word, BRANCH_ON_BIT) ? 14 : 19) * SIZE;
}

const char *decoder_failure(void)
{
	return NULL;
}

void decoder_release(void)
{
}

struct instruction instruction_at(struct code code, uint64_t offset)
{
	if (offset >= code.size || code.size - offset < SIZE || (code.address + offset) % SIZE)
		return (struct instruction){ 0 };
	uint32_t word = word_at(code, offset);
	bool is_conditional =
		is(word, BRANCH_ON_FLAGS) || is(word, BRANCH_ON_ZERO) || is(word, BRANCH_ON_BIT);
	unsigned through_register = is(word, BRANCH_TO_REGISTER) ? field(word, 21, 2) + 1 : 0;
	struct instruction result = {
		.size = SIZE,
		.operation = is_conditional ? 1
			     : is(word, BRANCH) || is(word, BRANCH_AND_LINK)
				     ? word >> 26
				     : field(word, 23, 8) << 8,
		.is_marker = word == NO_OPERATION || !word,
		.stores = stores(word),
		.is_packed = is(word, VECTOR_ARITHMETIC) && !is(word, VECTOR_LOGIC),
		.is_system_call = is(word, SYSTEM_CALL),
		.is_privileged = word && field(word, 25, 4) < 4 && field(word, 25, 4) != 2 &&
				 !is(word, UNDEFINED),
		.is_unprobeable = is_unprobeable(word) || is_in_exclusive_sequence(code, offset),
		.is_invisible = is(word, HINT) && is_unprobeable(word),
		.is_jump = is_conditional || is(word, BRANCH) || through_register == 1,
		.is_call = is(word, BRANCH_AND_LINK) || through_register == 2,
		.is_return = through_register == 3,
		.condition = condition_of(word),
		.relative_address = relative_address(code, offset),
	};
	result.ends_block = result.is_jump || result.is_call || result.is_return;
	result.falls_through = is_conditional || result.is_call || result.is_system_call ||
			       !(result.ends_block || is(word, EXCEPTION) || is(word, UNDEFINED));
	if (result.ends_block && !through_register)
		*(result.is_call ? &result.call_target : &result.jump_target) =
			code.address + offset + branch_distance(word);
	return result;
}

uint64_t linkage_slot_at(struct code code, uint64_t offset)
{
	offset += is(word_at(code, offset), LANDING_PAD) ? SIZE : 0;
	if (!is(word_at(code, offset), ADDRESS_OF_PAGE) ||
	    !is(word_at(code, offset + SIZE), LOAD_WORD))
		return 0;
	return relative_address(code, offset + SIZE);
}

struct jump_operand jump_operand_at(struct code code, uint64_t offset)
{
	uint32_t word = word_at(code, offset);
	return (struct jump_operand){ .is_known = is(word, PLAIN_BRANCH_TO_REGISTER),
				      .base = (int)field(word, 5, 5),
				      .index = NO_REGISTER };
}

/* Compilers have just added a label's address to the distance.  That of a function is never a sum.
 */
bool jump_ends_switch(struct code code, uint64_t block, uint64_t offset)
{
	uint32_t target = field(word_at(code, offset), 5, 5);
	while (offset >= block + SIZE) {
		uint32_t word = word_at(code, offset -= SIZE);
		if (field(word, 0, 5) == target)
			return is(word, ADD_REGISTER);
	}
	return false;
}

int thunk_register(const char *name)
{
	(void)name;
	return NO_REGISTER;
}
