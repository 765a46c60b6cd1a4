/* Where the procedure call standard for arm64 puts parameters and results. */
#include "translator/architectures/architecture.h"
#include "translator/architectures/machine_code.h"

enum {
	WORD = 8,
	VECTOR_REGISTERS = 8,
	MOST_VECTOR_PARTS = 4,
	MOST_PARTS = 1024, /* bounds the work on damaged types */
};

/* What a type's scalars have in common. */
struct makeup {
	uint64_t float_size; /* of each, if all are floats of one size */
	uint64_t alignment;
	bool is_mixed;
	unsigned parts;
};

static void examine(struct makeup *makeup, struct debug_type *type)
{
	if (++makeup->parts > MOST_PARTS) {
		makeup->is_mixed = true;
	} else if (type->kind == DEBUG_ARRAY) {
		examine(makeup, debug_type_expand(type)->target);
	} else if (type->kind == DEBUG_STRUCT || type->kind == DEBUG_UNION) {
		VECTOR_EACH (member, debug_type_expand(type)->members)
			examine(makeup, member->type);
	} else {
		bool is_float = type->kind == DEBUG_FLOAT;
		uint64_t size =
			is_float && strstr(type->name, "complex") ? type->size / 2 : type->size;
		makeup->is_mixed |= !is_float || (makeup->float_size && makeup->float_size != size);
		makeup->float_size = size;
		makeup->alignment = MAX(size, makeup->alignment);
	}
}

/* How a value travels. */
struct passing {
	unsigned words, vectors; /* one of them is 0 */
	bool is_indirect, is_doubly_aligned;
};

static struct passing classify(const struct passed_value *value)
{
	struct debug_type *type = value->type;
	struct makeup makeup = { 0 };
	examine(&makeup, type);
	/* C passes no arrays, so this is a vector. */
	bool is_vector = type->kind == DEBUG_ARRAY && type->size <= 2 * WORD;
	uint64_t floats =
		makeup.is_mixed || !makeup.float_size ? 0 : type->size / makeup.float_size;
	if (!value->is_pinned && (is_vector || (floats && floats <= MOST_VECTOR_PARTS)))
		return (struct passing){
			.vectors = is_vector ? 1 : (unsigned)floats,
			.is_doubly_aligned = (is_vector ? type->size : makeup.alignment) > WORD
		};
	if (value->is_pinned || type->size > 2 * WORD)
		return (struct passing){ .words = 1, .is_indirect = true };
	return (struct passing){ .words = (unsigned)(round_up(type->size, WORD) / WORD),
				 .is_doubly_aligned = makeup.alignment > WORD };
}

static void assign_registers(struct passed_value *value, unsigned first, unsigned words)
{
	for (unsigned word = 0; word < ARRAY_LENGTH(value->registers); word++)
		value->registers[word] = word < words ? (int)(first + word) : NO_REGISTER;
}

/* The address for a large result comes in x8, which the function need not keep. */
void assign_call_places(struct passed_value *result, struct passed_value *parameters, size_t count,
			unsigned word_size)
{
	(void)word_size;
	struct passing passing = classify(result);
	result->is_indirect = passing.is_indirect;
	assign_registers(result, 0, passing.is_indirect ? 0 : passing.words);

	unsigned integers = 0, vectors = 0;
	uint64_t stacked = 0;
	for (struct passed_value *value = parameters; value < parameters + count; value++) {
		passing = classify(value);
		value->is_indirect = passing.is_indirect;
		integers += passing.words && passing.is_doubly_aligned ? integers % 2 : 0;
		assign_registers(value, integers, passing.words);
		/* Once one of a kind has not fitted, no later one gets a register. */
		integers += passing.words;
		vectors += passing.vectors;
		value->is_stacked =
			passing.vectors
				? vectors > VECTOR_REGISTERS
				: passing.words && integers > architecture.call_argument_count;
		if (!value->is_stacked)
			continue;
		value->stack_offset =
			round_up(stacked, passing.is_doubly_aligned ? 2 * WORD : WORD);
		stacked = value->stack_offset +
			  (value->is_indirect ? WORD : round_up(value->type->size, WORD));
	}
}
