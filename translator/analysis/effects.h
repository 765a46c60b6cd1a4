/* effects.h - what running a piece of the script may do. */
#ifndef BPFTAP_EFFECTS_H
#define BPFTAP_EFFECTS_H
#include "translator/analysis/plan.h"

/* FUNCTIONS come from order_functions().  It works on any tree whose names are bound, but finds
 * EFFECT_READS_NAMES only after trace_values(). */
void summarize_effects(struct translation *translation, struct function_list functions);

/* Sets of enum effect. */
unsigned expression_effects(const struct translation *translation,
			    const struct expression *expression, enum side side);
unsigned statement_effects(const struct translation *translation, const struct statement *statement,
			   enum side side);

/* What the node itself does, without its operands or the function that it calls. */
unsigned node_effects(const struct expression *expression, enum side side);

/* Whether it reads user memory that may not be resident: anything but the current frame. */
bool may_need_page(const struct expression *expression);
#endif
