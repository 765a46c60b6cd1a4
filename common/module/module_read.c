/* module_read.c - from a file, which may hold anything, to a module. */
#include "common/kernel/kernel_files.h"
#include "common/module/module_file.h"
#include "common/module/module_schema.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_MODULE (INT64_C(1) << 30)

struct section {
	const char *bytes;
	size_t size, row_size;
	size_t position; /* of the next row */
};

struct reader {
	struct arena *arena;
	struct section sections[SECTION_COUNT], note;
	const char *flaw; /* the first */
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
	const struct section *strings = &reader->sections[SECTION_STRINGS];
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
	struct section *section = &reader->sections[index];
	size_t row_size = schema->columns ? section->row_size : schema->item_size;
	if (reader->flaw || !count)
		return NULL;
	if (!row_size || row_size % (schema->columns ? 8 : 1) ||
	    row_size > (schema->columns ? schema->column_count * 8 : row_size)) {
		find_flaw(reader, index,
			  "has rows of an unknown size, perhaps from a later bpftap");
		return NULL;
	}
	if (count > (section->size - section->position) / row_size) {
		find_flaw(reader, index, "is too short");
		return NULL;
	}
	const char *rows = section->bytes + section->position;
	section->position += count * row_size;
	if (!schema->columns)
		return arena_copy(reader->arena, rows, count * row_size);

	char *items = arena_array(reader->arena, count, schema->item_size);
	for (size_t row = 0; row < count; row++) {
		for (size_t column = 0; column < schema->column_count; column++) {
			uint64_t word = 0;
			if (column * 8 < row_size)
				memcpy(&word, rows + row * row_size + column * 8, 8);
			load_member(reader, &schema->columns[column], word,
				    items + row * schema->item_size);
		}
	}
	return items;
}

static struct section *section_named(struct reader *reader, const char *name)
{
	for (size_t index = 0; name && index < SECTION_COUNT; index++)
		if (strcmp(name, module_schema[index].name) == 0)
			return &reader->sections[index];
	return name && strcmp(name, MODULE_NOTE_SECTION) == 0 ? &reader->note : NULL;
}

static const char *find_sections(struct reader *reader, Elf *elf, const char *image, size_t size)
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
		struct section *section =
			section_named(reader, elf_strptr(elf, header.e_shstrndx, found.sh_name));
		if (section)
			*section = (struct section){ image + found.sh_offset, found.sh_size,
						     found.sh_entsize, 0 };
	}
	return NULL;
}

static const char *read_note(struct reader *reader, bool *is_intact)
{
	struct module_note note;
	if (reader->note.size < sizeof(note))
		return "this BPF object is not a module of bpftap: translate the script with its "
		       "'stap -p4'";
	memcpy(&note, reader->note.bytes, sizeof(note));
	if (note.version != MODULE_FORMAT_VERSION)
		return arena_printf(reader->arena,
				    "the module has format version %u, and this bpftap reads "
				    "version %d: translate the script again",
				    note.version, MODULE_FORMAT_VERSION);
	uint32_t checksum = 0;
	for (size_t index = 0; index < SECTION_COUNT; index++)
		checksum = module_checksum(checksum, reader->sections[index].bytes,
					   reader->sections[index].size);
	*is_intact = checksum == note.checksum;
	return NULL;
}

const char *module_decode(struct arena *arena, void *image, size_t size, struct module *module,
			  bool *is_intact)
{
	struct reader reader = { .arena = arena };
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(image, size);
	const char *problem = find_sections(&reader, elf, image, size);
	elf_end(elf);
	if (problem || (problem = read_note(&reader, is_intact)))
		return problem;

	/* The copy ends with a NUL, whatever the section does. */
	struct section *strings = &reader.sections[SECTION_STRINGS];
	if (strings->size)
		strings->bytes = arena_copy(arena, strings->bytes, strings->size);
	const struct module *loaded = load_items(&reader, SECTION_MODULE, 1);
	if (reader.flaw)
		return reader.flaw;
	*module = *loaded;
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
