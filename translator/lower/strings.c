/* strings.c - expressions that give a string, and the calls of the routines that build them. */
#include "translator/lower/strings.h"
#include "translator/analysis/references.h"
#include "translator/analysis/values.h"
#include "translator/lower/calls.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/first_try.h"
#include "translator/lower/intrinsics.h"
#include "translator/lower/memory.h"
#include "translator/lower/messages.h"
#include "translator/lower/references.h"
#include "translator/lower/tables.h"
#include "translator/lower/text.h"
#include "translator/lower/variables.h"

#include <assert.h>

struct operand work_field(struct lowering *lowering, size_t offset)
{
	struct ir *ir = lowering->ir;
	if (ir->block) {
		ir->needs_scratch = true;
		ir->areas.items[AREA_WORK].size =
			lowering->in_kernel ? ROUTINE_WORK_SIZE(lowering->plan->text_limit)
					    : sizeof(struct routine_call);
	}
	return displaced(indexed_operand(OPERAND_FRAME, AREA_WORK), (int64_t)offset);
}

static void set_work(struct lowering *lowering, size_t offset, struct operand value)
{
	ir_store(lowering->ir, 8, work_field(lowering, offset), value);
}

static struct operand call_routine(struct lowering *lowering, const char *name, unsigned number,
				   struct text_builder *out, struct routine_arguments arguments)
{
	struct ir *ir = lowering->ir;
	for (size_t index = 0; index < ROUTINE_ARGUMENTS && arguments.numbers[index].kind; index++)
		set_work(lowering, offsetof(struct routine_call, arguments) + 8 * index,
			 arguments.numbers[index]);
	if (out) {
		set_work(lowering, offsetof(struct routine_call, length), out->length);
		set_work(lowering, offsetof(struct routine_call, capacity),
			 text_room(lowering, out->into));
	}
	struct ir_instruction call = { .operands = { work_field(lowering, 0),
						     out ? out->into.address : ZERO } };
	for (size_t index = 0; index < 3; index++)
		call.operands[2 + index] =
			arguments.texts[index].kind ? arguments.texts[index] : ZERO;
	if (lowering->in_kernel)
		call.routine = arena_printf(ir->arena, "routine_%s", name);
	else
		call.helper = (int32_t)(HOST_ROUTINE_BASE + number);
	if (number >> 8 == ROUTINE_FAMILY_STACK && ir->block)
		lowering->generator->module->uses_references = true;
	struct operand result = ir_call(ir, call);
	if (out)
		out->length = result;
	return result;
}

struct operand call_library(struct lowering *lowering, const struct intrinsic *routine,
			    struct text_builder *out, struct routine_arguments arguments)
{
	return call_routine(lowering, routine->name, intrinsic_routine_number(routine), out,
			    arguments);
}

struct operand call_kernel_routine(struct lowering *lowering, const char *name,
				   struct text_builder *out, struct routine_arguments arguments)
{
	assert(lowering->in_kernel);
	return call_routine(lowering, name, ROUTINE_NUMBER(ROUTINE_FAMILY_STACK, 0), out,
			    arguments);
}

struct operand lower_routine_call(struct lowering *lowering, const struct expression *call,
				  struct text_builder *out)
{
	unsigned flags = call->intrinsic->flags;
	if (flags & ROUTINE_HOST_ONLY && flags & ROUTINE_OUTPUT) {
		send_routine_call(lowering, call);
		return ZERO;
	}
	note_hidden_read(lowering, call);
	struct value *values = lower_spelled_operands(lowering, call);
	struct routine_arguments arguments = { 0 };
	for (size_t index = 0, texts = 0, numbers = 0; index < call->operands.count; index++) {
		if (values[index].text.size)
			arguments.texts[texts++] = text_address(lowering, values[index].text);
		else
			arguments.numbers[numbers++] = values[index].number;
	}
	if (!out)
		return call_library(lowering, call->intrinsic, NULL, arguments);
	append_routine_result(lowering, call, arguments, out);
	return out->length;
}

struct text_builder start_text(struct lowering *lowering, struct text into)
{
	copy_text(lowering, into, literal_text(""));
	return (struct text_builder){ into, ZERO };
}

void append_text(struct lowering *lowering, struct text_builder *builder, struct text text)
{
	if (!text.longest)
		return;
	if (text.literal && is_number(builder->length, 0) &&
	    text.longest <= builder->into.longest) {
		copy_text(lowering, builder->into, text);
		builder->length = number_operand(text.longest);
		return;
	}
	call_library(lowering, intrinsic_named("append"), builder,
		     (struct routine_arguments){ .texts = { text_address(lowering, text) } });
}

