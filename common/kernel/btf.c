#include "common/kernel/btf.h"

#include "common/base/table.h"

#include <stdlib.h>

enum {
	LONGEST_TYPEDEF_CHAIN = 64,
	KIND_COUNT = 128,
	UNKNOWN_RECORD = 1, /* in place of an offset, which is even */
};

/* Open addressing; 0 is a free slot. */
struct btf_index {
	size_t mask;
	uint32_t ids[];
};

/* What follows a record of each kind: once, and for each of its items.  A file that has kinds
 * beyond these says the same of them, in its layout section. */
static const struct trailer {
	uint8_t fixed, item;
	uint16_t flags;
} trailers[BTF_KIND_ENUM64 + 1] = {
	[BTF_KIND_INT] = { sizeof(uint32_t), 0, 0 },
	[BTF_KIND_ARRAY] = { sizeof(struct btf_array), 0, 0 },
	[BTF_KIND_STRUCT] = { 0, sizeof(struct btf_member), 0 },
	[BTF_KIND_UNION] = { 0, sizeof(struct btf_member), 0 },
	[BTF_KIND_ENUM] = { 0, sizeof(struct btf_enum), 0 },
	[BTF_KIND_FUNC_PROTO] = { 0, sizeof(struct btf_param), 0 },
	[BTF_KIND_VAR] = { sizeof(struct btf_var), 0, 0 },
	[BTF_KIND_DATASEC] = { 0, sizeof(struct btf_var_secinfo), 0 },
	[BTF_KIND_DECL_TAG] = { sizeof(struct btf_decl_tag), 0, 0 },
	[BTF_KIND_ENUM64] = { 0, sizeof(struct btf_enum64), 0 },
};

/* The header as of Linux 7.1. */
struct long_header {
	struct btf_header start;
	uint32_t layout_off, layout_len;
};

/* The trailers that a file describes, by kind. */
struct layout {
	const struct trailer *items;
	size_t count;
};

static struct layout find_layout(const struct btf_header *header, size_t size)
{
	const struct long_header *all = (const struct long_header *)header;
	if (header->hdr_len < sizeof(*all))
		return (struct layout){ 0 };
	uint64_t start = (uint64_t)header->hdr_len + all->layout_off;
	if (start % sizeof(uint32_t) != 0 || start + all->layout_len > size)
		return (struct layout){ 0 };
	return (struct layout){ (const void *)((const char *)header + start),
				all->layout_len / sizeof(struct trailer) };
}

static bool find_records(struct btf_file *file, size_t size, struct layout layout)
{
	/* Not from the arena, which would touch the pages that stay unused. */
	file->offsets = memory_resize(NULL, size / sizeof(struct btf_type) + 1, sizeof(uint32_t));
	arena_defer(file->arena, free, file->offsets);

	size_t offset = 0;
	while (offset + sizeof(struct btf_type) <= size) {
		const struct btf_type *type = (const void *)(file->records + offset);
		unsigned kind = type->info >> 24 & (KIND_COUNT - 1);
		bool is_known = kind < ARRAY_LENGTH(trailers);
		if (!is_known && kind >= layout.count)
			return false;
		struct trailer trailer = is_known ? trailers[kind] : layout.items[kind];
		file->offsets[file->end_id++ - file->first_id] =
			is_known ? (uint32_t)offset : UNKNOWN_RECORD;
		if (is_known)
			file->counts[kind]++;
		offset += sizeof(*type) + trailer.fixed +
			  (size_t)trailer.item * (type->info & 0xffffff);
		if (offset % sizeof(uint32_t) != 0)
			return false;
	}
	return offset == size;
}

static bool header_is_sound(const struct btf_header *header, size_t size)
{
	uint64_t start = header->hdr_len;
	return header->magic == BTF_MAGIC && header->version == BTF_VERSION &&
	       (start + header->type_off) % sizeof(uint32_t) == 0 &&
	       start + header->type_off + header->type_len <= size &&
	       start + header->str_off + header->str_len <= size;
}

struct btf_file *btf_file_parse(struct arena *arena, const void *bytes, size_t size,
				struct btf_file *base)
{
	if (size < sizeof(struct btf_header))
		return NULL;
	if ((uintptr_t)bytes % sizeof(uint32_t) != 0)
		bytes = arena_copy(arena, bytes, size);
	const struct btf_header *header = bytes;
	if (!header_is_sound(header, size))
		return NULL;

	struct btf_file *file = ARENA_NEW(arena, struct btf_file);
	file->arena = arena;
	file->base = base;
	file->first_id = file->end_id = base ? base->end_id : 1;
	file->records = (const char *)bytes + header->hdr_len + header->type_off;
	file->names = (const char *)bytes + header->hdr_len + header->str_off;
	file->first_name = base ? base->end_name : 0;
	file->end_name = file->first_name + header->str_len;
	if (header->str_len && file->names[header->str_len - 1] != '\0')
		return NULL;
	return find_records(file, header->type_len, find_layout(header, size)) ? file : NULL;
}

