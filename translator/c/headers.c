#include "translator/c/headers.h"

#include "common/base/buffer.h"
#include "translator/c/parse.h"
#include "translator/c/preprocessor.h"
#include "translator/debuginfo/declared_type.h"

static struct debug_type *find_type(struct debug_module *module, const char *name)
{
	static const char *const keywords[] = { "", "struct ", "union ", "enum " };
	struct c_unit *unit = (struct c_unit *)module;
	const struct c_symbol *symbol = table_find_name(&unit->file_scope.names, name);
	if (symbol && symbol->kind == C_TYPE_NAME)
		return symbol->type;
	struct debug_type *type = NULL;
	for (size_t index = 0; index < ARRAY_LENGTH(keywords) && !type; index++)
		type = table_find_name(&unit->file_scope.tags,
				       arena_printf(unit->arena, "%s%s", keywords[index], name));
	const char *tag = strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name;
	const struct c_failure *failure = table_find_name(&unit->broken_names, tag);
	if (!failure || (type && !type->is_incomplete))
		return type ? type : declared_integer(unit->translation, name);
	type = c_incomplete(unit, DEBUG_STRUCT, arena_string(unit->arena, name));
	type->absence = arena_printf(unit->arena, "%s: %s", failure->message,
				     location_describe(unit->arena, failure->location));
	return type;
}

static bool find_enumerator(struct debug_module *module, const char *name, int64_t *value)
{
	const struct c_symbol *symbol =
		table_find_name(&((struct c_unit *)module)->file_scope.names, name);
	if (!symbol || symbol->kind != C_VALUE || symbol->node->kind != C_NUMBER)
		return false;
	*value = symbol->node->number;
	return true;
}

static void read_all(void *data)
{
	static const struct source list = { .name = "@cast", .text = "" };
	struct c_unit *unit = data;
	struct buffer text = { 0 };
	buffer_append_text(&text, "#include <predefined.h>\n");
	for (const char *name = unit->module.name; (name = strchr(name, '<')); name++)
		buffer_printf(&text, "#include \"%.*s\"\n", (int)strcspn(name + 1, ">"), name + 1);
	struct c_tokens tokens = c_scan(unit, buffer_finish(&text, unit->arena),
					(struct location){ &list, .line = 1 });
	c_parse_top_level(unit, c_preprocess(unit, tokens, false));
}

struct debug_module *c_read_headers(struct translation *translation, const char *where,
				    const char **why)
{
	struct c_unit *unit = c_unit_create(translation, false);
	unit->module.name = where;
	unit->module.find_type = find_type;
	unit->module.find_enumerator = find_enumerator;
	if (c_attempt(unit, read_all, unit))
		return &unit->module;
	const struct location *location = unit->failure.location;
	*why = arena_printf(unit->arena, "cannot read %s: %s", where, unit->failure.message);
	if (location->source->length)
		*why = arena_printf(unit->arena, "%s, at %s:%u", *why, location->source->name,
				    location->line);
	return NULL;
}
