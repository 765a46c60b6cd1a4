/* procfs.c - files through which other programs talk to a script, and its standard input. */
#include "translator/providers/run/providers.h"

#include <limits.h>

enum {
	LARGEST_REPLY = 1 << 30
};

/* Returns what is wrong with PATH as a file below the script's folder, or NULL. */
static const char *find_fault(const char *path)
{
	if (path[0] == '/')
		return "cannot start with '/'";
	for (const char *part = path;; part++) {
		size_t length = strcspn(part, "/");
		if (length == 0)
			return "cannot have an empty component";
		if (length > NAME_MAX)
			return "has too long a component";
		if (length <= 2 && strspn(part, ".") == length)
			return "cannot contain '.' or '..'";
		part += length;
		if (!*part)
			return NULL;
	}
}

static void resolve_file(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	const struct probe_point *point = resolution->point;
	const char *path = point_text(point, "procfs", "command");
	bool is_read = point_component_named(point, "read");
	int64_t mask = point_number(point, "umask", is_read ? 0044 : 0022);
	int64_t size = point_number(point, "maxsize", 0);
	if (find_fault(path)) {
		resolution_refuse(resolution, "a procfs path %s", find_fault(path));
		return;
	}
	if (point_component_named(point, "maxsize") && (size < 1 || size > LARGEST_REPLY)) {
		resolution_refuse(resolution, "maxsize must be from 1 to %d", LARGEST_REPLY);
		return;
	}
	if (mask < 0 || mask > 0777) {
		resolution_refuse(resolution, "umask must be from 0 to 0777");
		return;
	}

	struct site *site = resolution_add_site(resolution, &procfs_provider, &interpreted_context,
						point_spelling(arena, point));
	site->event.kind = is_read ? ATTACH_PROCFS_READ : ATTACH_PROCFS_WRITE;
	site->event.name = path;
	site->event.mode = (uint32_t)mask;
	site->event.size = (uint32_t)size;
	site_set_text(arena, site, "type", "procfs");
}

static enum lookup find_variable(struct site_query query, const char *name,
				 struct target_value *value, const char **why)
{
	if (strcmp(name, "$value") != 0)
		return LOOKUP_MISSING;
	if (query.site->event.kind == ATTACH_PROCFS_READ) {
		*why = "$value can only be assigned to in a procfs read probe";
		return LOOKUP_FAILED;
	}
	*value = (struct target_value){
		.form = TARGET_COMPUTED,
		.expression = build_intrinsic(query.builder, "event_text", NULL),
	};
	return LOOKUP_FOUND;
}

static struct visible_list list_variables(struct site_query query)
{
	struct visible_list list = { 0 };
	VECTOR_PUSH(query.builder.arena, list,
		    (struct visible_variable){ "$value", ROLE_OTHER, "string" });
	return list;
}

static struct expression *assign_variable(struct site_query query, const char *name,
					  enum operation operation, struct expression *value)
{
	if (strcmp(name, "$value") != 0 || query.site->event.kind != ATTACH_PROCFS_READ ||
	    (operation != OPERATOR_NONE && operation != OPERATOR_CONCATENATE))
		return NULL;
	return build_intrinsic(query.builder, "reply", value,
			       build_number(query.builder, operation == OPERATOR_CONCATENATE),
			       NULL);
}

#define FORMS(start) start ".read", start ".read.maxsize(number)", start ".write"

const struct provider procfs_provider = {
	.patterns = (const char *const[]){ FORMS("procfs"), FORMS("procfs.umask(number)"),
					   FORMS("procfs(string)"),
					   FORMS("procfs(string).umask(number)"), NULL },
	.resolve = resolve_file,
	.find_variable = find_variable,
	.list_variables = list_variables,
	.assign_variable = assign_variable,
};

static void resolve_input(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	struct site *site = resolution_add_site(resolution, &input_provider, &interpreted_context,
						point_spelling(arena, resolution->point));
	site->event.kind = point_component_named(resolution->point, "line")
				   ? ATTACH_INPUT_LINE
				   : ATTACH_INPUT_CHARACTER;
	site_set_text(arena, site, "type", "procfs");
}

/* The aliases input.char and input.line give $value its name. */
const struct provider input_provider = {
	.patterns = (const char *const[]){ "stdin.char", "stdin.line", NULL },
	.resolve = resolve_input,
	.find_variable = find_variable,
	.list_variables = list_variables,
};
