/* functions.h - where a module's functions, source lines and labels are in its code. */
#ifndef BPFTAP_DWARF_FUNCTIONS_H
#define BPFTAP_DWARF_FUNCTIONS_H
#include "translator/debuginfo/dwarf/module.h"

struct function_match {
	const char *name;
	uint64_t entry;
	struct dwarf_function *function; /* NULL where only a symbol tells of it */
	const struct elf_symbol *symbol; /* NULL for an inlined copy */
	bool is_chosen_at_run_time;      /* one of the versions of an indirect function */
};

struct found_function_list {
	VECTOR_FIELDS(struct function_match);
};

struct function_search {
	const char *name;
	const char *file; /* or NULL */
	bool out_of_line, inlined;
	bool with_remainders; /* also the copies that are no way into the function */
};

/* functions.c */

/* Each copy is found once, whatever its aliases. */
struct found_function_list dwarf_find_functions(struct dwarf_module *module,
						struct function_search search);

/* The out-of-line function whose code holds ADDRESS, or NULL. */
struct dwarf_function *dwarf_function_at(struct dwarf_module *module, uint64_t address);

/* The copy inlined directly into FUNCTION whose code holds ADDRESS, or NULL. */
struct dwarf_function *dwarf_inlined_at(const struct dwarf_function *function, uint64_t address);

/* The innermost copy at ADDRESS, inlined or not; or NULL. */
struct dwarf_function *dwarf_innermost_at(struct dwarf_module *module, uint64_t address);

struct dwarf_function *dwarf_outermost(struct dwarf_function *function);

/* The second has no name if no function is at ADDRESS. */
struct function_match dwarf_describe_function(struct dwarf_function *function);
struct function_match dwarf_describe_address(struct dwarf_module *module, uint64_t address,
					     bool innermost);

/* How FUNCTION is found by name. */
struct named dwarf_function_names(struct dwarf_function *function);

/* parameters.c: whether any compiler has optimized this out-of-line function. */
bool dwarf_is_optimized(struct dwarf_function *function);

/* rows.c */

/* A row of the line table. */
struct row {
	uint64_t address;
	struct position position;
	bool is_statement, ends_prologue;
};
struct row_list {
	VECTOR_FIELDS(struct row);
};

/* Adds those from START up to END. */
void dwarf_add_rows(struct dwarf_unit *unit, uint64_t start, uint64_t end, struct row_list *rows);

/* By line and column, whatever the files. */
bool position_precedes(struct position left, struct position right);

/* Where FUNCTION is defined, and where an inlined copy is called. */
struct position dwarf_heading(struct dwarf_function *function);
struct position dwarf_call_position(struct dwarf_function *function);

/* Finds the last address at or before ADDRESS that the line table gives. */
bool dwarf_line_boundary(struct dwarf_module *module, uint64_t address, uint64_t *boundary);

/* The first address at which an out-of-line function has set up its frame; or else its entry. */
uint64_t dwarf_prologue_end(struct dwarf_function *function);
#endif
