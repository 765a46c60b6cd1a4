/* Sections that are compressed with Zstandard, which libelf reads only from version 0.189 on. */
#include "common/base/buffer.h"
#include "common/elf/debug_file.h"

#include <dlfcn.h>
#include <string.h>

enum {
	COMPRESSED_WITH_ZSTD = 2,
	BEST_COMPRESSION = 1000, /* a section that claims more is not believed */
};

typedef size_t decompressor(void *plain, size_t plain_size, const void *packed, size_t packed_size);

static bool is_packed(Elf_Scn *section, GElf_Shdr *header, GElf_Chdr *packing)
{
	return gelf_getshdr(section, header) && header->sh_flags & SHF_COMPRESSED &&
	       gelf_getchdr(section, packing) && packing->ch_type == COMPRESSED_WITH_ZSTD;
}

/* Appends each such section's contents to IMAGE, a copy of the file, and points its header there.
 */
static bool unpack_sections(const struct elf_file *file, decompressor *decompress,
			    struct buffer *image)
{
	size_t size;
	const char *original = elf_rawfile(file->elf, &size);
	GElf_Shdr header;
	GElf_Chdr packing;
	buffer_append(image, original, size);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!is_packed(section, &header, &packing))
			continue;
		size_t place = file->header.e_shoff + elf_ndxscn(section) * sizeof(header);
		if (packing.ch_size / BEST_COMPRESSION > header.sh_size ||
		    place + sizeof(header) > size)
			return false;
		buffer_repeat(image, 0, -image->length % sizeof(uint64_t));
		size_t start = image->length;
		if (decompress(buffer_extend(image, packing.ch_size), packing.ch_size,
			       original + header.sh_offset + sizeof(packing),
			       header.sh_size - sizeof(packing)) != packing.ch_size)
			return false;
		header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
		header.sh_offset = start;
		header.sh_size = packing.ch_size;
		memcpy(image->bytes + place, &header, sizeof(header));
	}
	return true;
}

struct elf_file *elf_file_without_zstd(struct elf_file *file, const char **why)
{
	GElf_Shdr header;
	GElf_Chdr packing;
	Elf_Scn *section = NULL;
	while ((section = elf_nextscn(file->elf, section)) &&
	       !is_packed(section, &header, &packing))
		;
	if (!section || gelf_getclass(file->elf) != ELFCLASS64)
		return file;

	void *library = dlopen("libzstd.so.1", RTLD_NOW);
	decompressor *decompress = library ? dlsym(library, "ZSTD_decompress") : NULL;
	struct buffer image = { 0 };
	if (decompress && unpack_sections(file, decompress, &image)) {
		size_t size = image.length;
		return elf_file_from_memory(file->arena, buffer_finish(&image, file->arena), size,
					    file->name, why);
	}
	buffer_release(&image);
	*why = arena_printf(file->arena, "the debug information in '%s' %s", file->name,
			    decompress ? "is damaged: it cannot be decompressed"
				       : "needs libzstd1, which is not installed");
	return NULL;
}
