/* module_write.c - from a module to its file. */
#include "common/base/buffer.h"
#include "common/base/table.h"
#include "common/stored/module_file.h"
#include "common/stored/module_schema.h"

#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <stdio.h>
#include <unistd.h>

/* Index 0 is the null section, and ours follow in order. */
enum {
	CODE_INDEX = 1 + SECTION_CODE,
	NAMES_INDEX = 1 + SECTION_COUNT,
};

struct writer {
	struct arena *arena;
	struct buffer sections[SECTION_COUNT];
	struct table strings;
	struct buffer symbols;
	struct buffer names; /* of sections and symbols */
	struct module_note note;
};

static uint64_t store_string(struct writer *writer, const char *text)
{
	struct buffer *strings = &writer->sections[SECTION_STRINGS];
	text = text ? text : "";
	void **known = table_insert_name(writer->arena, &writer->strings, text);
	if (!*known) {
		*known = arena_copy(writer->arena, &strings->length, sizeof(strings->length));
		buffer_append(strings, text, strlen(text) + 1);
	}
	return *(size_t *)*known;
}

static void store_items(struct writer *writer, enum module_section section, const char *items,
			size_t count);

static uint64_t store_member(struct writer *writer, const struct column *column, const char *item)
{
	const void *member = item + column->offset;
	uint64_t word = 0;
	struct any_vector list;
	switch (column->kind) {
	case COLUMN_STRING:
		return store_string(writer, *(const char *const *)member);
	case COLUMN_LIST:
		memcpy(&list, member, sizeof(list));
		store_items(writer, column->section, list.items, list.count);
		return list.count;
	default:
		memcpy(&word, member, column->size);
		return word;
	}
}

static void store_items(struct writer *writer, enum module_section section, const char *items,
			size_t count)
{
	const struct section_schema *schema = &module_schema[section];
	if (!schema->columns)
		buffer_append(&writer->sections[section], items, count * schema->item_size);
	for (size_t index = 0; schema->columns && index < count; index++) {
		for (size_t column = 0; column < schema->column_count; column++) {
			uint64_t word = store_member(writer, &schema->columns[column],
						     items + index * schema->item_size);
			buffer_append(&writer->sections[section], &word, sizeof(word));
		}
	}
}

static uint32_t add_name(struct writer *writer, const char *name)
{
	size_t offset = writer->names.length;
	buffer_append(&writer->names, name, strlen(name) + 1);
	return (uint32_t)offset;
}

static void add_symbol(struct writer *writer, const char *name, size_t start, size_t end)
{
	Elf64_Sym symbol = {
		.st_name = add_name(writer, name),
		.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
		.st_shndx = CODE_INDEX,
		.st_value = start * sizeof(struct bpf_insn),
		.st_size = (end - start) * sizeof(struct bpf_insn),
	};
	buffer_append(&writer->symbols, &symbol, sizeof(symbol));
}

/* They are only for disassemblers. */
static void add_symbols(struct writer *writer, const struct module *module)
{
	size_t base = 0;
	add_name(writer, "");
	buffer_repeat(&writer->symbols, 0, sizeof(Elf64_Sym));
	VECTOR_EACH (program, module->programs) {
		const struct module_function *functions = program->functions.items;
		size_t count = program->functions.count;
		for (size_t index = 0; index < count; index++)
			add_symbol(writer, index ? functions[index].name : program->name,
				   base + functions[index].start,
				   base + (index + 1 < count ? functions[index + 1].start
							     : program->code.count));
		if (!count)
			add_symbol(writer, program->name, base, base + program->code.count);
		base += program->code.count;
	}
}

static bool add_section(Elf *elf, Elf64_Shdr header, void *bytes, size_t size)
{
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = section ? elf_newdata(section) : NULL;
	if (!data)
		return false;
	data->d_buf = bytes;
	data->d_size = size;
	data->d_align = header.sh_addralign;
	*elf64_getshdr(section) = header;
	return true;
}

