/* return_route.h - where the returns of a function can be seen, with its stack left alone.
 *
 * They are seen at its own return instructions, and at those of the functions that it jumps to.
 * Where such a jump leads out of the file or through a pointer, they are seen after each call of
 * the function, if all of those are known; or else in all the functions that it may lead to. */
#ifndef BPFTAP_RETURN_ROUTE_H
#define BPFTAP_RETURN_ROUTE_H
#include "translator/providers/process/code_map.h"
#include "translator/providers/process/uprobe.h"

struct known_call {
	struct dwarf_module *module;
	uint64_t address, return_address;
	struct address_list bypasses; /* the jumps to that return address */
};

struct return_route {
	VECTOR(const struct function_flow *) functions; /* the first is the probed one */
	VECTOR(struct known_call) calls;
	const struct return_route *behind_pointers; /* more functions, shared by many; or NULL */
};

/* Returns NULL if there is no safe way, and sets *WHY to the end of a sentence on the function. */
const struct return_route *find_return_route(const struct code_point *point, const char **why);
#endif
