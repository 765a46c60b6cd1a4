/* DWARF's types behind the translator's interface. */
#include "translator/debuginfo/dwarf/module.h"

#include <inttypes.h>

struct dwarf_type {
	struct debug_type type;
	struct dwarf_module *module;
	Dwarf_Die die;       /* without typedefs and qualifiers */
	Dwarf_Die dimension; /* of an array: the first that this type still has */
	enum {
		PINNED_UNKNOWN,
		PINNED_NO,
		PINNED_YES
	} pinned;
};

static Dwarf_Die peel(Dwarf_Die die)
{
	for (unsigned depth = 0; die.addr && depth < DEEPEST_NESTING; depth++) {
		int tag = dwarf_tag(&die);
		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
		    tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type &&
		    tag != DW_TAG_atomic_type && tag != DW_TAG_immutable_type)
			return die;
		die = die_type(&die);
	}
	return (Dwarf_Die){ 0 };
}

/* 0 if it is not a constant. */
static uint64_t length_of(Dwarf_Die *dimension)
{
	return die_number(dimension, DW_AT_count,
			  die_number(dimension, DW_AT_upper_bound, UINT64_MAX) + 1);
}

/* With THROUGH_POINTERS, also whether what it points to has one. */
static bool has_run_time_size(Dwarf_Die die, Dwarf_Die dimension, bool through_pointers)
{
	for (unsigned depth = 0; die.addr && depth < DEEPEST_NESTING; depth++) {
		int tag = dwarf_tag(&die);
		if (die_is_aggregate(&die))
			return !dwarf_hasattr(&die, DW_AT_declaration) &&
			       die_number(&die, DW_AT_byte_size, UINT64_MAX) == UINT64_MAX;
		if (tag != DW_TAG_array_type && (tag != DW_TAG_pointer_type || !through_pointers))
			break;
		for (; dimension.addr; dimension = die_next_sibling(&dimension))
			if (!length_of(&dimension) && die_number(&dimension, DW_AT_count, 1) &&
			    !die_number(&dimension, DW_AT_upper_bound, 0))
				return true;
		die = peel(die_type(&die));
		dimension = die_first_child(&die);
	}
	return false;
}

static uint64_t size_of(Dwarf_Die die, Dwarf_Die dimension, unsigned word_size)
{
	uint64_t count = 1;
	for (unsigned depth = 0; die.addr && depth < DEEPEST_NESTING; depth++) {
		int tag = dwarf_tag(&die);
		if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
		    tag == DW_TAG_rvalue_reference_type || tag == DW_TAG_unspecified_type)
			return count * word_size;
		Dwarf_Die target = peel(die_type(&die));
		if (tag == DW_TAG_ptr_to_member_type)
			return count * word_size *
			       (target.addr && dwarf_tag(&target) == DW_TAG_subroutine_type ? 2
											    : 1);
		if (tag != DW_TAG_array_type &&
		    (tag != DW_TAG_enumeration_type || dwarf_hasattr(&die, DW_AT_byte_size)))
			return count * die_number(&die, DW_AT_byte_size, 0);
		for (; dimension.addr; dimension = die_next_sibling(&dimension))
			count *= length_of(&dimension);
		die = target;
		dimension = die_first_child(&die);
	}
	return 0;
}

static void describe_number(struct debug_type *type, Dwarf_Die *die)
{
	uint64_t encoding = die_number(die, DW_AT_encoding, DW_ATE_unsigned);
	bool is_float = encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
			encoding == DW_ATE_decimal_float;
	type->kind = is_float ? DEBUG_FLOAT : DEBUG_INTEGER;
	type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	type->is_character = encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char;
}

static void describe_enumeration(struct debug_type *type, Dwarf_Die *die)
{
	Dwarf_Die underlying = peel(die_type(die));
	describe_number(type, underlying.addr ? &underlying : die);
	if (!underlying.addr && !dwarf_hasattr(die, DW_AT_encoding))
		type->is_signed = true;
	type->kind = DEBUG_ENUM;
	type->is_character = false;
}

static void expand_pointer(struct debug_type *type)
{
	struct dwarf_type *self = (struct dwarf_type *)type;
	type->target = dwarf_type(self->module, die_type(&self->die));
	/* Indexing needs the size, which a declaration lacks. */
	if (type->target->is_incomplete)
		debug_type_expand(type->target);
}

static struct debug_type *make_type(struct dwarf_module *module, Dwarf_Die named,
				    Dwarf_Die dimension);

static void expand_array(struct debug_type *type)
{
	struct dwarf_type *self = (struct dwarf_type *)type;
	Dwarf_Die next =
		self->dimension.addr ? die_next_sibling(&self->dimension) : self->dimension;
	type->element_count = length_of(&self->dimension);
	type->target = next.addr ? make_type(self->module, self->die, next)
				 : dwarf_type(self->module, die_type(&self->die));
}

/* False for a virtual base class, whose place only the object knows. */
static bool member_offset(Dwarf_Die *member, uint64_t *offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
	*offset = 0;
	if (!dwarf_attr(member, DW_AT_data_member_location, &attribute) ||
	    dwarf_formudata(&attribute, offset) == 0)
		return true;
	if (dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1 ||
	    operations->atom != DW_OP_plus_uconst)
		return false;
	*offset = operations->number;
	return true;
}

