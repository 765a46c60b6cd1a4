/* operands.c - nodes, constants and places. */
#include "translator/c/embedding.h"
#include "translator/c/macros.h"
#include "translator/c/operators.h"

enum {
	TALLEST_NODE = 1000
};

void c_append(struct c_parser *parser, struct c_node *node, struct c_node *operand)
{
	if (!operand)
		return;
	VECTOR_PUSH(parser->unit->arena, node->operands, operand);
	if (operand->height >= node->height)
		node->height = operand->height + 1;
	if (node->height > TALLEST_NODE)
		c_fail(parser->unit, node->location, "C code is nested more than %d deep",
		       TALLEST_NODE);
}

struct c_node *c_node(struct c_parser *parser, enum c_kind kind, const struct location *location,
		      struct debug_type *type, ...)
{
	struct c_node *operands[3], *node = ARENA_NEW(parser->unit->arena, struct c_node);
	*node = (struct c_node){ kind, .location = location, .type = type };
	size_t count = 0;
	va_list arguments;
	va_start(arguments, type);
	while (count < ARRAY_LENGTH(operands) &&
	       (operands[count] = va_arg(arguments, struct c_node *)))
		count++;
	va_end(arguments);
	for (size_t index = 0; index < count; index++)
		c_append(parser, node, operands[index]);
	return node;
}

struct c_node *c_statement(struct c_parser *parser, enum c_kind kind,
			   const struct location *location)
{
	return c_node(parser, kind, location, c_void(parser->unit), NULL);
}

struct c_node *c_copy_node(struct c_parser *parser, const struct c_node *node,
			   const struct location *location)
{
	struct c_node *copy = arena_copy(parser->unit->arena, node, sizeof(*node));
	copy->location = location;
	copy->operands.capacity = copy->operands.count;
	return copy;
}

struct c_node *c_number(struct c_parser *parser, const struct location *location,
			struct debug_type *type, int64_t number)
{
	if (parser->in_condition)
		type = c_integer(parser->unit, 8, type->is_signed || type->size < 4);
	struct c_node *node = c_node(parser, C_NUMBER, location, type, NULL);
	node->number = c_is_boolean(parser->unit, type)
			       ? number != 0
			       : c_extend(number, 8 * (unsigned)type->size, type->is_signed);
	return node;
}

struct c_node *c_enumerator(struct c_parser *parser, const struct location *location,
			    int64_t number)
{
	bool is_int = number == (int32_t)number;
	return c_number(parser, location,
			c_integer(parser->unit, is_int || number == (uint32_t)number ? 4 : 8,
				  is_int || number < 0),
			number);
}

int64_t c_constant_of(struct c_parser *parser, const struct c_node *node)
{
	if (node->kind != C_NUMBER)
		c_fail(parser->unit, node->location, "expected a constant");
	return node->number;
}

struct c_node *c_string(struct c_parser *parser, const struct location *location, const char *bytes,
			size_t length)
{
	struct c_unit *unit = parser->unit;
	struct c_node *string = c_temporary(
		parser, location, c_array(unit, c_char(unit), (int64_t)length + 1, location));
	string->symbol->is_static = string->symbol->is_const = true;
	string->symbol->bytes = bytes;
	return string;
}

const char *c_literal_of(const struct c_node *node)
{
	return node->kind == C_OBJECT && node->type == node->symbol->type ? node->symbol->bytes
									  : NULL;
}

struct c_node *c_object(struct c_parser *parser, struct c_symbol *symbol,
			const struct location *location)
{
	struct c_node *object = c_node(parser, C_OBJECT, location, symbol->type, NULL);
	object->symbol = symbol;
	return object;
}

struct c_node *c_temporary(struct c_parser *parser, const struct location *location,
			   struct debug_type *type)
{
	return c_object(parser, c_new_symbol(parser->unit, C_VARIABLE, NULL, location, type),
			location);
}

struct c_node *c_object_at(struct c_parser *parser, const struct expression *address,
			   struct debug_type *type)
{
	struct c_node *tree =
		c_node(parser, C_TREE, address->location, c_pointer(parser->unit, type), NULL);
	tree->tree = address;
	return c_node(parser, C_MEMORY, address->location, type, tree, NULL);
}

struct c_node *c_kernel_object(struct c_parser *parser, const char *name,
			       const struct location *location, struct debug_type *type)
{
	struct builder builder = { parser->unit->arena, location };
	return c_object_at(
		parser,
		build_intrinsic(builder, "kernel_symbol", build_string(builder, name), NULL), type);
}

struct c_node *c_dereference(struct c_parser *parser, const struct location *location,
			     struct c_node *pointer)
{
	c_expect_pointer(parser, pointer);
	pointer = c_value(parser, pointer);
	if (pointer->type->kind != DEBUG_POINTER)
		c_fail(parser->unit, location, "expected a pointer, but found '%s'",
		       pointer->type->name);
	struct debug_type *type = c_target(pointer->type);
	/* Macros such as READ_ONCE go through a pointer to get back to the same place. */
	if (pointer->kind == C_ADDRESS && c_operand(pointer, 0)->type == type)
		return c_operand(pointer, 0);
	return c_node(parser, C_MEMORY, location, type, pointer, NULL);
}

