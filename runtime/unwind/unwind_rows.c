/* Finding a file's call frame information, and joining its entries into one table. */
#include "runtime/unwind/cpu_rules.h"
#include "runtime/unwind/languages.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
	/* Code below this size may be only what the C library's start files bring. */
	START_FILES_SIZE = 256,
};

static bool is_same_rule(struct unwind_rule one, struct unwind_rule other)
{
	return memcmp(&one, &other, sizeof(one)) == 0;
}

void unwind_rows_add(struct arena *arena, struct unwind_rows *rows, uint64_t start,
		     struct unwind_rule rule)
{
	if (start >= UINT32_MAX || (rows->count && start < VECTOR_LAST(*rows).start))
		return;
	if (rows->count && start == VECTOR_LAST(*rows).start)
		rows->count--;
	if (!rows->count || !is_same_rule(VECTOR_LAST(*rows).rule, rule))
		VECTOR_PUSH(arena, *rows, (struct unwind_row){ start, rule });
}

/* A file needs no section headers to run.  Its index then says where the entries start. */
static bool find_by_index(const struct elf_file *file, struct frame_section *section)
{
	const uint8_t *index = NULL;
	VECTOR_EACH (segment, file->segments)
		if (segment->p_type == PT_GNU_EH_FRAME) {
			index = elf_file_bytes(file, segment->p_vaddr, 8);
			section->address = segment->p_vaddr + 4;
		}
	if (!index || index[1] != (DW_EH_PE_pcrel | DW_EH_PE_sdata4))
		return false;
	int32_t distance;
	memcpy(&distance, index + 4, sizeof(distance));
	section->address += distance;
	VECTOR_EACH (segment, file->segments)
		if (segment->p_type == PT_LOAD &&
		    section->address - segment->p_vaddr < segment->p_filesz)
			section->data.d_size =
				segment->p_vaddr + segment->p_filesz - section->address;
	section->data.d_buf = (void *)elf_file_bytes(file, section->address, section->data.d_size);
	return section->data.d_buf;
}

static bool read_section(struct arena *arena, const struct elf_file *file, bool is_eh_frame,
			 struct described_code_list *list)
{
	struct frame_section section = { .elf_identity = file->header.e_ident,
					 .is_eh_frame = is_eh_frame };
	GElf_Shdr header;
	Elf_Scn *found =
		elf_file_section(file, is_eh_frame ? ".eh_frame" : ".debug_frame", &header);
	if (!found)
		return !is_eh_frame || !find_by_index(file, &section) ||
		       call_frames_read(arena, &section, list);
	if (header.sh_flags & SHF_COMPRESSED && elf_compress(found, 0, 0) < 0)
		return false;
	Elf_Data *data = elf_getdata(found, NULL);
	if (!data || !data->d_buf)
		return !header.sh_size;
	section.data = *data;
	section.address = header.sh_addr;
	return call_frames_read(arena, &section, list);
}

static bool is_code(const GElf_Phdr *segment)
{
	return segment->p_type == PT_LOAD && segment->p_flags & PF_X;
}

/* Looking for a debug file may mean a download, so it takes a reason. */
static bool is_mostly_described(const struct elf_file *file, const struct described_code_list *list)
{
	GElf_Shdr text;
	uint64_t described = 0;
	if (!elf_file_section(file, ".text", &text))
		return true;
	VECTOR_EACH (code, *list)
		described += code->address - text.sh_addr < text.sh_size ? code->size : 0;
	return text.sh_size < START_FILES_SIZE || described >= text.sh_size / 2;
}

static bool read_sections(struct arena *arena, struct elf_file *file,
			  struct described_code_list *list)
{
	if (!read_section(arena, file, true, list))
		return false;
	if (go_frames_read(arena, file, list))
		return true;
	if (!read_section(arena, file, false, list))
		return false;
	const char *why;
	const struct elf_file *debug =
		is_mostly_described(file, list) ? NULL : elf_file_debuginfo(file, &why);
	return !debug || debug == file || read_section(arena, debug, false, list);
}

static int compare_addresses(const void *one, const void *other)
{
	const struct described_code *left = one, *right = other;
	return COMPARE(left->address, right->address);
}

/* Adds the rows of SEGMENT.  *NEXT is the first entry that no earlier segment has passed. */
static void add_segment(struct arena *arena, struct elf_file *file, const GElf_Phdr *segment,
			const struct described_code_list *list, size_t *next,
			struct unwind_rows *rows)
{
	uint64_t done = segment->p_offset, end = segment->p_offset + segment->p_filesz;
	for (; *next < list->count; ++*next) {
		const struct described_code *code = &list->items[*next];
		if (code->address < segment->p_vaddr)
			continue;
		if (code->address - segment->p_vaddr >= segment->p_filesz)
			break;
		uint64_t start = code->address - segment->p_vaddr + segment->p_offset;
		if (start + code->size <= done)
			continue;
		if (start > done)
			unwind_rows_guess(arena, file, done, start, rows);
		VECTOR_EACH (row, code->rows)
			unwind_rows_add(arena, rows,
					start + row->start > done ? start + row->start : done,
					row->rule);
		done = start + code->size;
	}
	if (done < end)
		unwind_rows_guess(arena, file, done, end, rows);
	unwind_rows_add(arena, rows, end, (struct unwind_rule){ .kind = RULE_NONE });
}

bool unwind_rows_read(struct arena *arena, struct elf_file *file, struct unwind_rows *rows)
{
	unwind_rows_add(arena, rows, 0, (struct unwind_rule){ .kind = RULE_NONE });
	if (file->header.e_machine != native_elf_machine ||
	    file->header.e_ident[EI_CLASS] != ELFCLASS64)
		return true;
	struct described_code_list list = { 0 };
	if (!read_sections(arena, file, &list))
		return false;
	VECTOR_SORT(list, compare_addresses);

	size_t next = 0, size = 0;
	uint64_t done = 0;
	elf_rawfile(file->elf, &size);
	VECTOR_EACH (segment, file->segments) {
		if (!is_code(segment) || segment->p_offset < done)
			continue;
		if (segment->p_offset > size || segment->p_filesz > size - segment->p_offset)
			return false;
		add_segment(arena, file, segment, &list, &next, rows);
		done = segment->p_offset + segment->p_filesz;
	}
	return true;
}
