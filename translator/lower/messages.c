/* messages.c - printing, and the other messages that carry text.  A handler sends a format's number
 * and raw values; the runtime formats them.
 *
 *   [header] [numbers and small strings, at fixed offsets] [long strings and %m bytes, packed] */
#include "translator/lower/messages.h"
#include "translator/analysis/values.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/memory.h"
#include "translator/lower/program.h"
#include "translator/lower/statistics.h"
#include "translator/lower/strings.h"
#include "translator/lower/text.h"
#include "translator/lower/variables.h"

#include <errno.h>

enum {
	LONGEST_MESSAGE = 32767, /* a perf record's size has 16 bits */
	LONGEST_DUMP = 4096,
	REQUEST_RING_SIZE = 1 << 20,
};

struct part {
	const struct expression *expression;
	struct module_field field;
	struct value value; /* of a packed one */

	/* For %m and %M: how many bytes, unless the part before says. */
	int count;
	bool is_user;
};

struct message {
	struct lowering *lowering;
	struct buffer format;
	VECTOR(struct part) parts;
	struct operand address;
	uint32_t fixed_size, largest_packed, packed_count;
	uint64_t most_packed;
	enum cut_risk cut_risk;
	unsigned routine;
	bool is_splicing;
	const struct variable *shown;
};

void count_event(struct lowering *lowering, enum counter counter)
{
	ir_atomic_add(lowering->ir, displaced(CONTROL_FIELD(counters), 8 * counter),
		      number_operand(1));
}

/* One run of a handler has one time, which keeps its messages together. */
static struct operand message_time(struct lowering *lowering)
{
	struct ir *ir = lowering->ir;
	struct ir_block *known = ir_new_block(ir);
	if (lowering->has_stamped || lowering->has_machine)
		ir_jump_if(ir, BPF_JNE, read_cell(lowering, lowering->time), ZERO, known);
	write_cell(lowering, lowering->time, IR_HELPER(ir, BPF_FUNC_ktime_get_ns, NO_OPERAND));
	ir_start(ir, known);
	lowering->has_stamped = true;
	return read_cell(lowering, lowering->time);
}

static struct operand send_urgently(struct lowering *lowering, enum action action,
				    struct operand message, struct operand size, uint32_t most,
				    struct ir_block *full)
{
	struct ir *ir = lowering->ir;
	struct generator *generator = lowering->generator;
	struct operand ring = indexed_operand(OPERAND_MAP, MAP_URGENT);
	if (action != ACTION_ERROR && action != ACTION_EXIT) {
		uint64_t needed =
			action == ACTION_RESUME ? 4 * REQUEST_RING_SIZE : REQUEST_RING_SIZE;
		generator->urgent_size = MAX(generator->urgent_size, needed);
		struct operand used = IR_HELPER(ir, BPF_FUNC_ringbuf_query, ring,
						number_operand(BPF_RB_AVAIL_DATA));
		ir_jump_if(ir, BPF_JGT, used,
			   number_operand((int64_t)(needed - URGENT_RESERVE - most)), full);
	}
	return ir_call(ir, (struct ir_instruction){ .helper = BPF_FUNC_ringbuf_output,
						    .bounded = 3,
						    .most = most,
						    .operands = { ring, message, size, ZERO } });
}

/* A CPU has no perf ring if it came online late, or if the runtime was refused one.  A ring that is
 * only full must lose the message, or the pieces of a line could change places. */
static struct operand send_output(struct lowering *lowering, struct operand message,
				  struct operand size, uint32_t most, struct ir_block *sent,
				  struct ir_block *lost)
{
	struct ir *ir = lowering->ir;
	if (!lowering->site->context->has_few_helpers) {
		struct operand outcome =
			ir_call(ir, (struct ir_instruction){
					    .helper = BPF_FUNC_perf_event_output,
					    .bounded = 5,
					    .most = most,
					    .operands = { lowering->context,
							  indexed_operand(OPERAND_MAP, MAP_OUTPUT),
							  number_operand(BPF_F_CURRENT_CPU),
							  message, size } });
		ir_jump_if_narrow(ir, BPF_JEQ, outcome, ZERO, sent);
		ir_start(ir, ir_new_cold_block(ir));
		ir_jump_if_narrow(ir, BPF_JEQ, outcome, number_operand(-ENOSPC), lost);
		ir_start(ir, ir_new_cold_block(ir));
	}
	struct operand spare =
		indexed_operand(OPERAND_MAP, library_map(lowering->generator, "spare_output"));
	return ir_call(ir,
		       (struct ir_instruction){ .helper = BPF_FUNC_ringbuf_output,
						.bounded = 3,
						.most = most,
						.operands = { spare, message, size,
							      number_operand(BPF_RB_NO_WAKEUP) } });
}

