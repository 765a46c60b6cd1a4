/* Where a breakpoint does no harm.  The kernel writes it into every process that maps the file, so
 * one inside an instruction or in data would corrupt them all, whichever are being traced. */
#include "translator/providers/process/uprobe.h"

#include <inttypes.h>

enum {
	MOST_PASSED_OVER = 8
};

/* The code from ADDRESS to the end of its section.  Constants may share a segment with code. */
static struct code code_from(const struct elf_file *file, uint64_t address)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS &&
		    header.sh_flags & SHF_EXECINSTR && address - header.sh_addr < header.sh_size)
			return elf_file_code(file, address,
					     header.sh_addr + header.sh_size - address);
	return (struct code){ .address = address };
}

struct code code_around(struct code_place place)
{
	struct elf_file *file = place.module->file;
	const struct address_range *range =
		place.function ? ranges_before(&place.function->unit->functions, place.address)
			       : NULL;
	if (range && place.address < range->end)
		return elf_file_code(file, range->start, range->end - range->start);
	const struct elf_symbol *symbol = elf_file_symbol_at(file, place.address);
	return symbol ? elf_file_code(file, symbol->address, symbol->size) : (struct code){ 0 };
}

TRANSLATION_STATE_BY_KEY(bool *, known_interiors);

/* Returns a flag for each byte of CODE: whether it is known to lie inside an instruction. */
static const bool *inner_bytes(struct dwarf_module *module, struct code code)
{
	struct arena *arena = module->arena;
	const char *key = arena_printf(arena, "%p %" PRIu64, (void *)code.bytes, code.size);
	bool **entry = known_interiors(module->translation, key);
	if (*entry)
		return *entry;
	bool *is_inner = *entry = arena_array(arena, code.size, sizeof(bool));
	for (uint64_t offset = 0, size; (size = instruction_at(code, offset).size); offset += size)
		memset(is_inner + offset + 1, true, size - 1);
	return is_inner;
}

/* Line tables keep the rows of code that the linker has discarded, so they prove nothing. */
static bool is_inside_instruction(struct code_place place)
{
	if (place.is_entry || (!place.function && is_marker_instruction(place)))
		return false;
	struct code code = code_around(place);
	uint64_t offset = place.address - code.address;
	return offset < code.size && inner_bytes(place.module, code)[offset];
}

uint64_t breakpoint_address(struct code_place place)
{
	struct code code = code_from(place.module->file, place.address);
	uint64_t offset = 0;
	for (unsigned passed = 0; passed < MOST_PASSED_OVER; passed++) {
		struct instruction instruction = instruction_at(code, offset);
		if (!instruction.is_unprobeable)
			return instruction.size ? place.address + offset : 0;
		offset += instruction.size;
		if (!instruction.is_invisible || !instruction.size ||
		    code_may_jump_to(code_around(place), place.address + offset))
			break;
	}
	return 0;
}

bool is_marker_instruction(struct code_place place)
{
	return instruction_at(code_from(place.module->file, place.address), 0).is_marker;
}

static const char *find_fault(struct code_place place)
{
	if (decoder_failure())
		return decoder_failure();
	if (!code_from(place.module->file, place.address).bytes)
		return "the file has no code there; is it only a debug file?";
	if (is_inside_instruction(place))
		return "that is inside an instruction";
	if (!breakpoint_address(place))
		return "the kernel cannot safely step over the instruction there";
	return NULL;
}

bool breakpoint_is_safe(struct resolution *resolution, const struct code_point *point)
{
	struct translation *translation = resolution->translation;
	const char *fault = find_fault(point->place);
	if (!fault)
		return true;
	resolution_explain(resolution, "cannot probe %#" PRIx64 " in '%s': %s",
			   point->place.address, point->probed->file->name, fault);
	/* The point may well have other sites, and then nothing else would tell of the gap. */
	if (point->is_optional && !translation->settings->listing && !strstr(fault, "no code"))
		diagnose_warning(translation->diagnostics, resolution->point->location,
				 "some places that this matches are left out, since a breakpoint "
				 "there would harm the program%s",
				 translation->settings->verbosity > 1
					 ? arena_printf(translation->arena, ": %s", point->tail + 1)
					 : " (-vv names them)");
	return false;
}
