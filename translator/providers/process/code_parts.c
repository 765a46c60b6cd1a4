/* Dividing a file's code into parts, by its symbols and unwind tables. */
#include "common/base/text.h"
#include "translator/providers/process/code_map.h"

#include <stdlib.h>

struct division {
	struct dwarf_module *module;
	struct range_list known; /* an empty range is only a boundary */
	struct code_part_list parts;
};

static void add_known(struct division *division, uint64_t start, uint64_t size)
{
	VECTOR_PUSH(division->module->arena, division->known,
		    (struct address_range){ start, start + size, NULL });
}

/* Linkers write each range as two 32-bit numbers, of which the first counts from its own place. */
static void add_unwound_ranges(struct division *division)
{
	struct elf_file *file = division->module->file;
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_file_section(file, ".eh_frame", &header), NULL);
	Dwarf_CFI_Entry entry;
	for (Dwarf_Off offset = 0, next;
	     data && data->d_buf &&
	     dwarf_next_cfi(file->header.e_ident, data, true, offset, &next, &entry) == 0;
	     offset = next) {
		int32_t range[2];
		if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (int)sizeof(range))
			continue;
		memcpy(range, entry.fde.start, sizeof(range));
		uint64_t place = header.sh_addr + (entry.fde.start - (const uint8_t *)data->d_buf);
		if (range[1] > 0)
			add_known(division, place + range[0], range[1]);
	}
}

static int compare_ranges(const void *left, const void *right)
{
	const struct address_range *first = left, *second = right;
	return COMPARE(first->start, second->start) ?: COMPARE(second->end, first->end);
}

static int compare_parts(const void *left, const void *right)
{
	const struct code_part *first = left, *second = right;
	return COMPARE(first->code.address, second->code.address);
}

static void add_part(struct division *division, uint64_t start, uint64_t end, struct code_part part)
{
	part.code = elf_file_code(division->module->file, start, end - start);
	if (start < end && part.code.bytes)
		VECTOR_PUSH(division->module->arena, division->parts, part);
}

static void divide_section(struct division *division, const GElf_Shdr *header)
{
	uint64_t next = header->sh_addr, end = next + header->sh_size;
	VECTOR_EACH (range, division->known) {
		if (range->start < next || range->start >= end || range->end > end)
			continue;
		add_part(division, next, range->start, (struct code_part){ 0 });
		add_part(division, range->start, range->end,
			 (struct code_part){ .is_described = true });
		next = range->end;
	}
	add_part(division, next, end, (struct code_part){ 0 });
}

/* A static program's table does not give the size of its entries, which may be 8. */
static void divide_linkage_table(struct division *division, const GElf_Shdr *header)
{
	struct code table = elf_file_code(division->module->file, header->sh_addr, header->sh_size);
	uint64_t size =
		header->sh_entsize == 8 || (!header->sh_entsize && linkage_slot_at(table, 0) &&
					    linkage_slot_at(table, 8))
			? 8
			: 16;
	for (uint64_t start = 0; start + size <= table.size; start += size)
		add_part(division, table.address + start, table.address + start + size,
			 (struct code_part){ .is_described = true, .is_linkage = true });
}

static struct code_part *find_part(const struct code_part_list *parts, uint64_t address)
{
	size_t low = 0, high = parts->count;
	while (low < high) {
		struct code_part *part = &parts->items[(low + high) / 2];
		if (address - part->code.address < part->code.size)
			return part;
		if (address < part->code.address)
			high = (low + high) / 2;
		else
			low = (low + high) / 2 + 1;
	}
	return NULL;
}

