#include "translator/elaborate/object.h"
#include "common/base/text.h"

#include <inttypes.h>

enum {
	DEEPEST_VIRTUAL_BASE = 8, /* each doubles the size of the address */
	WORD_BITS = 64,
	/* Debug information comes from other people's files, and may be circular. */
	DEEPEST_TYPE = 64,
	MOST_MEMBERS_SEARCHED = 1000000,
};

bool access_fail(struct access *access, const char *format, ...)
{
	access->why = ARENA_FORMAT(access->builder.arena, format);
	return false;
}

struct object object_at(struct expression *address, struct debug_type *type,
			enum address_space space)
{
	return (struct object){ .value = { .form = TARGET_IN_MEMORY,
					   .type = type,
					   .expression = address,
					   .space = space } };
}

struct object object_copy(struct arena *arena, const struct object *object)
{
	struct object copy = *object;
	copy.value.expression = copy_expression(arena, object->value.expression);
	return copy;
}

static bool has_kind(const struct object *object, enum debug_kind kind)
{
	return object->value.type && object->value.type->kind == kind;
}

struct debug_type *object_pointee(const struct object *object)
{
	if (has_kind(object, DEBUG_POINTER) || has_kind(object, DEBUG_ARRAY))
		return debug_type_expand(object->value.type)->target;
	return object->pointee;
}

bool object_is_aggregate(const struct object *object)
{
	return has_kind(object, DEBUG_STRUCT) || has_kind(object, DEBUG_UNION);
}

static const char *type_name_of(const struct object *object)
{
	return object->value.type ? object->value.type->name : "long";
}

static struct expression *apply(struct builder builder, enum operation operation,
				struct expression *value, uint64_t amount)
{
	int64_t result;
	if (value->kind == EXPRESSION_NUMBER &&
	    fold_numbers(operation, value->number, (int64_t)amount, &result))
		return build_number(builder, result);
	return build_with_number(builder, operation, value, (int64_t)amount);
}

static struct expression *add_offset(struct builder builder, struct expression *address,
				     uint64_t offset)
{
	if (address->kind == EXPRESSION_BINARY && address->operation == OPERATOR_ADD &&
	    operand(address, 1)->kind == EXPRESSION_NUMBER) {
		offset += (uint64_t)operand(address, 1)->number;
		address = operand(address, 0);
	}
	return offset ? apply(builder, OPERATOR_ADD, address, offset) : address;
}

/* The WIDTH bits of WORD from bit FIRST up, extended to a whole word. */
static struct expression *extract_bits(struct builder builder, struct expression *word,
				       unsigned first, unsigned width, bool is_signed)
{
	if (width >= WORD_BITS)
		return word;
	if (is_signed) {
		if (first + width < WORD_BITS)
			word = apply(builder, OPERATOR_SHIFT_LEFT, word, WORD_BITS - first - width);
		return apply(builder, OPERATOR_SHIFT_RIGHT, word, WORD_BITS - width);
	}
	if (first)
		word = apply(builder, OPERATOR_SHIFT_RIGHT_LOGICAL, word, first);
	return apply(builder, OPERATOR_BIT_AND, word, (UINT64_C(1) << width) - 1);
}

/* SIZE is negative for a signed number. */
static struct expression *build_read(const struct access *access, const struct object *object,
				     uint64_t offset, int64_t size)
{
	struct builder builder = access->builder;
	struct expression *address = add_offset(builder, object->value.expression, offset);
	bool is_user = object->value.space == SPACE_USER;
	if (access->walk->elaborator->settings->skip_bad_variables)
		return build_intrinsic(builder, is_user ? "peek_user" : "peek_kernel", address,
				       build_number(builder, size), build_number(builder, 0), NULL);
	return build_intrinsic(builder, is_user ? "read_user" : "read_kernel", address,
			       build_number(builder, size), NULL);
}

/* The WIDTH bits at the object's offset, put together from the pieces that they lie in. */
static struct expression *gather_pieces(struct access *access, const struct object *object,
					unsigned width, bool is_signed)
{
	struct builder builder = access->builder;
	struct expression *word = NULL;
	uint64_t start = object->bit_offset;
	uint64_t gathered = 0;
	VECTOR_EACH (piece, object->value.pieces) {
		uint64_t low = MAX(piece->bit_offset, start);
		uint64_t high = piece->bit_offset + piece->bit_size;
		high = high < start + width ? high : start + width;
		if (low >= high || !piece->value)
			continue;
		struct expression *part = copy_expression(builder.arena, piece->value);
		unsigned first = (unsigned)(low - piece->bit_offset);
		if (high - low == width)
			return extract_bits(builder, part, first, width, is_signed);
		part = extract_bits(builder, part, first, (unsigned)(high - low), false);
		part = apply(builder, OPERATOR_SHIFT_LEFT, part, low - start);
		word = word ? build_binary(builder, OPERATOR_BIT_OR, word, part) : part;
		gathered += high - low;
	}
	if (word && gathered == width)
		return extract_bits(builder, word, 0, width, is_signed);
	access_fail(access, "this part of the variable has been optimized out");
	return NULL;
}

