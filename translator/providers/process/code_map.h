/* code_map.h - how control moves through a program's code, as far as its instructions tell.
 * Nothing here needs DWARF.  Each answer is worked out once, on first use. */
#ifndef BPFTAP_CODE_MAP_H
#define BPFTAP_CODE_MAP_H
#include "translator/debuginfo/dwarf/variables.h"

/* code_parts.c */

/* A function, a piece that was split off one, an entry of a linkage table, or what lies between. */
struct code_part {
	struct code code;
	bool is_described; /* by a symbol's size or the unwind tables; or else it may be data */
	bool is_linkage;
	struct code_part *next_cold; /* the pieces of the same function, by their names */
};

struct code_part_list {
	VECTOR_FIELDS(struct code_part);
};

/* They cover the executable sections, by rising address. */
const struct code_part_list *code_parts_of(struct dwarf_module *module);
const struct code_part *code_part_at(struct dwarf_module *module, uint64_t address);

/* Whether a function starts at ADDRESS, with only its return address on the stack. */
bool is_function_start(struct dwarf_module *module, uint64_t address);

/* What the dynamic loader stores in SLOT, if the program cannot change it; or NULL. */
const struct relocation *fixed_slot(struct dwarf_module *module, uint64_t slot);

/* function_flow.c */

/* A jump that hands the frame on to another function, or the last instruction before one. */
struct tail_call {
	uint64_t address;
	struct jump_condition condition;
	uint64_t target;             /* in the same file, if it is direct */
	uint64_t slot;               /* or else the linkage slot that it goes through */
	struct jump_operand operand; /* or else this */
};

struct function_flow {
	struct dwarf_module *module;
	uint64_t entry;
	struct address_list returns; /* also those of the code that it shares with others */
	VECTOR(struct tail_call) tail_calls;
	const char *fault; /* why the lists may be incomplete, or cannot be probed; or NULL */
};

const struct function_flow *function_flow_at(struct dwarf_module *module, uint64_t entry);

/* code_references.c */

struct code_reference {
	uint64_t address, target;
	unsigned size;
	bool is_call;
};

/* All that the file's own code and data do with a part or a slot. */
struct code_uses {
	VECTOR(struct code_reference) transfers; /* but for a part's jumps to itself */
	bool is_taken;                           /* the address is used in another way too */
};

struct code_references {
	struct table uses;         /* see code_uses_of() */
	struct address_list taken; /* the functions that pointers may lead to */
	bool makes_system_calls;
};

/* This decodes the whole file. */
const struct code_references *code_references_of(struct dwarf_module *module);
/* ADDRESS is a slot, or anywhere in a part. */
struct code_uses code_uses_of(struct dwarf_module *module, uint64_t address);

/* A file's dynamic symbols. */
struct linkage {
	struct table exports;        /* from a function's name to its struct elf_symbol_list */
	struct table names_by_start; /* from the address of a part to a struct string_list */
	struct table slots;          /* from a name to the struct relocation_list for it */
	struct table imports;        /* the names that it leaves undefined */
};
const struct linkage *linkage_of(struct dwarf_module *module);
#endif
