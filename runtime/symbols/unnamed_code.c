/* Naming code that has no symbol, but is known by what it does. */
#include "runtime/symbols/names.h"
#include "runtime/unwind/cpu_rules.h"

enum {
	LONGEST_START = 96, /* up to its last call */
	SHORTEST_ENTRY = 8,
};

static const char *const linkage_sections[] = { ".plt", ".plt.sec", ".plt.got" };

static const char *name_of_target(struct elf_file *file, size_t symbols,
				  const GElf_Rela *relocation)
{
	if (GELF_R_TYPE(relocation->r_info) == chosen_relocation) {
		const struct elf_symbol *chooser = elf_file_symbol_at(file, relocation->r_addend);
		return chooser ? chooser->name : NULL;
	}
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf_Scn *section = elf_getscn(file->elf, symbols);
	if (!gelf_getshdr(section, &header) ||
	    !gelf_getsym(elf_getdata(section, NULL), GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(file->elf, header.sh_link, symbol.st_name);
}

static const char *name_of_slot(struct elf_file *file, uint64_t slot, const char *section_name)
{
	GElf_Shdr header;
	GElf_Rela relocation;
	Elf_Scn *section = elf_file_section(file, section_name, &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	for (int index = 0; data && gelf_getrela(data, index, &relocation); index++)
		if (relocation.r_offset == slot)
			return name_of_target(file, header.sh_link, &relocation);
	return NULL;
}

static void name_linkage(struct elf_file *file, const char *section_name, struct frame_name *name)
{
	GElf_Shdr header;
	if (!elf_file_section(file, section_name, &header) ||
	    name->linked - header.sh_addr >= header.sh_size)
		return;
	struct linkage_entry entry = linkage_entry_at(file, &header, name->linked);
	uint64_t slot = entry.slot;
	const char *target = slot ? name_of_slot(file, slot, ".rela.plt") : NULL;
	if (slot && !target)
		target = name_of_slot(file, slot, ".rela.dyn");
	if (!target || !*target)
		return;
	const char *demangled = demangle(file->arena, target, true);
	name->symbol = arena_printf(file->arena, "%s@plt", demangled ? demangled : target);
	name->offset = name->linked - entry.start;
	name->size = entry.size;
}

void name_unnamed_code(struct elf_file *file, bool is_return, struct frame_name *name)
{
	uint64_t entry = file->header.e_entry;
	if (is_return && entry && name->linked - entry - 1 < LONGEST_START) {
		name->symbol = "_start";
		name->offset = name->linked - entry;
	} else if (!is_return && file->header.e_machine == native_elf_machine) {
		for (size_t index = 0; index < ARRAY_LENGTH(linkage_sections); index++)
			name_linkage(file, linkage_sections[index], name);
	}
}

void list_unnamed_code(struct arena *arena, const struct elf_file *file,
		       struct address_list *bounds)
{
	VECTOR_PUSH(arena, *bounds, file->header.e_entry + 1);
	VECTOR_PUSH(arena, *bounds, file->header.e_entry + 1 + LONGEST_START);
	for (size_t index = 0; index < ARRAY_LENGTH(linkage_sections); index++) {
		GElf_Shdr header;
		if (!elf_file_section(file, linkage_sections[index], &header) ||
		    !elf_file_bytes(file, header.sh_addr, header.sh_size))
			continue;
		for (uint64_t offset = 0; offset <= header.sh_size; offset += SHORTEST_ENTRY)
			VECTOR_PUSH(arena, *bounds, header.sh_addr + offset);
	}
}