const struct btf_type *btf_file_type(const struct btf_file *file, uint32_t id)
{
	static const struct btf_type void_type;
	if (file->base && id < file->first_id)
		file = file->base;
	if (id < file->first_id || id >= file->end_id ||
	    file->offsets[id - file->first_id] == UNKNOWN_RECORD)
		return &void_type;
	return (const void *)(file->records + file->offsets[id - file->first_id]);
}

size_t btf_record_size(const struct btf_type *type)
{
	struct trailer trailer = trailers[btf_kind(type)];
	return sizeof(*type) + trailer.fixed + (size_t)trailer.item * btf_vlen(type);
}

const char *btf_file_name(const struct btf_file *file, uint32_t offset)
{
	if (file->base && offset < file->first_name)
		file = file->base;
	return offset < file->end_name ? file->names + (offset - file->first_name) : "";
}

uint32_t btf_file_bare_id(const struct btf_file *file, uint32_t id)
{
	for (unsigned step = 0; step < LONGEST_TYPEDEF_CHAIN; step++) {
		const struct btf_type *type = btf_file_type(file, id);
		if (!btf_is_mod(type) && !btf_is_typedef(type))
			return id;
		id = type->type;
	}
	return 0;
}

/* Returns the slot that holds the type called NAME, or the free one where it belongs. */
static uint32_t *find_slot(const struct btf_file *file, struct btf_index *index, const char *name)
{
	for (size_t place = hash_bytes(name, strlen(name));; place++) {
		uint32_t *slot = &index->ids[place & index->mask];
		if (!*slot ||
		    strcmp(btf_file_name(file, btf_file_type(file, *slot)->name_off), name) == 0)
			return slot;
	}
}

static struct btf_index *build_index(const struct btf_file *file, unsigned kind)
{
	size_t slots = 2;
	while (slots < 2 * (size_t)file->counts[kind])
		slots *= 2;
	struct btf_index *index =
		arena_array(file->arena, 1, sizeof(*index) + slots * sizeof(index->ids[0]));
	index->mask = slots - 1;
	for (uint32_t id = file->first_id; id < file->end_id; id++) {
		const struct btf_type *type = btf_file_type(file, id);
		if (btf_kind(type) != kind || !type->name_off)
			continue;
		uint32_t *slot = find_slot(file, index, btf_file_name(file, type->name_off));
		if (!*slot)
			*slot = id;
	}
	return index;
}

static uint32_t search(const struct btf_file *file, unsigned kind, const char *name)
{
	for (uint32_t id = file->first_id; id < file->end_id; id++) {
		const struct btf_type *type = btf_file_type(file, id);
		if (btf_kind(type) == kind && type->name_off &&
		    strcmp(btf_file_name(file, type->name_off), name) == 0)
			return id;
	}
	return 0;
}

uint32_t btf_file_find(struct btf_file *file, unsigned kind, const char *name)
{
	/* An index takes as long to build as about so many searches. */
	const uint32_t most_searches = 4;
	if (!file->indexes[kind] && file->searches[kind]++ < most_searches)
		return search(file, kind, name);
	if (!file->indexes[kind])
		file->indexes[kind] = build_index(file, kind);
	return *find_slot(file, file->indexes[kind], name);
}

const struct btf_type *btf_file_prototype(struct btf_file *file, const char *name)
{
	const struct btf_type *function =
		btf_file_type(file, btf_file_find(file, BTF_KIND_FUNC, name));
	const struct btf_type *prototype = btf_file_type(file, function->type);
	return btf_is_func_proto(prototype) ? prototype : NULL;
}

const char *btf_file_enumerator(const struct btf_file *file, const struct btf_type *type,
				unsigned index, int64_t *value)
{
	if (btf_is_enum64(type)) {
		*value = (int64_t)btf_enum64_value(&btf_enum64(type)[index]);
		return btf_file_name(file, btf_enum64(type)[index].name_off);
	}
	const struct btf_enum *narrow = &btf_enum(type)[index];
	*value = btf_kflag(type) ? (int64_t)narrow->val : (int64_t)(uint32_t)narrow->val;
	return btf_file_name(file, narrow->name_off);
}

bool btf_file_find_enumerator(const struct btf_file *file, const char *name, int64_t *value)
{
	for (uint32_t id = file->first_id; id < file->end_id; id++) {
		const struct btf_type *type = btf_file_type(file, id);
		int64_t found;
		for (unsigned index = 0; btf_is_any_enum(type) && index < btf_vlen(type); index++)
			if (strcmp(btf_file_enumerator(file, type, index, &found), name) == 0) {
				*value = found;
				return true;
			}
	}
	return false;
}
