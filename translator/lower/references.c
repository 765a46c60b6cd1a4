#include "translator/lower/references.h"

#include "translator/analysis/references.h"
#include "translator/analysis/values.h"
#include "translator/lower/expression.h"
#include "translator/lower/messages.h"
#include "translator/lower/text.h"

/* REFERENCE_SIZE explains the bytes.  The id 0 is the empty stack, which reads as "". */
struct text lower_reference(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	struct value *arguments = lower_operands(lowering, call);
	int64_t kind = call->operands.items[0]->number;
	struct operand id = arguments[1].number, mask = number_operand(-1);
	if (!(kind & REFERENCE_OF_KERNEL_ADDRESS))
		mask = ir_with(ir, BPF_ARSH, ir_arithmetic(ir, BPF_SUB, ZERO, id), 63);
	struct text text = new_text(lowering, REFERENCE_SIZE);
	lowering->generator->module->uses_references = true;
	struct operand start = ir_with(ir, BPF_AND, ir_load(ir, 8, CONTROL_FIELD(reference_prefix)),
				       INT64_MAX >> 7);
	start = ir_with(ir, BPF_OR, start, (int64_t)((uint64_t)(0x80 | kind) << 56));
	ir_store(ir, 8, text.address, ir_arithmetic(ir, BPF_AND, start, mask));

	struct operand payload = number_operand((int64_t)UINT64_C(0x8080808080808080));
	for (int byte = 0; byte < 8; byte++) {
		struct operand bits = ir_with(ir, BPF_AND, id, INT64_C(0x7f) << 7 * byte);
		payload = ir_arithmetic(ir, BPF_OR, payload, ir_with(ir, BPF_LSH, bits, byte));
	}
	ir_store(ir, 8, displaced(text.address, 8), ir_arithmetic(ir, BPF_AND, payload, mask));
	ir_store(ir, 8, displaced(text.address, REFERENCE_SIZE), ZERO);
	return text;
}

static void refuse(struct lowering *lowering, const char *what, const char *instead)
{
	struct diagnostics *diagnostics = lowering->generator->translation->diagnostics;
	if (!lowering->ir->block)
		return;
	diagnose_error(diagnostics, users_place(lowering), "a handler in the kernel cannot %s",
		       what);
	diagnose_hint(diagnostics, "%s", instead);
}

static struct text pass_through(struct lowering *lowering, const char *routine, struct text text,
				int64_t argument, unsigned longest)
{
	struct text_builder builder = start_text(lowering, new_text(lowering, longest));
	call_kernel_routine(lowering, routine, &builder,
			    (struct routine_arguments){ { text_address(lowering, text) },
							{ number_operand(argument) } });
	return builder.into;
}

static void show_to(struct lowering *lowering, const char *routine, struct text text,
		    int64_t argument)
{
	call_kernel_routine(lowering, routine, NULL,
			    (struct routine_arguments){ { text_address(lowering, text) },
							{ number_operand(argument) } });
}

static struct text spell_late(struct lowering *lowering, struct text text, unsigned references,
			      bool keeps_plain)
{
	if (!(references & REFERS_LATE))
		return text;
	unsigned longest = lowering->plan->text_size - 1;
	return pass_through(lowering, "spell_late_texts", text, keeps_plain,
			    longest > text.longest ? longest : text.longest);
}

static struct text spell_names(struct lowering *lowering, struct text text, unsigned references,
			       unsigned flags)
{
	if (references & REFERS_KERNEL_LINES)
		refuse(lowering, "decide on the source line of a kernel address",
		       "decide on the address or on symname(), and ask for the line where it is "
		       "printed");
	if (references & REFERS_HISTOGRAM)
		refuse(lowering, "look into the text of a histogram",
		       "read its buckets, as in @hist_log(x)[n], or move this to a timer probe");
	if (!(references & REFERS_NAMES))
		return text;
	return pass_through(lowering, "spell", text, flags, lowering->plan->text_limit - 1);
}

static bool is_escape(const struct expression *call)
{
	return call->kind == EXPRESSION_INTRINSIC && call->intrinsic == intrinsic_named("escape");
}

static bool is_noting(const struct expression *call)
{
	return call->kind == EXPRESSION_INTRINSIC && call->intrinsic->flags & ROUTINE_LEAVES_NOTE;
}

struct value *lower_spelled_operands(struct lowering *lowering, const struct expression *expression)
{
	struct value *values = lower_operands(lowering, expression);
	for (size_t index = 0; lowering->in_kernel && index < expression->operands.count; index++) {
		unsigned needed = needed_references(lowering->plan, expression, index, SIDE_KERNEL);
		if (is_noting(expression) &&
		    text_refers(lowering->plan, expression->operands.items[index], SIDE_KERNEL) &
			    REFERS_STORED)
			show_to(lowering, "mark_references", values[index].text, 0);
		if (!needed)
			continue;
		bool keeps_plain = is_escape(expression) && !(needed & REFERS_NAMES);
		struct text text = spell_late(lowering, values[index].text, needed, keeps_plain);
		values[index].text = spell_names(lowering, text, needed, 0);
	}
	return values;
}

static unsigned longest_stored(const struct lowering *lowering, unsigned longest)
{
	return longest < lowering->plan->string_size ? longest : lowering->plan->string_size - 1;
}

static void append_settled(struct lowering *lowering, struct text_builder *out, struct text text,
			   unsigned longest)
{
	call_kernel_routine(lowering, "settle", out,
			    (struct routine_arguments){
				    { text_address(lowering, text) },
				    { number_operand(longest_stored(lowering, longest)) } });
}

