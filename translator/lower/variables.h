/* variables.h - reading, writing and updating locals, globals and elements. */
#ifndef BPFTAP_LOWER_VARIABLES_H
#define BPFTAP_LOWER_VARIABLES_H
#include "translator/lower/lowering.h"

/* A variable, or an element whose keys have been evaluated. */
struct place {
	struct variable *variable;
	const struct module_global *global; /* NULL for a local */
	const struct location *location;
	struct operand key;
	unsigned key_mask; /* the positions that are given, and are no wildcards */
};

struct place prepare_place(struct lowering *lowering, const struct expression *expression);
struct value read_place(struct lowering *lowering, const struct place *place);
void write_place(struct lowering *lowering, const struct place *place, struct value value);
/* A long or string of GLOBAL's type that is stored at ADDRESS, copied out. */
struct value read_stored(struct lowering *lowering, const struct variable *global,
			 struct operand address);
/* Return the address of a global's value.  The first goes to MISSING if there is none.  The
 * second is for a change. */
struct operand find_place(struct lowering *lowering, const struct place *place,
			  struct ir_block *missing);
struct operand obtain_place(struct lowering *lowering, const struct place *place);
struct value lower_update(struct lowering *lowering, const struct expression *update, bool is_read);
void lower_delete(struct lowering *lowering, const struct expression *expression);
struct text key_text(const struct place *place, struct operand key, unsigned position);

static inline bool is_one_element(const struct place *place)
{
	return place->key_mask == (1U << place->global->key_count) - 1;
}
#endif
