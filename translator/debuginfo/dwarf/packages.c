/* Packages of split DWARF, PROGRAM.dwp, which libdw reads only from version 0.191 on.
 * It does follow a skeleton unit to the file that this names.  So a unit's share of the package is
 * written to a file in memory, and libdw is shown a new skeleton with that file's name. */
#include "common/base/buffer.h"
#include "translator/debuginfo/dwarf/module.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
	INDEX_HEADER = 16,
	OFFSETS_HEADER = 8, /* of a unit's string offsets, from DWARF 5 on */
};

struct section {
	const char *name;
	const uint8_t *bytes;
	uint64_t size;
};
struct section_list {
	VECTOR_FIELDS(struct section);
};

static struct section section_named(Elf *elf, const char *name)
{
	size_t names = 0;
	GElf_Shdr header;
	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *own = gelf_getshdr(section, &header)
					  ? elf_strptr(elf, names, header.sh_name)
					  : NULL;
		if (!own || strcmp(own, name) != 0)
			continue;
		if (header.sh_flags & SHF_COMPRESSED)
			elf_compress(section, 0, 0);
		Elf_Data *data = elf_getdata(section, NULL);
		if (data && data->d_buf)
			return (struct section){ name, data->d_buf, data->d_size };
	}
	return (struct section){ name, NULL, 0 };
}

/* 0 beyond the end. */
static uint64_t number_in(struct section section, uint64_t offset, size_t size)
{
	uint64_t number = 0;
	if (offset < section.size && size <= section.size - offset)
		memcpy(&number, section.bytes + offset, size);
	return number;
}

static const char *name_of_column(unsigned version, uint64_t column)
{
	static const char *const names[] = {
		[DW_SECT_INFO] = ".debug_info.dwo",
		[DW_SECT_ABBREV] = ".debug_abbrev.dwo",
		[DW_SECT_LOCLISTS] = ".debug_loclists.dwo",
		[DW_SECT_STR_OFFSETS] = ".debug_str_offsets.dwo",
		[DW_SECT_RNGLISTS] = ".debug_rnglists.dwo",
	};
	if (version < 5 && column == DW_SECT_LOCLISTS)
		return ".debug_loc.dwo";
	return column < ARRAY_LENGTH(names) && (version >= 5 || column != DW_SECT_RNGLISTS)
		       ? names[column]
		       : NULL;
}

/* All units share the strings, so this one gets a copy of just its own. */
static void add_strings(struct arena *arena, Elf *package, struct section offsets, unsigned version,
			struct section_list *share)
{
	struct section all = section_named(package, ".debug_str.dwo");
	struct buffer own = { 0 };
	uint8_t *moved = arena_copy(arena, offsets.bytes, offsets.size);
	for (uint64_t at = version < 5 ? 0 : OFFSETS_HEADER; at + sizeof(uint32_t) <= offsets.size;
	     at += sizeof(uint32_t)) {
		uint64_t old = number_in(offsets, at, sizeof(uint32_t));
		uint32_t new = own.length;
		memcpy(moved + at, &new, sizeof(new));
		if (old < all.size && own.length <= all.size)
			buffer_append(&own, all.bytes + old,
				      strnlen((const char *)all.bytes + old, all.size - old));
		buffer_repeat(&own, 0, 1);
	}
	all.size = own.length;
	all.bytes = (const uint8_t *)buffer_finish(&own, arena);
	offsets.bytes = moved;
	VECTOR_PUSH(arena, *share, all);
	VECTOR_PUSH(arena, *share, offsets);
}

/* The index is a hash table from ids to rows, a row of column names, and tables of offsets and
 * sizes. */
