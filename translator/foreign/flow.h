/* flow.h - labels and jumps, as the nested scopes and loops that the tree has.
 * Any flow will do, even a jump into the middle of a loop. */
#ifndef BPFTAP_FOREIGN_FLOW_H
#define BPFTAP_FOREIGN_FLOW_H
#include "translator/tree/build.h"

struct flow_label;
struct flow_label *new_flow_label(struct arena *arena);

struct flow_step {
	enum {
		FLOW_NOTHING,
		FLOW_STATEMENT,
		FLOW_LABEL,
		FLOW_JUMP,
	} kind;
	const struct location *location; /* of a jump; a loop takes that of one that goes back */
	struct statement *statement;
	struct flow_label *label;
	struct expression *condition; /* or NULL */
};

struct flow {
	VECTOR_FIELDS(struct flow_step);
};

/* Returns a block, without the steps that cannot be reached.  Every label of a jump is in FLOW. */
struct statement *structure_flow(struct builder builder, struct flow flow);
#endif
