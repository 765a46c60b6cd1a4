#include "translator/authoring/types.h"

#include "common/base/buffer.h"
#include "translator/debuginfo/dwarf/user_files.h"

#include <inttypes.h>

enum {
	DEEPEST_NESTING = 32, /* damaged debug information may have a type contain itself */
	COMMENT_COLUMN = 56,
};

static struct debug_type *find_in(struct translation *translation, const char *where,
				  const char *name, const char **why)
{
	const char *fault = NULL;
	struct debug_module *module = debug_module_open(translation, where, &fault);
	struct debug_type *type = module ? module->find_type(module, name) : NULL;
	if (type && !debug_type_expand(type)->is_incomplete)
		return type;
	fault = module ? module->absence : fault;
	if (!fault)
		fault = arena_printf(translation->arena, "%s defines no type '%s'", where, name);
	*why = *why ? arena_printf(translation->arena, "%s; %s", *why, fault) : fault;
	return NULL;
}

struct debug_type *find_named_type(struct translation *translation, const char *name,
				   const char **why)
{
	const struct settings *settings = translation->settings;
	const char *at = strchr(name, '@');
	struct debug_type *type = NULL;
	*why = NULL;
	if (at)
		return find_in(translation, at + 1,
			       arena_copy(translation->arena, name, (size_t)(at - name)), why);
	if (settings->command || settings->target_pid) {
		const struct elf_file *program = user_file_of_target(translation, why);
		if (!program)
			return NULL;
		type = find_in(translation, program->name, name, why);
	}
	return type ? type : find_in(translation, "kernel", name, why);
}

static void print_place(const struct debug_member *member, uint64_t bit_offset, int column,
			FILE *stream)
{
	fprintf(stream, "%*s /* offset %" PRIu64,
		column < COMMENT_COLUMN ? COMMENT_COLUMN - column : 0, "", bit_offset / 8);
	if (member->bit_size)
		fprintf(stream, ", bit %" PRIu64 " */\n", bit_offset % 8);
	else
		fprintf(stream, ", size %" PRIu64 " */\n", member->type->size);
}

static int print_declaration(struct debug_type *type, const char *name, FILE *stream)
{
	struct buffer sizes = { 0 };
	for (int depth = 0; type->kind == DEBUG_ARRAY && depth < DEEPEST_NESTING;
	     depth++, type = type->target)
		buffer_printf(&sizes, "[%.0" PRIu64 "]", debug_type_expand(type)->element_count);
	int width = fprintf(stream, "%s %s%s", type->name, name, buffer_text(&sizes));
	buffer_release(&sizes);
	return width;
}

static void print_members(struct debug_type *type, uint64_t bit_offset, int depth, FILE *stream)
{
	VECTOR_EACH (member, debug_type_expand(type)->members) {
		const char *spelling = member->type->name;
		if (!member->name && member->type->kind != DEBUG_STRUCT &&
		    member->type->kind != DEBUG_UNION)
			continue;
		int column = fprintf(stream, "%*s", 4 * depth, "");
		if (member->name)
			column += print_declaration(member->type, member->name, stream);
		else
			column += fprintf(stream, "%.*s{", (int)strcspn(spelling, "{"), spelling);
		if (member->bit_size)
			column += fprintf(stream, " : %u", member->bit_size);
		column += fprintf(stream, "%s", member->name ? ";" : "");
		print_place(member, bit_offset + member->bit_offset, column, stream);
		if (member->name)
			continue;
		if (depth < DEEPEST_NESTING)
			print_members(member->type, bit_offset + member->bit_offset, depth + 1,
				      stream);
		fprintf(stream, "%*s};\n", 4 * depth, "");
	}
}

void print_type(struct debug_type *type, FILE *stream)
{
	bool has_members = type->kind == DEBUG_STRUCT || type->kind == DEBUG_UNION;
	fprintf(stream, "%s%s /* size %" PRIu64 " */\n", type->name, has_members ? " {" : ";",
		type->size);
	if (!has_members)
		return;
	print_members(type, 0, 1, stream);
	fputs("};\n", stream);
}