static bool note_effect(struct expression *expression, void *found)
{
	*(bool *)found |= is_update(expression) || (expression->kind == EXPRESSION_CALL &&
						    !starts_with(expression->text, "__"));
	return true;
}

/* Reads the aligned unit that holds the field.  Without one it is packed, and then only its own
 * bytes are read, since the structure and its page may end with them. */
static struct expression *read_bit_field(struct access *access, const struct object *object,
					 bool is_signed)
{
	uint64_t first = object->bit_offset % 8, bytes = (first + object->bit_size + 7) / 8;
	for (unsigned bits = WORD_BITS; bits >= 8; bits /= 2)
		if (object->bit_offset % bits + object->bit_size <= bits) {
			first = object->bit_offset % bits;
			bytes = bits / 8;
		}
	/* Each read evaluates the address. */
	bool has_effect = false;
	visit_expression(object->value.expression,
			 &(struct visitor){ .expression = note_effect, .data = &has_effect });
	while (has_effect && bytes & (bytes - 1))
		bytes++;
	if (has_effect && bytes > WORD_BITS / 8) {
		access->hint = "put the address in a variable first";
		access_fail(access, "this bit field takes two reads, and so would its address");
		return NULL;
	}
	struct object field = { .bit_offset = first };
	for (uint64_t done = 0, step = WORD_BITS / 8; done < bytes; done += step) {
		while (step > bytes - done)
			step /= 2;
		struct expression *read = build_read(
			access, object, (object->bit_offset - first) / 8 + done, (int64_t)step);
		VECTOR_PUSH(access->builder.arena, field.value.pieces,
			    (struct target_piece){ done * 8, step * 8, read });
	}
	return gather_pieces(access, &field, object->bit_size, is_signed);
}

static struct expression *scalar_value(struct access *access, const struct object *object)
{
	const struct debug_type *type = object->value.type;
	if (object->bit_size ? object->bit_size > WORD_BITS
			     : !type->size || type->size > 8 || (type->size & (type->size - 1))) {
		access_fail(access,
			    "a value of type '%s', of %" PRIu64 " bytes, does not fit a long",
			    type->name, type->size);
		return NULL;
	}
	bool is_signed = type->is_signed && type->kind != DEBUG_FLOAT;
	unsigned width = object->bit_size ? object->bit_size : (unsigned)type->size * 8;
	if (object->value.form == TARGET_IN_PIECES)
		return gather_pieces(access, object, width, is_signed);
	if (object->value.form == TARGET_COMPUTED)
		return extract_bits(access->builder, object->value.expression, 0, width, is_signed);
	if (object->bit_size)
		return read_bit_field(access, object, is_signed);
	int64_t size = (int64_t)type->size;
	return build_read(access, object, object->bit_offset / 8,
			  is_signed && size < 8 ? -size : size);
}

/* Scripts hold every floating-point number as the bits of a double. */
static struct expression *float_value(struct access *access, const struct object *object)
{
	struct expression *bits = scalar_value(access, object);
	if (!bits || object->value.type->size == 8)
		return bits;
	struct expression *call =
		build_expression(access->builder, EXPRESSION_CALL, TYPE_LONG, bits, NULL);
	call->text = "fp32_to_fp64";
	return call;
}

/* The ids that the kernel stores have to agree with pid() and tid(). */
static struct expression *integer_value(struct access *access, const struct object *object)
{
	struct expression *value = scalar_value(access, object);
	if (!value || !access->walk->elaborator->settings->shows_local_ids ||
	    object->value.space != SPACE_KERNEL || object->value.form != TARGET_IN_MEMORY ||
	    strcmp(object->value.type->name, "pid_t") != 0)
		return value;
	struct expression *call =
		build_expression(access->builder, EXPRESSION_CALL, TYPE_LONG, value, NULL);
	call->text = "__local_id";
	return call;
}

