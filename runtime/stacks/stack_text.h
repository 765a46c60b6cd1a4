/* stack_text.h - the ways in which a stack reads. */
#ifndef BPFTAP_STACK_TEXT_H
#define BPFTAP_STACK_TEXT_H
#include "common/buffer.h"
#include "runtime/stacks/names.h"
#include "runtime/stacks/stack_store.h"

void stack_text_append(struct names *names, const struct stack *stack, enum reference_kind kind,
		       struct buffer *out);
#endif
