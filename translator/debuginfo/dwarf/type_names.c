/* The names of types, as SystemTap lists them: "char const* const*", "int (*) (int)". */
#include "common/base/buffer.h"
#include "translator/debuginfo/dwarf/module.h"

#include <inttypes.h>

struct spelling {
	struct buffer text;
	bool canonical;
	unsigned steps; /* bounds the work for types that refer to themselves */
};

static void spell(struct spelling *spelling, Dwarf_Die die);

static void spell_tagged(struct spelling *spelling, Dwarf_Die *die, const char *keyword)
{
	const char *name = die_text(die, DW_AT_name);
	buffer_printf(&spelling->text, "%s %s", keyword, name ? name : "{...}");
	if (!name && spelling->canonical)
		buffer_printf(&spelling->text, "%" PRIu64 ":%" PRIu64 ":%" PRIu64,
			      die_number(die, DW_AT_decl_line, (uintptr_t)die->addr),
			      die_number(die, DW_AT_decl_column, 0),
			      die_number(die, DW_AT_byte_size, 0));
}

static void spell_function(struct spelling *spelling, Dwarf_Die *die, const char *middle)
{
	const char *separator = "";
	spell(spelling, die_type(die));
	buffer_printf(&spelling->text, " %s(", middle);
	EACH_CHILD (parameter, die) {
		buffer_append_text(&spelling->text, separator);
		if (dwarf_tag(&parameter) == DW_TAG_unspecified_parameters)
			buffer_append_text(&spelling->text, "...");
		else
			spell(spelling, die_type(&parameter));
		separator = ", ";
	}
	buffer_append_text(&spelling->text, *separator ? ")" : "void)");
}

static void spell_derived(struct spelling *spelling, Dwarf_Die *die, const char *suffix)
{
	Dwarf_Die target = die_type(die);
	if (*suffix == '*' && target.addr && dwarf_tag(&target) == DW_TAG_subroutine_type) {
		spell_function(spelling, &target, "(*) ");
		return;
	}
	spell(spelling, target);
	if (!spelling->canonical || *suffix != ' ')
		buffer_append_text(&spelling->text, suffix);
}

static const char *suffix_of(int tag)
{
	switch (tag) {
	case DW_TAG_pointer_type:
	case DW_TAG_ptr_to_member_type:
		return "*";
	case DW_TAG_reference_type:
		return "&";
	case DW_TAG_rvalue_reference_type:
		return "&&";
	case DW_TAG_array_type:
		return "[]";
	case DW_TAG_const_type:
		return " const";
	case DW_TAG_volatile_type:
		return " volatile";
	case DW_TAG_restrict_type:
		return " restrict";
	case DW_TAG_atomic_type:
		return " _Atomic";
	default:
		return NULL;
	}
}

static void spell(struct spelling *spelling, Dwarf_Die die)
{
	if (!die.addr || ++spelling->steps > DEEPEST_NESTING) {
		buffer_append_text(&spelling->text, die.addr ? "..." : "void");
		return;
	}
	int tag = dwarf_tag(&die);
	const char *name = die_text(&die, DW_AT_name);
	if (suffix_of(tag))
		spell_derived(spelling, &die, suffix_of(tag));
	else if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)
		spell_tagged(spelling, &die,
			     tag == DW_TAG_class_type && !spelling->canonical ? "class" : "struct");
	else if (tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type)
		spell_tagged(spelling, &die, tag == DW_TAG_union_type ? "union" : "enum");
	else if (tag == DW_TAG_subroutine_type)
		spell_function(spelling, &die, "");
	else if (tag == DW_TAG_typedef && spelling->canonical)
		spell(spelling, die_type(&die));
	else
		buffer_append_text(&spelling->text, name ? name : "<unknown>");
}

const char *dwarf_type_name(struct arena *arena, Dwarf_Die die, bool canonical)
{
	struct spelling spelling = { .canonical = canonical };
	spell(&spelling, die);
	return buffer_finish(&spelling.text, arena);
}