struct expression *object_address(struct access *access, const struct object *object)
{
	if (object->bit_size)
		access_fail(access, "cannot take address of bit-field");
	else if (object->value.form != TARGET_IN_MEMORY)
		access_fail(access, "cannot take the address of a value that is not in memory");
	else
		return add_offset(access->builder, object->value.expression,
				  object->bit_offset / 8);
	return NULL;
}

struct expression *object_value(struct access *access, const struct object *object)
{
	if (!object->value.type)
		return object->value.expression;
	switch (object->value.type->kind) {
	case DEBUG_INTEGER:
		return integer_value(access, object);
	case DEBUG_ENUM:
	case DEBUG_POINTER:
		return scalar_value(access, object);
	case DEBUG_FLOAT:
		return float_value(access, object);
	case DEBUG_ARRAY:
	case DEBUG_FUNCTION:
		return object_address(access, object);
	default:
		if (object->is_cast)
			return object_address(access, object);
		if (object->value.type->absence) {
			access_fail(access, "%s", object->value.type->absence);
			access->hint = "take its address with &, and read that or @cast it";
			return NULL;
		}
		access_fail(access, "'%s' is being accessed instead of a member",
			    type_name_of(object));
		access->hint = "name a member with ->, take the address with &, or append $";
		return NULL;
	}
}

bool object_follow(struct access *access, struct object *object)
{
	struct debug_type *pointee = object_pointee(object);
	if (!pointee || pointee->kind == DEBUG_VOID) {
		access->hint = "use @cast to say what it points to";
		return access_fail(access, "invalid access through '%s'",
				   object->pointee ? "void*" : type_name_of(object));
	}
	struct expression *address = object_value(access, object);
	if (!address)
		return false;
	const struct run_time_size *sizes = object->value.sizes;
	*object = object_at(address, pointee, object->value.space);
	object->value.sizes = sizes;
	return true;
}

/* The parts of a structure that sits in a register are those of a single piece. */
static void break_into_pieces(struct arena *arena, struct target_value *value)
{
	if (value->form != TARGET_COMPUTED)
		return;
	memset(&value->pieces, 0, sizeof(value->pieces));
	VECTOR_PUSH(arena, value->pieces, (struct target_piece){ 0, WORD_BITS, value->expression });
	value->form = TARGET_IN_PIECES;
	value->expression = NULL;
}

void object_narrow(struct access *access, struct object *object, const struct debug_member *member)
{
	break_into_pieces(access->builder.arena, &object->value);
	object->value.type = member->type;
	object->bit_offset += member->bit_offset;
	object->bit_size = member->bit_size;
	object->is_cast = false;
}

struct member_search {
	struct arena *arena;
	const char *name;
	struct debug_member found;
	struct string_list *others; /* NULL unless they are wanted */
	size_t steps;
};

/* A class's own members hide those of its bases. */
static bool search_members(struct member_search *search, struct debug_type *type, uint64_t offset,
			   unsigned depth)
{
	search->steps += debug_type_expand(type)->members.count;
	if (depth > DEEPEST_TYPE || search->steps > MOST_MEMBERS_SEARCHED)
		return false;
	VECTOR_EACH (member, type->members) {
		if (member->name && search->others)
			VECTOR_PUSH(search->arena, *search->others, member->name);
		if (member->name && member->type && strcmp(member->name, search->name) == 0) {
			search->found = *member;
			search->found.bit_offset += offset;
			return true;
		}
	}
	return VECTOR_ANY(member, type->members,
			  !member->name && member->type &&
				  search_members(search, member->type, offset + member->bit_offset,
						 depth + 1));
}

static struct object virtual_base_of(struct access *access, const struct object *object,
				     const struct virtual_base *base)
{
	struct builder builder = access->builder;
	struct object whole = object_copy(builder.arena, object), table = whole;
	table.value.expression = build_read(access, &whole, whole.bit_offset / 8, base->word_size);
	whole = object_copy(builder.arena, object);
	struct expression *address =
		build_binary(builder, OPERATOR_ADD, object_address(access, &whole),
			     build_read(access, &table, (uint64_t)base->table_offset,
					base->word_size < 8 ? -4 : 8));
	return object_at(address, base->type, object->value.space);
}

