/* foreach.c - loops over an array or the buckets of a histogram. */
#include "translator/lower/foreach.h"
#include "translator/analysis/references.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/locks.h"
#include "translator/lower/references.h"
#include "translator/lower/rosters.h"
#include "translator/lower/statement.h"
#include "translator/lower/statistics.h"
#include "translator/lower/variables.h"

static void bind(struct lowering *lowering, const struct expression *variable, struct value value)
{
	struct place place = prepare_place(lowering, variable);
	write_place(lowering, &place, value);
}

static void bind_keys(struct lowering *lowering, const struct foreach_loop *loop,
		      const struct place *array, struct operand key)
{
	for (unsigned position = 0; position < loop->keys.count; position++) {
		const struct module_key *field = &array->global->keys[position];
		struct value value = { 0 };
		if (field->type == MODULE_STRING)
			value.text = key_text(array, key, position);
		else
			value.number = ir_load(lowering->ir, 8, displaced(key, field->offset));
		bind(lowering, loop->keys.items[position], value);
	}
}

static int64_t sort_order(const struct foreach_loop *loop)
{
	static const enum sort_order by_extractor[] = {
		[EXTRACT_COUNT] = SORT_BY_VALUE,     [EXTRACT_SUM] = SORT_BY_SUM,
		[EXTRACT_MINIMUM] = SORT_BY_MINIMUM, [EXTRACT_MAXIMUM] = SORT_BY_MAXIMUM,
		[EXTRACT_AVERAGE] = SORT_BY_AVERAGE, [EXTRACT_VARIANCE] = SORT_BY_VARIANCE,
	};
	if (!loop->sort_direction)
		return SORT_NONE;
	return (loop->sort_column ? SORT_BY_KEY + loop->sort_column - 1
				  : by_extractor[loop->sort_extractor]) |
	       (loop->sort_direction < 0 ? SORT_DESCENDING : 0);
}

/* What the three kinds of loop share. */
struct iteration {
	const struct statement *statement;
	struct place place;
	struct operand remaining;
	struct enclosure enclosure;
};

static void start_round(struct lowering *lowering, const struct iteration *iteration)
{
	struct ir *ir = lowering->ir;
	ir_start(ir, iteration->enclosure.again);
	if (!iteration->statement->step || iteration->enclosure.iteration.kind)
		return;
	ir_jump_if(ir, BPF_JSLE, iteration->remaining, ZERO, iteration->enclosure.exit);
	ir_move(ir, iteration->remaining, ir_with(ir, BPF_SUB, iteration->remaining, 1));
}

static void start_interpreted(struct lowering *lowering, struct iteration *iteration)
{
	const struct foreach_loop *loop = iteration->statement->loop;
	const struct place *array = &iteration->place;
	struct operand key = ir_allocate(lowering->ir, array->global->key_size);
	iteration->enclosure.iteration =
		HOST_CALL(lowering, LOOP_BEGIN, number_operand(array->variable->plan->index),
			  array->key, number_operand(array->key_mask),
			  number_operand(sort_order(loop)), iteration->remaining);
	start_round(lowering, iteration);
	struct operand element =
		HOST_CALL(lowering, LOOP_NEXT, iteration->enclosure.iteration, key);
	ir_jump_if(lowering->ir, BPF_JEQ, element, ZERO, iteration->enclosure.exit);
	if (loop->value)
		bind(lowering, loop->value, read_stored(lowering, array->variable, element));
	bind_keys(lowering, loop, array, key);
}

static bool is_in_loop(const struct lowering *lowering)
{
	return lowering->loop_depth || lowering->instance;
}

/* The array bounds the rounds, so they count against MAXACTION only where the loop may repeat. */
static void start_in_kernel(struct lowering *lowering, struct iteration *iteration)
{
	struct ir *ir = lowering->ir;
	const struct foreach_loop *loop = iteration->statement->loop;
	struct place element = iteration->place;
	element.key = ir_allocate(ir, element.global->key_size);
	if (loop->sort_direction)
		note_change(lowering,
			    &(struct place){ element.variable, element.global, .key = ZERO });
	struct listing listing = list_elements(lowering, &iteration->place, iteration->statement);
	start_round(lowering, iteration);
	take_next_key(lowering, &iteration->place, &listing, element.key,
		      iteration->enclosure.exit);
	if (is_in_loop(lowering))
		count_actions(lowering, iteration->statement->location, 1);
	const struct value_facts *sorted = sorted_facts(iteration->statement);
	if (sorted && sorted->refers)
		check_sorted_text(lowering, iteration->statement,
				  loop->sort_column
					  ? key_text(&element, element.key, loop->sort_column - 1)
					  : read_place(lowering, &element).text);
	if (loop->value)
		bind(lowering, loop->value, read_place(lowering, &element));
	bind_keys(lowering, loop, &element, element.key);
}

static void start_buckets(struct lowering *lowering, struct iteration *iteration)
{
	struct ir *ir = lowering->ir;
	const struct foreach_loop *loop = iteration->statement->loop;
	const struct location *location = iteration->statement->expression->location;
	find_filled(lowering, &iteration->place, location);
	struct operand bucket = ir_copy(ir, number_operand(-1));
	start_round(lowering, iteration);
	ir_move(ir, bucket, ir_with(ir, BPF_ADD, bucket, 1));
	ir_jump_if(ir, BPF_JGE, bucket,
		   number_operand(iteration->place.global->statistic.histogram.buckets),
		   iteration->enclosure.exit);
	if (loop->value)
		bind(lowering, loop->value,
		     (struct value){ .number = read_bucket(lowering, &iteration->place, bucket,
							   location) });
	bind(lowering, loop->keys.items[0], (struct value){ .number = bucket });
}

void lower_foreach(struct lowering *lowering, const struct statement *statement)
{
	struct ir *ir = lowering->ir;
	const struct expression *iterated = statement->expression;
	bool is_histogram = iterated->kind == EXPRESSION_HISTOGRAM;
	struct iteration iteration = {
		.statement = statement,
		.place = prepare_place(lowering,
				       is_histogram ? iterated->operands.items[0] : iterated),
		.enclosure = { .exit = ir_new_block(ir), .again = ir_new_block(ir) },
	};
	iteration.remaining = ir_copy(ir, statement->step ? lower_number(lowering, statement->step)
							  : number_operand(INT64_MAX));
	if (is_histogram)
		start_buckets(lowering, &iteration);
	else if (lowering->in_kernel)
		start_in_kernel(lowering, &iteration);
	else
		start_interpreted(lowering, &iteration);
	lower_enclosed(lowering, statement->body, iteration.enclosure);
	ir_jump(ir, iteration.enclosure.again);
	ir_start(ir, iteration.enclosure.exit);
	if (iteration.enclosure.iteration.kind)
		HOST_CALL(lowering, LOOP_END, iteration.enclosure.iteration);
}