/* The Itanium ABI's: dup, deref, a constant, minus, deref, plus. */
static void add_virtual_base(struct dwarf_type *self, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *steps;
	size_t count;
	if (dwarf_getlocation(dwarf_attr(die, DW_AT_data_member_location, &attribute), &steps,
			      &count) != 0 ||
	    count != 6 || steps[0].atom != DW_OP_dup || steps[3].atom != DW_OP_minus)
		return;
	bool is_literal = steps[2].atom >= DW_OP_lit0 && steps[2].atom <= DW_OP_lit31;
	uint64_t distance = is_literal ? (uint64_t)steps[2].atom - DW_OP_lit0 : steps[2].number;
	VECTOR_PUSH(self->module->arena, self->type.virtual_bases,
		    (struct virtual_base){ dwarf_type(self->module, die_type(die)), -distance,
					   self->module->word_size });
}

static void add_member(struct dwarf_type *self, Dwarf_Die *die)
{
	uint64_t offset;
	if (dwarf_hasattr(die, DW_AT_declaration))
		return;
	/* GCC gives no place to what follows a member of variable length. */
	if (self->type.kind == DEBUG_STRUCT && self->type.has_run_time_size &&
	    self->type.members.count && !dwarf_hasattr(die, DW_AT_data_member_location) &&
	    !dwarf_hasattr(die, DW_AT_data_bit_offset))
		return;
	if (!member_offset(die, &offset)) {
		add_virtual_base(self, die);
		return;
	}
	struct debug_member member = {
		.name = die_text(die, DW_AT_name),
		.type = dwarf_type(self->module, die_type(die)),
		.bit_offset = die_number(die, DW_AT_data_bit_offset, offset * 8),
		.bit_size = die_number(die, DW_AT_bit_size, 0),
	};
	/* The older form counts from the high end of a storage unit. */
	if (dwarf_hasattr(die, DW_AT_bit_offset))
		member.bit_offset += die_number(die, DW_AT_byte_size, member.type->size) * 8 -
				     die_number(die, DW_AT_bit_offset, 0) - member.bit_size;
	/* Clang takes a packed field as wide as its type for a plain member, and rounds its place.
	 */
	const struct debug_member *last =
		self->type.members.count ? &VECTOR_LAST(self->type.members) : NULL;
	uint64_t end = last && last->bit_size ? last->bit_offset + last->bit_size : 0;
	if (self->type.kind == DEBUG_STRUCT && !member.bit_size && end > member.bit_offset &&
	    (member.type->kind == DEBUG_INTEGER || member.type->kind == DEBUG_ENUM)) {
		member.bit_offset = end;
		member.bit_size = member.type->size * 8;
	}
	if (member.bit_size <= 128 && member.type->identity != self->type.identity)
		VECTOR_PUSH(self->module->arena, self->type.members, member);
}

static void expand_aggregate(struct debug_type *type)
{
	struct dwarf_type *self = (struct dwarf_type *)type;
	if (type->is_incomplete) {
		Dwarf_Die definition = dwarf_find_definition(self->module, &self->die);
		if (!definition.addr)
			return;
		self->die = definition;
		type->is_incomplete = false;
		type->size = die_number(&definition, DW_AT_byte_size, 0);
		type->identity = dwarf_type(self->module, definition)->identity;
	}
	EACH_CHILD (child, &self->die)
		if (dwarf_tag(&child) == DW_TAG_member || dwarf_tag(&child) == DW_TAG_inheritance)
			add_member(self, &child);
}

static void expand_enumeration(struct debug_type *type)
{
	struct dwarf_type *self = (struct dwarf_type *)type;
	EACH_CHILD (child, &self->die)
		if (dwarf_tag(&child) == DW_TAG_enumerator && dwarf_diename(&child))
			VECTOR_PUSH(self->module->arena, type->enumerators,
				    (struct debug_enumerator){
					    dwarf_diename(&child),
					    (int64_t)die_number(&child, DW_AT_const_value, 0) });
}

static void describe(struct debug_type *type, Dwarf_Die *die)
{
	int tag = die->addr ? dwarf_tag(die) : 0;
	if (die_is_aggregate(die)) {
		type->kind = tag == DW_TAG_union_type ? DEBUG_UNION : DEBUG_STRUCT;
		type->is_incomplete = dwarf_hasattr(die, DW_AT_declaration);
		type->expand = expand_aggregate;
	} else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
		   tag == DW_TAG_rvalue_reference_type) {
		type->kind = DEBUG_POINTER;
		type->expand = expand_pointer;
	} else if (tag == DW_TAG_array_type) {
		type->kind = DEBUG_ARRAY;
		type->expand = expand_array;
	} else if (tag == DW_TAG_enumeration_type) {
		describe_enumeration(type, die);
		type->expand = expand_enumeration;
	} else if (tag == DW_TAG_subroutine_type) {
		type->kind = DEBUG_FUNCTION;
	} else if (tag) {
		describe_number(type, die);
	}
}