void send_message(struct lowering *lowering, enum action action, struct operand message,
		  struct operand size, uint32_t most)
{
	struct ir *ir = lowering->ir;
	if (!ir->block)
		return;
	if (!lowering->in_kernel) {
		HOST_CALL(lowering, SEND, message, size);
		return;
	}
	ir_store(ir, 8, displaced(message, offsetof(struct message_header, time)),
		 message_time(lowering));
	struct operand cpu = PURE_HELPER(lowering, BPF_FUNC_get_smp_processor_id, NO_OPERAND);
	ir_store(ir, 4, displaced(message, offsetof(struct message_header, origin)),
		 ir_arithmetic(ir, BPF_OR, ir_with(ir, BPF_LSH, cpu, 1),
			       ir_with(ir, BPF_AND, read_cell(lowering, lowering->generation), 1)));
	struct ir_block *lost = ir_new_cold_block(ir), *after = ir_new_block(ir);
	struct operand outcome;
	if (action == ACTION_PRINT) {
		ir_jump_if(ir, BPF_JGT, most == LONGEST_MESSAGE ? size : ZERO, number_operand(most),
			   lost);
		outcome = send_output(lowering, message, size, most, after, lost);
	} else {
		outcome = send_urgently(lowering, action, message, size, most, lost);
	}
	/* Errors are counted already, and the runtime also looks at exit_requested. */
	if (action != ACTION_ERROR && action != ACTION_EXIT)
		ir_jump_if_narrow(ir, BPF_JNE, outcome, ZERO, lost);
	ir_jump(ir, after);
	ir_start(ir, lost);
	count_event(lowering,
		    action == ACTION_RESUME ? COUNTER_SKIPPED_SPLIT : COUNTER_LOST_MESSAGES);
	ir_start(ir, after);
}

static void add_literal(struct message *message, const char *text, size_t length)
{
	for (size_t index = 0; index < length; index++)
		buffer_repeat(&message->format, text[index], text[index] == '%' ? 2 : 1);
}

static struct part *add_part(struct message *message, const struct expression *expression,
			     enum field_kind kind, uint32_t size)
{
	bool is_packed = kind == FIELD_PACKED_TEXT || kind == FIELD_PACKED_BYTES;
	VECTOR_PUSH(message->lowering->ir->arena, message->parts,
		    (struct part){ expression, .field = { kind, message->fixed_size, size } });
	if (kind != FIELD_PACKED_TEXT)
		message->fixed_size += is_packed ? 8 : size;
	if (is_packed) {
		message->packed_count++;
		message->most_packed += size;
		message->largest_packed = MAX(size, message->largest_packed);
	}
	return &VECTOR_LAST(message->parts);
}

static void add_argument(struct message *message, const struct expression *argument)
{
	unsigned size = round_up(text_longest(message->lowering->plan, argument) + 1, 8);
	if (argument->type != TYPE_STRING)
		add_part(message, argument, FIELD_NUMBER, 8);
	else
		add_part(message, argument,
			 size <= SMALL_TEXT_SIZE ? FIELD_TEXT : FIELD_PACKED_TEXT, size);
}

/* Whether printing it piece by piece gives the same bytes: a NUL would end the string. */
static bool can_splice(const struct expression *print)
{
	if (is_histogram_print(print))
		return false;
	FORMAT_EACH (piece, print->text)
		if (piece->conversion && (strchr("cbm", piece->conversion) ||
					  (piece->conversion == 's' && piece->flags & FORMAT_ZERO)))
			return false;
	return true;
}

static void add_pieces(struct message *message, const struct expression *print);

/* Text that is only put together to be printed is never put together in the handler. */
static void add_text(struct message *message, const struct expression *text)
{
	if (text->kind == EXPRESSION_STRING) {
		add_literal(message, text->text, strlen(text->text));
	} else if (text->kind == EXPRESSION_BINARY) {
		add_text(message, text->operands.items[0]);
		add_text(message, text->operands.items[1]);
	} else if (text->kind == EXPRESSION_PRINT && can_splice(text)) {
		add_pieces(message, text);
	} else {
		buffer_append_text(&message->format, "%s");
		add_argument(message, text);
	}
}

