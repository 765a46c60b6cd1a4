/* link.c - appends to a kernel program the library functions that it needs.
 * The library is the archive of the objects that Clang made from common/routines/, built into stap.
 */
#include "translator/generate/link.h"

#include "common/base/text.h"
#include "common/module/protocol.h"

#include <assert.h>
#include <gelf.h>

__asm__(".pushsection .rodata\n"
	".balign 8\n"
	"routine_archive: .incbin \"common/routines/library.ar\"\n"
	"routine_archive_end:\n"
	".popsection");
extern const char routine_archive[] __attribute__((visibility("hidden")));
extern const char routine_archive_end[] __attribute__((visibility("hidden")));

/* An object has all its code in .text. */
struct object {
	const struct bpf_insn *code;
	struct target {
		const char *name; /* of the symbol, if this object does not define it */
		size_t place;     /* otherwise, its instruction */
		bool is_relocated;
	} * targets;            /* by instruction */
	struct table functions; /* by their first instruction */
};

struct library_function {
	const char *name;
	const struct object *object;
	size_t start, length;
};

struct routine_library {
	struct table globals;
};

static Elf_Data *section_data(Elf *elf, size_t index, GElf_Shdr *header)
{
	Elf_Scn *section = elf_getscn(elf, index);
	return section && gelf_getshdr(section, header) ? elf_getdata(section, NULL) : NULL;
}

static void read_functions(struct generator *generator, Elf *elf, struct object *object,
			   Elf_Data *symbols, size_t strings)
{
	struct arena *arena = generator->arena;
	GElf_Sym symbol;
	for (int index = 0; gelf_getsym(symbols, index, &symbol); index++) {
		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
			continue;
		struct library_function *function = ARENA_NEW(arena, struct library_function);
		*function = (struct library_function){
			arena_string(arena, elf_strptr(elf, strings, symbol.st_name)), object,
			symbol.st_value / 8, symbol.st_size / 8
		};
		*table_insert(arena, &object->functions, &function->start, sizeof(size_t)) =
			function;
		if (GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
			*table_insert_name(arena, &generator->library->globals, function->name) =
				function;
	}
}

static void read_relocations(struct arena *arena, Elf *elf, struct object *object,
			     Elf_Data *relocations, Elf_Data *symbols, size_t strings)
{
	GElf_Rel relocation;
	GElf_Sym symbol;
	for (int index = 0; gelf_getrel(relocations, index, &relocation); index++) {
		if (!gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol))
			continue;
		struct target *target = &object->targets[relocation.r_offset / 8];
		*target = (struct target){ .place = symbol.st_value / 8, .is_relocated = true };
		if (symbol.st_shndx == SHN_UNDEF)
			target->name =
				arena_string(arena, elf_strptr(elf, strings, symbol.st_name));
	}
}

static void read_object(struct generator *generator, Elf *elf)
{
	Elf_Data *code = NULL, *symbols = NULL, *relocations = NULL, *data;
	size_t strings = 0, code_index = 0;
	GElf_Shdr header;
	for (size_t index = 1; elf_getscn(elf, index); index++) {
		if (!(data = section_data(elf, index, &header)))
			continue;
		if (header.sh_flags & SHF_EXECINSTR) {
			code = data;
			code_index = index;
		} else if (header.sh_type == SHT_REL && header.sh_info == code_index) {
			relocations = data;
		} else if (header.sh_type == SHT_SYMTAB) {
			symbols = data;
			strings = header.sh_link;
		}
	}
	if (!code || !symbols)
		return;
	struct object *object = ARENA_NEW(generator->arena, struct object);
	object->code = arena_copy(generator->arena, code->d_buf, code->d_size);
	object->targets = arena_array(generator->arena, code->d_size / 8, sizeof(struct target));
	read_functions(generator, elf, object, symbols, strings);
	if (relocations)
		read_relocations(generator->arena, elf, object, relocations, symbols, strings);
}

static void open_library(struct generator *generator)
{
	generator->library = ARENA_NEW(generator->arena, struct routine_library);
	size_t size = (size_t)(routine_archive_end - routine_archive);
	elf_version(EV_CURRENT);
	Elf *archive = elf_memory(arena_copy(generator->arena, routine_archive, size), size);
	Elf_Cmd command = ELF_C_READ_MMAP;
	for (Elf *member; (member = elf_begin(-1, command, archive));) {
		if (elf_kind(member) == ELF_K_ELF)
			read_object(generator, member);
		command = elf_next(member);
		elf_end(member);
	}
	elf_end(archive);
}

