/* context.h - the event and the task: registers, arguments, and who is the target. */
#ifndef BPFTAP_LOWER_CONTEXT_H
#define BPFTAP_LOWER_CONTEXT_H
#include "translator/lower/lowering.h"

struct operand lower_context_intrinsic(struct lowering *lowering, const struct expression *call);
void skip_unless_target(struct lowering *lowering, struct ir_block *skip);
void fill_event(struct lowering *lowering, struct operand event, bool with_task);
#endif
