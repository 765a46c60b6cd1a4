/* Naming frames in user space. */
#include "runtime/symbols/names.h"

static bool is_sound_table(Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym symbol;
	for (int index = 1; data && gelf_getsym(data, index, &symbol); index++)
		if (!elf_strptr(elf, header->sh_link, symbol.st_name))
			return false;
	return data;
}

static void check_symbols(struct names *names, struct binary *binary)
{
	GElf_Shdr header;
	Elf *elf = binary->elf->elf;
	binary->has_checked_symbols = true;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) &&
		    !is_sound_table(elf, section, &header))
			binaries_warn(names->binaries, binary,
				      "the symbol table of '%s' is damaged, so frames there may "
				      "have no names",
				      binary->name);
}

/* Zeroed data starts in the last page that is mapped from the file, past the file's own bytes. */
static bool find_linked(const struct elf_file *file, struct stack_frame frame, uint64_t *linked)
{
	*linked = frame.offset;
	if (frame.place == PLACE_LINKED || elf_file_address_of(file, frame.offset, linked))
		return true;
	for (size_t index = file->segments.count; index-- > 0;) {
		const GElf_Phdr *segment = &file->segments.items[index];
		*linked = frame.offset - segment->p_offset + segment->p_vaddr;
		if (segment->p_type == PT_LOAD &&
		    frame.offset - segment->p_offset <= segment->p_memsz)
			return true;
	}
	return false;
}

void measure_module(const struct elf_file *file, uint64_t *start, uint64_t *size)
{
	*start = UINT64_MAX;
	VECTOR_EACH (segment, file->segments)
		if (segment->p_type == PT_LOAD) {
			*start = MIN(segment->p_vaddr, *start);
			*size = segment->p_vaddr + segment->p_memsz - *start;
		}
}

void name_by_symbol(struct arena *arena, const struct elf_symbol *symbol, struct frame_name *name)
{
	name->symbol = demangle(arena, symbol->name, true);
	if (!name->symbol)
		name->symbol = arena_string(arena, symbol->name);
	name->offset = name->linked - symbol->address;
	name->size = symbol->size;
}

static struct frame_name describe_in_binary(struct names *names, struct binary *binary,
					    struct stack_frame frame)
{
	struct frame_name name = { .module = binary->name,
				   .module_offset = frame.offset,
				   .module_size = binary->identity.size,
				   .linked = frame.offset };
	struct elf_file *file = binaries_readable(names->binaries, binary);
	if (!file || !find_linked(file, frame, &name.linked))
		return name;
	if (!binary->has_checked_symbols)
		check_symbols(names, binary);
	uint64_t start;
	measure_module(file, &start, &name.module_size);
	name.module_offset = name.linked - start;
	/* A call may end its function; but a signal handler returns to the start of one. */
	const struct elf_symbol *symbol =
		elf_file_symbol_at(file, name.linked - (frame.place == PLACE_RETURN));
	if (!symbol)
		symbol = elf_file_symbol_at(file, name.linked);
	if (symbol)
		name_by_symbol(binary->arena, symbol, &name);
	else
		name_unnamed_code(file, frame.place == PLACE_RETURN, &name);
	return name;
}

static struct frame_name describe_anonymous(struct names *names, struct stack_frame frame)
{
	int process = (int)frame.offset;
	const struct jit_symbol *symbol = perf_maps_find(
		names->perf_maps, process, frame.address - (frame.place == PLACE_RETURN));
	if (symbol)
		return (struct frame_name){ .symbol = symbol->name,
					    .offset = frame.address - symbol->address,
					    .size = symbol->size,
					    .module = symbol->map_name,
					    .linked = frame.address };
	/* It may be a file's zeroed data. */
	struct stack_frame data;
	if (frame.place == PLACE_EXACT &&
	    address_spaces_find(names->spaces, process, 0, frame.address, &data) &&
	    data.file != FILE_ANONYMOUS)
		return names_describe(names, data);
	return (struct frame_name){ .linked = frame.address };
}

static struct frame_name describe_named(struct names *names, uint64_t address)
{
	const struct text_record *record = names->find_text(names->data, named_text(address));
	if (!record)
		return (struct frame_name){ .linked = address };
	size_t length = strlen(record->bytes);
	return (struct frame_name){ .symbol = record->bytes,
				    .is_named = true,
				    .module = length + 1 < record->size ? record->bytes + length + 1
									: NULL,
				    .line = record->count,
				    .linked = address };
}

struct frame_name names_describe(struct names *names, struct stack_frame frame)
{
	if (frame.file == FILE_KERNEL)
		return kernel_names_describe(names, frame.address,
					     frame.address - (frame.place == PLACE_RETURN));
	if (named_text(frame.address))
		return describe_named(names, frame.address);
	if (frame.file == FILE_ANONYMOUS)
		return describe_anonymous(names, frame);
	struct binary *binary = binaries_numbered(names->binaries, frame.file);
	if (!binary)
		return (struct frame_name){ .linked = frame.address };
	frame.address = 0;
	const struct frame_name *known = table_find(&binary->frame_names, &frame, sizeof(frame));
	if (known)
		return *known;
	struct frame_name name = describe_in_binary(names, binary, frame);
	*table_insert(binary->arena, &binary->frame_names, &frame, sizeof(frame)) =
		arena_copy(binary->arena, &name, sizeof(name));
	return name;
}

const struct source_places *names_find_source(struct names *names, struct stack_frame frame)
{
	bool is_return = frame.place == PLACE_RETURN;
	if (frame.file == FILE_KERNEL)
		return kernel_names_find_source(names, frame.address - is_return);
	struct binary *binary = binaries_numbered(names->binaries, frame.file);
	uint64_t linked;
	if (!binary || !binary->elf || !find_linked(binary->elf, frame, &linked))
		return NULL;
	if (!binary->source)
		binary->source = source_index_of_file(
			binary->arena, binaries_readable(names->binaries, binary), true);
	return source_index_find(binary->source, linked - is_return);
}

void append_harmless(struct buffer *out, const char *name, bool is_folded)
{
	size_t length = strlen(name);
	char *copy = buffer_extend(out, length);
	for (size_t index = 0; index < length; index++)
		copy[index] = name[index] == ';' && is_folded ? ':' : harmless_byte(name[index]);
}

void append_inlined_calls(struct buffer *out, const struct source_places *places)
{
	for (size_t index = places ? places->count - 1 : 0; index-- > 0;) {
		buffer_append_text(out, ";");
		append_harmless(out, places->items[index].inlined, true);
	}
}
