/* Small questions about DWARF entries, and lists of address ranges. */
#include "translator/debuginfo/dwarf/module.h"

#include <stdlib.h>

Dwarf_Die die_first_child(Dwarf_Die *parent)
{
	Dwarf_Die child;
	return parent->addr && dwarf_child(parent, &child) == 0 ? child : (Dwarf_Die){ 0 };
}

Dwarf_Die die_next_sibling(Dwarf_Die *die)
{
	Dwarf_Die next;
	return dwarf_siblingof(die, &next) == 0 ? next : (Dwarf_Die){ 0 };
}

Dwarf_Die die_root(Dwarf_Die *die)
{
	Dwarf_Die root;
	return die->addr && dwarf_diecu(die, &root, NULL, NULL) ? root : (Dwarf_Die){ 0 };
}

static Dwarf_Die follow(Dwarf_Attribute *attribute)
{
	Dwarf_Die target;
	return dwarf_formref_die(attribute, &target) ? target : (Dwarf_Die){ 0 };
}

static Dwarf_Attribute *inherited(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute)
{
	return die->addr ? dwarf_attr_integrate(die, name, attribute) : NULL;
}

Dwarf_Die die_reference(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	return follow(die->addr ? dwarf_attr(die, attribute, &found) : NULL);
}

Dwarf_Die die_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die;
	for (unsigned depth = 0; depth < DEEPEST_NESTING; depth++) {
		Dwarf_Die next = die_reference(&origin, DW_AT_abstract_origin);
		if (!next.addr)
			break;
		origin = next;
	}
	return origin;
}

Dwarf_Die die_type(Dwarf_Die *die)
{
	Dwarf_Attribute found;
	Dwarf_Die type = follow(inherited(die, DW_AT_type, &found));
	Dwarf_Die in_type_unit = die_reference(&type, DW_AT_signature);
	return in_type_unit.addr ? in_type_unit : type;
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t fallback)
{
	Dwarf_Attribute found;
	Dwarf_Word number;
	return dwarf_formudata(inherited(die, attribute, &found), &number) == 0 ? number : fallback;
}

const char *die_text(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	return dwarf_formstring(inherited(die, attribute, &found));
}

bool die_flag(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	bool flag;
	return dwarf_formflag(inherited(die, attribute, &found), &flag) == 0 && flag;
}

const char *die_linkage_name(Dwarf_Die *die)
{
	const char *name = die_text(die, DW_AT_linkage_name);
	return name ? name : die_text(die, DW_AT_MIPS_linkage_name);
}

bool die_is_aggregate(Dwarf_Die *die)
{
	int tag = die->addr ? dwarf_tag(die) : 0;
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

void ranges_add(struct arena *arena, struct range_list *ranges, Dwarf_Die *die, void *owner)
{
	Dwarf_Addr base, start, end;
	/* Linkers move the code that they discard to address 0 or 1. */
	for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
		if (start > 1 && start < end)
			VECTOR_PUSH(arena, *ranges, (struct address_range){ start, end, owner });
}

static int compare_ranges(const void *one, const void *other)
{
	const struct address_range *left = one, *right = other;
	return COMPARE(left->start, right->start);
}

void ranges_sort(struct range_list *ranges)
{
	VECTOR_SORT(*ranges, compare_ranges);
}

const struct address_range *ranges_before(const struct range_list *ranges, uint64_t address)
{
	size_t low = COUNT_BEFORE(index, ranges->count, ranges->items[index].start <= address);
	return low ? &ranges->items[low - 1] : NULL;
}

void *ranges_owner(const struct range_list *ranges, uint64_t address)
{
	const struct address_range *range = ranges_before(ranges, address);
	return range && address < range->end ? range->owner : NULL;
}
