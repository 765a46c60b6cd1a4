/* strings.h - expressions that give a string, and the calls of the routines that build them. */
#ifndef BPFTAP_LOWER_STRINGS_H
#define BPFTAP_LOWER_STRINGS_H
#include "translator/lower/lowering.h"

/* Only the interpreter's formatter knows how long a reference is once it is expanded. */
struct text expand_references(struct lowering *lowering, struct text text);

/* Expressions that give a string. */
struct text lower_text(struct lowering *lowering, const struct expression *expression);
/* EXPRESSION must not read INTO, which an error may leave half written. */
void lower_text_into(struct lowering *lowering, struct text into,
		     const struct expression *expression);

struct text_builder {
	struct text into;
	struct operand length;
};
struct text_builder start_text(struct lowering *lowering, struct text into);
void append_text(struct lowering *lowering, struct text_builder *builder, struct text text);
/* FORMAT has at most one conversion, for ARGUMENT. */
void append_with_number(struct lowering *lowering, struct text_builder *builder, const char *format,
			struct operand argument);

/* Unused operands are NO_OPERAND.  OUT is NULL unless the routine gives a string. */
struct routine_arguments {
	struct operand texts[3], numbers[ROUTINE_ARGUMENTS];
};
struct operand call_library(struct lowering *lowering, const struct intrinsic *routine,
			    struct text_builder *out, struct routine_arguments arguments);
/* For one of those that common/routines/stack_list.h describes without listing them. */
struct operand call_kernel_routine(struct lowering *lowering, const char *name,
				   struct text_builder *out, struct routine_arguments arguments);
struct operand lower_routine_call(struct lowering *lowering, const struct expression *call,
				  struct text_builder *out);
struct operand work_field(struct lowering *lowering, size_t offset);
#endif
