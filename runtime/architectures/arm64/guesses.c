/* Sequences of arm64 instructions that leave little doubt about the frame, or about a jump. */
#include "runtime/unwind/cpu_rules.h"

enum {
	SIZE = 4,
	LINKAGE_SIZE = 4 * SIZE,
};

#define NO_OPERATION 0xd503201fU
#define IS_HINT(word) (((word)&0xfffff01f) == NO_OPERATION)
#define PUSHES_RECORD(word) (((word)&0xffe07fff) == 0xa9a07bfd) /* stp x29, x30, [sp, -N]! */
#define POPS_RECORD(word) (((word)&0xffe07fff) == 0xa8c07bfd)   /* ldp x29, x30, [sp], N */
#define POINTS_TO_RECORD 0x910003fdU                            /* mov x29, sp */
#define RETURN 0xd65f03c0U
#define ASKS_FOR_SIGNAL_RETURN 0xd2801168U /* mov x8, 139 */
#define SYSTEM_CALL 0xd4000001U
#define CALLS(word) ((word) >> 26 == 0x25 || ((word)&0xfffff000) == 0xd63f0000)
#define SETS_STACK_POINTER(word) \
	(((word)&0x3f80001f) == 0x1100001f || ((word)&0x3fe0001f) == 0x0b20001f)
#define ACCESSES_STACK(word) (((word)&0x0a0003e0) == 0x080003e0)

/* adrp x16, PAGE; ldr x17, [x16, REST] */
#define STARTS_LINKAGE(first, second) \
	(((first)&0x9f00001f) == 0x90000010 && ((second)&0xffc003ff) == 0xf9400211)

const unsigned chosen_relocation = R_AARCH64_IRELATIVE;

static const struct unwind_rule no_frame = { .kind = RULE_STACK }, unknown = { .kind = RULE_NONE };

static uint32_t instruction(const struct gap *gap, uint64_t index)
{
	uint32_t word = 0;
	if (gap->at % SIZE == 0 && gap->end - gap->at >= (index + 1) * SIZE)
		memcpy(&word, gap->image + gap->at + index * SIZE, SIZE);
	return word;
}

static void add_rule(struct gap *gap, int64_t index, struct unwind_rule rule)
{
	unwind_rows_add(gap->arena, gap->rows, gap->at + (uint64_t)index * SIZE, rule);
}

/* What aligns the next function needs no row of its own. */
bool guess_whole_gap(struct gap *gap)
{
	for (uint64_t index = 0; index * SIZE < gap->end - gap->at; index++)
		if (instruction(gap, index) && instruction(gap, index) != NO_OPERATION)
			return false;
	return true;
}

/* As those of the vDSO, which has no tables. */
static bool leaves_stack_alone(const struct gap *gap, uint64_t size)
{
	for (uint64_t index = 0; index < size / SIZE; index++) {
		uint32_t word = instruction(gap, index);
		if (!word || CALLS(word) || SETS_STACK_POINTER(word) || ACCESSES_STACK(word))
			return false;
	}
	return size;
}

void guess_function_start(struct gap *gap, uint64_t size)
{
	add_rule(gap, 0, no_frame);
	add_rule(gap,
		 leaves_stack_alone(gap, size) ? (int64_t)size / SIZE
					       : 1 + IS_HINT(instruction(gap, 0)),
		 unknown);
}

void guess_sequence(struct gap *gap)
{
	uint32_t first = instruction(gap, 0), second = instruction(gap, 1);
	if (PUSHES_RECORD(first)) {
		int32_t words = 128 - (int32_t)(first >> 15 & 0x7f);
		add_rule(gap, 0, no_frame);
		add_rule(gap, 1,
			 (struct unwind_rule){ 8 * words, RULE_STACK, DUTY_NONE, FRAME_IN_RECORD,
					       (uint16_t)(words - 1) });
		add_rule(gap, 2, second == POINTS_TO_RECORD ? FRAME_POINTER_RULE : unknown);
	} else if (first == POINTS_TO_RECORD) {
		add_rule(gap, 1, FRAME_POINTER_RULE);
	} else if (POPS_RECORD(first) && instruction(gap, 1 + IS_HINT(second)) == RETURN) {
		add_rule(gap, 1, no_frame);
		add_rule(gap, 2 + IS_HINT(second), FRAME_POINTER_RULE);
	} else if (STARTS_LINKAGE(first, second)) {
		add_rule(gap, 0, no_frame);
		add_rule(gap, LINKAGE_SIZE / SIZE, unknown);
	} else if (first == ASKS_FOR_SIGNAL_RETURN && second == SYSTEM_CALL && gap->at) {
		/* A return address is looked up less one. */
		struct unwind_rule rule = { .kind = RULE_SIGNAL, .offset = SIGNAL_CONTEXT_OFFSET };
		while (gap->rows->count > 1 && VECTOR_LAST(*gap->rows).start >= gap->at - SIZE)
			gap->rows->count--;
		add_rule(gap, -1, rule);
		add_rule(gap, 3, unknown);
	}
}

struct linkage_entry linkage_entry_at(const struct elf_file *file, const GElf_Shdr *table,
				      uint64_t address)
{
	struct linkage_entry entry = { address - (address - table->sh_addr) % LINKAGE_SIZE,
				       LINKAGE_SIZE, 0 };
	const uint8_t *code = elf_file_bytes(file, entry.start, LINKAGE_SIZE);
	uint32_t words[2] = { 0 };
	if (code)
		memcpy(words, code, sizeof(words));
	int64_t pages = ((int32_t)(words[0] << 8) >> 13) * 4L + (words[0] >> 29 & 3);
	if (STARTS_LINKAGE(words[0], words[1]))
		entry.slot = (entry.start & ~0xfffULL) + (uint64_t)pages * 0x1000 +
			     (uint64_t)(words[1] >> 10 & 0xfff) * 8;
	return entry;
}