static struct operand dimension(struct lowering *lowering, int given,
				const struct value **arguments)
{
	if (given != FORMAT_FROM_ARGUMENT)
		return number_operand(given);
	return clamp(lowering->ir, (*arguments)++->number, 0, FORMAT_WIDEST);
}

struct text expand_references(struct lowering *lowering, struct text text)
{
	struct ir *ir = lowering->ir;
	struct module_format format = { .text = "%s" };
	VECTOR_PUSH(lowering->generator->arena, format.fields,
		    (struct module_field){ FIELD_TEXT, sizeof(struct message_header), text.size });
	struct text expanded = new_text(lowering, lowering->plan->text_size - 1);
	uint32_t size = sizeof(struct message_header) + text.size;
	struct operand message = ir_allocate(ir, size);
	ir_store(ir, 8, displaced(message, offsetof(struct message_header, format)),
		 number_operand(add_format(lowering->generator, format)));
	copy_text(lowering,
		  text_at(displaced(message, sizeof(struct message_header)), text.longest), text);
	HOST_CALL(lowering, FORMAT, message, number_operand(size), expanded.address,
		  text_room(lowering, expanded));
	return expanded;
}

/* PRINT is NULL where ARGUMENTS are known to be numbers.  Returns the arguments that are left. */
static const struct value *append_piece(struct lowering *lowering, struct text_builder *builder,
					const struct format_piece *piece,
					const struct value *arguments,
					const struct expression *print)
{
	if (!piece->conversion) {
		append_text(
			lowering, builder,
			literal_text(arena_copy(lowering->ir->arena, piece->text, piece->length)));
		return arguments;
	}
	struct operand width = dimension(lowering, piece->width, &arguments);
	struct operand precision = dimension(lowering, piece->precision, &arguments);
	struct operand flags = number_operand(piece->flags);
	struct value value = *arguments;
	if (piece->conversion == 's' && piece->width == FORMAT_ABSENT &&
	    piece->precision == FORMAT_ABSENT) {
		append_text(lowering, builder, value.text);
	} else if (piece->conversion == 's') {
		if (!lowering->in_kernel && text_refers(lowering->plan, print, SIDE_INTERPRETER))
			value.text = expand_references(lowering, value.text);
		call_library(lowering, intrinsic_named("format_text"), builder,
			     (struct routine_arguments){ { text_address(lowering, value.text) },
							 { flags, width, precision } });
	} else {
		bool reads = piece->conversion == 'm' || piece->conversion == 'M';
		call_library(lowering, intrinsic_named(reads ? "format_memory" : "format_number"),
			     builder,
			     (struct routine_arguments){
				     .numbers = { value.number, number_operand(piece->conversion),
						  flags, width, precision } });
		if (reads)
			raise_if(lowering, BPF_JSLT, builder->length, ZERO,
				 read_fault(print->location, value.number));
	}
	return arguments + 1;
}

static void append_format(struct lowering *lowering, struct text_builder *builder,
			  const char *format, const struct value *arguments,
			  const struct expression *print)
{
	struct format_piece piece;
	while (format_next(&format, &piece) == FORMAT_PIECE)
		arguments = append_piece(lowering, builder, &piece, arguments, print);
}

void append_with_number(struct lowering *lowering, struct text_builder *builder, const char *format,
			struct operand argument)
{
	append_format(lowering, builder, format, &(struct value){ .number = argument }, NULL);
}

/* Whether it is made by appending. */
static bool is_built(const struct expression *expression)
{
	if (expression->kind == EXPRESSION_INTRINSIC)
		return expression->intrinsic->kind == INTRINSIC_ROUTINE ||
		       expression->intrinsic->kind == INTRINSIC_FLAG_NAMES;
	return expression->kind == EXPRESSION_BINARY ||
	       (expression->kind == EXPRESSION_PRINT && !is_histogram_print(expression));
}

static bool may_write_nul(const char *format)
{
	struct format_piece piece;
	while (format_next(&format, &piece) == FORMAT_PIECE)
		if (piece.conversion == 'b' || piece.conversion == 'm' ||
		    (piece.conversion == 'c' && !(piece.flags & FORMAT_ALTERNATE)) ||
		    (piece.conversion == 's' && piece.flags & FORMAT_ZERO))
			return true;
	return false;
}

/* A NUL ends what sprintf() gives: the bytes after it must reach neither a key nor a longer string.
 */
static void append_print(struct lowering *lowering, struct text_builder *builder,
			 const struct expression *print)
{
	const struct value *arguments = lower_spelled_operands(lowering, print);
	if (!may_write_nul(print->text)) {
		append_format(lowering, builder, print->text, arguments, print);
		return;
	}
	struct text_builder own =
		start_text(lowering, new_text(lowering, text_longest(lowering->plan, print)));
	append_format(lowering, &own, print->text, arguments, print);
	append_text(lowering, builder, own.into);
}

