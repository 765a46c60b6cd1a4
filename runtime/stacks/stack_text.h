/* stack_text.h - the ways in which a stack reads. */
#ifndef BPFTAP_STACK_TEXT_H
#define BPFTAP_STACK_TEXT_H
#include "common/base/buffer.h"
#include "runtime/stacks/stack_store.h"
#include "runtime/symbols/names.h"

void stack_text_append(struct names *names, const struct stack *stack, enum reference_kind kind,
		       struct buffer *out);
#endif
