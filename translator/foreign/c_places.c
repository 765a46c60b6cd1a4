/* c_places.c - where the objects of embedded C lie, and loads and stores. */
#include "translator/foreign/code.h"
#include "translator/foreign/conversion.h"

enum {
	LARGEST_CONSTANT = 256 << 10
};

/* The hidden globals of static variables that change, by symbol. */
TRANSLATION_STATE(struct table, hidden_globals);

static struct expression *memory_of(struct conversion *conversion)
{
	if (!conversion->memory) {
		conversion->memory = c_new_variable(conversion, "memory", TYPE_LONG);
		conversion->memory_size = MEMORY_RESULT_SIZE;
	}
	return c_read(conversion, conversion->memory);
}

static struct c_place allocate(struct conversion *conversion, struct debug_type *type,
			       const struct location *location)
{
	memory_of(conversion);
	struct c_place place = { PLACE_OWN, .type = type,
				 .bit_offset = 8 * conversion->memory_size };
	conversion->memory_size += round_up(type->size, 8);
	if (conversion->memory_size > LARGEST_OWN_MEMORY)
		c_fail(conversion->unit, location,
		       "the arrays and structures of one C function may take at most %d bytes",
		       LARGEST_OWN_MEMORY);
	return place;
}

static bool needs_memory(const struct c_symbol *symbol)
{
	return symbol->is_addressed || !c_fits_word(symbol->type);
}

struct c_place c_new_place(struct conversion *conversion, const struct c_symbol *symbol)
{
	bool is_text = c_is_text(conversion->unit, symbol->type);
	if (!is_text && needs_memory(symbol))
		return allocate(conversion, symbol->type, conversion->builder.location);
	return (struct c_place){ PLACE_VARIABLE,
				 c_new_variable(conversion, symbol->name,
						is_text ? TYPE_STRING : TYPE_LONG),
				 .type = symbol->type, .whole = symbol->type };
}

static unsigned width_of(struct c_place place)
{
	return place.bit_size ? place.bit_size : 8 * (unsigned)place.type->size;
}

/* What SYMBOL starts as, without the values that are no constants; *IS_WHOLE says if none are. */
static struct c_place initial_image(struct conversion *conversion, const struct c_symbol *symbol,
				    bool *is_whole)
{
	struct arena *arena = conversion->builder.arena;
	uint64_t size = symbol->type->size;
	if (size > LARGEST_CONSTANT)
		c_fail(conversion->unit, symbol->location, "a table may take at most %d bytes",
		       LARGEST_CONSTANT);
	conversion->node_count += size / 16;
	uint8_t *bytes = arena_array(arena, size + 8, 1);
	if (symbol->bytes)
		memcpy(bytes, symbol->bytes, size);
	*is_whole = true;
	VECTOR_EACH (assignment, symbol->initializer) {
		const struct c_node *part = c_operand(*assignment, 0),
				    *value = c_operand(*assignment, 1);
		*is_whole &= value->kind == C_NUMBER;
		unsigned width = part->bit_size ? part->bit_size : 8 * (unsigned)part->type->size;
		for (unsigned bit = 0; value->kind == C_NUMBER && bit < width; bit++) {
			uint64_t at = part->bit_offset + bit;
			bytes[at / 8] &= (uint8_t) ~(1U << at % 8);
			bytes[at / 8] |= (uint8_t)(((uint64_t)value->number >> bit & 1) << at % 8);
		}
	}
	char *digits = arena_array(arena, 2 * size + 1, 1);
	for (uint64_t index = 0; index < 2 * size; index++)
		digits[index] = "0123456789abcdef"[bytes[index / 2] >> (index % 2 ? 0 : 4) & 15];
	return (struct c_place){ PLACE_CONSTANT, .bytes = bytes, .type = symbol->type,
				 .expression = build_string(conversion->builder, digits) };
}

static void initialize_at(struct conversion *conversion, const struct c_symbol *symbol,
			  struct c_place whole)
{
	const struct c_node *first =
		symbol->initializer.count ? symbol->initializer.items[0] : NULL;
	bool is_whole;
	if (!first || c_operand(first, 0)->type != symbol->type ||
	    c_operand(first, 1)->kind == C_NUMBER)
		c_write(conversion, whole,
			c_load(conversion, initial_image(conversion, symbol, &is_whole)));
	VECTOR_EACH (assignment, symbol->initializer) {
		const struct c_node *part = c_operand(*assignment, 0);
		if (c_operand(*assignment, 1)->kind == C_NUMBER)
			continue;
		struct c_place place = whole;
		place.type = part->type;
		place.bit_offset += part->bit_offset;
		place.bit_size = part->bit_size;
		c_write(conversion, place,
			convert_node(conversion, c_operand(*assignment, 1), true));
	}
}

