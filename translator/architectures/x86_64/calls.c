/* Where the System V ABIs for x86-64 and i386 put parameters and results. */
#include "translator/architectures/architecture.h"
#include "translator/architectures/machine_code.h"

enum {
	WORD = 8,
	VECTOR_REGISTERS = 8,
	MOST_PARTS = 1024, /* of a value that fits two words; bounds the work on damaged types */
};

/* Of two classes in one word, the later wins. */
enum word_class {
	CLASS_EMPTY,
	CLASS_VECTOR,
	CLASS_INTEGER,
	CLASS_X87,
	CLASS_MEMORY
};

struct classes {
	enum word_class words[2];
	bool is_one_vector;
	unsigned parts;
};

static bool is_aggregate(const struct debug_type *type)
{
	return type->kind == DEBUG_STRUCT || type->kind == DEBUG_UNION;
}

static void mark(struct classes *classes, uint64_t offset, uint64_t size, enum word_class class)
{
	for (size_t word = 0; word < ARRAY_LENGTH(classes->words); word++)
		if (size && offset < (word + 1) * WORD && offset + size > word * WORD &&
		    class > classes->words[word])
			classes->words[word] = class;
}

static bool is_complex(const struct debug_type *type)
{
	return type->kind == DEBUG_FLOAT && strstr(type->name, "complex");
}

static void classify_scalar(struct classes *classes, struct debug_type *type, uint64_t offset)
{
	enum word_class class = type->kind == DEBUG_FLOAT ? CLASS_VECTOR : CLASS_INTEGER;
	if (class == CLASS_VECTOR && type->size > WORD && !is_complex(type)) {
		classes->is_one_vector = true;
		class = strstr(type->name, "128") ? CLASS_VECTOR : CLASS_X87;
	}
	uint64_t alignment = is_complex(type) ? type->size / 2 : type->size;
	if (alignment && offset % alignment)
		class = CLASS_MEMORY;
	mark(classes, offset, type->size, class);
}

static void classify_part(struct classes *classes, struct debug_type *type, uint64_t offset)
{
	if (++classes->parts > MOST_PARTS)
		return;
	if (type->kind == DEBUG_ARRAY) {
		debug_type_expand(type);
		for (uint64_t index = 0; index < type->element_count && index < 2 * WORD; index++)
			classify_part(classes, type->target, offset + index * type->target->size);
	} else if (is_aggregate(type)) {
		VECTOR_EACH (member, debug_type_expand(type)->members)
			if (member->bit_size)
				mark(classes, offset + member->bit_offset / 8,
				     (member->bit_offset % 8 + member->bit_size + 7) / 8,
				     CLASS_INTEGER);
			else
				classify_part(classes, member->type,
					      offset + member->bit_offset / 8);
	} else {
		classify_scalar(classes, type, offset);
	}
}

static struct classes classify(struct debug_type *type)
{
	struct classes classes = { 0 };
	if (is_aggregate(type))
		debug_type_expand(type);
	/* C passes no arrays, so this is a vector. */
	if (type->kind == DEBUG_ARRAY)
		classes.words[0] = CLASS_VECTOR;
	else if (type->size > 2 * WORD)
		classes.words[0] = is_complex(type) ? CLASS_X87 : CLASS_MEMORY;
	else
		classify_part(&classes, type, 0);
	if (classes.is_one_vector && classes.words[1] == CLASS_VECTOR)
		classes.words[1] = CLASS_EMPTY;
	return classes;
}

static unsigned count_words(const struct classes *classes, enum word_class class)
{
	return (classes->words[0] == class) + (classes->words[1] == class);
}

static bool needs_double_alignment(struct debug_type *type, unsigned *parts)
{
	if (type->size % (2 * WORD) || ++*parts > MOST_PARTS)
		return false;
	if (type->kind == DEBUG_ARRAY)
		return needs_double_alignment(debug_type_expand(type)->target, parts);
	if (!is_aggregate(type))
		return type->size && (!is_complex(type) || type->size > 2 * WORD);
	return VECTOR_ANY(member, debug_type_expand(type)->members,
			  needs_double_alignment(member->type, parts));
}

/* Returns whether the caller passes the address for the result. */
static bool place_result(struct passed_value *result)
{
	const unsigned registers[] = { architecture.result, architecture.second_result };
	struct classes classes = classify(result->type);
	result->is_indirect = result->is_pinned || count_words(&classes, CLASS_MEMORY);
	if (result->is_indirect)
		classes = (struct classes){ .words = { CLASS_INTEGER } };
	for (size_t word = 0, used = 0; word < ARRAY_LENGTH(classes.words); word++)
		result->registers[word] =
			classes.words[word] == CLASS_INTEGER ? (int)registers[used++] : NO_REGISTER;
	return result->is_indirect;
}

static void assign_narrow_places(struct passed_value *result, struct passed_value *parameters,
				 size_t count)
{
	const uint64_t word = WORD / 2;
	bool is_float = result->type->kind == DEBUG_FLOAT;
	result->is_indirect = is_aggregate(result->type);
	result->registers[0] = is_float ? NO_REGISTER : (int)architecture.result;
	result->registers[1] = is_float ? NO_REGISTER : (int)architecture.second_result;
	uint64_t stacked = result->is_indirect ? word : 0;
	for (struct passed_value *value = parameters; value < parameters + count; value++) {
		value->is_indirect = value->is_pinned;
		value->is_stacked = true;
		value->stack_offset = stacked;
		stacked += value->is_indirect
				   ? word
				   : round_up(debug_type_expand(value->type)->size, word);
	}
}

void assign_call_places(struct passed_value *result, struct passed_value *parameters, size_t count,
			unsigned word_size)
{
	if (word_size < WORD) {
		assign_narrow_places(result, parameters, count);
		return;
	}
	unsigned integers = place_result(result), vectors = 0;
	uint64_t stacked = 0;
	for (struct passed_value *value = parameters; value < parameters + count; value++) {
		struct classes classes = { .words = { CLASS_INTEGER } };
		value->is_indirect = value->is_pinned;
		if (!value->is_indirect)
			classes = classify(value->type);
		value->is_stacked =
			count_words(&classes, CLASS_MEMORY) || count_words(&classes, CLASS_X87) ||
			integers + count_words(&classes, CLASS_INTEGER) >
				architecture.call_argument_count ||
			vectors + count_words(&classes, CLASS_VECTOR) > VECTOR_REGISTERS;
		if (value->is_stacked) {
			unsigned parts = 0;
			if (!value->is_indirect && needs_double_alignment(value->type, &parts))
				stacked = round_up(stacked, 2 * WORD);
			value->stack_offset = stacked;
			stacked += value->is_indirect ? WORD : round_up(value->type->size, WORD);
			continue;
		}
		vectors += count_words(&classes, CLASS_VECTOR);
		for (size_t word = 0; word < ARRAY_LENGTH(classes.words); word++)
			value->registers[word] =
				classes.words[word] == CLASS_INTEGER
					? (int)architecture.call_arguments[integers++]
					: NO_REGISTER;
	}
}
