/* Symbol tables, and the names in them. */
#include "common/base/buffer.h"
#include "common/elf/debug_file.h"
#include "common/elf/go_table.h"

#include <libiberty/demangle.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>

enum {
	LARGEST_MINI_DEBUG_INFO = 256 << 20,
	UNPACKING_STEP = 64 << 10,
	LONGEST_FOLDED_RUN = 16, /* how many symbols may lie inside another */
};

static GElf_Shdr section_header(Elf *elf, size_t section)
{
	GElf_Shdr header;
	return gelf_getshdr(elf_getscn(elf, section), &header) ? header : (GElf_Shdr){ 0 };
}

static void read_table(struct elf_file *file, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	const char *source = NULL;
	GElf_Sym entry;
	for (int index = 1; data && gelf_getsym(data, index, &entry); index++) {
		struct elf_symbol symbol = {
			.name = elf_strptr(elf, header->sh_link, entry.st_name),
			.address = entry.st_value,
			.size = entry.st_size,
			.type = GELF_ST_TYPE(entry.st_info),
			.binding = GELF_ST_BIND(entry.st_info),
		};
		if (symbol.type == STT_FILE)
			source = symbol.name && *symbol.name ? symbol.name : NULL;
		if (!symbol.name || !*symbol.name || entry.st_shndx == SHN_UNDEF ||
		    entry.st_shndx == SHN_ABS)
			continue;
		symbol.is_label = symbol.type == STT_NOTYPE;
		if (symbol.is_label && symbol.size &&
		    section_header(elf, entry.st_shndx).sh_flags & SHF_EXECINSTR)
			symbol.type = STT_FUNC;
		if (file->laid_out)
			symbol.address += section_header(file->laid_out, entry.st_shndx).sh_addr;
		if (symbol.type != STT_FUNC && symbol.type != STT_GNU_IFUNC &&
		    symbol.type != STT_OBJECT && symbol.type != STT_TLS)
			continue;
		const char *version = strchr(symbol.name + 1, '@');
		if (version)
			symbol.name = arena_copy(file->arena, symbol.name, version - symbol.name);
		symbol.source = symbol.binding == STB_LOCAL ? source : NULL;
		VECTOR_PUSH(file->arena, file->symbols, symbol);
	}
}