void c_initialize(struct conversion *conversion, const struct c_symbol *symbol)
{
	initialize_at(conversion, symbol, c_place_of_symbol(conversion, symbol));
}

static struct variable *hidden_global(struct conversion *conversion, const struct c_symbol *symbol)
{
	struct table *globals = hidden_globals(conversion->unit->translation);
	void **known = table_insert_pointer(conversion->builder.arena, globals, symbol);
	if (!*known) {
		struct variable *global = *known = c_new_variable(conversion, NULL, TYPE_LONG);
		global->name = arena_printf(conversion->builder.arena, "__static_%s_%zu",
					    symbol->name ? symbol->name : "", globals->count);
		global->is_global = global->is_private = true;
	}
	return *known;
}

/* Applies the changes that a hidden array holds to OBJECT, or with SAVES puts them there.  They are
 * differences from INITIAL, since the addresses in that differ between kernel and interpreter. */
static void exchange_words(struct conversion *conversion, struct variable *array,
			   struct c_place object, struct c_place initial, bool saves)
{
	static const struct source library = { "<static variables>", "", 0, true, true };
	static const struct location uncounted = { &library, 1, 1, "operator", "=", NULL };
	struct builder builder = conversion->builder;
	struct variable *offset = c_new_variable(conversion, "offset", TYPE_LONG);
	struct flow_label *head = new_flow_label(builder.arena);
	struct c_place words[] = { object, initial };
	for (size_t index = 0; index < ARRAY_LENGTH(words); index++)
		words[index] = (struct c_place){ PLACE_POINTED, .type = c_long(conversion->unit),
						 .expression = c_combine(
							 conversion, OPERATOR_ADD,
							 c_address_of(conversion, words[index]),
							 c_read(conversion, offset)) };
	struct expression *element = build_expression(builder, EXPRESSION_ELEMENT, TYPE_LONG,
						      c_read(conversion, offset), NULL);
	element->text = array->name;
	element->variable = array;
	c_put_label(conversion, head);
	struct expression *changed =
		c_combine(conversion, OPERATOR_BIT_XOR, c_load(conversion, words[1]),
			  saves ? c_load(conversion, words[0]) : element);
	if (saves)
		c_evaluate(conversion, build_assignment(builder, element, changed));
	else
		c_write(conversion, words[0], changed);
	c_set(conversion, offset,
	      c_combine_with(conversion, OPERATOR_ADD, c_read(conversion, offset), 8));
	struct flow_step again =
		c_jumping(conversion, head,
			  c_combine_with(conversion, OPERATOR_LESS, c_read(conversion, offset),
					 (int64_t)object.type->size),
			  true);
	again.location = &uncounted;
	c_add_step(conversion, again);
}

/* One that changes is kept in a hidden global, so it is shared and locked like any other. */
static void place_static(struct conversion *conversion, const struct c_symbol *symbol,
			 struct c_place *place)
{
	bool changes = !symbol->is_const && (symbol->is_assigned || symbol->is_exposed), is_whole;
	*place = initial_image(conversion, symbol, &is_whole);
	if (is_whole && (!changes || !symbol->type->size))
		return;
	if (is_whole && !needs_memory(symbol)) {
		struct variable *global = hidden_global(conversion, symbol);
		global->initial = c_load(conversion, *place);
		*place = (struct c_place){ PLACE_VARIABLE, global, .type = symbol->type,
					   .whole = symbol->type };
		return;
	}
	struct flow *outer = conversion->flow;
	struct c_place initial = allocate(conversion, symbol->type, symbol->location);
	*place = changes ? allocate(conversion, symbol->type, symbol->location) : initial;
	conversion->flow = &conversion->prologue;
	initialize_at(conversion, symbol, initial);
	if (changes) {
		struct variable *array = hidden_global(conversion, symbol);
		array->key_count = 1;
		array->key_types[0] = TYPE_LONG;
		array->declared_size = (int64_t)round_up(symbol->type->size, 8) / 8;
		exchange_words(conversion, array, *place, initial, false);
		conversion->flow = &conversion->saving;
		exchange_words(conversion, array, *place, initial, true);
	}
	conversion->flow = outer;
}

