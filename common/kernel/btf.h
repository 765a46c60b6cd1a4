/* btf.h - the records of one BTF file, read where they lie.
 * libbpf copies and checks all five megabytes of a kernel's BTF before it answers anything.  This
 * notes only where each record starts, and hashes the names of a kind once several have been
 * sought. */
#ifndef BPFTAP_BTF_H
#define BPFTAP_BTF_H
#include "common/base/arena.h"

#include <bpf/btf.h>

struct btf_file {
	struct arena *arena;
	struct btf_file *base;     /* the kernel's, which a module's extends; or NULL */
	uint32_t first_id, end_id; /* of its own types */

	/* Private. */
	const char *records, *names;
	uint32_t first_name, end_name;
	uint32_t *offsets;
	struct btf_index *indexes[BTF_KIND_ENUM64 + 1];
	uint32_t counts[BTF_KIND_ENUM64 + 1], searches[BTF_KIND_ENUM64 + 1];
};

/* BYTES must outlive the arena.  Returns NULL if they are not BTF. */
struct btf_file *btf_file_parse(struct arena *arena, const void *bytes, size_t size,
				struct btf_file *base);

/* What is out of range, or of a kind that came after this code, reads as void, or as "". */
const struct btf_type *btf_file_type(const struct btf_file *file, uint32_t id);
const char *btf_file_name(const struct btf_file *file, uint32_t offset);

/* The bytes of TYPE, from btf_file_type(), with all that follows it. */
size_t btf_record_size(const struct btf_type *type);

/* Returns the id behind the typedefs and qualifiers of ID. */
uint32_t btf_file_bare_id(const struct btf_file *file, uint32_t id);

/* Returns the first of the file's own types with that kind and name, or 0. */
uint32_t btf_file_find(struct btf_file *file, unsigned kind, const char *name);

/* Returns the prototype of the file's own function NAME, or NULL. */
const struct btf_type *btf_file_prototype(struct btf_file *file, const char *name);

/* Searches the file's own enumerations. */
bool btf_file_find_enumerator(const struct btf_file *file, const char *name, int64_t *value);
/* Returns the name of that one of the enumeration TYPE. */
const char *btf_file_enumerator(const struct btf_file *file, const struct btf_type *type,
				unsigned index, int64_t *value);
#endif
