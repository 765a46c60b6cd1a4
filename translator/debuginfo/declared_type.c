#include "translator/debuginfo/declared_type.h"
#include "common/base/text.h"

#include <stdlib.h>

struct declared {
	struct debug_type type;
	struct translation *translation;
	const char *target; /* the spelling of what it points to */
};

/* A negative size is a signed type's. */
static const struct {
	int size;
	const char *names;
} integers[] = {
	{ -1, ",char,signed char,s8,__s8,int8_t," },
	{ 1, ",unsigned char,u8,__u8,uint8_t,u_int8_t,u_char,bool,_Bool," },
	{ -2, ",short,short int,s16,__s16,int16_t," },
	{ 2, ",unsigned short,short unsigned int,u16,__u16,uint16_t,u_int16_t,umode_t," },
	{ -4, ",int,signed,signed int,s32,__s32,int32_t,pid_t," },
	{ 4, ",unsigned,unsigned int,u32,__u32,uint32_t,u_int32_t,uid_t,gid_t," },
	{ -8, ",long,long int,long long,long long int,s64,__s64,int64_t,ssize_t,loff_t,intptr_t," },
	{ 8, ",unsigned long,long unsigned int,unsigned long long,long long unsigned int,u64,__u64,"
	     "uint64_t,u_int64_t,size_t,uintptr_t," },
};

static struct debug_type *find_nothing(struct debug_module *module, const char *name)
{
	(void)module, (void)name;
	return NULL;
}

static struct declared *make_type(struct translation *translation, enum debug_kind kind,
				  const char *name, uint64_t size)
{
	struct arena *arena = translation->arena;
	struct declared *made = ARENA_NEW(arena, struct declared);
	made->translation = translation;
	made->type.kind = kind;
	made->type.name = name;
	made->type.size = size;
	made->type.identity = made;
	made->type.module = ARENA_NEW(arena, struct debug_module);
	made->type.module->name = "kernel";
	made->type.module->find_type = find_nothing;
	return made;
}

struct debug_type *declared_integer(struct translation *translation, const char *name)
{
	const char *word = arena_printf(translation->arena, ",%s,", name);
	for (size_t index = 0; index < ARRAY_LENGTH(integers) && !strchr(name, ','); index++) {
		if (!strstr(integers[index].names, word))
			continue;
		int size = integers[index].size;
		struct debug_type *type =
			&make_type(translation, DEBUG_INTEGER, name, (uint64_t)abs(size))->type;
		type->is_signed = size < 0;
		type->is_character = abs(size) == 1 && !strstr(name, "ool");
		type->identity = &integers[index];
		return type;
	}
	return NULL;
}

struct debug_type *declared_opaque(struct translation *translation, const char *name)
{
	struct debug_type *type = &make_type(translation, DEBUG_STRUCT, name, 0)->type;
	type->is_incomplete = true;
	return type;
}

static void expand_pointer(struct debug_type *type)
{
	struct declared *pointer = (struct declared *)type;
	type->target = declared_type(pointer->translation, pointer->target);
	if (!type->target)
		type->target = declared_opaque(pointer->translation, pointer->target);
}

static struct debug_type *make_pointer(struct translation *translation, const char *spelling,
				       const char *target)
{
	struct declared *made = make_type(translation, DEBUG_POINTER, spelling, sizeof(uint64_t));
	made->target = target;
	made->type.expand = expand_pointer;
	return &made->type;
}

static struct debug_type *make_array(struct translation *translation, const char *spelling,
				     const char *bracket)
{
	const char *held = arena_copy(translation->arena, spelling, (size_t)(bracket - spelling));
	struct debug_type *element = declared_type(translation, held);
	if (!element)
		return NULL;
	uint64_t count = strtoull(bracket + 1, NULL, 10);
	struct debug_type *type =
		&make_type(translation, DEBUG_ARRAY, spelling, count * element->size)->type;
	type->target = element;
	type->element_count = count;
	return type;
}

static const char *without_qualifiers(struct arena *arena, const char *spelling)
{
	if (starts_with(spelling, "const "))
		spelling += strlen("const ");
	char *bare = arena_string(arena, spelling);
	while (ends_with(bare, " ") || ends_with(bare, " const"))
		*strrchr(bare, ' ') = 0;
	return bare;
}

static struct debug_type *parse_type(struct translation *translation, const char *spelling)
{
	const char *bare = without_qualifiers(translation->arena, spelling);
	size_t length = strlen(bare);
	if (ends_with(bare, "*"))
		return make_pointer(translation, spelling,
				    arena_copy(translation->arena, bare, length - 1));
	if (ends_with(bare, "]") && strchr(bare, '['))
		return make_array(translation, bare, strrchr(bare, '['));
	if (strcmp(bare, "void") == 0)
		return &make_type(translation, DEBUG_VOID, spelling, 0)->type;
	struct debug_type *integer = declared_integer(translation, bare);
	if (integer)
		return integer;
	const char *why;
	struct debug_module *kernel = debug_module_open(translation, "kernel", &why);
	return kernel ? kernel->find_type(kernel, bare) : NULL;
}

enum {
	LONGEST_SPELLING = 240
};

TRANSLATION_STATE_BY_KEY(struct debug_type *, known_type);

struct debug_type *declared_type(struct translation *translation, const char *spelling)
{
	if (strlen(spelling) > LONGEST_SPELLING)
		return NULL;
	struct debug_type *type = *known_type(translation, spelling);
	if (!type) {
		type = parse_type(translation, spelling);
		*known_type(translation, spelling) = type;
	}
	return type;
}
