/* Who calls, jumps to and points to the functions of a file, from within it and by name. */
#include "translator/providers/process/code_map.h"

struct indexing {
	struct dwarf_module *module;
	struct code_references *references;
	struct table taken;
};

static uint64_t key_of(struct dwarf_module *module, uint64_t address)
{
	const struct code_part *part = code_part_at(module, address);
	return part ? part->code.address : address;
}

static struct code_uses *uses_of(struct indexing *indexing, uint64_t address)
{
	struct arena *arena = indexing->module->arena;
	uint64_t key = key_of(indexing->module, address);
	void **uses = table_insert(arena, &indexing->references->uses, &key, sizeof(key));
	if (!*uses)
		*uses = ARENA_NEW(arena, struct code_uses);
	return *uses;
}

static void note_pointer(struct indexing *indexing, uint64_t address)
{
	struct dwarf_module *module = indexing->module;
	if (!code_part_at(module, address))
		return;
	void **seen = table_insert(module->arena, &indexing->taken, &address, sizeof(address));
	if (!*seen && is_function_start(module, address)) {
		uses_of(indexing, address)->is_taken = true;
		VECTOR_PUSH(module->arena, indexing->references->taken, address);
	}
	*seen = indexing;
}

static void note_transfer(struct indexing *indexing, struct code_reference reference)
{
	VECTOR_PUSH(indexing->module->arena, uses_of(indexing, reference.target)->transfers,
		    reference);
}

static void note_instruction(struct indexing *indexing, struct code code, uint64_t address,
			     struct instruction each)
{
	struct dwarf_module *module = indexing->module;
	uint64_t target = each.jump_target | each.call_target;
	bool uses_slot = each.relative_address && fixed_slot(module, each.relative_address);
	indexing->references->makes_system_calls |= each.is_system_call;
	if (uses_slot && (each.is_call || each.is_jump))
		target = each.relative_address;
	else if (uses_slot)
		uses_of(indexing, each.relative_address)->is_taken = true;
	else if (each.relative_address)
		note_pointer(indexing, each.relative_address);
	if (each.constant && module->file->header.e_type == ET_EXEC)
		note_pointer(indexing, each.constant);
	if (target && (each.is_call || target - code.address >= code.size))
		note_transfer(indexing,
			      (struct code_reference){ address, target, each.size, each.is_call });
}

static void index_code(struct indexing *indexing)
{
	struct code_reference falling = { 0 };
	VECTOR_EACH (part, *code_parts_of(indexing->module)) {
		struct code code = part->code;
		falling.target = code.address;
		if (falling.size)
			note_transfer(indexing, falling);
		struct instruction each;
		for (uint64_t offset = 0; offset < code.size; offset += each.size ? each.size : 1) {
			each = instruction_at(code, offset);
			note_instruction(indexing, code, code.address + offset, each);
			if (!each.is_marker)
				falling = (struct code_reference){
					.address = code.address + offset,
					.size = each.falls_through && !each.is_call ? each.size : 0,
				};
		}
	}
}

/* In a file that moves, only relocated words are pointers.  Some linkers leave those in place. */
static void index_data(struct indexing *indexing)
{
	struct dwarf_module *module = indexing->module;
	const struct elf_file *file = module->file;
	uint64_t size = elf_file_word_size(file);
	uint64_t wanted = SHF_ALLOC | (file->header.e_type == ET_EXEC ? 0 : SHF_WRITE);
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
		    header.sh_type == SHT_DYNSYM ||
		    (header.sh_flags & (wanted | SHF_EXECINSTR)) != wanted)
			continue;
		const uint8_t *bytes = elf_file_bytes(file, header.sh_addr, header.sh_size);
		for (uint64_t offset = 0; bytes && offset + size <= header.sh_size;
		     offset += size) {
			uint64_t word = 0;
			memcpy(&word, bytes + offset, size);
			if (!fixed_slot(module, header.sh_addr + offset))
				note_pointer(indexing, word);
		}
	}
	VECTOR_EACH (relocation, *dwarf_relocations(module)) {
		const struct code_uses *uses = table_find(&indexing->references->uses,
							  &relocation->slot, sizeof(uint64_t));
		bool is_fixed = fixed_slot(module, relocation->slot);
		if (!relocation->is_own || relocation->kind == RELOCATION_THREAD_OFFSET ||
		    relocation->kind == RELOCATION_THREAD_MODULE)
			continue;
		if (!is_fixed || relocation->kind == RELOCATION_CHOSEN || (uses && uses->is_taken))
			note_pointer(indexing, relocation->value);
		/* A call through a slot that has no name is as good as a direct one. */
		if (uses && is_fixed && relocation->kind == RELOCATION_OWN_ADDRESS)
			VECTOR_EACH (each, uses->transfers)
				note_transfer(indexing, (struct code_reference){
								each->address, relocation->value,
								each->size, each->is_call });
	}
}