/* Each unit has its own copy of a header's types, so identity goes by name and size. */
static const void *identity_of(struct dwarf_type *self)
{
	struct arena *arena = self->module->arena;
	const char *key = arena_printf(arena, "%s %" PRIu64,
				       dwarf_type_name(arena, self->die, true), self->type.size);
	void **first = table_insert_name(arena, &self->module->identities, key);
	if (!*first)
		*first = self;
	return *first;
}

static struct debug_type *make_type(struct dwarf_module *module, Dwarf_Die named,
				    Dwarf_Die dimension)
{
	struct dwarf_type *self = ARENA_NEW(module->arena, struct dwarf_type);
	self->module = module;
	self->die = peel(named);
	self->dimension = dimension.addr ? dimension : die_first_child(&self->die);
	self->type.name = dwarf_type_name(module->arena, named, false);
	self->type.module = &module->view.interface;
	self->type.size = size_of(self->die, self->dimension, module->word_size);
	self->type.has_run_time_size = has_run_time_size(self->die, self->dimension, false);
	describe(&self->type, &self->die);
	self->type.identity = identity_of(self);
	return &self->type;
}

struct debug_type *dwarf_type(struct dwarf_module *module, Dwarf_Die die)
{
	void **entry = table_insert_pointer(module->arena, &module->types, die.addr);
	if (!*entry)
		*entry = make_type(module, die, (Dwarf_Die){ 0 });
	return *entry;
}

Dwarf_Die dwarf_class_definition(struct dwarf_module *module, Dwarf_Die die)
{
	Dwarf_Die in_type_unit = die_reference(&die, DW_AT_signature);
	struct debug_type *type = dwarf_type(module, in_type_unit.addr ? in_type_unit : die);
	Dwarf_Die *definition = &((struct dwarf_type *)debug_type_expand(type))->die;
	return die_is_aggregate(definition) ? *definition : (Dwarf_Die){ 0 };
}

bool dwarf_type_leads_to_run_time_size(struct debug_type *type)
{
	struct dwarf_type *self = (struct dwarf_type *)type;
	return has_run_time_size(self->die, self->dimension, true);
}

Dwarf_Die dwarf_array_dimension(struct debug_type *type)
{
	return type->kind == DEBUG_ARRAY ? ((struct dwarf_type *)type)->dimension
					 : (Dwarf_Die){ 0 };
}

/* A destructor, or a copy or move constructor, that the programmer wrote. */
static bool is_special_method(struct dwarf_type *self, Dwarf_Die *method)
{
	const char *name = die_text(method, DW_AT_name), *class = die_text(&self->die, DW_AT_name);
	if (!name || !class || die_flag(method, DW_AT_artificial) ||
	    die_flag(method, DW_AT_deleted) ||
	    die_number(method, DW_AT_defaulted, DW_DEFAULTED_no) == DW_DEFAULTED_in_class)
		return false;
	size_t length = strcspn(class, "<");
	if (*name == '~' || strlen(name) != length || strncmp(name, class, length) != 0)
		return *name == '~';
	unsigned count = 0;
	bool takes_itself = false;
	EACH_CHILD (parameter, method) {
		if (dwarf_tag(&parameter) != DW_TAG_formal_parameter ||
		    die_flag(&parameter, DW_AT_artificial))
			continue;
		Dwarf_Die type = peel(die_type(&parameter));
		takes_itself = type.addr && dwarf_tag(&type) != DW_TAG_pointer_type &&
			       peel(die_type(&type)).addr == self->die.addr;
		count++;
	}
	return count == 1 && takes_itself;
}

static bool is_pinned(struct debug_type *type, unsigned depth);

static bool has_pinning_part(struct dwarf_type *self, unsigned depth)
{
	uint64_t convention = die_number(&self->die, DW_AT_calling_convention, 0);
	if (convention)
		return convention == DW_CC_pass_by_reference;
	EACH_CHILD (child, &self->die)
		if (die_number(&child, DW_AT_virtuality, DW_VIRTUALITY_none) !=
			    DW_VIRTUALITY_none ||
		    (dwarf_tag(&child) == DW_TAG_subprogram && is_special_method(self, &child)))
			return true;
	if (VECTOR_ANY(member, self->type.members, is_pinned(member->type, depth + 1)))
		return true;
	/* Compilers omit the definition of a class whose virtual table is elsewhere. */
	return self->type.is_incomplete;
}

static bool is_pinned(struct debug_type *type, unsigned depth)
{
	struct dwarf_type *self = (struct dwarf_type *)type;
	if (self->pinned == PINNED_UNKNOWN && depth < DEEPEST_NESTING) {
		self->pinned = PINNED_NO;
		if (type->kind == DEBUG_ARRAY
			    ? is_pinned(debug_type_expand(type)->target, depth + 1)
			    : die_is_aggregate(&self->die) && debug_type_expand(type) &&
				      has_pinning_part(self, depth))
			self->pinned = PINNED_YES;
	}
	return self->pinned == PINNED_YES;
}

bool dwarf_type_is_pinned(struct debug_type *type)
{
	return is_pinned(type, 0);
}
