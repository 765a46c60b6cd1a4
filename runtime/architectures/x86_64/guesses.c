/* Sequences of x86-64 instructions that leave little doubt about the frame, or about a jump. */
#include "runtime/unwind/cpu_rules.h"

enum {
	LONGEST_PADDING = 63,
	LONGEST_CLONE_GAP = 16,
	LONGEST_PROLOGUE = 32,
	JUMP_SIZE = 6,
};

const unsigned chosen_relocation = R_X86_64_IRELATIVE;

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define LOOKING_AT(gap, bytes) is_looking_at((gap), (bytes), sizeof(bytes) - 1)

static bool is_looking_at(const struct gap *gap, const char *bytes, size_t size)
{
	return gap->end - gap->at >= size && memcmp(gap->image + gap->at, bytes, size) == 0;
}

static void add_rule(struct gap *gap, uint64_t distance, enum rule_kind kind, int32_t offset)
{
	struct unwind_rule rule = { .kind = kind, .offset = offset };
	if (kind == RULE_FRAME_POINTER)
		rule = FRAME_POINTER_RULE;
	else if (kind != RULE_NONE)
		rule.base = UNWIND_SP;
	unwind_rows_add(gap->arena, gap->rows, gap->at + distance, rule);
}

/* Returns the length of the no-op there, or 0. */
static size_t measure_padding(struct gap gap)
{
	size_t start = gap.at;
	while (LOOKING_AT(&gap, "\x66") || LOOKING_AT(&gap, "\x2e"))
		gap.at++;
	size_t rest = LOOKING_AT(&gap, "\x90") || LOOKING_AT(&gap, "\xcc") ? 1
		      : LOOKING_AT(&gap, "\x0f\x1f\x00")                   ? 3
		      : LOOKING_AT(&gap, "\x0f\x1f\x40")                   ? 4
		      : LOOKING_AT(&gap, "\x0f\x1f\x44")                   ? 5
		      : LOOKING_AT(&gap, "\x0f\x1f\x80")                   ? 7
		      : LOOKING_AT(&gap, "\x0f\x1f\x84")                   ? 8
									   : 0;
	return rest ? gap.at - start + rest : 0;
}

/* What aligns the next function needs no row of its own. */
static bool is_padding(struct gap gap)
{
	if (gap.end - gap.at > LONGEST_PADDING)
		return false;
	for (size_t size; gap.at < gap.end && (size = measure_padding(gap));)
		gap.at += size;
	return gap.at >= gap.end;
}

/* After push %rbp, the compiler may do other things before mov %rsp,%rbp. */
void guess_function_start(struct gap *gap, MAYBE_UNUSED uint64_t size)
{
	struct gap rest = *gap;
	rest.at += LOOKING_AT(gap, ENDBR64) ? strlen(ENDBR64) : 0;
	add_rule(gap, 0, RULE_REGISTER, 8);
	add_rule(&rest, 1, RULE_NONE, 0);
	if (!LOOKING_AT(&rest, "\x55"))
		return;
	struct gap pushed = rest;
	while (rest.at < gap->at + LONGEST_PROLOGUE && rest.at < rest.end &&
	       !LOOKING_AT(&rest, "\x48\x89\xe5"))
		rest.at++;
	if (LOOKING_AT(&rest, "\x48\x89\xe5")) {
		add_rule(&pushed, 1, RULE_REGISTER, 16);
		add_rule(&rest, 3, RULE_FRAME_POINTER, 0);
	}
}

/* Adds rules if a known sequence starts here. */
static void recognise(struct gap *gap)
{
	if (LOOKING_AT(gap, "\x55\x48\x89\xe5") || LOOKING_AT(gap, "\x55\x48\x8b\xec")) {
		/* push %rbp; mov %rsp,%rbp */
		add_rule(gap, 0, RULE_REGISTER, 8);
		add_rule(gap, 1, RULE_REGISTER, 16);
		add_rule(gap, 4, RULE_FRAME_POINTER, 0);
	} else if (LOOKING_AT(gap, ENDBR64)) {
		guess_function_start(gap, 0);
	} else if (LOOKING_AT(gap, "\x5d\xc3") || LOOKING_AT(gap, "\xc9\xc3")) {
		/* pop %rbp or leave; ret */
		if (VECTOR_LAST(*gap->rows).rule.kind == RULE_FRAME_POINTER) {
			add_rule(gap, 1, RULE_REGISTER, 8);
			add_rule(gap, 2, RULE_FRAME_POINTER, 0);
		}
	} else if (LOOKING_AT(gap, "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05") && gap->at) {
		/* musl's rt_sigreturn.  A return address is looked up less one. */
		add_rule(gap, -1, RULE_SIGNAL, SIGNAL_CONTEXT_OFFSET);
		add_rule(gap, 10, RULE_NONE, 0);
	}
}

/* An entry of a procedure linkage table, which some linkers leave undescribed: a jump through
 * memory, and then padding, or a push and a jump to the resolver. */
static void recognise_linkage(struct gap *gap)
{
	struct gap rest = *gap;
	if (gap->at % 8 || !LOOKING_AT(gap, "\xff\x25") || gap->end - gap->at < 8)
		return;
	rest.at += 6;
	if (LOOKING_AT(&rest, "\x68") && gap->at % 16 == 0) {
		add_rule(gap, 0, RULE_LINKAGE, 11);
		add_rule(gap, 16, RULE_NONE, 0);
	} else if (LOOKING_AT(&rest, "\x66\x90")) {
		add_rule(gap, 0, RULE_REGISTER, 8);
		add_rule(gap, 8, RULE_NONE, 0);
	}
}

void guess_sequence(struct gap *gap)
{
	recognise(gap);
	recognise_linkage(gap);
}

bool guess_whole_gap(struct gap *gap)
{
	/* glibc stops describing clone() at its system call, after which there are two stacks. */
	if (!LOOKING_AT(gap, "\x0f\x05") || gap->end - gap->at > LONGEST_CLONE_GAP)
		return is_padding(*gap);
	add_rule(gap, 0, RULE_CLONE, 8);
	return true;
}

/* Returns the slot that a PLT entry jumps through, or 0. */
static uint64_t find_slot(const struct elf_file *file, uint64_t entry, uint64_t size)
{
	const uint8_t *code = elf_file_bytes(file, entry, size);
	size_t at =
		code && size > 8 && memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; /* endbr64 */
	at += code && code[at] == 0xf2;                                               /* bnd */
	if (!code || memcmp(code + at, "\xff\x25", 2) != 0)
		return 0;
	int32_t distance;
	memcpy(&distance, code + at + 2, sizeof(distance));
	return entry + at + JUMP_SIZE + distance;
}

struct linkage_entry linkage_entry_at(const struct elf_file *file, const GElf_Shdr *table,
				      uint64_t address)
{
	uint64_t size = table->sh_entsize == 8 || table->sh_addralign == 8 ? 8 : 16;
	uint64_t start = address - (address - table->sh_addr) % size;
	return (struct linkage_entry){ start, size, find_slot(file, start, size) };
}