struct c_place c_place_of_symbol(struct conversion *conversion, const struct c_symbol *symbol)
{
	struct arena *arena = conversion->builder.arena;
	struct table *places =
		symbol->is_static ? &conversion->statics : &conversion->frame->places;
	struct c_place *place = table_find_pointer(places, symbol);
	if (place)
		return *place;
	*table_insert_pointer(arena, places, symbol) = place = ARENA_NEW(arena, struct c_place);
	if (symbol->is_static)
		place_static(conversion, symbol, place);
	else
		*place = c_new_place(conversion, symbol);
	return *place;
}

struct c_place c_place_of(struct conversion *conversion, const struct c_node *node)
{
	struct c_place place = { PLACE_POINTED, .bit_offset = 0 };
	if (node->operands.count)
		place.expression =
			convert_node(conversion, c_operand(node, 0), node->kind == C_MEMORY);
	if (node->kind == C_OBJECT)
		place = c_place_of_symbol(conversion, node->symbol);
	place.type = node->type;
	place.bit_offset += node->bit_offset;
	place.bit_size = node->bit_size;
	return place;
}

struct expression *c_address_of(struct conversion *conversion, struct c_place place)
{
	if (place.kind == PLACE_VARIABLE || place.kind == PLACE_FIXED)
		c_fail(conversion->unit, conversion->builder.location, "this has no address");
	struct expression *base = place.kind == PLACE_OWN ? memory_of(conversion)
							  : c_again(conversion, place.expression);
	if (place.kind == PLACE_CONSTANT)
		base = build_intrinsic(conversion->builder, "constant_address", base, NULL);
	return c_combine_with(conversion, OPERATOR_ADD, base, (int64_t)(place.bit_offset / 8));
}

/* The smallest word around a bit-field, by preference an aligned one. */
static struct c_place word_around(struct conversion *conversion, struct c_place field)
{
	for (int is_aligned = 1; is_aligned >= 0; is_aligned--)
		for (uint64_t bits = 8; bits <= 64; bits *= 2) {
			struct c_place word = field;
			word.bit_offset -= field.bit_offset % (is_aligned ? bits : 8);
			word.bit_size = 0;
			word.type = c_integer(conversion->unit, bits / 8, false);
			if (field.bit_offset + field.bit_size <= word.bit_offset + bits)
				return word;
		}
	c_fail(conversion->unit, conversion->builder.location, "the bit-field spans nine bytes");
}

/* Whether PLACE is less than all of its variable, or of a word that memory can give. */
static bool find_container(struct conversion *conversion, struct c_place place,
			   struct c_place *container)
{
	*container = place;
	if (place.kind != PLACE_VARIABLE && place.kind != PLACE_FIXED) {
		if (place.bit_size)
			*container = word_around(conversion, place);
		return place.bit_size;
	}
	container->type = place.whole;
	container->bit_offset = container->bit_size = 0;
	return c_is_record(place.whole) && (place.type != place.whole || place.bit_size);
}

struct expression *c_load(struct conversion *conversion, struct c_place place)
{
	struct builder builder = conversion->builder;
	struct debug_type *type = place.type;
	struct c_place container;
	if (place.kind != PLACE_VARIABLE && place.kind != PLACE_FIXED && !c_fits_word(type))
		return c_address_of(conversion, place);
	if (find_container(conversion, place, &container))
		return c_narrow(conversion,
				c_combine_with(conversion, OPERATOR_SHIFT_RIGHT_LOGICAL,
					       c_load(conversion, container),
					       (int64_t)(place.bit_offset - container.bit_offset)),
				width_of(place), type->is_signed);
	struct expression *size =
		c_literal(conversion, type->is_signed ? -(int64_t)type->size : (int64_t)type->size);
	int64_t word = 0;
	switch (place.kind) {
	case PLACE_VARIABLE:
		return c_read(conversion, place.variable);
	case PLACE_FIXED:
		return c_again(conversion, place.expression);
	case PLACE_OWN:
		return build_intrinsic(builder, "memory_load", memory_of(conversion),
				       c_literal(conversion, (int64_t)(place.bit_offset / 8)), size,
				       NULL);
	case PLACE_CONSTANT:
		memcpy(&word, place.bytes + place.bit_offset / 8, type->size);
		return c_literal(conversion, c_extend(word, width_of(place), type->is_signed));
	default:
		return build_intrinsic(builder, "read_kernel", c_address_of(conversion, place),
				       size, NULL);
	}
}