static struct section_list share_of(struct arena *arena, Elf *package, uint64_t id)
{
	struct section index = section_named(package, ".debug_cu_index");
	struct section_list share = { 0 };
	unsigned version = number_in(index, 0, 2);
	uint64_t columns = number_in(index, 4, 4), units = number_in(index, 8, 4);
	uint64_t slots = number_in(index, 12, 4), row = 0, names = INDEX_HEADER + slots * 12;
	if (names > index.size || columns > DW_SECT_RNGLISTS)
		return share;
	for (uint64_t tried = 0, slot = id; tried < slots && !row; tried++, slot += id >> 32 | 1)
		if (number_in(index, INDEX_HEADER + slot % slots * 8, 8) == id)
			row = number_in(index, INDEX_HEADER + slots * 8 + slot % slots * 4, 4);
	for (uint64_t column = 0; row && column < columns; column++) {
		uint64_t kind = number_in(index, names + column * 4, 4);
		uint64_t offset = number_in(index, names + (row * columns + column) * 4, 4);
		uint64_t size = number_in(index, names + ((units + row) * columns + column) * 4, 4);
		if (!name_of_column(version, kind))
			continue;
		struct section part = section_named(package, name_of_column(version, kind));
		if (!size || offset + size > part.size)
			continue;
		part = (struct section){ part.name, part.bytes + offset, size };
		if (kind == DW_SECT_STR_OFFSETS)
			add_strings(arena, package, part, version, &share);
		else
			VECTOR_PUSH(arena, share, part);
	}
	return share;
}

static void end_elf(void *elf)
{
	elf_end(elf);
}

static void end_dwarf(void *dwarf)
{
	dwarf_end(dwarf);
}

/* Makes an ELF file of SECTIONS, for the same machine as the module.  ACTION is ELF_C_WRITE, or
 * ELF_C_NULL for one that only refers to the bytes where they are. */
static Elf *assemble(struct dwarf_module *module, int descriptor, struct section_list sections,
		     Elf_Cmd action)
{
	struct arena *arena = module->arena;
	const GElf_Ehdr *model = &module->file->header;
	Elf *elf = elf_begin(descriptor, ELF_C_WRITE, NULL);
	GElf_Ehdr header = { .e_type = ET_REL,
			     .e_machine = model->e_machine,
			     .e_version = EV_CURRENT };
	if (elf)
		arena_defer(arena, end_elf, elf);
	if (!elf || !gelf_newehdr(elf, model->e_ident[EI_CLASS]))
		return NULL;
	struct buffer names = { 0 };
	buffer_repeat(&names, 0, 1);
	VECTOR_PUSH(arena, sections, (struct section){ ".shstrtab", NULL, 0 });
	VECTOR_EACH (each, sections) {
		bool is_last = each == &VECTOR_LAST(sections);
		GElf_Shdr description = { .sh_name = names.length,
					  .sh_type = is_last ? SHT_STRTAB : SHT_PROGBITS };
		buffer_append(&names, each->name, strlen(each->name) + 1);
		if (is_last) {
			each->size = names.length;
			each->bytes = (const uint8_t *)buffer_finish(&names, arena);
		}
		Elf_Scn *section = elf_newscn(elf);
		Elf_Data *data = elf_newdata(section);
		if (!data || !gelf_update_shdr(section, &description))
			memory_exhausted();
		*data = (Elf_Data){ (void *)each->bytes, ELF_T_BYTE, EV_CURRENT, each->size, 0, 1 };
	}
	memcpy(header.e_ident, model->e_ident, EI_NIDENT);
	header.e_shstrndx = sections.count;
	return gelf_update_ehdr(elf, &header) && elf_update(elf, action) >= 0 ? elf : NULL;
}

struct skeleton {
	struct buffer abbreviation, entry;
};

static void add_attribute(struct skeleton *skeleton, unsigned name, uint8_t form, const void *value,
			  size_t size)
{
	const uint8_t bytes[] = { name | 0x80, name >> 7, form }; /* the name in LEB128 */
	buffer_append(&skeleton->abbreviation, bytes, sizeof(bytes));
	buffer_append(&skeleton->entry, value, size);
}