TRANSLATION_STATE(struct table, references_by_module);

const struct code_references *code_references_of(struct dwarf_module *module)
{
	void **known = table_insert_pointer(module->arena,
					    references_by_module(module->translation), module);
	if (!*known) {
		*known = ARENA_NEW(module->arena, struct code_references);
		struct indexing indexing = { .module = module, .references = *known };
		index_code(&indexing);
		index_data(&indexing);
	}
	return *known;
}

struct code_uses code_uses_of(struct dwarf_module *module, uint64_t address)
{
	uint64_t key = key_of(module, address);
	const struct code_uses *uses =
		table_find(&code_references_of(module)->uses, &key, sizeof(key));
	return uses ? *uses : (struct code_uses){ 0 };
}

#define LIST_UNDER(type, arena, table, key, size)                              \
	({                                                                     \
		void **list_ = table_insert((arena), (table), (key), (size));  \
		(type *)(*list_ = *list_ ? *list_ : ARENA_NEW((arena), type)); \
	})

static void note_symbol(struct dwarf_module *module, struct linkage *linkage, const char *name,
			const GElf_Sym *symbol)
{
	struct arena *arena = module->arena;
	if (symbol->st_shndx == SHN_UNDEF) {
		*table_insert_name(arena, &linkage->imports, name) = linkage;
		return;
	}
	if (!code_part_at(module, symbol->st_value))
		return;
	uint64_t start = key_of(module, symbol->st_value);
	struct string_list *names = LIST_UNDER(struct string_list, arena, &linkage->names_by_start,
					       &start, sizeof(start));
	VECTOR_PUSH(arena, *names, name);
	struct elf_symbol_list *versions =
		LIST_UNDER(struct elf_symbol_list, arena, &linkage->exports, name, strlen(name));
	VECTOR_PUSH(arena, *versions,
		    (struct elf_symbol){ .name = name,
					 .address = symbol->st_value,
					 .size = symbol->st_size,
					 .type = GELF_ST_TYPE(symbol->st_info) });
}

TRANSLATION_STATE(struct table, linkages_by_module);

const struct linkage *linkage_of(struct dwarf_module *module)
{
	void **known = table_insert_pointer(module->arena, linkages_by_module(module->translation),
					    module);
	if (*known)
		return *known;
	struct linkage *linkage = *known = ARENA_NEW(module->arena, struct linkage);
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf_Data *data = elf_getdata(elf_file_section(module->file, ".dynsym", &header), NULL);
	for (int index = 1; data && gelf_getsym(data, index, &symbol); index++) {
		const char *name = elf_strptr(module->file->elf, header.sh_link, symbol.st_name);
		if (name)
			note_symbol(module, linkage, name, &symbol);
	}
	VECTOR_EACH (each, *dwarf_relocations(module)) {
		if (!*each->symbol)
			continue;
		struct relocation_list *slots =
			LIST_UNDER(struct relocation_list, module->arena, &linkage->slots,
				   each->symbol, strlen(each->symbol));
		VECTOR_PUSH(module->arena, *slots, *each);
	}
	return linkage;
}