static struct c_node *address_of(struct c_parser *parser, struct c_node *place,
				 struct debug_type *target)
{
	struct debug_type *type = c_pointer(parser->unit, target);
	if (place->symbol && !parser->unevaluated)
		place->symbol->is_addressed = true;
	if (place->kind == C_MEMORY && c_operand(place, 0)->kind == C_NUMBER)
		return c_number(
			parser, place->location, type,
			(int64_t)((uint64_t)c_operand(place, 0)->number + place->bit_offset / 8));
	return c_node(parser, C_ADDRESS, place->location, type, place, NULL);
}

struct c_node *c_address(struct c_parser *parser, struct c_node *place)
{
	if (!c_is_place(place) || place->bit_size || c_is_text(parser->unit, place->type))
		c_fail(parser->unit, place->location, "this has no address");
	if (place->symbol && !parser->unevaluated)
		place->symbol->is_exposed = true;
	return address_of(parser, place, place->type);
}

struct c_node *c_subscript(struct c_parser *parser, const struct location *location,
			   struct c_node *array, struct c_node *index)
{
	if (c_is_integer(array->type) && !c_is_integer(index->type))
		return c_subscript(parser, location, index, array);
	c_expect_pointer(parser, array);
	if (array->type->kind != DEBUG_ARRAY || !c_is_place(array))
		return c_dereference(parser, location,
				     c_binary(parser, location, OPERATOR_ADD, array, index));
	struct debug_type *element = c_target(array->type);
	if (index->kind == C_NUMBER && (uint64_t)index->number < array->type->element_count) {
		struct c_node *place = c_copy_node(parser, array, location);
		place->type = element;
		place->bit_offset += 8 * (uint64_t)index->number * element->size;
		return place;
	}
	struct c_node *place = c_node(
		parser, C_MEMORY, location, element,
		c_binary(parser, location, OPERATOR_ADD, address_of(parser, array, element), index),
		NULL);
	place->symbol = array->symbol;
	return place;
}

static void list_members(struct arena *arena, struct debug_type *record, struct string_list *names)
{
	VECTOR_EACH (member, debug_type_expand(record)->members)
		if (member->name)
			VECTOR_PUSH(arena, *names, member->name);
		else
			list_members(arena, member->type, names);
}

/* The kernel's headers have macros that pass for members, such as sk_state. */
static bool find_alias(struct c_unit *unit, struct debug_type *record, const char *name,
		       struct debug_member *member)
{
	const struct c_macro *alias =
		c_find_macro(unit, arena_printf(unit->arena, "__member_%s", name), true);
	*member = (struct debug_member){ .type = record };
	for (size_t index = 0; alias && index < alias->body.count; index += 2) {
		uint64_t start = member->bit_offset;
		if (!c_find_member(member->type, alias->body.items[index].text, member))
			return false;
		member->bit_offset += start;
	}
	return alias != NULL;
}

struct c_node *c_member(struct c_parser *parser, struct c_node *record, const struct c_token *name)
{
	struct c_unit *unit = parser->unit;
	struct debug_member member;
	if (!c_is_record(record->type))
		c_fail(unit, name->location, "'%s' is not a structure", record->type->name);
	c_size_of(unit, record->type, name->location);
	if (!c_find_member(record->type, name->text, &member) &&
	    !find_alias(unit, record->type, name->text, &member)) {
		struct string_list names = { 0 };
		list_members(unit->arena, record->type, &names);
		c_fail(unit, name->location, "'%s' has no member '%s'%s", record->type->name,
		       name->text, similar_names(unit->arena, name->text, &names));
	}
	struct c_node *place;
	if (c_is_place(record)) {
		place = c_copy_node(parser, record, name->location);
	} else {
		place = c_temporary(parser, name->location, record->type);
		c_append(parser, place,
			 c_store(parser, c_object(parser, place->symbol, name->location), record));
	}
	place->type = member.type;
	place->bit_offset += member.bit_offset;
	place->bit_size = member.bit_size;
	return place;
}

static struct c_node *text_in_memory(struct c_parser *parser, struct c_node *text)
{
	struct c_unit *unit = parser->unit;
	const struct location *location = text->location;
	int64_t size = unit->translation->settings->limits.text_size;
	struct c_node *buffer =
		c_temporary(parser, location, c_array(unit, c_char(unit), size, location));
	struct c_node *copy =
		c_node(parser, C_COPY, location, c_long(unit), c_value(parser, buffer), text,
		       c_number(parser, location, c_long(unit), size), NULL);
	copy->number = MEMORY_TEXT;
	return c_node(parser, C_SEQUENCE, location, c_pointer(unit, c_char(unit)), copy,
		      c_value(parser, buffer), NULL);
}

struct c_node *c_value(struct c_parser *parser, struct c_node *node)
{
	struct debug_type *type = node->type;
	if (c_is_text(parser->unit, type))
		return text_in_memory(parser, node);
	if (type->kind == DEBUG_FUNCTION)
		return c_address(parser, node);
	if (type->kind == DEBUG_ARRAY) {
		struct c_node *pointer = c_address(parser, node);
		pointer->type = c_pointer(parser->unit, c_target(type));
		return pointer;
	}
	if (type->kind == DEBUG_FLOAT || (type->kind == DEBUG_INTEGER && type->size > 8))
		c_fail(parser->unit, node->location, "BPF cannot calculate with '%s'", type->name);
	if (c_is_record(type))
		c_size_of(parser->unit, type, node->location);
	return node;
}