/* The marks keep it one value for formats that have values. */
static void splice_text(struct message *message, const struct expression *text)
{
	bool is_outermost = !message->is_splicing;
	if (is_outermost)
		buffer_printf(&message->format, "%%%c", FORMAT_SPLICE_START);
	message->is_splicing = true;
	add_text(message, text);
	message->is_splicing = !is_outermost;
	if (is_outermost)
		buffer_printf(&message->format, "%%%c", FORMAT_SPLICE_END);
}

static void add_dump(struct message *message, const struct format_piece *piece,
		     const struct expression *address)
{
	int count = piece->precision == FORMAT_ABSENT ? 1 : piece->precision;
	count = MIN(count, LONGEST_DUMP);
	struct part *part =
		add_part(message, address, FIELD_PACKED_BYTES, count < 0 ? LONGEST_DUMP : count);
	part->count = count;
	part->is_user = piece->flags & FORMAT_ALTERNATE;
}

static void add_pieces(struct message *message, const struct expression *print)
{
	struct expression **argument = print->operands.items;
	FORMAT_EACH (piece, print->text) {
		if (!piece->conversion) {
			add_literal(message, piece->text, piece->length);
			continue;
		}
		if (piece->conversion == 's' && piece->length == 2) {
			splice_text(message, *argument++);
			continue;
		}
		buffer_append(&message->format, piece->text, piece->length);
		if (piece->width == FORMAT_FROM_ARGUMENT)
			add_argument(message, *argument++);
		if (piece->precision == FORMAT_FROM_ARGUMENT)
			add_argument(message, *argument++);
		if (piece->conversion == 'm' || piece->conversion == 'M')
			add_dump(message, piece, *argument++);
		else
			add_argument(message, *argument++);
	}
}

static struct operand field_address(const struct message *message, const struct part *part)
{
	return displaced(message->address, part->field.offset);
}

static void evaluate_parts(struct message *message)
{
	struct lowering *lowering = message->lowering;
	const struct part *last_assigning = message->parts.items;
	VECTOR_EACH (part, message->parts)
		if (message->packed_count && assigns_locals(lowering, part->expression))
			last_assigning = part;
	VECTOR_EACH (part, message->parts) {
		if (part->field.kind == FIELD_TEXT) {
			lower_text_into(lowering,
					text_at(field_address(message, part), part->field.size - 1),
					part->expression);
			continue;
		}
		part->value = lower_value(lowering, part->expression);
		if (part < last_assigning)
			part->value = detach_value(lowering, part->value);
		if (part->field.kind == FIELD_NUMBER)
			ir_store(lowering->ir, 8, field_address(message, part), part->value.number);
	}
}

/* Returns how many bytes it put at offset END, which is at most MOST. */
static struct operand pack(struct message *message, const struct part *part, struct operand end,
			   uint32_t most)
{
	struct lowering *lowering = message->lowering;
	struct ir *ir = lowering->ir;
	if (part->field.kind == FIELD_PACKED_TEXT)
		return IR_HELPER(ir, BPF_FUNC_probe_read_kernel_str,
				 ir_index(ir, message->address, end, most, number_operand(1)),
				 number_operand(part->field.size),
				 text_address(lowering, part->value.text));

	struct operand count = part->count < 0 ? clamp(ir, part[-1].value.number, 0, LONGEST_DUMP)
					       : number_operand(part->count);
	ir_store(ir, 8, field_address(message, part), count);
	struct operand outcome = ir_call(
		ir, (struct ir_instruction){ .helper = part->is_user ? BPF_FUNC_probe_read_user
								     : BPF_FUNC_probe_read_kernel,
					     .bounded = 2,
					     .most = LONGEST_DUMP,
					     .operands = { ir_index(ir, message->address, end, most,
								    number_operand(1)),
							   count, part->value.number } });
	raise_if(lowering, BPF_JNE, outcome, ZERO,
		 read_fault(part->expression->location, part->value.number));
	return count;
}

const struct location *users_place(const struct lowering *lowering)
{
	return is_users(lowering->ir->location) ? lowering->ir->location : lowering->blame;
}

