/* machine_code.h - what the translator needs to know about the traced program's instructions,
 * relocations and calling convention.  Each architecture defines it.
 * A search of code goes by byte patterns, so it may find too much, never too little.
 */
#ifndef BPFTAP_MACHINE_CODE_H
#define BPFTAP_MACHINE_CODE_H
#include "common/elf/debug_file.h"
#include "translator/debuginfo/type.h"

struct address_list {
	VECTOR_FIELDS(uint64_t);
};

/* A transfer of control, or an entry of a linkage table and the slot that it jumps through. */
struct transfer {
	uint64_t from; /* for a call, the address that it returns to */
	uint64_t to;
};
struct transfer_list {
	VECTOR_FIELDS(struct transfer);
};

/* The addresses that CODE computes from its own. */
struct address_list code_addresses_taken(struct arena *arena, struct code code);
struct transfer_list code_direct_calls(struct arena *arena, struct code code);
struct transfer_list code_linkage_entries(struct arena *arena, struct code table,
					  uint64_t entry_size);
bool code_may_jump_to(struct code code, uint64_t address);
bool code_may_call(struct code code);

/* A jump is taken if the flags register has any of the first bits, or exactly one of the second
 * two; or if neither is so, when negated. */
struct jump_condition {
	uint64_t any_of, one_of;
	bool is_negated;
};

struct instruction {
	unsigned size; /* 0 if it is unknown, or cut off */
	bool is_marker;
	/* The kernel would take it for another instruction when it steps over a breakpoint. */
	bool is_misread;
	/* It changes neither memory nor a register that a probe can read, and falls through. */
	bool is_invisible;
	bool is_jump;
	bool ends_block;      /* it is a jump, a call or a return */
	uint64_t jump_target; /* of a direct jump that depends on the flags at most; else 0 */
	struct jump_condition condition;
	bool is_call;
	bool falls_through;
	bool is_packed;     /* it computes with several numbers at once */
	unsigned operation; /* the same for instructions that differ only in their operands */
};
struct instruction instruction_at(struct code code, uint64_t offset);

enum relocation_kind {
	RELOCATION_OTHER,
	RELOCATION_ADDRESS,       /* the slot gets a symbol's address */
	RELOCATION_CALL,          /* the same, perhaps on the first call */
	RELOCATION_THREAD_OFFSET, /* the distance of a thread-local from the thread pointer */
	RELOCATION_THREAD_MODULE, /* the index of a file's thread-local block */
};
enum relocation_kind relocation_kind_of(unsigned type);

/* The distance from the thread pointer to the thread-local block of the main program. */
int64_t program_thread_block_offset(const GElf_Phdr *segment);

enum {
	NO_REGISTER = -1
};

/* A parameter or result.  Registers are numbered as the words of struct pt_regs. */
struct passed_value {
	struct debug_type *type;
	bool is_pinned; /* the language passes it by address */

	/* Set by assign_call_places(). */
	bool is_indirect; /* its place holds its address */
	bool is_stacked;
	uint64_t stack_offset; /* from the stack pointer before the call */
	int registers[2];      /* one for each word; NO_REGISTER for one that no probe can read */
};

/* Places values as C and C++ pass them. */
void assign_call_places(struct passed_value *result, struct passed_value *parameters, size_t count);
#endif