/* A destination, as the intrinsics take it. */
static struct expression *offset_of(struct conversion *conversion, struct expression *address)
{
	struct expression *memory = memory_of(conversion), *base = address;
	bool is_moved = address->kind == EXPRESSION_BINARY && address->operation == OPERATOR_ADD &&
			address->operands.items[1]->kind == EXPRESSION_NUMBER;
	if (is_moved)
		base = address->operands.items[0];
	if (is_moved && base->kind == EXPRESSION_VARIABLE && base->variable == conversion->memory)
		return address->operands.items[1];
	struct expression *offset =
		build_binary(conversion->builder, OPERATOR_SUBTRACT, address, memory);
	VECTOR_PUSH(conversion->builder.arena, conversion->stores, offset);
	return offset;
}

struct expression *c_copy(struct conversion *conversion, struct expression *destination,
			  struct expression *source, struct expression *size,
			  enum memory_source kind)
{
	struct expression *offset = offset_of(conversion, destination);
	c_set(conversion, conversion->memory,
	      build_intrinsic(conversion->builder, "memory_copy", memory_of(conversion), offset,
			      source, size, c_literal(conversion, kind), NULL));
	return c_load(conversion, (struct c_place){ PLACE_OWN, .type = c_long(conversion->unit) });
}

void c_write(struct conversion *conversion, struct c_place place, struct expression *value)
{
	struct c_place container;
	if (place.kind == PLACE_CONSTANT || place.kind == PLACE_FIXED)
		c_fail(conversion->unit, conversion->builder.location,
		       "a constant cannot be assigned to");
	if (place.kind != PLACE_VARIABLE && !c_fits_word(place.type)) {
		c_copy(conversion, c_address_of(conversion, place), value,
		       c_literal(conversion, (int64_t)place.type->size), MEMORY_FROM_KERNEL);
	} else if (find_container(conversion, place, &container)) {
		int64_t shift = (int64_t)(place.bit_offset - container.bit_offset);
		int64_t mask = (int64_t)(UINT64_MAX >> (64 - width_of(place)) << shift);
		value = c_combine_with(conversion, OPERATOR_SHIFT_LEFT, value, shift);
		c_write(conversion, container,
			c_combine(conversion, OPERATOR_BIT_OR,
				  c_combine_with(conversion, OPERATOR_BIT_AND,
						 c_load(conversion, container), ~mask),
				  c_combine_with(conversion, OPERATOR_BIT_AND, value, mask)));
	} else if (place.kind == PLACE_VARIABLE) {
		c_set(conversion, place.variable, value);
	} else {
		struct expression *offset = offset_of(conversion, c_address_of(conversion, place));
		c_set(conversion, conversion->memory,
		      build_intrinsic(conversion->builder, "memory_store", memory_of(conversion),
				      offset, value,
				      c_literal(conversion, (int64_t)place.type->size), NULL));
	}
}

/* DERIVED holds the variables that may have come from the address of own memory. */
static bool is_derived(const struct table *derived, const struct expression *expression)
{
	if (VECTOR_ANY(operand, expression->operands, is_derived(derived, *operand)))
		return true;
	return expression->kind == EXPRESSION_VARIABLE &&
	       table_find_pointer(derived, expression->variable);
}

void c_refuse_foreign_stores(struct conversion *conversion)
{
	struct arena *arena = conversion->builder.arena;
	struct table derived = { 0 };
	*table_insert_pointer(arena, &derived, conversion->memory) = conversion;
	for (size_t known = 0; conversion->stores.count && known < derived.count;) {
		known = derived.count;
		VECTOR_EACH (step, conversion->body) {
			const struct expression *set =
				step->statement ? step->statement->expression : NULL;
			if (set && set->kind == EXPRESSION_ASSIGN &&
			    is_derived(&derived, set->operands.items[1]))
				*table_insert_pointer(arena, &derived,
						      set->operands.items[0]->variable) =
					conversion;
		}
	}
	VECTOR_EACH (offset, conversion->stores)
		if (!is_derived(&derived, (*offset)->operands.items[0]))
			**offset = *build_failure(
				arena,
				(struct foreign_failure){
					(*offset)->location,
					"BPF cannot write to the kernel's memory",
					"embedded C changes only its own variables" },
				false);
}
