/* variables.h - the traced program's variables, as expressions that a handler evaluates. */
#ifndef BPFTAP_DWARF_VARIABLES_H
#define BPFTAP_DWARF_VARIABLES_H
#include "translator/architectures/machine_code.h"
#include "translator/debuginfo/dwarf/functions.h"
#include "translator/tree/site.h"

/* A place in a module's code. */
struct code_place {
	struct dwarf_module *module;
	struct dwarf_function *function; /* whose variables are in scope; or NULL */
	uint64_t address;
	bool is_entry; /* the first instruction of an out-of-line function */
};

/* The making of one expression, for a handler at SITE.  What fails returns NULL or false, and sets
 * `why` to the end of a sentence about the variable: "has been optimized out". */
struct reading {
	struct builder builder;
	const struct site *site;
	struct code_place place;
	bool has_registers; /* the handler has those of `place` */
	const char *why;
};

/* variables.c */

/* NAME has its `$`.  At a return site, PLACE is the function's entry. */
enum lookup dwarf_find_local(struct site_query query, struct code_place place, const char *name,
			     struct target_value *value, const char **why);
struct visible_list dwarf_list_locals(struct site_query query, struct code_place place);

bool dwarf_find_global(struct debug_module *interface, struct builder builder,
		       const struct site *site, const char *name, struct target_value *value,
		       const char **why);

/* The module as it looks from PLACE. */
struct debug_module *dwarf_view_from(struct code_place place);

/* scopes.c */

struct meaning {
	Dwarf_Die die;      /* a variable, an enumerator or a member; absent if there is none */
	bool is_member;     /* of the object that the method was called for */
	const char *rivals; /* if it could be any of several, their names */
};
/* What NAME means at PLACE, by the declarations of UNIT, if the function has no such local. */
struct meaning dwarf_meaning_of(struct code_place place, struct dwarf_unit *unit, const char *name);

/* The enumerator NAME, if TYPE is an enum that declares it in the scope around itself. */
Dwarf_Die dwarf_enumerator_in(Dwarf_Die *type, const char *name);

/* run_time_sizes.c: dwarf_read_variable(), with the sizes of variable-length arrays. */
bool dwarf_read_local(struct reading *reading, Dwarf_Die *variable, struct target_value *value);

/* parameters.c */

/* In the order of the source, with those that the compiler has dropped. */
struct die_list dwarf_parameters(struct dwarf_function *function);

/* The address at which to probe FUNCTION so that its parameters can be read.  Those NAMED in the
 * table must be in memory, where possible. */
uint64_t dwarf_probe_address(struct dwarf_function *function, const struct table *named);

/* Both set value->type even if they fail. */
bool dwarf_read_parameter(struct reading *reading, size_t index, struct target_value *value);
bool dwarf_read_result(struct reading *reading, struct target_value *value);

/* location.c */

/* Finds the expression of ATTRIBUTE, which may be a list, that holds at PLACE. */
bool dwarf_expression_at(Dwarf_Attribute *attribute, struct code_place place, Dwarf_Op **operations,
			 size_t *count);
bool dwarf_is_location_list(Dwarf_Attribute *attribute);
bool dwarf_read_variable(struct reading *reading, Dwarf_Die *variable, struct target_value *value);
/* The number that ATTRIBUTE is, computes or names the variable of; or NULL. */
struct expression *dwarf_read_property(struct reading *reading, Dwarf_Attribute *attribute);

/* frames.c */

void *reading_fail(struct reading *reading, const char *why);
struct expression *reading_register(struct reading *reading, unsigned number);
struct expression *reading_dwarf_register(struct reading *reading, uint64_t number);
/* ADDRESS and BASE may be NULL after a failure, and then so is the result. */
struct expression *reading_memory(struct reading *reading, struct expression *address, int size);
struct expression *reading_offset(struct reading *reading, struct expression *base, int64_t offset);

/* What the call frame information says of one address.  Registers are DWARF's. */
struct frame_rule {
	bool is_known;
	bool has_return_address;
	bool has_frame; /* the stack is known to hold more of the function's than that address */
	uint64_t base_register;
	int64_t base_offset; /* the two give the stack pointer before the call */
	bool saves_frame_pointer, saves_return_address;
	int64_t frame_pointer_offset, return_address_offset; /* from that */
};
struct frame_rule dwarf_frame_rule(struct dwarf_module *module, uint64_t address);

/* The stack pointer before the call to the function at the place. */
struct expression *reading_frame_address(struct reading *reading);

/* What a register held when the function at the place was entered.  Past its first instruction that
 * is a call of ENTRY_REGISTER_FUNCTION with the frame's address and the index of a request; whoever
 * makes the sites has to save the register, and pass whether it was saved and its value instead. */
struct expression *reading_entry_register(struct reading *reading, uint64_t dwarf_number);

#define ENTRY_REGISTER_FUNCTION "__entry_register"
struct entry_request {
	const struct site *site;
	struct code_place entry;
	unsigned number; /* of the register */
};
struct entry_request_list {
	VECTOR_FIELDS(struct entry_request);
};
struct entry_request_list *entry_requests(struct translation *translation);

/* addresses.c */

/* Where a linked address is at run time. */
struct expression *reading_address(struct reading *reading, uint64_t address);
/* The same for a variable, which the dynamic loader may have replaced by the program's copy. */
struct expression *reading_variable_address(struct reading *reading, uint64_t address);
/* Where a variable of another file is, which the code reaches through the loader. */
struct expression *reading_imported_variable(struct reading *reading, const char *name);
/* Where the current thread has what is at OFFSET in the file's thread-local block. */
struct expression *reading_thread_local(struct reading *reading, uint64_t offset);
struct expression *reading_thread_pointer(struct reading *reading);

/* Calls the tapset function NAME with COUNT numbers. */
struct expression *build_tapset_call(struct builder builder, const char *name, size_t count,
				     const int64_t *numbers);

struct relocation {
	enum relocation_kind kind;
	uint64_t slot;
	const char *symbol; /* or "" */
	bool is_own;        /* it refers to something in the same file, at `value` */
	uint64_t value;
};
struct relocation_list {
	VECTOR_FIELDS(struct relocation);
};
/* The dynamic relocations of the known kinds. */
const struct relocation_list *dwarf_relocations(struct dwarf_module *module);
#endif