static Elf64_Shdr header_of(struct writer *writer, enum module_section section)
{
	const struct section_schema *schema = &module_schema[section];
	return (Elf64_Shdr){
		.sh_name = add_name(writer, schema->name),
		.sh_type = SHT_PROGBITS,
		.sh_flags = section == SECTION_CODE ? SHF_ALLOC | SHF_EXECINSTR : 0,
		.sh_addralign = 8,
		.sh_entsize = schema->column_count * sizeof(uint64_t),
	};
}

static bool lay_out(struct writer *writer, Elf *elf)
{
	Elf64_Ehdr *header = elf64_newehdr(elf);
	if (!header)
		return false;
	header->e_ident[EI_DATA] = ELFDATA2LSB;
	header->e_type = ET_REL;
	header->e_machine = EM_BPF;
	header->e_version = EV_CURRENT;
	header->e_shstrndx = NAMES_INDEX;

	for (enum module_section section = 0; section < SECTION_COUNT; section++) {
		struct buffer *contents = &writer->sections[section];
		writer->note.checksum =
			module_checksum(writer->note.checksum, contents->bytes, contents->length);
		if (!add_section(elf, header_of(writer, section), contents->bytes,
				 contents->length))
			return false;
	}
	Elf64_Shdr names = { .sh_name = add_name(writer, ".strtab"),
			     .sh_type = SHT_STRTAB,
			     .sh_addralign = 1 };
	Elf64_Shdr symbols = { .sh_name = add_name(writer, ".symtab"),
			       .sh_type = SHT_SYMTAB,
			       .sh_link = NAMES_INDEX,
			       .sh_info = (uint32_t)(writer->symbols.length / sizeof(Elf64_Sym)),
			       .sh_addralign = 8,
			       .sh_entsize = sizeof(Elf64_Sym) };
	Elf64_Shdr note = { .sh_name = add_name(writer, MODULE_NOTE_SECTION),
			    .sh_type = SHT_NOTE,
			    .sh_addralign = 4 };
	return add_section(elf, names, writer->names.bytes, writer->names.length) &&
	       add_section(elf, symbols, writer->symbols.bytes, writer->symbols.length) &&
	       add_section(elf, note, &writer->note, sizeof(writer->note));
}

/* Returns NULL, or the reason for failing. */
static const char *write_elf(struct arena *arena, const struct module *module, int descriptor)
{
	struct writer writer = {
		.arena = arena,
		.note = { .owner_size = sizeof(MODULE_NOTE_OWNER),
			  .description_size = 2 * sizeof(uint32_t),
			  .type = MODULE_NOTE_TYPE,
			  .owner = MODULE_NOTE_OWNER,
			  .version = MODULE_FORMAT_VERSION },
	};
	store_string(&writer, "");
	store_items(&writer, SECTION_MODULE, (const char *)module, 1);
	add_symbols(&writer, module);

	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(descriptor, ELF_C_WRITE, NULL);
	const char *reason = NULL;
	errno = 0;
	if (!elf || !lay_out(&writer, elf) || elf_update(elf, ELF_C_WRITE) < 0)
		reason = errno ? strerror(errno) : elf_errmsg(-1);
	elf_end(elf);

	for (size_t section = 0; section < SECTION_COUNT; section++)
		buffer_release(&writer.sections[section]);
	buffer_release(&writer.symbols);
	buffer_release(&writer.names);
	return reason;
}

const char *module_write(struct arena *arena, const struct module *module, const char *path)
{
	const char *flaw = module_check(arena, module);
	if (flaw)
		return arena_printf(arena, "cannot write '%s': %s.  This is a bug in bpftap.", path,
				    flaw);
	const char *draft = arena_printf(arena, "%s.%d.new", path, getpid());
	int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (descriptor < 0)
		return arena_printf(arena, "cannot write '%s': %s", path, strerror(errno));
	const char *reason = write_elf(arena, module, descriptor);
	if (close(descriptor) != 0 && !reason)
		reason = strerror(errno);
	if (!reason && rename(draft, path) == 0)
		return NULL;
	reason = reason ? reason : strerror(errno);
	unlink(draft);
	return arena_printf(arena, "cannot write '%s': %s", path, reason);
}
