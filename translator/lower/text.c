/* text.c - storage for strings: making, copying, cutting, comparing and measuring. */
#include "translator/lower/text.h"
#include "translator/analysis/references.h"
#include "translator/analysis/values.h"
#include "translator/lower/expression.h"
#include "translator/lower/references.h"

/* Beyond this many bytes, a helper call is shorter than the words one by one. */
enum {
	LONGEST_UNROLLED = 128
};

struct text text_at(struct operand address, unsigned longest)
{
	return (struct text){ address, round_up(longest + 1, 8), longest, NULL };
}

struct text new_text(struct lowering *lowering, unsigned longest)
{
	return text_at(ir_allocate(lowering->ir, longest + 1), longest);
}

struct text literal_text(const char *literal)
{
	struct text text = text_at(NO_OPERAND, strlen(literal));
	text.literal = literal;
	return text;
}

struct operand text_address(struct lowering *lowering, struct text text)
{
	return text.literal ? constant_bytes(lowering->generator, text.literal, text.longest + 1)
			    : text.address;
}

static bool is_padded(struct text text)
{
	return text.size <= SMALL_TEXT_SIZE;
}

/* The word at OFFSET of a padded text, which may be past its end. */
static struct operand text_word(struct lowering *lowering, struct text text, unsigned offset)
{
	if (offset >= text.longest)
		return ZERO;
	if (!text.literal)
		return ir_load(lowering->ir, 8, displaced(text.address, offset));
	int64_t word = 0;
	memcpy(&word, text.literal + offset, strnlen(text.literal + offset, 8));
	return number_operand(word);
}

void copy_memory(struct lowering *lowering, struct operand into, struct operand from, unsigned size)
{
	struct ir *ir = lowering->ir;
	if (size > LONGEST_UNROLLED)
		IR_HELPER(ir, BPF_FUNC_probe_read_kernel, into, number_operand(size), from);
	else
		for (unsigned offset = 0; offset < size; offset += 8)
			ir_store(ir, 8, displaced(into, offset),
				 ir_load(ir, 8, displaced(from, offset)));
}

void clear_memory(struct lowering *lowering, struct operand address, unsigned size)
{
	if (size > LONGEST_UNROLLED)
		copy_memory(lowering, address, constant_zeros(lowering->generator, size), size);
	else
		for (unsigned offset = 0; offset < size; offset += 8)
			ir_store(lowering->ir, 8, displaced(address, offset), ZERO);
}

/* What follows the NUL is never written, and a helper must not be shown that on the stack. */
static void keep_off_stack(struct ir *ir, struct text text)
{
	if (!is_padded(text) && ir->block)
		ir->needs_scratch = true;
}

/* Returns the number of bytes copied, with the NUL. */
static struct operand copy_unpadded(struct lowering *lowering, struct text into, struct text from)
{
	keep_off_stack(lowering->ir, into);
	if (is_padded(into))
		clear_memory(lowering, into.address, into.size);
	return IR_HELPER(lowering->ir, BPF_FUNC_probe_read_kernel_str, into.address,
			 number_operand(into.longest + 1), text_address(lowering, from));
}

void copy_text(struct lowering *lowering, struct text into, struct text from)
{
	if (!is_padded(from)) {
		copy_unpadded(lowering, into, from);
		return;
	}
	keep_off_stack(lowering->ir, into);
	unsigned size = is_padded(into) ? into.size : from.size;
	for (unsigned offset = 0; offset < size; offset += 8)
		ir_store(lowering->ir, 8, displaced(into.address, offset),
			 text_word(lowering, from, offset));
}

unsigned cut_place(struct lowering *lowering, struct text text)
{
	struct generator *generator = lowering->generator;
	struct module *module = generator->module;
	const struct location *location = is_users(lowering->ir->location) || !lowering->blame
						  ? lowering->ir->location
						  : lowering->blame;
	/* Storage below the limit was made to hold all that can reach it. */
	if (text.longest < lowering->plan->string_size - 1 || !location || !location->source)
		return 0;
	const uint64_t key[] = { (uintptr_t)location, text.longest };
	void **known = table_insert(generator->arena, &generator->cut_places, key, sizeof(key));
	if (!*known && module->cut_places.count + 1 < MOST_CUT_PLACES) {
		VECTOR_PUSH(generator->arena, module->cut_places,
			    (struct module_cut_place){
				    location_describe(generator->arena, location), text.longest });
		*known = arena_copy(generator->arena, &module->cut_places.count, sizeof(size_t));
	}
	return *known ? (unsigned)*(size_t *)*known : 0;
}

struct operand text_room(struct lowering *lowering, struct text text)
{
	return number_operand((int64_t)cut_place(lowering, text) << 32 | (text.longest + 1));
}

