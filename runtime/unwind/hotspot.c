/* Finding the entries of the tables that HotSpot exports for debuggers. */
#include "runtime/unwind/languages.h"

/* Offsets in an entry of either table.  The names come first. */
enum {
	ENTRY_MEMBER = 8,
	ENTRY_VALUE = 32,
	ENTRY_ADDRESS = 40,
	MEMBER_ENTRY_SIZE = 48,
	TYPE_ENTRY_SIZE = 40,
	MOST_ENTRIES = 4096,
};

#define AS_WANTED_FIELD(tag, type, member) { type, member },
static const struct wanted_field {
	const char *type, *member;
} wanted_fields[] = { HOTSPOT_FIELDS(AS_WANTED_FIELD) };

static bool is_text(const struct elf_file *file, uint64_t address, const char *text)
{
	const uint8_t *bytes = elf_file_bytes(file, address, strlen(text) + 1);
	return bytes && memcmp(bytes, text, strlen(text) + 1) == 0;
}

/* Returns its address, or 0. */
static uint64_t find_entry(const struct elf_file *file, uint64_t entry, struct wanted_field wanted)
{
	for (uint64_t type, count = 0;
	     entry && count < MOST_ENTRIES && (type = elf_file_pointer_at(file, entry)); count++) {
		if (is_text(file, type, wanted.type) &&
		    (!wanted.member ||
		     is_text(file, elf_file_pointer_at(file, entry + ENTRY_MEMBER), wanted.member)))
			return entry;
		entry += wanted.member ? MEMBER_ENTRY_SIZE : TYPE_ENTRY_SIZE;
	}
	return 0;
}

static uint64_t exported_pointer(const struct elf_file *file, const char *name)
{
	uint64_t address = elf_file_export(file, name).address;
	return address ? elf_file_pointer_at(file, address) : 0;
}

bool describe_hotspot(struct language_file *file)
{
	const struct elf_file *elf = file->elf;
	uint64_t members = exported_pointer(elf, "gHotSpotVMStructs");
	const GElf_Phdr *code = code_segment(elf, 0);
	if (!members || !code)
		return false;
	uint64_t types = exported_pointer(elf, "gHotSpotVMTypes");
	uint64_t entry = find_entry(elf, members, (struct wanted_field){ "CodeCache", "_heaps" });
	struct hotspot_layout *layout = &file->table->hotspot;
	layout->heaps = mapped_like(code, elf_file_pointer_at(elf, entry + ENTRY_ADDRESS));
	for (size_t index = 0; index < HOTSPOT_FIELD_COUNT && entry; index++) {
		entry = find_entry(elf, wanted_fields[index].member ? members : types,
				   wanted_fields[index]);
		layout->sources[index] =
			mapped_like(code, index == HOTSPOT_VERSION
						  ? elf_file_pointer_at(elf, entry + ENTRY_ADDRESS)
						  : entry + ENTRY_VALUE);
	}
	if (entry)
		file->table->language = LANGUAGE_HOTSPOT;
	else
		file->unknown = "a HotSpot other than 17 to 21";
	return true;
}
