/* module_read.c - from a file, which may hold anything, to a module. */
#include "common/base/text.h"
#include "common/kernel/kernel_files.h"
#include "common/stored/migrate.h"
#include "common/stored/module_file.h"
#include "common/stored/module_schema.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_MODULE (INT64_C(1) << 30)

struct reader {
	struct arena *arena;
	struct stored_section sections[SECTION_COUNT]; /* what is left to read of each */
	const char *flaw;                              /* the first */
};

static void find_flaw(struct reader *reader, enum module_section section, const char *what)
{
	if (!reader->flaw)
		reader->flaw = arena_printf(reader->arena, "the module is damaged: section %s %s",
					    module_schema[section].name, what);
}

static void *load_items(struct reader *reader, enum module_section section, uint64_t count);

static void load_member(struct reader *reader, const struct column *column, uint64_t word,
			char *item)
{
	void *member = item + column->offset;
	const struct stored_section *strings = &reader->sections[SECTION_STRINGS];
	struct any_vector list;
	switch (column->kind) {
	case COLUMN_NUMBER:
		memcpy(member, &word, column->size);
		break;
	case COLUMN_FLAG:
		*(bool *)member = word;
		break;
	case COLUMN_STRING:
		if (word < strings->size)
			*(const char **)member = strings->bytes + word;
		else
			find_flaw(reader, SECTION_STRINGS, "is too short");
		break;
	case COLUMN_LIST:
		list = (struct any_vector){ load_items(reader, column->section, word), word, word };
		memcpy(member, &list, sizeof(list));
		break;
	}
}

static void *load_items(struct reader *reader, enum module_section index, uint64_t count)
{
	const struct section_schema *schema = &module_schema[index];
	struct stored_section *section = &reader->sections[index];
	size_t row_size = schema->columns ? section->row_size : schema->item_size;
	if (reader->flaw || !count)
		return NULL;
	if (schema->columns && row_size != schema->column_count * 8) {
		find_flaw(reader, index, "has rows of an unknown size");
		return NULL;
	}
	if (count > section->size / row_size) {
		find_flaw(reader, index, "is too short");
		return NULL;
	}
	const char *rows = section->bytes;
	section->bytes += count * row_size;
	section->size -= count * row_size;
	if (!schema->columns)
		return arena_copy(reader->arena, rows, count * row_size);

	char *items = arena_array(reader->arena, count, schema->item_size);
	for (size_t row = 0; row < count; row++) {
		for (size_t column = 0; column < schema->column_count; column++) {
			uint64_t word;
			memcpy(&word, rows + row * row_size + column * 8, 8);
			load_member(reader, &schema->columns[column], word,
				    items + row * schema->item_size);
		}
	}
	return items;
}

static const char *find_sections(struct arena *arena, struct stored_file *file, Elf *elf,
				 const char *image, size_t size)
{
	const char *cut = "the module is cut short or damaged";
	GElf_Ehdr header;
	if (size < SELFMAG || memcmp(image, ELFMAG, SELFMAG) != 0)
		return "this is not a module: make one with 'stap -p4'";
	if (!elf || !gelf_getehdr(elf, &header))
		return cut;
	if (header.e_machine != EM_BPF || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB)
		return "this is not a module: it is an ELF file, but not for BPF";
	if (header.e_shoff > size ||
	    header.e_shnum > (size - header.e_shoff) / sizeof(Elf64_Shdr) || header.e_shoff % 8)
		return cut;

	for (Elf_Scn *next = NULL; (next = elf_nextscn(elf, next));) {
		GElf_Shdr found;
		if (!gelf_getshdr(next, &found) || found.sh_offset > size ||
		    found.sh_size > size - found.sh_offset || (found.sh_flags & SHF_COMPRESSED))
			return cut;
	}
	for (Elf_Scn *next = NULL; (next = elf_nextscn(elf, next));) {
		GElf_Shdr found;
		gelf_getshdr(next, &found);
		const char *name = elf_strptr(elf, header.e_shstrndx, found.sh_name);
		if (name)
			VECTOR_PUSH(arena, *file,
				    (struct stored_section){ arena_string(arena, name),
							     image + found.sh_offset, found.sh_size,
							     found.sh_entsize });
	}
	return NULL;
}

static const char *read_note(struct arena *arena, const struct stored_file *file, uint32_t *version,
			     bool *is_intact)
{
	struct stored_section section = stored_section(file, MODULE_NOTE_SECTION);
	struct module_note note;
	if (section.size < sizeof(note))
		return "this BPF object is not a module of bpftap: translate the script with its "
		       "'stap -p4'";
	memcpy(&note, section.bytes, sizeof(note));
	*version = note.version;
	if (note.version != MODULE_FORMAT_VERSION && note.version != MIGRATED_FORMAT_VERSION)
		return arena_printf(arena,
				    "the module has format version %u, and this bpftap reads "
				    "versions up to %d: translate the script again",
				    note.version, MODULE_FORMAT_VERSION);
	uint32_t checksum = 0;
	VECTOR_EACH (part, *file)
		if (strcmp(part->name, ".text") == 0 || starts_with(part->name, ".bpftap."))
			checksum = module_checksum(checksum, part->bytes, part->size);
	*is_intact = checksum == note.checksum;
	return NULL;
}

const char *module_decode(struct arena *arena, void *image, size_t size, struct module *module,
			  bool *is_intact)
{
	struct reader reader = { .arena = arena };
	struct stored_file file = { 0 };
	uint32_t version = 0;
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(image, size);
	const char *problem = find_sections(arena, &file, elf, image, size);
	elf_end(elf);
	if (problem || (problem = read_note(arena, &file, &version, is_intact)))
		return problem;
	bool is_old = version != MODULE_FORMAT_VERSION;
	struct stored_file current = is_old ? migrate_tables(arena, &file) : file;
	for (size_t index = 0; index < SECTION_COUNT; index++)
		reader.sections[index] = stored_section(&current, module_schema[index].name);

	/* The copy ends with a NUL, whatever the section does. */
	struct stored_section *strings = &reader.sections[SECTION_STRINGS];
	if (strings->size)
		strings->bytes = arena_copy(arena, strings->bytes, strings->size);
	const struct module *loaded = load_items(&reader, SECTION_MODULE, 1);
	if (reader.flaw)
		return reader.flaw;
	*module = *loaded;
	if (is_old && (problem = migrate_module(arena, &file, module)))
		return problem;
	problem = module_check(arena, module);
	return problem ? arena_printf(arena, "the module is damaged: %s", problem) : NULL;
}

const char *module_read(struct arena *arena, const char *path, struct module *module)
{
	struct stat status;
	if (stat(path, &status) == 0 &&
	    (!S_ISREG(status.st_mode) || status.st_size > LARGEST_MODULE))
		return arena_printf(arena, "%s: this is not a module: it is %s", path,
				    S_ISREG(status.st_mode) ? "too large" : "not a regular file");
	size_t size;
	char *image = read_whole_file(arena, AT_FDCWD, path, &size);
	if (!image)
		return arena_printf(arena, "cannot read '%s': %s", path, strerror(errno));
	bool is_intact = true;
	const char *problem = module_decode(arena, image, size, module, &is_intact);
	if (!is_intact)
		problem = "the module is damaged: its checksum is wrong";
	return problem ? arena_printf(arena, "%s: %s", path, problem) : NULL;
}
