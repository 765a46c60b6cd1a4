/* statistics.c - `<<<` and the extractors, on the layout that struct statistic_layout gives. */
#include "translator/lower/statistics.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/strings.h"
#include "translator/lower/variables.h"

static void add_to(struct lowering *lowering, struct operand address, struct operand value)
{
	struct ir *ir = lowering->ir;
	if (lowering->in_kernel)
		ir_atomic_add(ir, address, value);
	else
		ir_store(ir, 8, address,
			 ir_arithmetic(ir, BPF_ADD, ir_load(ir, 8, address), value));
}

static void raise_to(struct lowering *lowering, struct operand address, struct operand value)
{
	struct ir *ir = lowering->ir;
	struct ir_block *higher = ir_new_cold_block(ir), *after = ir_new_block(ir);
	ir_branch(ir, BPF_JGT, value, ir_load(ir, 8, address), higher, after);
	ir_start(ir, higher);
	if (lowering->in_kernel)
		ir_call(ir, (struct ir_instruction){ .routine = "words_raise",
						     .operands = { address, value } });
	else
		ir_store(ir, 8, address, value);
	ir_start(ir, after);
}

/* The carry out of A + B, without a branch. */
static struct operand carry(struct ir *ir, struct operand a, struct operand b)
{
	struct operand halves =
		ir_arithmetic(ir, BPF_ADD, ir_with(ir, BPF_RSH, a, 1), ir_with(ir, BPF_RSH, b, 1));
	struct operand lowest = ir_with(ir, BPF_AND, ir_arithmetic(ir, BPF_AND, a, b), 1);
	return ir_with(ir, BPF_RSH, ir_arithmetic(ir, BPF_ADD, halves, lowest), 63);
}

static void add_square(struct lowering *lowering, struct operand address, struct operand value)
{
	struct ir *ir = lowering->ir;
	struct operand size = with_sign(ir, value, ir_with(ir, BPF_ARSH, value, 63));
	struct operand upper = ir_with(ir, BPF_RSH, size, 32);
	struct operand lower = ir_with(ir, BPF_AND, size, UINT32_MAX);
	struct operand cross = ir_arithmetic(ir, BPF_MUL, upper, lower);
	struct operand lower_square = ir_arithmetic(ir, BPF_MUL, lower, lower);
	struct operand middle =
		ir_arithmetic(ir, BPF_ADD, cross, ir_with(ir, BPF_RSH, lower_square, 33));
	struct operand high = ir_arithmetic(ir, BPF_ADD, ir_arithmetic(ir, BPF_MUL, upper, upper),
					    ir_with(ir, BPF_RSH, middle, 31));
	struct operand low = ir_arithmetic(ir, BPF_MUL, size, size);
	high = ir_arithmetic(ir, BPF_ADD, high, carry(ir, ir_fetch_add(ir, address, low), low));
	add_to(lowering, displaced(address, 8), high);
}

static void add_to_wide_sum(struct lowering *lowering, const struct statistic_layout *layout,
			    struct operand statistic, struct operand value)
{
	struct ir *ir = lowering->ir;
	struct operand old = ir_fetch_add(ir, displaced(statistic, layout->sum), value);
	add_to(lowering, displaced(statistic, layout->sum_high),
	       ir_arithmetic(ir, BPF_ADD, carry(ir, old, value), ir_with(ir, BPF_ARSH, value, 63)));
}

/* Sets all bits below the highest.  Multiplying by a de Bruijn sequence then gives each of the 65
 * results its own top seven bits. */
static struct operand count_bits(struct lowering *lowering, struct operand value)
{
	struct ir *ir = lowering->ir;
	const uint64_t sequence = 0x03f79d71b4cb0a89;
	uint8_t counts[128] = { 0 };
	for (uint8_t count = 1; count <= 64; count++)
		counts[(UINT64_MAX >> (64 - count)) * sequence >> 57] = count;
	for (int shift = 1; shift < 64; shift *= 2)
		value = ir_arithmetic(ir, BPF_OR, ir_with(ir, BPF_RSH, value, shift), value);
	struct operand index = ir_with(ir, BPF_RSH, ir_with(ir, BPF_MUL, value, sequence), 57);
	return ir_load(ir, 1,
		       ir_index(ir, constant_bytes(lowering->generator, counts, sizeof(counts)),
				index, sizeof(counts) - 1, number_operand(1)));
}

/* The middle bucket, plus or minus the number of bits in VALUE's magnitude. */
static struct operand logarithmic_bucket(struct lowering *lowering, struct operand value,
					 uint32_t buckets)
{
	struct ir *ir = lowering->ir;
	struct operand sign = ir_with(ir, BPF_ARSH, value, 63);
	struct operand bits = count_bits(lowering, with_sign(ir, value, sign));
	return ir_with(ir, BPF_ADD, with_sign(ir, bits, sign), buckets / 2);
}

static struct operand linear_bucket(struct ir *ir, struct operand value,
				    const struct histogram_shape *shape)
{
	struct operand bucket = ir_copy(ir, ZERO);
	struct ir_block *after = ir_new_block(ir);
	ir_jump_if(ir, BPF_JSLT, value, number_operand(shape->low), after);
	struct operand steps =
		ir_with(ir, BPF_DIV, ir_with(ir, BPF_SUB, value, shape->low), shape->step);
	ir_move(ir, bucket, number_operand(shape->buckets - 1));
	ir_jump_if(ir, BPF_JGE, steps, number_operand(shape->buckets - 2), after);
	ir_move(ir, bucket, ir_with(ir, BPF_ADD, steps, 1));
	ir_start(ir, after);
	return bucket;
}

