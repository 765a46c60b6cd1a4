#include "translator/debuginfo/kernel/btf_types.h"

#include "translator/debuginfo/declared_type.h"

enum {
	DEEPEST_DECLARATOR = 32 /* only a corrupt file goes deeper */
};

struct btf_debug_type {
	struct debug_type type;
	const struct btf_type *record; /* behind typedefs, qualifiers and forward declarations */
};

static const char *spell_tag(const struct btf_file *file, const char *keyword,
			     const struct btf_type *type)
{
	const char *name = btf_file_name(file, type->name_off);
	return arena_printf(file->arena, "%s %s", keyword, *name ? name : "{...}");
}

static const char *spell(const struct btf_file *file, uint32_t id, unsigned depth)
{
	const struct btf_type *type = btf_file_type(file, id);
	const char *suffix = "";
	uint32_t inner = type->type;
	switch (depth < DEEPEST_DECLARATOR ? btf_kind(type) : BTF_KIND_UNKN) {
	case BTF_KIND_UNKN:
		return "void";
	case BTF_KIND_STRUCT:
		return spell_tag(file, "struct", type);
	case BTF_KIND_UNION:
		return spell_tag(file, "union", type);
	case BTF_KIND_FWD:
		return spell_tag(file, btf_kflag(type) ? "union" : "struct", type);
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return spell_tag(file, "enum", type);
	case BTF_KIND_PTR:
		suffix = "*";
		break;
	case BTF_KIND_ARRAY:
		inner = btf_array(type)->type;
		suffix = "[]";
		break;
	case BTF_KIND_FUNC_PROTO:
		suffix = "()";
		break;
	case BTF_KIND_CONST:
		suffix = " const";
		break;
	case BTF_KIND_VOLATILE:
		suffix = " volatile";
		break;
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
		break;
	default:
		return btf_file_name(file, type->name_off);
	}
	return arena_printf(file->arena, "%s%s", spell(file, inner, depth + 1), suffix);
}

static uint64_t size_of(const struct btf_file *file, const struct btf_type *type)
{
	uint64_t count = 1;
	for (unsigned depth = 0; btf_is_array(type) && depth < DEEPEST_DECLARATOR; depth++) {
		count *= btf_array(type)->nelems;
		type = btf_file_type(file, btf_file_bare_id(file, btf_array(type)->type));
	}
	if (btf_is_ptr(type))
		return count * sizeof(uint64_t);
	bool sized = btf_is_int(type) || btf_is_composite(type) || btf_is_any_enum(type) ||
		     btf_is_float(type);
	return sized ? count * type->size : 0;
}

/* The module's own type, or else the kernel's. */
static uint32_t find_id(struct btf_file *file, unsigned kind, const char *name)
{
	uint32_t id = btf_file_find(file, kind, name);
	return id || !file->base ? id : btf_file_find(file->base, kind, name);
}

static const struct btf_type *definition_of(struct btf_file *file, uint32_t id)
{
	const struct btf_type *type = btf_file_type(file, btf_file_bare_id(file, id));
	if (!btf_is_fwd(type))
		return type;
	id = find_id(file, btf_kflag(type) ? BTF_KIND_UNION : BTF_KIND_STRUCT,
		     btf_file_name(file, type->name_off));
	return id ? btf_file_type(file, id) : type;
}

static void expand_members(struct btf_module *module, struct debug_type *type,
			   const struct btf_type *record)
{
	for (unsigned index = 0; index < btf_vlen(record); index++) {
		const struct btf_member *member = &btf_members(record)[index];
		const char *name = btf_file_name(module->file, member->name_off);
		VECTOR_PUSH(module->file->arena, type->members,
			    (struct debug_member){
				    .name = *name ? name : NULL,
				    .type = btf_module_type(module, member->type),
				    .bit_offset = btf_member_bit_offset(record, index),
				    .bit_size = btf_member_bitfield_size(record, index),
			    });
	}
}

static void expand(struct debug_type *type)
{
	struct btf_module *module = (struct btf_module *)type->module;
	const struct btf_type *record = ((struct btf_debug_type *)type)->record;
	if (btf_is_ptr(record)) {
		type->target = btf_module_type(module, record->type);
	} else if (btf_is_array(record)) {
		type->target = btf_module_type(module, btf_array(record)->type);
		type->element_count = btf_array(record)->nelems;
	} else if (btf_is_composite(record)) {
		expand_members(module, type, record);
	}
	for (unsigned index = 0; btf_is_any_enum(record) && index < btf_vlen(record); index++) {
		struct debug_enumerator enumerator;
		enumerator.name =
			btf_file_enumerator(module->file, record, index, &enumerator.value);
		VECTOR_PUSH(module->file->arena, type->enumerators, enumerator);
	}
}