/* A unit that says what LISTED does, except that its split half is in PATH. */
static struct section_list make_skeleton(struct dwarf_module *module, Dwarf_Die *listed,
					 Dwarf_Half version, uint64_t id, const char *path)
{
	static const unsigned offsets[] = { DW_AT_stmt_list, DW_AT_addr_base, DW_AT_rnglists_base,
					    DW_AT_GNU_addr_base, DW_AT_GNU_ranges_base };
	static const char *const shared[] = { ".debug_addr",   ".debug_line",     ".debug_line_str",
					      ".debug_ranges", ".debug_rnglists", ".debug_str" };
	struct arena *arena = module->arena;
	struct skeleton skeleton = { 0 };
	uint8_t word = elf_file_word_size(module->file);
	const uint8_t kind[] = { 1, version < 5 ? DW_TAG_compile_unit : DW_TAG_skeleton_unit,
				 DW_CHILDREN_no };
	const uint8_t old_header[] = { 0, 0, 0, 0, 4, 0, 0, 0, 0, 0, word };
	const uint8_t header[] = { 0, 0, 0, 0, 5, 0, DW_UT_skeleton, word, 0, 0, 0, 0 };
	buffer_append(&skeleton.abbreviation, kind, sizeof(kind));
	buffer_append(&skeleton.entry, version < 5 ? old_header : header,
		      version < 5 ? sizeof(old_header) : sizeof(header));
	buffer_append(&skeleton.entry, &id, version < 5 ? 0 : sizeof(id));
	buffer_append(&skeleton.entry, kind, 1);
	if (version < 5)
		add_attribute(&skeleton, DW_AT_GNU_dwo_id, DW_FORM_data8, &id, sizeof(id));
	add_attribute(&skeleton, version < 5 ? DW_AT_GNU_dwo_name : DW_AT_dwo_name, DW_FORM_string,
		      path, strlen(path) + 1);
	const char *folder = die_text(listed, DW_AT_comp_dir);
	if (folder)
		add_attribute(&skeleton, DW_AT_comp_dir, DW_FORM_string, folder,
			      strlen(folder) + 1);
	Dwarf_Addr base;
	if (dwarf_lowpc(listed, &base) == 0)
		add_attribute(&skeleton, DW_AT_low_pc, DW_FORM_addr, &base, word);
	for (size_t index = 0; index < ARRAY_LENGTH(offsets); index++) {
		uint32_t offset = die_number(listed, offsets[index], 0);
		if (dwarf_hasattr(listed, offsets[index]))
			add_attribute(&skeleton, offsets[index], DW_FORM_sec_offset, &offset,
				      sizeof(offset));
	}
	buffer_repeat(&skeleton.abbreviation, 0, 3);
	uint32_t length = skeleton.entry.length - sizeof(length);
	memcpy(skeleton.entry.bytes, &length, sizeof(length));

	struct section_list sections = { 0 };
	struct buffer *made[] = { &skeleton.entry, &skeleton.abbreviation };
	for (size_t index = 0; index < ARRAY_LENGTH(made); index++) {
		struct section section = { index ? ".debug_abbrev" : ".debug_info", NULL,
					   made[index]->length };
		section.bytes = (const uint8_t *)buffer_finish(made[index], arena);
		VECTOR_PUSH(arena, sections, section);
	}
	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(listed->cu));
	for (size_t index = 0; index < ARRAY_LENGTH(shared); index++)
		VECTOR_PUSH(arena, sections, section_named(elf, shared[index]));
	return sections;
}

static struct elf_file *package_of(struct dwarf_module *module)
{
	const struct elf_file *owners[] = { module->file, module->file->debuginfo };
	const char *why;
	for (size_t index = 0; index < ARRAY_LENGTH(owners) && !module->has_sought_package; index++)
		if (!module->package)
			module->package = elf_file_open(
				module->arena, owners[index]->root,
				arena_printf(module->arena, "%s.dwp", owners[index]->name), &why);
	module->has_sought_package = true;
	return module->package;
}

Dwarf_Die dwarf_packaged_unit(struct dwarf_module *module, Dwarf_Die *listed)
{
	struct arena *arena = module->arena;
	struct elf_file *package = package_of(module);
	Dwarf_Die split = { 0 };
	Dwarf_Half version;
	uint64_t id;
	if (!package || dwarf_cu_info(listed->cu, &version, NULL, NULL, NULL, &id, NULL, NULL) != 0)
		return split;
	struct section_list share = share_of(arena, package->elf, id);
	int descriptor = share.count ? memfd_create("split DWARF", MFD_CLOEXEC) : -1;
	if (descriptor < 0)
		return split;
	const char *path = arena_printf(arena, "/proc/self/fd/%d", descriptor);
	Elf *elf = assemble(module, descriptor, share, ELF_C_WRITE)
			   ? assemble(module, descriptor,
				      make_skeleton(module, listed, version, id, path), ELF_C_NULL)
			   : NULL;
	Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
	Dwarf_CU *handle;
	Dwarf_Die skeleton;
	if (dwarf) {
		arena_defer(arena, end_dwarf, dwarf);
		dwarf_get_units(dwarf, NULL, &handle, NULL, NULL, &skeleton, &split);
	}
	close(descriptor);
	return split;
}
