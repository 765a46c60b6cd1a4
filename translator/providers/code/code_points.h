/* code_points.h - .function, .statement, .label and .callee, for the kernel and programs alike. */
#ifndef BPFTAP_CODE_POINTS_H
#define BPFTAP_CODE_POINTS_H
#include "translator/debuginfo/dwarf/variables.h"
#include "translator/providers/provider.h"

/* The return addresses of the calls that led to a callee, innermost first. */
struct call_path {
	uint64_t return_address;
	const struct call_path *outer;
};

/* The details of a site. */
struct code_point {
	struct code_place place; /* with `is_return`, the function's entry */
	const char *name;        /* of the function */
	const char *tail;        /* the point from .function or .statement on, resolved */
	bool is_return;
	bool counts_calls; /* it stands for the call, not for an instruction that may run again */
	struct address_list bypasses; /* it does not fire if control comes from one of these */
	bool is_optional;             /* the script did not ask for this very instruction */
	bool is_from_wildcard, is_among_all;    /* its name has one, or is nothing else */
	VECTOR(const struct call_path *) paths; /* if there are any, only these count */
	const struct probed_file *probed;       /* NULL in the kernel */
	const struct return_route *route;       /* for a return in a program */

	/* Makes SITE, which is in the same module, the site of POINT. */
	void (*move_site)(struct arena *arena, struct site *site, struct code_point *point);
};

struct code_point_list {
	VECTOR_FIELDS(struct code_point *);
};

/* code_points.c */

/* If there are none, the resolution says why. */
struct code_point_list code_points_find(struct resolution *resolution, struct dwarf_module *module,
					bool only_inlined);

/* Where the parameters of the function that starts at PLACE can be read. */
struct code_place place_for_parameters(struct code_place place);

/* Returns NAME("TEXT") with a dot in front, and TEXT escaped. */
const char *spell_component(struct arena *arena, const char *name, const char *text);

/* callees.c */

struct callee {
	struct function_match match;
	const struct call_path *path; /* NULL for a copy inlined into the first caller */
};
struct callee_list {
	VECTOR_FIELDS(struct callee);
};

/* Adds what CALLER calls, through at most DEPTH calls.  False if there are too many ways. */
bool callees_find(struct dwarf_module *module, const struct function_match *caller,
		  const char *pattern, unsigned depth, struct callee_list *callees);

/* Whether the call came along one of the point's paths; NULL if it has none. */
struct expression *callee_guard(struct site_query query);

/* entry_registers.c: adds the handlers that reading_entry_register() relies on. */
void save_entry_registers(struct translation *translation);

/* The steps of a provider's finish() for its sites; see bypasses.c and inlined_arguments.c. */
void pass_over_bypasses(struct translation *translation, const struct provider *provider);
void read_inlined_arguments(struct translation *translation, const struct provider *provider);

/* code_sites.c: the parts of a provider whose sites have a code point. */
void code_site_describe(struct arena *arena, struct site *site, struct code_point *point);
struct reading code_site_reading(struct site_query query);
enum lookup code_site_find_variable(struct site_query query, const char *name,
				    struct target_value *value, const char **why);
struct visible_list code_site_list_variables(struct site_query query);
struct debug_module *code_site_module(struct site_query query, const char **why);
struct site *code_site_entry(struct site_query query);
struct expression *code_site_call_identity(struct site_query query);
#endif
