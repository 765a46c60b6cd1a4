/* btf_types.h - a BTF file's records as debug types. */
#ifndef BPFTAP_BTF_TYPES_H
#define BPFTAP_BTF_TYPES_H
#include "common/kernel/btf.h"
#include "translator/debuginfo/type.h"

struct btf_module {
	struct debug_module module; /* first, so that each leads to the other */
	struct translation *translation;
	struct btf_file *file;
	struct btf_module *base; /* that of file->base */
	struct table types;      /* by id */
};

/* Fills in all but find_global. */
struct btf_module *btf_module_create(struct translation *translation, const char *name,
				     struct btf_file *file, struct btf_module *base);

struct debug_type *btf_module_type(struct btf_module *module, uint32_t id);
#endif
