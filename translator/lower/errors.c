/* errors.c - raising, catching and reporting errors; MAXACTION; exit().
 * AREA_ERROR is the message about the latest error: [header] [a number] [text].  Its format says
 * what went wrong and where.  The text is built only if it is the error, or a catch may want it. */
#include "translator/lower/errors.h"
#include "translator/lower/messages.h"
#include "translator/lower/program.h"
#include "translator/lower/strings.h"
#include "translator/lower/text.h"

enum {
	VALUE_OFFSET = sizeof(struct message_header),
	TEXT_OFFSET = VALUE_OFFSET + 8,
};

/* The field at OFFSET, for which the area must reach END. */
static struct operand error_field(struct lowering *lowering, size_t offset, size_t end)
{
	struct ir_area *area = &lowering->ir->areas.items[AREA_ERROR];
	area->size = area->top = MAX(end, area->size);
	return displaced(indexed_operand(OPERAND_FRAME, AREA_ERROR), (int64_t)offset);
}

struct text caught_text(struct lowering *lowering)
{
	unsigned size = lowering->plan->text_size;
	lowering->ir->needs_scratch = true;
	return text_at(error_field(lowering, TEXT_OFFSET, TEXT_OFFSET + round_up(size, 8)),
		       size - 1);
}

/* FIELD is NULL if TEXT needs none. */
static void prepare_report(struct lowering *lowering, const struct location *location,
			   const char *text, const struct module_field *field, struct operand value)
{
	struct generator *generator = lowering->generator;
	if (!is_users(location) && lowering->blame)
		location = lowering->blame;
	const char *place =
		location && location->source ? location_describe(generator->arena, location) : "";
	void **known = table_insert_name(generator->arena, &generator->error_formats,
					 arena_printf(lowering->ir->arena, "%s\n%s", place, text));
	if (!*known) {
		struct module_format format = { ACTION_ERROR, text, place,
						.tail_offset = TEXT_OFFSET };
		if (field) {
			VECTOR_PUSH(generator->arena, format.fields, *field);
			format.tail_offset = field->offset + field->size;
		}
		uint32_t number = add_format(generator, format);
		*known = arena_copy(generator->arena, &number, sizeof(number));
	}
	ir_store(lowering->ir, 8,
		 error_field(lowering, offsetof(struct message_header, format), TEXT_OFFSET),
		 number_operand(*(uint32_t *)*known));
	ir_store(lowering->ir, 8, error_field(lowering, VALUE_OFFSET, TEXT_OFFSET), value);
}

void raise_fault(struct lowering *lowering, struct fault fault)
{
	if (!lowering->ir->block)
		return;
	const struct module_field field = { FIELD_NUMBER, VALUE_OFFSET, 8 };
	if (lowering->catcher.wants_report)
		prepare_report(lowering, fault.location, fault.format,
			       fault.value.kind ? &field : NULL,
			       fault.value.kind ? fault.value : ZERO);
	if (lowering->catcher.wants_text) {
		struct text_builder builder = start_text(lowering, caught_text(lowering));
		append_with_number(lowering, &builder, fault.format, fault.value);
	}
	ir_jump(lowering->ir, lowering->catcher.block);
}

void raise_if(struct lowering *lowering, uint8_t code, struct operand a, struct operand b,
	      struct fault fault)
{
	struct ir *ir = lowering->ir;
	struct ir_block *failed = ir_new_cold_block(ir), *after = ir_new_block(ir);
	ir_branch(ir, code, a, b, failed, after);
	ir_start(ir, failed);
	raise_fault(lowering, fault);
	ir_start(ir, after);
}

void raise_text(struct lowering *lowering, const struct location *location, struct text text)
{
	struct catcher catcher = lowering->catcher;
	if (!lowering->ir->block)
		return;
	if (text.literal && !strchr(text.literal, '%')) {
		raise_fault(lowering, (struct fault){ location, text.literal, NO_OPERAND });
		return;
	}
	if (catcher.wants_report || catcher.wants_text)
		copy_text(lowering, caught_text(lowering), text);
	if (catcher.wants_report)
		prepare_report(lowering, location, "%s",
			       &(struct module_field){ FIELD_TEXT, TEXT_OFFSET,
						       caught_text(lowering).size },
			       ZERO);
	ir_jump(lowering->ir, catcher.block);
}

void report_error(struct lowering *lowering)
{
	struct ir *ir = lowering->ir;
	const struct module_limits *limits = &lowering->generator->module->limits;
	if (!ir->block)
		return;
	struct ir_block *tolerated = ir_new_cold_block(ir);
	struct operand earlier =
		ir_fetch_add(ir, CONTROL_FIELD(counters[COUNTER_ERRORS]), number_operand(1));
	ir_jump_if(ir, BPF_JLT, earlier, number_operand((int64_t)limits->errors), tolerated);
	ir_store(ir, 8, CONTROL_FIELD(running), ZERO);
	ir_start(ir, tolerated);
	if (!limits->quiet_errors)
		send_message(lowering, ACTION_ERROR, error_field(lowering, 0, TEXT_OFFSET),
			     indexed_operand(OPERAND_AREA_SIZE, AREA_ERROR), 0);
}

void count_actions(struct lowering *lowering, const struct location *location, int64_t count)
{
	if (!is_users(location) || lowering->generator->translation->settings->suppress_time_limits)
		return;
	struct operand left =
		ir_with(lowering->ir, BPF_SUB, read_cell(lowering, lowering->budget), count);
	write_cell(lowering, lowering->budget, left);
	raise_if(lowering, BPF_JSLT, left, ZERO,
		 (struct fault){ location, "MAXACTION exceeded", NO_OPERAND });
}

void lower_exit(struct lowering *lowering)
{
	ir_store(lowering->ir, 8, CONTROL_FIELD(exit_requested), number_operand(1));
	ir_store(lowering->ir, 8, CONTROL_FIELD(running), ZERO);
	send_request(lowering, ACTION_EXIT, NULL);
}
