/* fold.h - as much constant folding as it takes to tell which code is dead. */
#ifndef BPFTAP_ELABORATE_FOLD_H
#define BPFTAP_ELABORATE_FOLD_H
#include "translator/elaborate/expand.h"

/* Whatever else evaluating CONDITION may do. */
enum truth truth_of(const struct expression *condition);
/* Folds an operator whose operands are already folded. */
void fold_operator(const struct elaborator *elaborator, struct expression *expression);
/* Before the operands of BINARY are folded. */
void fold_literal_shift(struct expression *binary);
/* Folds EXPRESSION with the properties of the walk's site put in. */
void fold_site_properties(const struct walk *walk, struct expression *expression);
void make_number(struct expression *expression, int64_t number);
#endif