struct linking {
	struct generator *generator;
	struct module_program *program;
	struct table starts; /* from a library function to where it will be in the program */
	VECTOR(const struct library_function *) linked;
	size_t end;
};

static const struct library_function *global_named(struct linking *linking, const char *name)
{
	if (!linking->generator->library)
		open_library(linking->generator);
	if (!linking->generator->plan->spelled && starts_with(name, "routine_shelf_"))
		name = "routine_without_shelf";
	const struct library_function *function =
		table_find_name(&linking->generator->library->globals, name);
	if (!function)
		diagnose_error(linking->generator->translation->diagnostics, NULL,
			       "the in-kernel library has no function %s", name);
	return function;
}

/* Makes INSTRUCTION, which is or will be at INDEX, lead to FUNCTION. */
static void refer_to(struct linking *linking, struct bpf_insn *instruction, size_t index,
		     const struct library_function *function)
{
	struct arena *arena = linking->generator->arena;
	if (!function)
		return;
	void **start = table_insert_pointer(arena, &linking->starts, function);
	if (!*start) {
		*start = arena_copy(arena, &linking->end, sizeof(size_t));
		linking->end += function->length;
		VECTOR_PUSH(arena, linking->linked, function);
	}
	instruction->imm = (int32_t)(*(size_t *)*start - index - 1);
}

static void relocate_map(struct linking *linking, struct bpf_insn *load, const char *symbol)
{
	bool is_value = starts_with(symbol, "value_");
	load[0].src_reg = is_value ? BPF_PSEUDO_MAP_IDX_VALUE : BPF_PSEUDO_MAP_IDX;
	load[1].imm = load[0].imm;
	load[0].imm = (int32_t)library_map(linking->generator, strchr(symbol, '_') + 1);
}

static void relocate(struct linking *linking, const struct object *object, size_t place,
		     size_t index)
{
	struct bpf_insn *instruction = &linking->program->code.items[index];
	const struct target *target = &object->targets[place];
	bool is_call = instruction->code == (BPF_JMP | BPF_CALL) &&
		       instruction->src_reg == BPF_PSEUDO_CALL;
	if (target->name && is_call) {
		refer_to(linking, instruction, index, global_named(linking, target->name));
	} else if (target->name && strcmp(target->name, "linked_text_limit") == 0) {
		instruction->imm += (int32_t)linking->generator->plan->text_limit;
	} else if (target->name) {
		relocate_map(linking, instruction, target->name);
	} else if (is_call || target->is_relocated) {
		size_t start = is_call ? (target->is_relocated ? target->place : place) +
						 instruction->imm + 1
				       : target->place + instruction->imm / 8;
		const struct library_function *function =
			table_find(&object->functions, &start, sizeof(start));
		assert(function);
		refer_to(linking, instruction, index, function);
		if (!is_call)
			instruction->src_reg = BPF_PSEUDO_FUNC;
	}
}

static enum prototype prototype_of(const char *name)
{
	if (starts_with(name, "routine_"))
		return PROTOTYPE_ROUTINE;
	return starts_with(name, "words_") ? PROTOTYPE_WORDS : PROTOTYPE_STATIC;
}

static void append_function(struct linking *linking, const struct library_function *function)
{
	struct arena *arena = linking->generator->arena;
	struct module_program *program = linking->program;
	size_t start = program->code.count;
	VECTOR_PUSH(
		arena, program->functions,
		(struct module_function){ function->name, start, prototype_of(function->name) });
	for (size_t offset = 0; offset < function->length; offset++)
		VECTOR_PUSH(arena, program->code, function->object->code[function->start + offset]);
	for (size_t offset = 0; offset < function->length; offset++)
		relocate(linking, function->object, function->start + offset, start + offset);
}

void link_program(struct generator *generator, struct module_program *program,
		  struct reference_list references)
{
	struct linking linking = { generator, program, .end = program->code.count };
	VECTOR_EACH (reference, references) {
		struct bpf_insn *instruction = &program->code.items[reference->instruction];
		if (reference->routine)
			refer_to(&linking, instruction, reference->instruction,
				 global_named(&linking, reference->routine));
		else
			instruction->imm =
				(int32_t)(program->functions.items[reference->function].start -
					  reference->instruction - 1);
	}
	for (size_t index = 0; index < linking.linked.count; index++)
		append_function(&linking, linking.linked.items[index]);
}
