#include "translator/c/types.h"

#include "translator/debuginfo/dwarf/open.h"

#define LARGEST_TYPE (UINT64_C(1) << 40)

struct c_type *c_new_type(struct c_unit *unit, enum debug_kind kind, const char *name,
			  uint64_t size)
{
	struct c_type *made = ARENA_NEW(unit->arena, struct c_type);
	made->type = (struct debug_type){
		.kind = kind, .name = name, .size = size, .module = &unit->module, .identity = made
	};
	made->alignment = size ? size : 1;
	return made;
}

struct c_type *c_own_type(struct c_unit *unit, const struct debug_type *type)
{
	return type->module == &unit->module ? (struct c_type *)type : NULL;
}

static struct c_type *basic(struct c_unit *unit, enum debug_kind kind, const char *name,
			    uint64_t size)
{
	void **place = table_insert_pointer(unit->arena, &unit->derived_types, name);
	if (!*place)
		*place = c_new_type(unit, kind, name, size);
	return *place;
}

struct debug_type *c_void(struct c_unit *unit)
{
	return &basic(unit, DEBUG_VOID, "void", 0)->type;
}

struct debug_type *c_boolean(struct c_unit *unit)
{
	struct c_type *type = basic(unit, DEBUG_INTEGER, "_Bool", 1);
	type->is_boolean = true;
	return &type->type;
}

struct debug_type *c_text(struct c_unit *unit)
{
	struct c_type *type = basic(unit, DEBUG_VOID, "string", 0);
	type->is_text = true;
	return &type->type;
}

struct debug_type *c_integer(struct c_unit *unit, uint64_t size, bool is_signed)
{
	static const char *const names[][2] = {
		{ "unsigned char", "char" },         { "short unsigned int", "short int" },
		{ "unsigned int", "int" },           { "long unsigned int", "long int" },
		{ "unsigned __int128", "__int128" },
	};
	struct debug_type *type =
		&basic(unit, DEBUG_INTEGER, names[__builtin_ctzll(size)][is_signed], size)->type;
	type->is_signed = is_signed;
	type->is_character = size == 1;
	return type;
}

/* Names are for messages, so a deep type need not have its whole one. */
static const char *derived_name(struct c_unit *unit, const struct debug_type *type,
				const char *suffix)
{
	return arena_printf(unit->arena, "%.200s%s", type->name, suffix);
}

struct debug_type *c_pointer(struct c_unit *unit, struct debug_type *target)
{
	void **place = table_insert_pointer(unit->arena, &unit->derived_types, target);
	if (!*place) {
		struct c_type *pointer =
			c_new_type(unit, DEBUG_POINTER, derived_name(unit, target, "*"), 8);
		pointer->type.target = target;
		*place = pointer;
	}
	return *place;
}

struct debug_type *c_array(struct c_unit *unit, struct debug_type *element, int64_t count,
			   const struct location *location)
{
	uint64_t known = count < 0 ? 0 : (uint64_t)count, size = c_size_of(unit, element, location);
	if (known > LARGEST_TYPE / (size ? size : 1))
		c_fail(unit, location, "the array is too large");
	struct c_type *array =
		c_new_type(unit, DEBUG_ARRAY, derived_name(unit, element, "[]"), known * size);
	array->type.target = element;
	array->type.element_count = known;
	array->type.is_incomplete = count < 0;
	array->alignment = c_alignment_of(unit, element, location);
	return &array->type;
}

static struct debug_type *definition_in(struct debug_module *module, const char *name)
{
	struct debug_type *type = module ? module->find_type(module, name) : NULL;
	return type && !debug_type_expand(type)->is_incomplete ? type : NULL;
}

static void complete_from_kernel(struct debug_type *type)
{
	struct c_unit *unit = (struct c_unit *)type->module;
	const char *why;
	struct debug_type *found =
		definition_in(debug_module_open(unit->translation, "kernel<>", &why), type->name);
	if (!found)
		found = definition_in(dwarf_open_kernel(unit->translation, "kernel", &why),
				      type->name);
	if (!found)
		return;
	*type = *found;
	type->module = &unit->module;
	c_own_type(unit, type)->alignment = c_alignment_of(unit, found, NULL);
}

struct debug_type *c_incomplete(struct c_unit *unit, enum debug_kind kind, const char *name)
{
	struct debug_type *type = &c_new_type(unit, kind, name, kind == DEBUG_ENUM ? 4 : 0)->type;
	type->is_incomplete = true;
	type->expand = unit->is_embedded ? complete_from_kernel : NULL;
	return type;
}

bool c_is_text(struct c_unit *unit, const struct debug_type *type)
{
	return c_own_type(unit, type) && c_own_type(unit, type)->is_text;
}