static enum debug_kind kind_of(const struct btf_type *record)
{
	switch (btf_kind(record)) {
	case BTF_KIND_INT:
		return DEBUG_INTEGER;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return DEBUG_ENUM;
	case BTF_KIND_FLOAT:
		return DEBUG_FLOAT;
	case BTF_KIND_PTR:
		return DEBUG_POINTER;
	case BTF_KIND_ARRAY:
		return DEBUG_ARRAY;
	case BTF_KIND_STRUCT:
		return DEBUG_STRUCT;
	case BTF_KIND_UNION:
		return DEBUG_UNION;
	case BTF_KIND_FWD:
		return btf_kflag(record) ? DEBUG_UNION : DEBUG_STRUCT;
	case BTF_KIND_FUNC_PROTO:
		return DEBUG_FUNCTION;
	default:
		return DEBUG_VOID;
	}
}

static struct debug_type *make_type(struct btf_module *module, uint32_t id)
{
	struct btf_file *file = module->file;
	const struct btf_type *record = definition_of(file, id);
	struct btf_debug_type *made = ARENA_NEW(file->arena, struct btf_debug_type);
	made->record = record;
	made->type = (struct debug_type){
		.kind = kind_of(record),
		.name = spell(file, id, 0),
		.size = size_of(file, record),
		.is_signed = btf_is_any_enum(record) && btf_kflag(record),
		.is_incomplete = btf_is_fwd(record),
		.module = &module->module,
		.identity = record,
		.expand = expand,
	};
	if (btf_is_int(record)) {
		made->type.is_signed = btf_int_encoding(record) & BTF_INT_SIGNED;
		made->type.is_character = strstr(btf_file_name(file, record->name_off), "char");
	}
	return &made->type;
}

struct debug_type *btf_module_type(struct btf_module *module, uint32_t id)
{
	if (module->base && id < module->file->first_id)
		module = module->base;
	void **place = table_insert(module->file->arena, &module->types, &id, sizeof(id));
	if (!*place)
		*place = make_type(module, id);
	return *place;
}

/* Where to look for a name, after each keyword. */
static const struct {
	const char *keyword;
	unsigned kind;
} namespaces[] = {
	{ "struct ", BTF_KIND_STRUCT },
	{ "union ", BTF_KIND_UNION },
	{ "enum ", BTF_KIND_ENUM },
	{ "enum ", BTF_KIND_ENUM64 },
	{ "", BTF_KIND_STRUCT },
	{ "", BTF_KIND_TYPEDEF },
	{ "", BTF_KIND_UNION },
	{ "", BTF_KIND_INT },
	{ "", BTF_KIND_ENUM },
	{ "", BTF_KIND_ENUM64 },
	{ "typedef ", BTF_KIND_TYPEDEF },
};

static struct debug_type *find_type(struct debug_module *debug_module, const char *name)
{
	struct btf_module *module = (struct btf_module *)debug_module;
	for (size_t index = 0; index < ARRAY_LENGTH(namespaces); index++) {
		size_t length = strlen(namespaces[index].keyword);
		if (strncmp(name, namespaces[index].keyword, length) != 0)
			continue;
		uint32_t id = find_id(module->file, namespaces[index].kind,
				      name + length + strspn(name + length, " "));
		if (id)
			return btf_module_type(module, id);
	}
	/* BTF lacks the typedefs that the kernel happens not to use. */
	return declared_integer(module->translation, name);
}

static bool find_enumerator(struct debug_module *debug_module, const char *name, int64_t *value)
{
	const struct btf_file *file = ((struct btf_module *)debug_module)->file;
	return btf_file_find_enumerator(file, name, value) ||
	       (file->base && btf_file_find_enumerator(file->base, name, value));
}

struct btf_module *btf_module_create(struct translation *translation, const char *name,
				     struct btf_file *file, struct btf_module *base)
{
	struct btf_module *module = ARENA_NEW(translation->arena, struct btf_module);
	module->module = (struct debug_module){
		.name = name,
		.space = SPACE_KERNEL,
		.find_type = find_type,
		.find_enumerator = find_enumerator,
	};
	module->translation = translation;
	module->file = file;
	module->base = base;
	return module;
}
