/* The pointers in a 64-bit file's data.  A linker may leave their values to relocations. */
#include "common/elf/debug_file.h"

#include <string.h>

struct relocations {
	const Elf64_Rela *items;
	size_t count;
};

static struct relocations relocations_of(const struct elf_file *file)
{
	Elf_Scn *section = elf_file_section(file, ".rela.dyn", NULL);
	Elf_Data *data =
		elf_getdata(section ? section : elf_file_section(file, ".rela", NULL), NULL);
	if (!data || !data->d_buf || data->d_type != ELF_T_RELA || elf_file_word_size(file) != 8)
		return (struct relocations){ 0 };
	return (struct relocations){ data->d_buf, data->d_size / sizeof(Elf64_Rela) };
}

uint64_t elf_file_pointer_at(const struct elf_file *file, uint64_t address)
{
	uint64_t pointer = 0;
	const uint8_t *bytes = elf_file_bytes(file, address, sizeof(pointer));
	if (bytes)
		memcpy(&pointer, bytes, sizeof(pointer));
	struct relocations list = pointer ? (struct relocations){ 0 } : relocations_of(file);
	for (size_t index = 0; index < list.count; index++)
		if (list.items[index].r_offset == address && !ELF64_R_SYM(list.items[index].r_info))
			return list.items[index].r_addend;
	return pointer;
}

uint64_t elf_file_find_pointer(const struct elf_file *file, uint64_t value, uint64_t after)
{
	uint64_t lowest = UINT64_MAX;
	VECTOR_EACH (segment, file->segments) {
		const uint8_t *bytes = elf_file_bytes(file, segment->p_vaddr, segment->p_filesz);
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W) || !bytes)
			continue;
		for (uint64_t offset = -segment->p_vaddr % 8;
		     offset + 8 <= segment->p_filesz && segment->p_vaddr + offset < lowest;
		     offset += 8)
			if (segment->p_vaddr + offset > after &&
			    memcmp(bytes + offset, &value, 8) == 0)
				lowest = segment->p_vaddr + offset;
	}
	struct relocations list = relocations_of(file);
	for (const Elf64_Rela *item = list.items; item && item < list.items + list.count; item++)
		if ((uint64_t)item->r_addend == value && item->r_offset > after &&
		    item->r_offset < lowest)
			lowest = item->r_offset;
	return lowest == UINT64_MAX ? 0 : lowest;
}