/* "f.cold" belongs to "f". */
static void join_cold_parts(struct division *division)
{
	struct arena *arena = division->module->arena;
	const struct elf_symbol_list *symbols = elf_file_symbols(division->module->file);
	struct table by_name = { 0 };
	VECTOR_EACH (symbol, *symbols) {
		const char *suffix = strstr(symbol->name, ".cold");
		struct code_part *part =
			suffix ? find_part(&division->parts, symbol->address) : NULL;
		if (!part || part->next_cold)
			continue;
		void **first = table_insert(arena, &by_name, symbol->name, suffix - symbol->name);
		if (*first != part)
			part->next_cold = *first;
		*first = part;
	}
	VECTOR_EACH (symbol, *symbols) {
		struct code_part *cold = table_find_name(&by_name, symbol->name);
		struct code_part *part = cold ? find_part(&division->parts, symbol->address) : NULL;
		if (part && !part->next_cold)
			part->next_cold = cold;
	}
}

TRANSLATION_STATE(struct table, parts_by_module);

const struct code_part_list *code_parts_of(struct dwarf_module *module)
{
	struct table *known = parts_by_module(module->translation);
	const struct code_part_list *parts = table_find_pointer(known, module);
	if (parts)
		return parts;
	struct elf_file *file = module->file;
	struct division *division = ARENA_NEW(module->arena, struct division);
	division->module = module;
	VECTOR_EACH (symbol, *elf_file_symbols(file))
		if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
			add_known(division, symbol->address, symbol->size);
	add_unwound_ranges(division);
	VECTOR_SORT(division->known, compare_ranges);

	size_t names = 0;
	elf_getshdrstrndx(file->elf, &names);
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
		    !(header.sh_flags & SHF_EXECINSTR))
			continue;
		const char *name = elf_strptr(file->elf, names, header.sh_name);
		bool is_linkage = name && (starts_with(name, ".plt") || strcmp(name, ".iplt") == 0);
		(is_linkage ? divide_linkage_table : divide_section)(division, &header);
	}
	VECTOR_SORT(division->parts, compare_parts);
	join_cold_parts(division);
	return *table_insert_pointer(module->arena, known, module) = &division->parts;
}

const struct code_part *code_part_at(struct dwarf_module *module, uint64_t address)
{
	return find_part(code_parts_of(module), address);
}

/* A symbol may start inside another, as a second entry. */
static const struct elf_symbol *symbol_starting_at(struct elf_file *file, uint64_t address)
{
	const struct elf_symbol_list *symbols = elf_file_symbols(file);
	size_t low = 0, high = symbols->count;
	while (low < high)
		if (symbols->items[(low + high) / 2].address < address)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	for (; low < symbols->count && symbols->items[low].address == address; low++)
		if (symbols->items[low].type == STT_FUNC)
			return &symbols->items[low];
	return NULL;
}

bool is_function_start(struct dwarf_module *module, uint64_t address)
{
	const struct elf_symbol *symbol = symbol_starting_at(module->file, address);
	const struct code_part *part = code_part_at(module, address);
	if (!part || part->is_linkage)
		return part && address == part->code.address;
	if (symbol ? strstr(symbol->name, ".cold") != NULL
		   : !part->is_described || address != part->code.address)
		return false;
	return !dwarf_frame_rule(module, address).has_frame;
}

TRANSLATION_STATE(struct table, slots_by_module);

const struct relocation *fixed_slot(struct dwarf_module *module, uint64_t slot)
{
	void **entry =
		table_insert_pointer(module->arena, slots_by_module(module->translation), module);
	if (!*entry) {
		GElf_Shdr offsets = { 0 };
		elf_file_section(module->file, ".got", &offsets);
		*entry = ARENA_NEW(module->arena, struct table);
		VECTOR_EACH (each, *dwarf_relocations(module))
			if (each->kind == RELOCATION_CALL || each->kind == RELOCATION_ADDRESS ||
			    each->kind == RELOCATION_CHOSEN ||
			    (each->kind == RELOCATION_OWN_ADDRESS &&
			     each->slot - offsets.sh_addr < offsets.sh_size))
				*table_insert(module->arena, *entry, &each->slot, sizeof(slot)) =
					each;
	}
	return table_find(*entry, &slot, sizeof(slot));
}
