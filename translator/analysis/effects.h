/* effects.h - what running a piece of the script may do. */
#ifndef BPFTAP_EFFECTS_H
#define BPFTAP_EFFECTS_H
#include "translator/analysis/plan.h"

/* Needs: order_functions().  Exact about the interpreter only after trace_values(). */
void summarize_effects(struct translation *translation);

/* Sets of enum effect. */
unsigned expression_effects(const struct translation *translation,
			    const struct expression *expression, enum side side);
unsigned statement_effects(const struct translation *translation, const struct statement *statement,
			   enum side side);

/* Whether it reads user memory that may not be resident: anything but the current frame. */
bool may_need_page(const struct expression *expression);
#endif