static void append_expression(struct lowering *lowering, struct text_builder *builder,
			      const struct expression *expression)
{
	uint64_t top = *ir_area_top(lowering->ir);
	if (!is_built(expression)) {
		append_text(lowering, builder, lower_text(lowering, expression));
	} else if (expression->kind == EXPRESSION_BINARY) {
		append_expression(lowering, builder, expression->operands.items[0]);
		append_expression(lowering, builder, expression->operands.items[1]);
	} else if (expression->kind == EXPRESSION_PRINT) {
		append_print(lowering, builder, expression);
	} else if (expression->intrinsic->kind == INTRINSIC_FLAG_NAMES) {
		append_flag_names(lowering, builder, expression);
	} else {
		lower_routine_call(lowering, expression, builder);
	}
	*ir_area_top(lowering->ir) = top;
}

static void lower_conditional_into(struct lowering *lowering, struct text into,
				   const struct expression *conditional)
{
	struct ir *ir = lowering->ir;
	struct ir_block *arms[] = { ir_new_block(ir), ir_new_block(ir) }, *after = ir_new_block(ir);
	lower_condition(lowering, conditional->operands.items[0], arms[0], arms[1]);
	for (size_t index = 0; index < 2; index++) {
		ir_start(ir, arms[index]);
		lower_text_into(lowering, into, conditional->operands.items[index + 1]);
		ir_jump(ir, after);
	}
	ir_start(ir, after);
}

static bool is_command_name(const struct expression *expression)
{
	return expression->kind == EXPRESSION_INTRINSIC &&
	       expression->intrinsic->kind == INTRINSIC_COMMAND_NAME;
}

/* Whether it has no storage of its own, and is best made where it is wanted. */
static bool is_made(const struct expression *expression)
{
	return is_built(expression) || is_histogram_print(expression) ||
	       is_command_name(expression) || expression->kind == EXPRESSION_CONDITIONAL ||
	       expression->kind == EXPRESSION_CALL;
}

static void make_text(struct lowering *lowering, struct text into,
		      const struct expression *expression)
{
	if (expression->kind == EXPRESSION_CONDITIONAL) {
		lower_conditional_into(lowering, into, expression);
	} else if (expression->kind == EXPRESSION_CALL) {
		lower_call(lowering, expression, &into);
	} else if (is_histogram_print(expression)) {
		lower_histogram(lowering, expression, &into);
	} else if (is_command_name(expression)) {
		unsigned size = (unsigned)expression->intrinsic->longest + 1;
		/* 6.1 leaves what follows the name as it was. */
		if (into.size <= SMALL_TEXT_SIZE)
			clear_memory(lowering, into.address, into.size);
		else
			lowering->ir->needs_scratch = true;
		IR_HELPER(lowering->ir, BPF_FUNC_get_current_comm, into.address,
			  number_operand(size));
	} else {
		struct text_builder builder = start_text(lowering, into);
		append_expression(lowering, &builder, expression);
	}
}

void lower_text_into(struct lowering *lowering, struct text into,
		     const struct expression *expression)
{
	if (!lowering->ir->block)
		return;
	uint64_t top = *ir_area_top(lowering->ir);
	if (is_made(expression) && text_longest(lowering->plan, expression) <= into.longest)
		make_text(lowering, into, expression);
	else
		copy_text(lowering, into,
			  limit_text(lowering, lower_text(lowering, expression), into.longest));
	*ir_area_top(lowering->ir) = top;
}

struct text lower_text(struct lowering *lowering, const struct expression *expression)
{
	if (!lowering->ir->block)
		return literal_text("");
	if (is_made(expression)) {
		struct text text = new_text(lowering, text_longest(lowering->plan, expression));
		lower_text_into(lowering, text, expression);
		return text;
	}
	switch (expression->kind) {
	case EXPRESSION_STRING:
		return limit_text(lowering, literal_text(expression->text),
				  lowering->plan->text_size - 1);
	case EXPRESSION_VARIABLE:
	case EXPRESSION_ELEMENT: {
		struct place place = prepare_place(lowering, expression);
		return read_place(lowering, &place).text;
	}
	case EXPRESSION_ASSIGN:
		return lower_update(lowering, expression, true).text;
	case EXPRESSION_SITE_VALUE:
		return lower_site_value(lowering, expression).text;
	default:
		assert(expression->kind == EXPRESSION_INTRINSIC);
		return lower_text_intrinsic(lowering, expression);
	}
}
