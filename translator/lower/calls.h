/* calls.h - script functions, with their overloads. */
#ifndef BPFTAP_LOWER_CALLS_H
#define BPFTAP_LOWER_CALLS_H
#include "translator/lower/lowering.h"

/* INTO, unless NULL, takes a string result. */
struct value lower_call(struct lowering *lowering, const struct expression *call,
			const struct text *into);
void lower_return(struct lowering *lowering, const struct expression *value);
void lower_instances(struct lowering *lowering);
bool is_inlined(const struct lowering *lowering, const struct function *function);
void bind_local(struct lowering *lowering, const struct variable *local, struct value value);
/* Gives each storage of its own; for a number, that is a cell. */
void declare_locals(struct lowering *lowering, struct variable_list locals);
/* How many runs of the code being lowered can be pending at once.  If more than one, the cell
 * `depth` tells them apart. */
uint64_t recursion_depths(const struct lowering *lowering);
#endif
