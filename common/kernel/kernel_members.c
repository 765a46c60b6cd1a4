#include "common/kernel/kernel_members.h"

#include <bpf/btf.h>
#include <string.h>

/* Looks inside nameless members too.  Adds the offset to *OFFSET and returns the type, or 0. */
static int find_member(const struct btf *btf, int type_id, const char *name, size_t length,
		       uint32_t *offset)
{
	const struct btf_type *type = btf__type_by_id(btf, btf__resolve_type(btf, type_id));
	for (int index = 0; type && btf_is_composite(type) && index < btf_vlen(type); index++) {
		const struct btf_member *member = btf_members(type) + index;
		const char *own = btf__name_by_offset(btf, member->name_off);
		int found =
			strlen(own) == length && memcmp(own, name, length) == 0 ? member->type : 0;
		if (!*own)
			found = find_member(btf, member->type, name, length, offset);
		if (found) {
			*offset += btf_member_bit_offset(type, index) / 8;
			return found;
		}
	}
	return 0;
}

static bool find_any_path(const struct btf *btf, int outer, const char *paths, uint32_t *offset)
{
	int type = outer;
	for (*offset = 0;; paths++) {
		size_t length = strcspn(paths, ".|");
		type = type ? find_member(btf, type, paths, length, offset) : 0;
		paths += length;
		if (!*paths || (*paths == '|' && type))
			return type;
		if (*paths == '|') {
			type = outer;
			*offset = 0;
		}
	}
}

/* One pass for all: the kernel has a hundred thousand types. */
static void find_types(const struct btf *btf, const struct member_path *members, size_t count,
		       uint32_t *types)
{
	size_t missing = count;
	memset(types, 0, count * sizeof(*types));
	for (uint32_t id = 1; missing && id < btf__type_cnt(btf); id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);
		if (!btf_is_struct(type))
			continue;
		const char *name = btf__name_by_offset(btf, type->name_off);
		for (size_t index = 0; index < count; index++)
			if (!types[index] && *name == *members[index].type &&
			    strcmp(name, members[index].type) == 0) {
				types[index] = id;
				missing--;
			}
	}
}

bool find_kernel_members(const struct member_path *members, size_t count, uint32_t *offsets)
{
	struct btf *btf = btf__parse_raw("/sys/kernel/btf/vmlinux");
	if (btf)
		find_types(btf, members, count, offsets);
	for (size_t index = 0; index < count; index++)
		if (!btf ||
		    !find_any_path(btf, (int)offsets[index], members[index].paths, &offsets[index]))
			offsets[index] = NO_MEMBER;
	btf__free(btf);
	return btf != NULL;
}