struct text limit_text(struct lowering *lowering, struct text text, unsigned longest)
{
	if (text.longest <= longest)
		return text;
	struct ir *ir = lowering->ir;
	struct text into = new_text(lowering, longest);
	struct ir_block *done = NULL;
	/* Most texts have room to spare, and only a cut needs the library. */
	if (lowering->in_kernel && !is_padded(text) && !text.literal) {
		struct ir_block *full = ir_new_cold_block(ir);
		done = ir_new_block(ir);
		ir_branch(ir, BPF_JGT, copy_unpadded(lowering, into, text), number_operand(longest),
			  full, done);
		ir_start(ir, full);
	}
	struct text_builder builder = start_text(lowering, into);
	append_text(lowering, &builder, text);
	if (done) {
		ir_jump(ir, done);
		ir_start(ir, done);
	}
	return into;
}

static bool refers(const struct lowering *lowering, const struct expression *expression)
{
	return !lowering->in_kernel && text_refers(lowering->plan, expression, SIDE_INTERPRETER);
}

/* Not 0 if two padded texts differ.  The shorter one's NUL is as far as it needs to look. */
static struct operand padded_difference(struct lowering *lowering, struct text a, struct text b)
{
	struct operand difference = ZERO;
	for (unsigned offset = 0; offset < a.size && offset < b.size; offset += 8) {
		struct operand word = text_word(lowering, a, offset);
		word = ir_arithmetic(lowering->ir, BPF_XOR, word, text_word(lowering, b, offset));
		difference = ir_arithmetic(lowering->ir, BPF_OR, difference, word);
	}
	return difference;
}

/* The same for a long text and a short literal, whose NUL is as far as it looks. */
static struct operand literal_difference(struct lowering *lowering, struct text text,
					 struct text literal)
{
	struct ir *ir = lowering->ir;
	struct operand difference = ZERO;
	for (unsigned offset = 0; offset <= literal.longest; offset += 8) {
		struct operand word = ir_load(ir, 8, displaced(text.address, offset));
		unsigned bytes = literal.longest + 1 - offset;
		word = ir_arithmetic(ir, BPF_XOR, word, text_word(lowering, literal, offset));
		if (bytes < 8)
			word = ir_with(ir, BPF_LSH, word, 64 - 8 * bytes);
		difference = ir_arithmetic(ir, BPF_OR, difference, word);
	}
	return difference;
}

/* A long text equals a short one only if its start does, which can be compared by words. */
static struct text enough_to_compare(struct lowering *lowering, struct text text, struct text other)
{
	if (is_padded(text) || other.longest + 1 >= SMALL_TEXT_SIZE)
		return text;
	struct text start = new_text(lowering, other.longest + 1);
	copy_text(lowering, start, text);
	return start;
}

static struct operand first_byte(struct lowering *lowering, struct text text)
{
	return text.literal ? number_operand((uint8_t)text.literal[0])
			    : ir_load(lowering->ir, 1, text.address);
}

struct operand compare_texts(struct lowering *lowering, const struct expression *comparison)
{
	struct expression **operands = comparison->operands.items;
	struct value *values = lower_spelled_operands(lowering, comparison);
	struct text a = values[0].text, b = values[1].text;
	bool expands = refers(lowering, operands[0]) || refers(lowering, operands[1]);
	if (!expands && (!a.longest || !b.longest))
		return ir_arithmetic(lowering->ir, BPF_SUB, first_byte(lowering, a),
				     first_byte(lowering, b));

	if (a.literal && b.literal)
		return number_operand(strcmp(a.literal, b.literal));
	bool is_equality = comparison->operation == OPERATOR_EQUAL ||
			   comparison->operation == OPERATOR_NOT_EQUAL;
	if (is_equality && !expands) {
		struct text literal = a.literal ? a : b, other = a.literal ? b : a;
		if (literal.literal && is_padded(literal) && !is_padded(other))
			return literal_difference(lowering, other, literal);
		a = enough_to_compare(lowering, a, b);
		b = enough_to_compare(lowering, b, a);
		if (is_padded(a) && is_padded(b))
			return padded_difference(lowering, a, b);
	}
	return call_library(lowering, intrinsic_named("compare"), NULL,
			    (struct routine_arguments){
				    { text_address(lowering, a), text_address(lowering, b) },
				    { number_operand(INT32_MAX) } });
}

struct operand measure_text(struct lowering *lowering, const struct expression *call)
{
	struct text text = lower_spelled_operands(lowering, call)->text;
	if (refers(lowering, call->operands.items[0]))
		return call_library(
			lowering, intrinsic_named("length"), NULL,
			(struct routine_arguments){ .texts = { text_address(lowering, text) } });
	if (text.literal)
		return number_operand(text.longest);
	struct operand copied = IR_HELPER(lowering->ir, BPF_FUNC_probe_read_kernel_str,
					  new_text(lowering, text.longest).address,
					  number_operand(text.longest + 1), text.address);
	return ir_with(lowering->ir, BPF_SUB, copied, 1);
}
