/* statement.h - control flow. */
#ifndef BPFTAP_LOWER_STATEMENT_H
#define BPFTAP_LOWER_STATEMENT_H
#include "translator/lower/lowering.h"

void lower_statement(struct lowering *lowering, const struct statement *statement);
/* Leaves the enclosures inside KEPT, which may be NULL. */
void leave_enclosures(struct lowering *lowering, const struct enclosure *kept);
void lower_enclosed(struct lowering *lowering, const struct statement *body,
		    struct enclosure enclosure);
#endif