bool c_is_boolean(struct c_unit *unit, const struct debug_type *type)
{
	if (c_own_type(unit, type))
		return c_own_type(unit, type)->is_boolean;
	return type->kind == DEBUG_INTEGER && type->size == 1 && !type->is_character;
}

bool c_same_type(struct debug_type *first, struct debug_type *second)
{
	while (first->kind == second->kind &&
	       (first->kind == DEBUG_POINTER || first->kind == DEBUG_ARRAY)) {
		first = c_target(first);
		second = c_target(second);
	}
	if (first->kind != second->kind)
		return false;
	if (c_is_record(first))
		return debug_type_expand(first)->identity == debug_type_expand(second)->identity;
	return first->size == second->size && first->is_signed == second->is_signed;
}

uint64_t c_size_of(struct c_unit *unit, struct debug_type *type, const struct location *location)
{
	if (debug_type_expand(type)->is_incomplete && strchr(type->name, ' '))
		c_blame_declaration(unit, strchr(type->name, ' ') + 1);
	if (type->is_incomplete)
		c_raise(unit, (struct c_failure){
				      location,
				      arena_printf(unit->arena, "'%s' is not defined", type->name),
				      type->absence || !c_is_record(type) || !unit->is_embedded
					      ? type->absence
					      : "the kernel's types come from its BTF, and a "
						"module's only while it is loaded" });
	return type->kind == DEBUG_VOID || type->kind == DEBUG_FUNCTION ? 1 : type->size;
}

/* BTF does not say, so a record of the kernel's is taken to be packed if it looks it. */
uint64_t c_alignment_of(struct c_unit *unit, struct debug_type *type,
			const struct location *location)
{
	if (type->kind != DEBUG_ARRAY)
		c_size_of(unit, type, location);
	if (c_own_type(unit, type))
		return c_own_type(unit, type)->alignment;
	if (type->kind == DEBUG_ARRAY)
		return c_alignment_of(unit, c_target(type), location);
	uint64_t most = c_is_record(type) || !type->size ? 1 : type->size;
	VECTOR_EACH (member, type->members) {
		uint64_t own = c_alignment_of(unit, member->type, location);
		if (!member->bit_size && member->bit_offset % (8 * own))
			return 1;
		most = MAX(own, most);
	}
	return type->size % most ? 1 : most;
}

int64_t c_extend(int64_t number, unsigned bits, bool is_signed)
{
	uint64_t raised = (uint64_t)number << (64 - bits);
	return is_signed ? (int64_t)raised >> (64 - bits) : (int64_t)(raised >> (64 - bits));
}

bool c_find_member(struct debug_type *record, const char *name, struct debug_member *found)
{
	VECTOR_EACH (member, debug_type_expand(record)->members) {
		if (member->name && strcmp(member->name, name) == 0) {
			*found = *member;
			return true;
		}
		if (!member->name && c_find_member(member->type, name, found)) {
			found->bit_offset += member->bit_offset;
			return true;
		}
	}
	return false;
}

static uint64_t field_alignment(struct c_unit *unit, const struct c_field *field, bool is_packed,
				unsigned packing)
{
	uint64_t alignment = c_alignment_of(unit, field->type, field->location);
	if (field->width == 0)
		return alignment;
	if (is_packed)
		alignment = 1;
	alignment = MAX(alignment, field->layout.alignment);
	return packing && packing < alignment ? packing : alignment;
}

void c_lay_out(struct c_unit *unit, struct c_type *record, const struct c_field *fields,
	       size_t count, struct c_layout layout, unsigned packing)
{
	uint64_t end = 0, alignment = layout.alignment ? layout.alignment : 1;
	record->type.members.count = 0;
	for (size_t index = 0; index < count; index++) {
		const struct c_field *field = &fields[index];
		bool is_packed = layout.is_packed || field->layout.is_packed;
		uint64_t own = field_alignment(unit, field, is_packed, packing);
		uint64_t start = record->type.kind == DEBUG_UNION ? 0 : end;
		uint64_t whole = 8 * field->type->size;
		uint64_t bits = field->width < 0 ? whole : (uint64_t)field->width;
		bool straddles = field->width > 0 && !is_packed && !packing &&
				 start % (8 * own) + bits > whole;
		if (field->width <= 0 || straddles || field->layout.alignment)
			start = round_up(start, 8 * own);
		end = start + bits > end ? start + bits : end;
		if (end / 8 > LARGEST_TYPE)
			c_fail(unit, field->location, "the structure is too large");
		if (!field->name && field->width >= 0)
			continue;
		alignment = MAX(own, alignment);
		VECTOR_PUSH(unit->arena, record->type.members,
			    (struct debug_member){ field->name, field->type, start,
						   field->width < 0 ? 0 : (unsigned)bits });
	}
	record->alignment = alignment;
	record->type.size = round_up((end + 7) / 8, alignment);
	record->type.is_incomplete = false;
	record->type.expand = NULL;
}
