/* From linked addresses to those of the running program or kernel. */
#include "translator/debuginfo/dwarf/user_files.h"
#include "translator/debuginfo/dwarf/variables.h"

#include "translator/architectures/architecture.h"

enum {
	WORD = sizeof(uint64_t)
};

struct expression *build_tapset_call(struct builder builder, const char *name, size_t count,
				     const int64_t *numbers)
{
	struct expression *call = build_expression(builder, EXPRESSION_CALL, TYPE_UNKNOWN, NULL);
	call->text = name;
	for (size_t index = 0; index < count; index++)
		VECTOR_PUSH(builder.arena, call->operands, build_number(builder, numbers[index]));
	return call;
}

/* The short form keeps the addend in the slot, where a linkage table has something else. */
static bool read_relocation(struct dwarf_module *module, Elf_Data *data, int index,
			    GElf_Rela *entry)
{
	GElf_Rel bare;
	if (data->d_type != ELF_T_REL)
		return gelf_getrela(data, index, entry);
	if (!gelf_getrel(data, index, &bare))
		return false;
	enum relocation_kind kind = relocation_kind_of(GELF_R_TYPE(bare.r_info), module->word_size);
	int32_t addend = 0;
	const uint8_t *slot = elf_file_bytes(module->file, bare.r_offset, sizeof(addend));
	if (slot && kind != RELOCATION_CALL && kind != RELOCATION_ADDRESS)
		memcpy(&addend, slot, sizeof(addend));
	*entry = (GElf_Rela){ bare.r_offset, bare.r_info, addend };
	return true;
}

static void read_relocations(struct dwarf_module *module, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf *elf = module->file->elf;
	GElf_Shdr table;
	if (!gelf_getshdr(elf_getscn(elf, header->sh_link), &table) || table.sh_type != SHT_DYNSYM)
		return;
	Elf_Data *data = elf_getdata(section, NULL);
	Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
	GElf_Rela entry;
	for (int index = 0; data && read_relocation(module, data, index, &entry); index++) {
		enum relocation_kind kind =
			relocation_kind_of(GELF_R_TYPE(entry.r_info), module->word_size);
		GElf_Sym symbol;
		if (kind == RELOCATION_OTHER ||
		    !gelf_getsym(symbols, GELF_R_SYM(entry.r_info), &symbol))
			continue;
		const char *name = elf_strptr(elf, table.sh_link, symbol.st_name);
		VECTOR_PUSH(
			module->arena, *module->relocations,
			(struct relocation){
				.kind = kind,
				.slot = entry.r_offset,
				.symbol = name ? name : "",
				.is_own = !GELF_R_SYM(entry.r_info) || symbol.st_shndx != SHN_UNDEF,
				.value = symbol.st_value + entry.r_addend,
			});
	}
}

