#include "common/kernel/kernel_members.h"

#include "common/kernel/kernel_files.h"

#include <string.h>

/* Looks inside nameless members too.  Adds the offset to *OFFSET and returns the type, or 0. */
static uint32_t find_member(const struct btf_file *file, uint32_t type_id, const char *name,
			    size_t length, uint32_t *offset)
{
	const struct btf_type *type = btf_file_type(file, btf_file_bare_id(file, type_id));
	for (unsigned index = 0; btf_is_composite(type) && index < btf_vlen(type); index++) {
		const struct btf_member *member = btf_members(type) + index;
		const char *own = btf_file_name(file, member->name_off);
		uint32_t found =
			strlen(own) == length && memcmp(own, name, length) == 0 ? member->type : 0;
		if (!*own)
			found = find_member(file, member->type, name, length, offset);
		if (found) {
			*offset += btf_member_bit_offset(type, index) / 8;
			return found;
		}
	}
	return 0;
}

uint32_t kernel_member_offset(struct btf_file *types, struct member_path member)
{
	uint32_t outer = types ? btf_file_find(types, BTF_KIND_STRUCT, member.type) : 0;
	uint32_t type = outer, offset = 0;
	for (const char *paths = member.paths;; paths++) {
		size_t length = strcspn(paths, ".|");
		type = type ? find_member(types, type, paths, length, &offset) : 0;
		paths += length;
		if (!*paths || (*paths == '|' && type))
			return type ? offset : NO_MEMBER;
		if (*paths == '|') {
			type = outer;
			offset = 0;
		}
	}
}

bool find_kernel_members(const struct member_path *members, size_t count, uint32_t *offsets)
{
	struct arena *arena = arena_create();
	struct btf_file *types = running_kernel_types(arena);
	for (size_t index = 0; index < count; index++)
		offsets[index] = kernel_member_offset(types, members[index]);
	arena_destroy(arena);
	return types != NULL;
}
