/* splits.c - both ends of the message that takes a handler from the kernel to the interpreter.
 *
 *   [header] [struct event] [the row] [each argument: a word, or a string's whole storage] */
#include "translator/lower/splits.h"
#include "translator/analysis/effects.h"
#include "translator/lower/context.h"
#include "translator/lower/errors.h"
#include "translator/lower/messages.h"
#include "translator/lower/program.h"
#include "translator/lower/text.h"
#include "translator/lower/variables.h"

enum {
	ROW_OFFSET = sizeof(struct event),
	FIRST_ARGUMENT_OFFSET = ROW_OFFSET + 8,
	LONGEST_SPLIT_MESSAGE = 1 << 20,
};

static unsigned argument_size(const struct variable *argument)
{
	return round_up(argument->plan->value.longest + 1, 8);
}

static struct place place_of(struct variable *local)
{
	return (struct place){ .variable = local };
}

void lower_split(struct lowering *lowering, const struct handler *rest)
{
	struct ir *ir = lowering->ir;
	struct translation *translation = lowering->generator->translation;
	uint32_t size = sizeof(struct message_header) + FIRST_ARGUMENT_OFFSET;
	VECTOR_EACH (argument, rest->plan->arguments)
		size += argument_size(*argument);
	if (size > LONGEST_SPLIT_MESSAGE)
		diagnose_error(
			translation->diagnostics, ir->location,
			"too many strings are in use where this handler goes on in user space; "
			"lower -DMAXSTRINGLEN");
	ir->needs_scratch = true;
	struct operand message = ir_allocate(ir, size);
	struct operand event = displaced(message, sizeof(struct message_header));
	fill_event(lowering, event,
		   statement_effects(translation, rest->body, SIDE_INTERPRETER) &
			   EFFECT_READS_TASK);
	ir_store(ir, 8, displaced(event, ROW_OFFSET),
		 ir_with(ir, BPF_SUB, read_cell(lowering, lowering->row),
			 (int64_t)lowering->first_row));

	struct operand field = displaced(event, FIRST_ARGUMENT_OFFSET);
	VECTOR_EACH (argument, rest->plan->arguments) {
		struct place place = place_of(*argument);
		struct value value = read_place(lowering, &place);
		if (value.text.size)
			copy_text(lowering, text_at(field, value.text.longest), value.text);
		else
			ir_store(ir, 8, field, value.number);
		field = displaced(field, argument_size(*argument));
	}
	struct module_format format = { ACTION_RESUME, "", .tail_offset = size,
					.program = rest->plan->program };
	ir_store(ir, 8, displaced(message, offsetof(struct message_header, format)),
		 number_operand(add_format(lowering->generator, format)));
	send_message(lowering, ACTION_RESUME, message, number_operand(size), size);
	ir_jump(ir, lowering->abandon);
}

void receive_arguments(struct lowering *lowering, const struct handler *rest)
{
	write_cell(lowering, lowering->row,
		   ir_load(lowering->ir, 8, displaced(lowering->context, ROW_OFFSET)));
	struct operand field = displaced(lowering->context, FIRST_ARGUMENT_OFFSET);
	VECTOR_EACH (argument, rest->plan->arguments) {
		struct place place = place_of(*argument);
		struct value value = { 0 };
		if ((*argument)->type == TYPE_STRING)
			value.text = text_at(field, (*argument)->plan->value.longest);
		else
			value.number = ir_load(lowering->ir, 8, field);
		write_place(lowering, &place, value);
		field = displaced(field, argument_size(*argument));
	}
}
