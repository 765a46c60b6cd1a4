/* machine_code.h - what the translator needs to know about the traced program's instructions,
 * relocations and calling convention.  Each architecture defines it. */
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

/* A jump is taken if the flags register has any of the first bits, or exactly one of the second
 * two; or if neither is so, when negated. */
struct jump_condition {
	uint64_t any_of, one_of;
	bool is_negated;
	bool is_unknown;     /* it depends on more than this can say */
	uint64_t inverted;   /* the bits that count when they are clear */
	bool tests_register; /* `tested`, in place of the flags */
	unsigned tested;
};

struct instruction {
	unsigned size;      /* 0 if it is unknown, or cut off */
	unsigned operation; /* the same for instructions that differ only in their operands */
	bool is_marker;     /* it does nothing */
	bool stores;        /* to memory other than the stack */
	bool is_packed;     /* it computes with several numbers at once */
	bool is_system_call;
	bool is_privileged; /* no program would hold it, so the bytes are data */
	/* The kernel refuses a breakpoint on it, or would take it for another instruction when it
	 * steps over one. */
	bool is_unprobeable;
	/* Such a one changes neither memory nor a register that a probe can read. */
	bool is_invisible;

	bool is_jump, is_call, is_return;
	bool ends_block; /* it is one of those three */
	bool falls_through;
	uint64_t jump_target, call_target; /* 0 unless it is direct */
	struct jump_condition condition;

	uint64_t relative_address; /* of its operand, if that counts from its own address; or 0 */
	uint64_t constant;         /* a number in it that is wide enough for an address; or 0 */
};
struct instruction instruction_at(struct code code, uint64_t offset);

/* Why instruction_at() knows no instruction at all, or NULL. */
const char *decoder_failure(void);
/* Gives back the memory of instruction_at(), until it is next called. */
void decoder_release(void);

/* Where an indirect jump leads: to base + index * scale + displacement, or to what is stored
 * there.  Registers are words of struct pt_regs, or NO_REGISTER. */
struct jump_operand {
	bool is_known, is_in_memory;
	int base, index;
	unsigned scale;
	int64_t displacement;
};
struct jump_operand jump_operand_at(struct code code, uint64_t offset);

/* Whether the indirect jump at OFFSET ends the instructions from BLOCK on as it would in a `switch`
 * with a table of distances. */
bool jump_ends_switch(struct code code, uint64_t block, uint64_t offset);

/* The slot that the entry of a linkage table at OFFSET jumps through, or 0. */
uint64_t linkage_slot_at(struct code code, uint64_t offset);

/* The register that the function NAME stands for a jump through, or NO_REGISTER. */
int thunk_register(const char *name);

enum relocation_kind {
	RELOCATION_OTHER,
	RELOCATION_ADDRESS,           /* the slot gets a symbol's address */
	RELOCATION_CALL,              /* the same, perhaps on the first call */
	RELOCATION_POINTER,           /* the same in data, which the program may change */
	RELOCATION_OWN_ADDRESS,       /* an address in the same file */
	RELOCATION_CHOSEN,            /* what the function at such an address returns */
	RELOCATION_THREAD_OFFSET,     /* the distance of a thread-local from the thread pointer */
	RELOCATION_THREAD_MODULE,     /* the index of a file's thread-local block */
	RELOCATION_THREAD_DESCRIPTOR, /* a function and its argument, which find a thread-local */
};
enum relocation_kind relocation_kind_of(unsigned type, unsigned word_size);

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
void assign_call_places(struct passed_value *result, struct passed_value *parameters, size_t count,
			unsigned word_size);
#endif