static void send_parts(struct message *message, enum action action)
{
	struct lowering *lowering = message->lowering;
	struct generator *generator = lowering->generator;
	struct ir *ir = lowering->ir;
	uint64_t most = message->fixed_size + message->most_packed;
	if (lowering->in_kernel && most > LONGEST_MESSAGE)
		most = LONGEST_MESSAGE;
	ir->needs_scratch |= message->packed_count;
	message->address = ir_allocate(ir, most + message->largest_packed);
	evaluate_parts(message);

	struct module_format format = { action, buffer_finish(&message->format, generator->arena),
					.tail_offset = message->fixed_size };
	if (action == ACTION_SYSTEM || action == ACTION_ROUTINE) {
		format.cut_risk = message->cut_risk;
		format.program = message->routine;
		format.place = location_describe(generator->arena, users_place(lowering));
	}
	if (message->shown) {
		format.action = ACTION_SHOW_GLOBAL;
		format.place = message->shown->name;
		format.key_count = message->shown->key_count;
	}
	struct operand end = number_operand(message->fixed_size);
	VECTOR_EACH (part, message->parts) {
		if (part->field.kind == FIELD_PACKED_TEXT || part->field.kind == FIELD_PACKED_BYTES)
			end = ir_arithmetic(ir, BPF_ADD, end, pack(message, part, end, most));
		VECTOR_PUSH(generator->arena, format.fields, part->field);
	}
	ir_store(ir, 8, displaced(message->address, offsetof(struct message_header, format)),
		 number_operand(add_format(generator, format)));
	send_message(lowering, action, message->address, end, most);
}

static void send_histogram(struct lowering *lowering, const struct expression *print,
			   const struct place *place, struct operand statistic,
			   const struct text *into)
{
	struct ir *ir = lowering->ir;
	const struct statistic_layout *layout = &place->global->statistic;
	uint32_t size = 8 * layout->histogram.buckets,
		 whole = sizeof(struct histogram_message) + size;
	struct operand global = number_operand(place->variable->plan->index);
	ir->needs_scratch = true;
	struct operand message = ir_allocate(ir, whole);
	struct operand buckets = displaced(message, sizeof(struct histogram_message));
	copy_memory(lowering, buckets, displaced(statistic, layout->buckets), size);
	if (into) {
		struct text_builder builder = start_text(lowering, *into);
		call_kernel_routine(lowering, "histogram_text", &builder,
				    (struct routine_arguments){ { buckets },
								{ global, number_operand(size) } });
		append_text(lowering, &builder, literal_text(print->print.newline ? "\n" : ""));
		return;
	}
	ir_store(ir, 8, displaced(message, offsetof(struct message_header, format)),
		 number_operand(FORMAT_OF_HISTOGRAMS));
	ir_store(ir, 4, displaced(message, offsetof(struct histogram_message, global)), global);
	ir_store(ir, 4, displaced(message, offsetof(struct histogram_message, has_newline)),
		 number_operand(print->print.newline));
	send_message(lowering, ACTION_PRINT, message, number_operand(whole), whole);
}

void lower_histogram(struct lowering *lowering, const struct expression *print,
		     const struct text *into)
{
	const struct expression *histogram = print->operands.items[0];
	struct place place = prepare_place(lowering, histogram->operands.items[0]);
	struct operand statistic = find_filled(lowering, &place, histogram->location);
	if (lowering->in_kernel) {
		send_histogram(lowering, print, &place, statistic, into);
		return;
	}
	HOST_CALL(lowering, HISTOGRAM, number_operand(place.variable->plan->index), statistic,
		  number_operand(print->print.newline), into ? into->address : ZERO,
		  into ? text_room(lowering, *into) : ZERO);
}

void lower_print(struct lowering *lowering, const struct expression *print)
{
	if (is_histogram_print(print)) {
		lower_histogram(lowering, print, NULL);
		return;
	}
	struct message message = { lowering, .fixed_size = sizeof(struct message_header) };
	message.shown = print->print.shown;
	add_pieces(&message, print);
	send_parts(&message, ACTION_PRINT);
}

void send_request(struct lowering *lowering, enum action action, const struct expression *text)
{
	struct message message = { lowering, .fixed_size = sizeof(struct message_header) };
	if (text)
		add_text(&message, text);
	if (action == ACTION_SYSTEM)
		message.cut_risk = text_cut_risk(lowering->plan, text);
	send_parts(&message, action);
}

void send_routine_call(struct lowering *lowering, const struct expression *call)
{
	struct message message = { lowering, .fixed_size = sizeof(struct message_header),
				   .routine = intrinsic_routine_number(call->intrinsic) };
	add_text(&message, call->operands.items[0]);
	if (call->operands.count > 1)
		add_argument(&message, call->operands.items[1]);
	send_parts(&message, ACTION_ROUTINE);
}