static struct operand bucket_address(struct ir *ir, const struct statistic_layout *layout,
				     struct operand statistic, struct operand bucket)
{
	return ir_index(ir, displaced(statistic, layout->buckets), bucket,
			layout->histogram.buckets - 1, number_operand(8));
}

void accumulate(struct lowering *lowering, const struct place *place, struct operand value)
{
	struct ir *ir = lowering->ir;
	const struct statistic_layout *layout = &place->global->statistic;
	struct operand bucket = NO_OPERAND;
	if (layout->histogram.kind == HISTOGRAM_LOG)
		bucket = logarithmic_bucket(lowering, value, layout->histogram.buckets);
	else if (layout->histogram.kind == HISTOGRAM_LINEAR)
		bucket = linear_bucket(ir, value, &layout->histogram);

	struct operand statistic = obtain_place(lowering, place);
	add_to(lowering, displaced(statistic, layout->count), number_operand(1));
	if (layout->sum_high)
		add_to_wide_sum(lowering, layout, statistic, value);
	else if (layout->sum != MODULE_NONE)
		add_to(lowering, displaced(statistic, layout->sum), value);
	if (bucket.kind)
		add_to(lowering, bucket_address(ir, layout, statistic, bucket), number_operand(1));
	if (layout->squares != MODULE_NONE)
		add_square(lowering, displaced(statistic, layout->squares), value);
	if (layout->minimum != MODULE_NONE)
		raise_to(lowering, displaced(statistic, layout->minimum),
			 ir_with(ir, BPF_XOR, value, STATISTIC_MINIMUM_MASK));
	if (layout->maximum != MODULE_NONE)
		raise_to(lowering, displaced(statistic, layout->maximum),
			 ir_with(ir, BPF_XOR, value, (int64_t)STATISTIC_MAXIMUM_MASK));
}

struct operand find_filled(struct lowering *lowering, const struct place *place,
			   const struct location *location)
{
	struct ir *ir = lowering->ir;
	struct ir_block *empty = ir_new_cold_block(ir), *filled = ir_new_block(ir);
	struct operand statistic = find_place(lowering, place, empty);
	ir_branch(ir, BPF_JEQ, ir_load(ir, 8, displaced(statistic, place->global->statistic.count)),
		  ZERO, empty, filled);
	ir_start(ir, empty);
	raise_fault(lowering, (struct fault){ location, "empty aggregate", NO_OPERAND });
	ir_start(ir, filled);
	return statistic;
}

struct operand read_bucket(struct lowering *lowering, const struct place *place,
			   struct operand index, const struct location *location)
{
	const struct statistic_layout *layout = &place->global->statistic;
	raise_if(lowering, BPF_JGE, index, number_operand(layout->histogram.buckets),
		 (struct fault){ location, "histogram index out of range", NO_OPERAND });
	struct operand statistic = find_filled(lowering, place, location);
	return ir_load(lowering->ir, 8, bucket_address(lowering->ir, layout, statistic, index));
}

static struct operand read_total(struct lowering *lowering, const struct place *place,
				 int32_t offset)
{
	struct ir *ir = lowering->ir;
	struct operand total = ir_copy(ir, ZERO);
	struct ir_block *after = ir_new_block(ir);
	ir_move(ir, total, ir_load(ir, 8, displaced(find_place(lowering, place, after), offset)));
	ir_start(ir, after);
	return total;
}

static struct operand read_variance(struct lowering *lowering,
				    const struct statistic_layout *layout, struct operand statistic)
{
	const int32_t words[] = { layout->count, layout->sum, layout->squares, layout->squares + 8,
				  layout->sum_high };
	struct routine_arguments arguments = { 0 };
	for (size_t index = 0; index < ARRAY_LENGTH(words); index++)
		arguments.numbers[index] =
			ir_load(lowering->ir, 8, displaced(statistic, words[index]));
	return call_library(lowering, intrinsic_named("wide_variance"), NULL, arguments);
}

struct operand extract(struct lowering *lowering, const struct module_global *global,
		       struct operand statistic, enum extractor extractor)
{
	struct ir *ir = lowering->ir;
	const struct statistic_layout *layout = &global->statistic;
	switch (extractor) {
	case EXTRACT_COUNT:
		return ir_load(ir, 8, displaced(statistic, layout->count));
	case EXTRACT_SUM:
		return ir_load(ir, 8, displaced(statistic, layout->sum));
	case EXTRACT_MINIMUM:
		return ir_with(ir, BPF_XOR, ir_load(ir, 8, displaced(statistic, layout->minimum)),
			       STATISTIC_MINIMUM_MASK);
	case EXTRACT_MAXIMUM:
		return ir_with(ir, BPF_XOR, ir_load(ir, 8, displaced(statistic, layout->maximum)),
			       (int64_t)STATISTIC_MAXIMUM_MASK);
	case EXTRACT_VARIANCE:
		return read_variance(lowering, layout, statistic);
	default: {
		struct operand count = extract(lowering, global, statistic, EXTRACT_COUNT);
		return apply_operator(ir, OPERATOR_DIVIDE,
				      extract(lowering, global, statistic, EXTRACT_SUM), count);
	}
	}
}

struct operand lower_extraction(struct lowering *lowering, const struct expression *extraction)
{
	struct place place = prepare_place(lowering, extraction->operands.items[0]);
	const struct statistic_layout *layout = &place.global->statistic;
	if (extraction->extractor == EXTRACT_COUNT)
		return read_total(lowering, &place, layout->count);
	if (extraction->extractor == EXTRACT_SUM &&
	    !is_before(lowering->generator->translation->settings, "1.5"))
		return read_total(lowering, &place, layout->sum);

	return extract(lowering, place.global, find_filled(lowering, &place, extraction->location),
		       extraction->extractor);
}
