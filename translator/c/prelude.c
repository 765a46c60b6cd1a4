#include "translator/c/prelude.h"

#include "common/base/text.h"
#include "translator/architectures/architecture.h"
#include "translator/c/includes.h"
#include "translator/debuginfo/kernel/kernel.h"

#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>

static const char define[] = "#define ";

struct definition {
	const struct source *source;
	const char *start, *end;
	uint32_t line;
};

struct prelude {
	struct table macros, declarations; /* struct definition */
	/* The constants of the kernel's user interface, which the build sorts: see
	 * generate-constants. They are too many to index at each start. */
	const struct source *constants;
};

static void enter(struct c_unit *unit, struct definition *definition)
{
	const char *name = definition->start, *end;
	bool is_macro = *name == '#';
	if (is_macro) {
		name += strlen(define);
		end = name + strcspn(name, "( \t\n");
	} else {
		end = name + strcspn(name, "([{=;");
		bool is_tag = *end == '{';
		while (end > name && !is_word_character(end[-1]))
			end--;
		for (name = is_tag ? name : end;
		     name > definition->start && is_word_character(name[-1]);)
			name--;
	}
	*table_insert(unit->arena, is_macro ? &unit->prelude->macros : &unit->prelude->declarations,
		      name, (size_t)(end - name)) = definition;
}

static void index_file(struct c_unit *unit, const struct source *source)
{
	struct definition *last = NULL;
	uint32_t number = 1;
	for (const char *line = source->text; *line; number++) {
		if (isalpha((unsigned char)*line) || starts_with(line, define)) {
			last = ARENA_NEW(unit->arena, struct definition);
			*last = (struct definition){ source, line, line, number };
			enter(unit, last);
		}
		line = strchrnul(line, '\n');
		line += *line == '\n';
		if (last)
			last->end = line;
	}
}

static void add_file(struct c_unit *unit, const char *path)
{
	struct source *source = c_read_source(unit, arena_string(unit->arena, path));
	if (!source)
		return;
	source->is_library = source->is_built_in = true;
	if (strcmp(strrchr(path, '/'), "/sorted_constants.h") == 0)
		unit->prelude->constants = source;
	else
		index_file(unit, source);
}

static struct prelude *open_prelude(struct c_unit *unit)
{
	if (unit->prelude)
		return unit->prelude;
	unit->prelude = ARENA_NEW(unit->arena, struct prelude);
	VECTOR_EACH (folder, unit->translation->settings->tapset_folders[FOLDER_BUILT_IN]) {
		const char *path = arena_printf(unit->arena, "%s/c", *folder);
		DIR *entries = opendir(path);
		for (const struct dirent *entry; entries && (entry = readdir(entries));)
			if (fnmatch("*.h", entry->d_name, FNM_PERIOD) == 0)
				add_file(unit,
					 arena_printf(unit->arena, "%s/%s", path, entry->d_name));
		if (entries)
			closedir(entries);
		add_file(unit, arena_printf(unit->arena, "%s/%s/prelude.h", *folder, cpu_name));
	}
	return unit->prelude;
}

static struct c_tokens scan_definition(struct c_unit *unit, const struct definition *definition)
{
	if (!definition)
		return (struct c_tokens){ 0 };
	return c_scan(unit,
		      arena_copy(unit->arena, definition->start,
				 (size_t)(definition->end - definition->start)),
		      (struct location){ definition->source, definition->line, .column = 1 });
}

static struct c_tokens find_sorted(struct c_unit *unit, const char *name)
{
	const struct source *source = unit->prelude->constants;
	if (!source || !isupper((unsigned char)name[strspn(name, "_")]))
		return (struct c_tokens){ 0 };
	const char *wanted = arena_printf(unit->arena, "%s%s ", define, name);
	for (const char *low = source->text, *high = low + source->length; low < high;) {
		const char *line = low + (high - low) / 2;
		while (line > low && line[-1] != '\n')
			line--;
		const char *end = strchrnul(line, '\n');
		int order = strncmp(wanted, line, strlen(wanted));
		if (!order)
			return scan_definition(unit, &(struct definition){ source, line, end, 1 });
		if (order < 0)
			high = line;
		else
			low = end + 1;
	}
	return (struct c_tokens){ 0 };
}

/* As in the kernel's autoconf.h. */
static const char *configured(struct c_unit *unit, const char *name)
{
	static const char suffix[] = "_MODULE";
	const char *value = kernel_config_value(unit->translation, name);
	size_t stem = strlen(name) - strlen(suffix);
	if (!*value && strcmp(name + stem, suffix) == 0) {
		value = kernel_config_value(unit->translation, arena_copy(unit->arena, name, stem));
		return strcmp(value, "m") == 0 ? "1" : NULL;
	}
	if (!*value || strcmp(value, "m") == 0 || strcmp(value, "n") == 0)
		return NULL;
	if (strcmp(value, "y") == 0)
		return "1";
	bool is_number = isdigit((unsigned char)value[*value == '-']) &&
			 !value[strspn(value, "-x0123456789abcdefABCDEF")];
	return arena_printf(unit->arena, is_number ? "(%s)" : "\"%s\"", value);
}

/* Returns NULL unless NAME is about this very translation. */
static const char *setting(struct c_unit *unit, const char *name)
{
#define AS_LIMIT_ROW(field, spelling, initial, least, most) { spelling, settings->limits.field },
	const struct settings *settings = unit->translation->settings;
	const struct {
		const char *name;
		int64_t value;
	} numbers[] = { { "LINUX_VERSION_CODE", c_kernel_version(unit) },
			{ "MAXSTRINGLEN", settings->limits.text_size },
			LIMITS(AS_LIMIT_ROW) };
	for (size_t index = 0; index < ARRAY_LENGTH(numbers); index++)
		if (strcmp(name, numbers[index].name) == 0)
			return arena_printf(unit->arena, "%lld", (long long)numbers[index].value);
	if (strcmp(name, "UTS_RELEASE") == 0)
		return arena_printf(unit->arena, "\"%s\"", settings->kernel_release);
	return starts_with(name, "CONFIG_") ? configured(unit, name) : NULL;
}

struct c_tokens c_prelude_macro(struct c_unit *unit, const char *name)
{
	static const struct source made = { "<settings>", "", 0, true, true };
	const char *value = isupper((unsigned char)*name) ? setting(unit, name) : NULL;
	if (value)
		return c_scan(unit, arena_printf(unit->arena, "%s%s %s", define, name, value),
			      (struct location){ &made, .line = 1 });
	const struct definition *definition = table_find_name(&open_prelude(unit)->macros, name);
	return definition ? scan_definition(unit, definition) : find_sorted(unit, name);
}

struct c_tokens c_prelude_declaration(struct c_unit *unit, const char *name)
{
	return scan_definition(unit, table_find_name(&open_prelude(unit)->declarations, name));
}
