#include "common/kernel/btf_relocation.h"

#include "common/base/buffer.h"

struct relocation {
	const struct btf_file *module;
	struct btf_file *kernel;
	struct buffer records, names;
};

/* The list may have a mere declaration for a struct or union, and either size of enumeration. */
static uint32_t find_in_kernel(struct btf_file *kernel, const struct btf_type *listed,
			       const char *name)
{
	unsigned kinds[2] = { btf_kind(listed), btf_kind(listed) };
	if (btf_is_fwd(listed))
		kinds[0] = btf_kflag(listed) ? BTF_KIND_UNION : BTF_KIND_STRUCT;
	if (btf_is_enum(listed))
		kinds[1] = BTF_KIND_ENUM64;
	uint32_t id = btf_file_find(kernel, kinds[0], name);
	return id ? id : btf_file_find(kernel, kinds[1], name);
}

static void move_type(const struct relocation *relocation, uint32_t *id)
{
	const struct btf_file *module = relocation->module;
	const struct btf_type *type = btf_file_type(module, *id);
	if (*id >= module->first_id)
		*id += relocation->kernel->end_id - module->first_id;
	else if (*id)
		*id = find_in_kernel(relocation->kernel, type,
				     btf_file_name(module, type->name_off));
}

static void move_name(struct relocation *relocation, uint32_t *offset)
{
	const char *name = btf_file_name(relocation->module, *offset);
	*offset = *name ? relocation->kernel->end_name + (uint32_t)relocation->names.length : 0;
	if (*name)
		buffer_append(&relocation->names, name, strlen(name) + 1);
}

/* Every item is made of words, and starts with its name, its type, or both in that order. */
static void move_items(struct relocation *relocation, struct btf_type *type, size_t size)
{
	bool has_name = !btf_is_datasec(type), has_type = !btf_is_any_enum(type);
	size_t words = (size - sizeof(*type)) / sizeof(uint32_t) / btf_vlen(type);
	uint32_t *item = (uint32_t *)(type + 1);
	for (unsigned index = 0; index < btf_vlen(type); index++, item += words) {
		if (has_name)
			move_name(relocation, &item[0]);
		if (has_type)
			move_type(relocation, &item[has_name]);
	}
}

static void move_record(struct relocation *relocation, const struct btf_type *original)
{
	size_t size = btf_record_size(original);
	struct btf_type *type = memcpy(buffer_extend(&relocation->records, size), original, size);
	bool has_items = btf_is_composite(type) || btf_is_any_enum(type) || btf_is_datasec(type);
	move_name(relocation, &type->name_off);
	if (btf_is_array(type)) {
		move_type(relocation, &btf_array(type)->type);
		move_type(relocation, &btf_array(type)->index_type);
	} else if (!has_items && !btf_is_int(type) && !btf_is_float(type)) {
		move_type(relocation, &type->type);
	}
	if ((has_items || btf_is_func_proto(type)) && btf_vlen(type))
		move_items(relocation, type, size);
}

struct btf_file *btf_file_relocate(const struct btf_file *module, struct btf_file *kernel)
{
	struct relocation relocation = { .module = module, .kernel = kernel };
	buffer_repeat(&relocation.records, 0, sizeof(struct btf_header));
	for (uint32_t id = module->first_id; id < module->end_id; id++)
		move_record(&relocation, btf_file_type(module, id));

	uint32_t records_size = (uint32_t)(relocation.records.length - sizeof(struct btf_header));
	struct btf_header header = { .magic = BTF_MAGIC,
				     .version = BTF_VERSION,
				     .hdr_len = sizeof(header),
				     .type_len = records_size,
				     .str_off = records_size,
				     .str_len = (uint32_t)relocation.names.length };
	memcpy(relocation.records.bytes, &header, sizeof(header));
	buffer_append(&relocation.records, buffer_text(&relocation.names), relocation.names.length);
	buffer_release(&relocation.names);
	size_t size = relocation.records.length;
	return btf_file_parse(module->arena, buffer_finish(&relocation.records, module->arena),
			      size, kernel);
}
