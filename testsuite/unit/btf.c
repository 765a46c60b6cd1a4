/* The files are written by libbpf, which shares no code with the reader. */
#include "common/kernel/btf_relocation.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static struct btf_file *parse(struct arena *arena, const struct btf *written, struct btf_file *base)
{
	uint32_t size;
	const void *bytes = btf__raw_data(written, &size);
	return btf_file_parse(arena, arena_copy(arena, bytes, size), size, base);
}

static const char *name_of(const struct btf_file *file, uint32_t id)
{
	return btf_file_name(file, btf_file_type(file, id)->name_off);
}

static void a_module_finds_the_kernels_types_by_name(void **state)
{
	(void)state;
	struct btf *kernel = btf__new_empty(), *list = btf__new_empty();
	btf__add_int(kernel, "char", 1, 0);
	int number = btf__add_int(kernel, "long", 8, BTF_INT_SIGNED);
	btf__add_struct(kernel, "device", 16);
	btf__add_field(kernel, "serial", number, 64, 0);

	int device = btf__add_fwd(list, "device", BTF_FWD_STRUCT);
	number = btf__add_int(list, "long", 8, BTF_INT_SIGNED);
	struct btf *module = btf__new_empty_split(list);
	int pointer = btf__add_ptr(module, device),
	    array = btf__add_array(module, number, number, 3);
	btf__add_struct(module, "gadget", 32);
	btf__add_field(module, "device", pointer, 0, 0);
	btf__add_field(module, "counts", array, 64, 0);

	struct arena *arena = arena_create();
	struct btf_file *file = btf_file_relocate(parse(arena, module, parse(arena, list, NULL)),
						  parse(arena, kernel, NULL));
	const struct btf_member *members =
		btf_members(btf_file_type(file, btf_file_find(file, BTF_KIND_STRUCT, "gadget")));
	assert_string_equal(btf_file_name(file, members[0].name_off), "device");
	const struct btf_type *target =
		btf_file_type(file, btf_file_type(file, members[0].type)->type);
	assert_string_equal(btf_file_name(file, btf_members(target)->name_off), "serial");
	assert_string_equal(name_of(file, btf_array(btf_file_type(file, members[1].type))->type),
			    "long");
	arena_destroy(arena);
	btf__free(module);
	btf__free(list);
	btf__free(kernel);
}

static void an_unknown_kind_is_skipped_by_the_layout(void **state)
{
	(void)state;
	enum {
		NEW_KIND = 36 /* whose low five bits are a struct's */
	};
	struct {
		uint32_t header[8], unknown[3 + 1 + 2 * 2], known[4], layout[NEW_KIND + 1];
		char names[8];
	} file = {
		.header = { BTF_MAGIC | BTF_VERSION << 16, sizeof(file.header), 0, 48,
			    48 + sizeof(file.layout), sizeof(file.names), 48, sizeof(file.layout) },
		.unknown = { 1, NEW_KIND << 24 | 2 },
		.known = { 1, BTF_KIND_INT << 24, 8, 64 },
		.layout[NEW_KIND] = 4 | 8 << 8,
		.names = "\0long",
	};
	struct arena *arena = arena_create();
	struct btf_file *types = btf_file_parse(arena, &file, sizeof(file), NULL);
	assert_non_null(types);
	assert_int_equal(btf_file_find(types, BTF_KIND_INT, "long"), 2);
	assert_int_equal(btf_file_find(types, BTF_KIND_STRUCT, "long"), 0);
	file.header[7] = 0;
	assert_null(btf_file_parse(arena, &file, sizeof(file), NULL));
	arena_destroy(arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_module_finds_the_kernels_types_by_name),
		cmocka_unit_test(an_unknown_kind_is_skipped_by_the_layout),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