/* Makes OBJECT the virtual base, at any depth, that has the member. */
static bool search_virtual_bases(struct access *access, struct member_search *search,
				 struct object *object, unsigned depth)
{
	struct debug_type *type = debug_type_expand(object->value.type);
	if (depth > DEEPEST_VIRTUAL_BASE || ++search->steps > MOST_MEMBERS_SEARCHED ||
	    object->value.form != TARGET_IN_MEMORY)
		return false;
	VECTOR_EACH (base, type->virtual_bases) {
		struct object part = virtual_base_of(access, object, base);
		if (search_members(search, base->type, 0, 0) ||
		    search_virtual_bases(access, search, &part, depth + 1)) {
			*object = part;
			return true;
		}
	}
	VECTOR_EACH (member, type->members) {
		if (member->name || !member->type)
			continue;
		struct object part = *object;
		object_narrow(access, &part, member);
		if (search_virtual_bases(access, search, &part, depth + 1)) {
			*object = part;
			return true;
		}
	}
	return false;
}

static bool refuse_member(struct access *access, struct debug_type *type, const char *name)
{
	struct string_list names = { 0 };
	struct member_search search = { access->builder.arena, name, .others = &names };
	if (!access->walk->is_testing)
		search_members(&search, type, 0, 0);
	return access_fail(access, "unable to find member '%s' for %s%s", name, type->name,
			   list_alternatives(access->walk, name, &names));
}

bool object_select(struct access *access, struct object *object, const char *member)
{
	for (unsigned depth = 0; !object_is_aggregate(object); depth++) {
		if (!object_pointee(object) || depth > DEEPEST_TYPE)
			return access_fail(access, "invalid access '->%s' vs '%s'", member,
					   type_name_of(object));
		if (has_kind(object, DEBUG_ARRAY))
			return access_fail(access, "invalid access '->%s' vs the array type '%s'",
					   member, type_name_of(object));
		if (!object_follow(access, object))
			return false;
	}
	struct debug_type *type = debug_type_expand(object->value.type);
	if (type->absence)
		return access_fail(access, "%s", type->absence);
	if (type->is_incomplete) {
		access->hint = "use @cast with a module that defines it";
		return access_fail(access, "'%s' is declared but not defined here", type->name);
	}
	struct member_search search = { .arena = access->builder.arena, .name = member };
	if (!search_members(&search, type, 0, 0) &&
	    !search_virtual_bases(access, &search, object, 0))
		return refuse_member(access, type, member);
	object_narrow(access, object, &search.found);
	return true;
}

static bool index_pieces(struct access *access, struct object *object,
			 const struct expression *index)
{
	struct debug_type *element = object_pointee(object);
	if (index->kind != EXPRESSION_NUMBER)
		return access_fail(access, "an array that is not in memory needs a constant index");
	uint64_t offset = (uint64_t)index->number * debug_type_expand(element)->size * 8;
	object_narrow(access, object, &(struct debug_member){ NULL, element, offset, 0 });
	return true;
}

/* How far element INDEX is from OBJECT, which is the first. */
static struct expression *element_offset(struct access *access, const struct object *object,
					 struct expression *index)
{
	struct builder builder = access->builder;
	const struct debug_type *element = debug_type_expand(object->value.type);
	if (!element->is_incomplete &&
	    (!element->has_run_time_size || (index->kind == EXPRESSION_NUMBER && !index->number)))
		return apply(builder, OPERATOR_MULTIPLY, index, element->size);
	for (const struct run_time_size *size = object->value.sizes; size; size = size->next)
		if (size->type == element)
			return build_binary(builder, OPERATOR_MULTIPLY, index,
					    copy_expression(builder.arena, size->bytes));
	if (element->has_run_time_size)
		access->hint = "only the running program knows it; count the elements from the "
			       "first row on, as in $grid[0][row * $columns + column]";
	access_fail(access, "the size of '%s' is not known", element->name);
	return NULL;
}

bool object_index(struct access *access, struct object *object, struct expression *index)
{
	struct builder builder = access->builder;
	if (!object_pointee(object) && !object->is_cast)
		return access_fail(access, "invalid access '[]' vs '%s'", type_name_of(object));
	if (has_kind(object, DEBUG_ARRAY) && object->value.form != TARGET_IN_MEMORY)
		return index_pieces(access, object, index);
	if (object_pointee(object) && !object_follow(access, object))
		return false;
	struct expression *offset = element_offset(access, object, index);
	if (!offset)
		return false;
	struct expression **address = &object->value.expression;
	*address = offset->kind == EXPRESSION_NUMBER
			   ? add_offset(builder, *address, (uint64_t)offset->number)
			   : build_binary(builder, OPERATOR_ADD, *address, offset);
	object->is_cast = false;
	return true;
}