const struct relocation_list *dwarf_relocations(struct dwarf_module *module)
{
	if (module->relocations)
		return module->relocations;
	module->relocations = ARENA_NEW(module->arena, struct relocation_list);
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(module->file->elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
			read_relocations(module, section, &header);
	return module->relocations;
}

static const GElf_Phdr *find_segment(const struct elf_file *file, unsigned type, unsigned flags)
{
	return VECTOR_FIND(segment, file->segments,
			   segment->p_type == type && (segment->p_flags & flags) == flags);
}

static struct elf_file *loader_of(struct translation *translation, const struct elf_file *file)
{
	const char *why;
	const GElf_Phdr *segment = file ? find_segment(file, PT_INTERP, 0) : NULL;
	const uint8_t *path =
		segment ? elf_file_bytes(file, segment->p_vaddr, segment->p_filesz) : NULL;
	if (!path)
		return NULL;
	return user_file_open(translation, file->root,
			      arena_copy(translation->arena, path, segment->p_filesz), &why);
}

/* Finds the loader's list of files.  The program points to it too, but from pages that a forked
 * process may never have touched. */
static const struct elf_symbol *find_file_list(struct dwarf_module *module)
{
	struct translation *translation = module->translation;
	const char *why;
	struct elf_file *loader = loader_of(translation, user_file_of_target(translation, &why));
	if (!loader || elf_file_word_size(loader) != module->word_size)
		loader = loader_of(translation, module->file);
	if (!loader && module->word_size < WORD)
		loader =
			user_file_open(translation, module->file->root, "/lib/ld-linux.so.2", &why);
	if (!loader)
		loader = loader_of(translation, user_file_open(translation, module->file->root,
							       "/bin/sh", &why));
	if (!loader)
		return NULL;
	user_file_assume(translation, loader);
	return VECTOR_FIND(symbol, *elf_file_symbols(loader),
			   strcmp(symbol->name, "_r_debug") == 0 ||
				   strcmp(symbol->name, "_dl_debug_addr") == 0);
}

static struct expression *library_bias(struct reading *reading)
{
	const struct elf_file *file = reading->place.module->file;
	const struct elf_symbol *list = find_file_list(reading->place.module);
	const GElf_Phdr *dynamic = find_segment(file, PT_DYNAMIC, 0);
	if (!list || !dynamic)
		return reading_fail(reading, "is in a library whose dynamic loader is unknown");
	/* Libraries of the same layout differ in their build id, or failing that in their code. */
	GElf_Shdr marked = { 0 };
	const uint64_t word = reading->place.module->word_size;
	if (!elf_file_section(file, ".note.gnu.build-id", &marked))
		elf_file_section(file, ".text", &marked);
	int64_t mark_address = marked.sh_addr + marked.sh_size - WORD, mark = 0;
	const uint8_t *bytes = elf_file_bytes(file, mark_address, WORD);
	if (bytes)
		memcpy(&mark, bytes, WORD);
	const int64_t numbers[] = {
		list->address, list->size == word, dynamic->p_vaddr, mark_address, mark, word
	};
	return build_tapset_call(reading->builder, "__library_bias", ARRAY_LENGTH(numbers),
				 numbers);
}

static struct expression *program_bias(struct reading *reading)
{
	int64_t code[] = { INT64_MAX, 0 };
	VECTOR_EACH (segment, reading->place.module->file->segments) {
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		if (code[0] == INT64_MAX)
			code[0] = segment->p_vaddr;
		code[1] = segment->p_vaddr + segment->p_filesz;
	}
	bool is_uprobe =
		reading->site && attachment_is(reading->site->event.kind, TRAIT_IN_USER_FILE);
	return build_tapset_call(reading->builder,
				 is_uprobe ? "__program_bias" : "__checked_program_bias",
				 ARRAY_LENGTH(code), code);
}

static struct expression *user_address(struct reading *reading, uint64_t address)
{
	struct builder builder = reading->builder;
	struct dwarf_module *module = reading->place.module;
	const struct elf_file *file = module->file;
	const struct site *site = reading->site;
	int pid = module->translation->settings->target_pid;
	uint64_t known;
	user_file_assume(module->translation, file);
	if (file->header.e_type == ET_EXEC)
		return build_number(builder, address);
	if (site && attachment_is(site->event.kind, TRAIT_IN_USER_FILE) && !site->event.is_return &&
	    strcmp(site->event.path, file->path) == 0 &&
	    elf_file_address_of(file, site->event.offset, &known)) {
		struct expression *here =
			build_numbered(builder, "register", architecture.program_counter);
		return reading_offset(reading, here, address - known);
	}
	/* The interpreter reads the target's memory, whatever the current task is. */
	if (pid && (!site || site->context->program_type == BPF_PROG_TYPE_UNSPEC) &&
	    user_file_bias_in_process(builder.arena, file, pid, &known))
		return build_number(builder, address + known);
	return reading_offset(
		reading, elf_file_is_program(file) ? program_bias(reading) : library_bias(reading),
		address);
}

/* The kernel moves as a whole, but each section of a module moves by itself. */
static struct expression *kernel_address(struct reading *reading, uint64_t address)
{
	struct elf_file *file = reading->place.module->file;
	const struct elf_symbol *anchor = elf_file_symbol_at(file, address);
	const char *name = anchor ? anchor->name : NULL;
	uint64_t start = anchor ? anchor->address : 0;
	GElf_Shdr text;
	if (file->header.e_type != ET_REL && elf_file_section(file, ".text", &text)) {
		if (address < text.sh_addr)
			return reading_fail(reading, "has a copy for each CPU, and no one address");
		name = "_stext";
		start = text.sh_addr;
	}
	if (!name)
		return reading_fail(reading, "is at an address that no symbol covers");
	struct expression *base = build_intrinsic(reading->builder, "kernel_symbol",
						  build_string(reading->builder, name), NULL);
	return reading_offset(reading, base, address - start);
}

struct expression *reading_address(struct reading *reading, uint64_t address)
{
	return reading->place.module->is_kernel ? kernel_address(reading, address)
						: user_address(reading, address);
}

static struct expression *slot_contents(struct reading *reading,
					const struct relocation *relocation)
{
	int size = (int)reading->place.module->word_size;
	bool is_signed = relocation->kind == RELOCATION_THREAD_OFFSET && size < WORD;
	return reading_memory(reading, reading_address(reading, relocation->slot),
			      is_signed ? -size : size);
}

struct expression *reading_variable_address(struct reading *reading, uint64_t address)
{
	struct dwarf_module *module = reading->place.module;
	if (!module->is_kernel && !elf_file_is_program(module->file))
		VECTOR_EACH (relocation, *dwarf_relocations(module))
			if (relocation->kind == RELOCATION_ADDRESS && relocation->is_own &&
			    relocation->value == address)
				return slot_contents(reading, relocation);
	return reading_address(reading, address);
}

struct expression *reading_thread_pointer(struct reading *reading)
{
	return build_tapset_call(reading->builder,
				 reading->place.module->word_size < WORD ? "__narrow_thread_pointer"
									 : "__thread_pointer",
				 0, NULL);
}

static struct expression *from_thread_pointer(struct reading *reading, struct expression *distance)
{
	return distance ? build_binary(reading->builder, OPERATOR_ADD,
				       reading_thread_pointer(reading), distance)
			: NULL;
}

static struct expression *from_descriptor(struct reading *reading,
					  const struct relocation *relocation)
{
	struct expression *argument =
		reading_memory(reading, reading_address(reading, relocation->slot + WORD), WORD);
	if (!argument)
		return NULL;
	struct expression *address =
		build_tapset_call(reading->builder, "__described_thread_local", 0, NULL);
	VECTOR_PUSH(reading->builder.arena, address->operands, argument);
	VECTOR_PUSH(reading->builder.arena, address->operands, reading_thread_pointer(reading));
	return address;
}

struct expression *reading_imported_variable(struct reading *reading, const char *name)
{
	struct builder builder = reading->builder;
	if (reading->place.module->is_kernel &&
	    reading->place.module->file->header.e_type == ET_REL)
		return build_intrinsic(builder, "kernel_symbol", build_string(builder, name), NULL);
	VECTOR_EACH (relocation, *dwarf_relocations(reading->place.module)) {
		if (strcmp(relocation->symbol, name) != 0)
			continue;
		if (relocation->kind == RELOCATION_ADDRESS)
			return slot_contents(reading, relocation);
		if (relocation->kind == RELOCATION_THREAD_OFFSET)
			return from_thread_pointer(reading, slot_contents(reading, relocation));
		if (relocation->kind == RELOCATION_THREAD_DESCRIPTOR)
			return from_descriptor(reading, relocation);
	}
	return reading_fail(reading, "is defined in another file, which @var must name");
}

/* A library's own relocations say where the loader has put its block. */
struct expression *reading_thread_local(struct reading *reading, uint64_t offset)
{
	struct dwarf_module *module = reading->place.module;
	const GElf_Phdr *segment = find_segment(module->file, PT_TLS, 0);
	if (!segment)
		return reading_fail(reading, "is thread-local, but its file has no such storage");
	/* In split DWARF, GCC gives the address of the initial value instead. */
	if (offset >= segment->p_memsz)
		offset -= segment->p_vaddr;
	if (offset >= segment->p_memsz)
		return reading_fail(reading, "has a damaged location");
	if (elf_file_is_program(module->file))
		return reading_offset(reading, reading_thread_pointer(reading),
				      program_thread_block_offset(segment) + offset);
	const struct relocation *index = NULL;
	VECTOR_EACH (relocation, *dwarf_relocations(module)) {
		if (relocation->is_own && relocation->kind == RELOCATION_THREAD_OFFSET)
			return reading_offset(
				reading,
				from_thread_pointer(reading, slot_contents(reading, relocation)),
				offset - relocation->value);
		if (relocation->is_own && relocation->kind == RELOCATION_THREAD_DESCRIPTOR)
			return reading_offset(reading, from_descriptor(reading, relocation),
					      offset - relocation->value);
		if (relocation->is_own && relocation->kind == RELOCATION_THREAD_MODULE)
			index = relocation;
	}
	if (!index)
		return reading_fail(reading, "is thread-local, in a way that cannot be followed");
	struct expression *number = slot_contents(reading, index);
	if (!number)
		return NULL;
	struct expression *block = build_tapset_call(reading->builder, "__thread_block", 0, NULL);
	VECTOR_PUSH(reading->builder.arena, block->operands, number);
	VECTOR_PUSH(reading->builder.arena, block->operands, reading_thread_pointer(reading));
	VECTOR_PUSH(reading->builder.arena, block->operands,
		    build_number(reading->builder, module->word_size));
	return reading_offset(reading, block, offset);
}