static bool read_tables(struct elf_file *file, const struct elf_file *holder, unsigned type)
{
	bool found = false;
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; holder && (section = elf_nextscn(holder->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == type) {
			read_table(file, holder->elf, section, &header);
			found = true;
		}
	return found;
}

/* A symbol table that some distributions leave, compressed, in a stripped file. */
static struct elf_file *open_mini_debug_info(struct elf_file *file)
{
	Elf_Scn *section = elf_file_section(file, ".gnu_debugdata", NULL);
	Elf_Data *packed = section ? elf_rawdata(section, NULL) : NULL;
	lzma_stream stream = LZMA_STREAM_INIT;
	if (!packed || lzma_stream_decoder(&stream, LARGEST_MINI_DEBUG_INFO, 0) != LZMA_OK)
		return NULL;
	stream.next_in = packed->d_buf;
	stream.avail_in = packed->d_size;
	struct buffer image = { 0 };
	lzma_ret outcome = LZMA_OK;
	while (outcome == LZMA_OK && image.length < LARGEST_MINI_DEBUG_INFO) {
		stream.next_out = (uint8_t *)buffer_extend(&image, UNPACKING_STEP);
		stream.avail_out = UNPACKING_STEP;
		outcome = lzma_code(&stream, LZMA_FINISH);
		buffer_truncate(&image, stream.total_out);
	}
	lzma_end(&stream);
	if (outcome != LZMA_STREAM_END) {
		buffer_release(&image);
		return NULL;
	}
	const char *why;
	size_t size = image.length;
	return elf_file_from_memory(file->arena, buffer_finish(&image, file->arena), size,
				    file->name, &why);
}

static void read_go_table(struct elf_file *file)
{
	const struct go_table *table = elf_file_go_table(file);
	for (size_t number = 0; table && number < go_function_count(table); number++) {
		struct go_function function = go_function_numbered(table, number);
		struct elf_symbol symbol = { .name = function.name,
					     .address = function.address,
					     .size = go_function_size(table, &function),
					     .type = STT_FUNC,
					     .binding = STB_GLOBAL };
		if (symbol.size)
			VECTOR_PUSH(file->arena, file->symbols, symbol);
	}
}

struct elf_symbol elf_file_export(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;
	GElf_Sym entry;
	Elf_Data *data = elf_getdata(elf_file_section(file, ".dynsym", &header), NULL);
	for (int index = 1; data && gelf_getsym(data, index, &entry); index++) {
		const char *found = elf_strptr(file->elf, header.sh_link, entry.st_name);
		if (found && entry.st_shndx != SHN_UNDEF && strcmp(found, name) == 0)
			return (struct elf_symbol){ .name = found,
						    .address = entry.st_value,
						    .size = entry.st_size };
	}
	return (struct elf_symbol){ 0 };
}

/* Of aliases, `read` is better than `__read`, and that than the unexported `__GI___libc_read`. */
static int compare_symbols(const void *one, const void *other)
{
	const struct elf_symbol *left = one, *right = other;
	int order = COMPARE(left->address, right->address);
	order = order ?: COMPARE(left->binding == STB_LOCAL, right->binding == STB_LOCAL);
	order = order ?: COMPARE(strspn(left->name, "_"), strspn(right->name, "_"));
	order = order ?: COMPARE(strlen(left->name), strlen(right->name));
	return order ?: strcmp(left->name, right->name);
}

const struct elf_symbol_list *elf_file_symbols(struct elf_file *file)
{
	struct elf_symbol_list *symbols = &file->symbols;
	if (file->has_read_symbols)
		return symbols;
	file->has_read_symbols = true;

	const char *why;
	read_tables(file, file, SHT_DYNSYM);
	if (!read_tables(file, file, SHT_SYMTAB) &&
	    !read_tables(file, elf_file_debuginfo(file, &why), SHT_SYMTAB) &&
	    !read_tables(file, open_mini_debug_info(file), SHT_SYMTAB))
		read_go_table(file);
	if (!symbols->count)
		return symbols;

	VECTOR_SORT(*symbols, compare_symbols);
	size_t kept = 1;
	for (size_t index = 1; index < symbols->count; index++) {
		struct elf_symbol *last = &symbols->items[kept - 1], *next = &symbols->items[index];
		if (compare_symbols(last, next) != 0)
			symbols->items[kept++] = *next;
	}
	symbols->count = kept;
	return symbols;
}

/* Returns how many symbols start below ADDRESS. */
static size_t count_below(const struct elf_symbol_list *symbols, uint64_t address)
{
	return COUNT_BEFORE(index, symbols->count, symbols->items[index].address < address);
}

const struct elf_symbol *elf_file_symbol_at(struct elf_file *file, uint64_t address)
{
	const struct elf_symbol_list *symbols = elf_file_symbols(file);
	size_t end = count_below(symbols, address + 1);
	for (unsigned step = 0; end && step < LONGEST_FOLDED_RUN; step++) {
		size_t start = count_below(symbols, symbols->items[end - 1].address);
		for (size_t index = start; index < end; index++) {
			const struct elf_symbol *symbol = &symbols->items[index];
			if (symbol->type != STT_TLS && (address == symbol->address ||
							address - symbol->address < symbol->size))
				return symbol;
		}
		end = start;
	}
	return NULL;
}

const char *demangle(struct arena *arena, const char *symbol, bool with_parameters)
{
	if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
		return NULL;
	/* Rust's older scheme is also valid C++, so it goes first. */
	char *text = rust_demangle(symbol, 0);
	if (!text)
		text = cplus_demangle_v3(symbol, DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0));
	const char *name = text ? arena_string(arena, text) : NULL;
	free(text);
	return name;
}
