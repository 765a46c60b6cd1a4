#include "runtime/kernel/running_types.h"

#include "common/kernel/kernel_files.h"

struct btf_file *running_types_file(struct running_types *types)
{
	if (!types->arena) {
		types->arena = arena_create();
		types->file = running_kernel_types(types->arena);
	}
	return types->file;
}

uint32_t running_function_id(struct running_types *types, const char *name)
{
	struct btf_file *file = running_types_file(types);
	return file ? btf_file_find(file, BTF_KIND_FUNC, name) : 0;
}

void running_types_release(struct running_types *types)
{
	if (types->arena)
		arena_destroy(types->arena);
	*types = (struct running_types){ 0 };
}
