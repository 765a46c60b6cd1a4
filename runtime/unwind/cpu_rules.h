/* cpu_rules.h - what making unwind rules needs to know about the CPU.  One folder under
 * runtime/architectures/ defines it for each. */
#ifndef BPFTAP_CPU_RULES_H
#define BPFTAP_CPU_RULES_H
#include "common/routines/stacks/language_table.h"
#include "runtime/unwind/unwind_rows.h"

extern const unsigned native_elf_machine;

/* Where the caller's value of a register is. */
struct column_state {
	enum {
		COLUMN_UNCHANGED,
		COLUMN_SAVED, /* `value` bytes from the frame's end */
		COLUMN_UNDEFINED,
		COLUMN_IN_REGISTER, /* `value` */
		COLUMN_AT_REGISTER, /* where register `value` points */
		COLUMN_ELSEWHERE,
	} place;
	int64_t value;
};

/* One row of DWARF's table, as far as rules need it.  Registers have DWARF's numbers. */
enum {
	TRACKED_COLUMNS = 3
};
extern const uint64_t tracked_columns[TRACKED_COLUMNS];
struct frame_state {
	uint64_t base, offset; /* their sum is the frame's end, or what `operations` start with */
	const uint8_t *operations;
	size_t operation_size;
	struct column_state columns[TRACKED_COLUMNS];
};
struct unwind_rule rule_of_state(const struct frame_state *state, bool is_signal);

/* Code that nothing describes, at the file offsets from `at` to `end`. */
struct gap {
	struct arena *arena;
	struct unwind_rows *rows;
	const uint8_t *image;
	uint64_t at, end;
};

/* Returns whether the gap is known as a whole, after adding any rule that it needs. */
bool guess_whole_gap(struct gap *gap);
/* These add rules for a function of SIZE that starts at `at`, and for a known sequence that does.
 */
void guess_function_start(struct gap *gap, uint64_t size);
void guess_sequence(struct gap *gap);

/* For a function of Go's, where its table gives SIZE. */
struct unwind_rule go_frame_rule(int32_t size);
/* The same for the one that C calls, which keeps C's conventions. */
struct unwind_rule go_c_frame_rule(int32_t size);

/* The code of `systemstack`, `asmcgocall` and `morestack`. */
struct go_switches {
	struct code system, foreign, growth;
};
/* Without it, stacks are cut there. */
bool go_layout_of(struct go_switches code, struct go_layout *layout);

/* An entry of a procedure linkage table. */
struct linkage_entry {
	uint64_t start, size;
	uint64_t slot; /* that it jumps through, or 0 */
};
struct linkage_entry linkage_entry_at(const struct elf_file *file, const GElf_Shdr *table,
				      uint64_t address);

/* The type of the relocations whose slot gets what a function returns. */
extern const unsigned chosen_relocation;
#endif