void append_routine_result(struct lowering *lowering, const struct expression *call,
			   struct routine_arguments arguments, struct text_builder *out)
{
	unsigned references =
		lowering->in_kernel ? text_refers(lowering->plan, call, SIDE_KERNEL) : 0;
	if (references & REFERS_TEXT) {
		struct text_builder whole =
			start_text(lowering, new_text(lowering, lowering->plan->text_limit - 1));
		call_library(lowering, call->intrinsic, &whole, arguments);
		append_settled(lowering, out, whole.into, text_longest(lowering->plan, call));
	} else if (references & REFERS_LATE && is_escape(call)) {
		call_kernel_routine(lowering, "escape_late_text", out, arguments);
	} else if (references & REFERS_LATE && is_before_faults(lowering)) {
		/* quote_memory, which gives nothing on a fault. */
		struct ir *ir = lowering->ir;
		struct ir_block *after = ir_new_block(ir);
		struct text_builder own = start_text(
			lowering, new_text(lowering, text_longest(lowering->plan, call)));
		ir_jump_if(ir, BPF_JNE, call_library(lowering, call->intrinsic, &own, arguments),
			   ZERO, after);
		own.length = ZERO;
		append_late_text(lowering, call, &own, arguments.numbers[0], arguments.numbers[1],
				 NULL, arguments.numbers[2]);
		ir_start(ir, after);
		append_text(lowering, out, own.into);
	} else {
		call_library(lowering, call->intrinsic, out, arguments);
	}
}

bool key_needs_form(const struct lowering *lowering, const struct expression *key)
{
	return lowering->in_kernel && text_refers(lowering->plan, key, SIDE_KERNEL);
}

static struct text settled(struct lowering *lowering, struct text text, unsigned references,
			   unsigned flags, unsigned longest)
{
	struct text spelled = spell_names(lowering, text, references, flags);
	struct text_builder builder = start_text(lowering, new_text(lowering, longest));
	append_settled(lowering, &builder, spelled, longest);
	return builder.into;
}

struct text key_text_of(struct lowering *lowering, const struct variable *array,
			const struct expression *key, unsigned longest)
{
	unsigned references = text_refers(lowering->plan, key, SIDE_KERNEL);
	struct text text = spell_late(lowering, lower_text(lowering, key), references, false);
	enum key_form form = key_form_of(array, references);
	if (form == KEY_OF_STACKS)
		show_to(lowering, "check_stacks", text, false);
	if (form == KEY_SPELLED || form == KEY_NAMED_IF_KNOWN)
		text = settled(lowering, text, references,
			       SPELLING_KEEPS_ADDRESSES |
				       (form == KEY_SPELLED ? 0 : SPELLING_IF_KNOWN),
			       longest);
	if (references & REFERS_STORED && references & (REFERS_NAMES | REFERS_HISTOGRAM))
		show_to(lowering, "mark_references", text, 0);
	return limit_text(lowering, text, longest);
}

struct text text_to_store(struct lowering *lowering, const struct variable *global,
			  const struct expression *update, struct text text)
{
	unsigned references =
		text_refers(lowering->plan,
			    update->operation == OPERATOR_NONE ? update->operands.items[1] : update,
			    lowering->in_kernel ? SIDE_KERNEL : SIDE_INTERPRETER);
	if (!lowering->in_kernel)
		return references && global->plan->value.is_sorted
			       ? expand_references(lowering, text)
			       : text;
	if (global->plan->value.is_sorted) {
		text = spell_late(lowering, text, references, false);
		if (references & REFERS_NAMES)
			text = settled(lowering, text, references, SPELLING_KEEPS_ADDRESSES,
				       global->plan->value.longest);
	}
	if (references & REFERS_STORED)
		show_to(lowering, "mark_references", text, 0);
	return text;
}

void check_sorted_text(struct lowering *lowering, const struct statement *loop, struct text text)
{
	unsigned references = facts_refer(sorted_facts(loop), SIDE_KERNEL);
	if (references & REFERS_ADDRESSES)
		refuse(lowering, "sort by the addresses of a stack",
		       "sort by another column, store sprint_ubacktrace() or sprint_backtrace() "
		       "instead, or move the loop to a timer probe");
	else if (references & REFERS_NAMES)
		show_to(lowering, "check_stacks", text, true);
}

bool is_before_faults(const struct lowering *lowering)
{
	return lowering->in_kernel && !lowering->sleeps && lowering->plan->has_late_texts &&
	       precedes_faults(lowering->site->context);
}

void append_late_text(struct lowering *lowering, const struct expression *read,
		      struct text_builder *out, struct operand address, struct operand count,
		      const struct text *fallback, struct operand limit)
{
	struct routine_arguments arguments = {
		{ fallback ? text_address(lowering, *fallback) : NO_OPERAND },
		{ address, count, number_operand(limit.kind ? LATE_BUFFER : LATE_PLAIN),
		  limit.kind ? limit : ZERO }
	};
	if (may_come_late(lowering->plan, read))
		call_kernel_routine(lowering, "late_text", out, arguments);
	else
		call_kernel_routine(lowering, "count_absent_text", NULL, arguments);
}

void describe_references(struct generator *generator)
{
	unsigned spelled = generator->plan->spelled;
	generator->module->marks_references = true;
	generator->module->name_tables = (spelled & REFERS_SYMBOLS ? 1U << NAME_TABLE_SYMBOLS : 0) |
					 (spelled & REFERS_INLINED ? 1U << NAME_TABLE_INLINED : 0) |
					 (spelled & REFERS_LINES ? 1U << NAME_TABLE_LINES : 0);
}
