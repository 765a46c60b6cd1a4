/* completion.c - what could be typed at a place. */
#include "common/base/text.h"
#include "translator/authoring/comments.h"
#include "translator/authoring/types.h"
#include "translator/language_server/positions.h"
#include "translator/language_server/requests.h"
#include "translator/providers/provider.h"
#include "translator/syntax/tokens.h"

enum {
	MOST_ITEMS = 2000,
	DEEPEST_NESTING = 32,
};

/* The protocol's numbers. */
enum item_kind {
	ITEM_FUNCTION = 3,
	ITEM_FIELD = 5,
	ITEM_VARIABLE = 6,
	ITEM_KEYWORD = 14,
	ITEM_EVENT = 23,
};

struct offers {
	const struct analysis *analysis;
	const char *typed; /* what each must start with */
	json_t *range;     /* of what is replaced */
	size_t kept;       /* how much of `typed` lies before that */
	struct table seen;
	json_t *items;
};

static void offer(struct offers *offers, enum item_kind kind, const char *label, const char *detail)
{
	const char *bare = label + (*label == '@');
	if (!starts_with(label, offers->typed) ||
	    (*bare == '_' && !strchr(offers->typed, '_') && kind != ITEM_FIELD) ||
	    json_array_size(offers->items) >= MOST_ITEMS)
		return;
	void **seen = table_insert_name(offers->analysis->arena, &offers->seen, label);
	if (*seen)
		return;
	*seen = offers;
	json_t *rest = json_of_text(label + offers->kept);
	json_array_append_new(offers->items,
			      json_pack("{so si so* sO s{sO so}}", "label", json_of_text(label),
					"kind", kind, "detail",
					detail ? json_of_text(detail) : NULL, "filterText", rest,
					"textEdit", "range", offers->range, "newText", rest));
}

static void offer_definitions(struct offers *offers, const struct source *source,
			      bool wants_aliases)
{
	struct topic_list topics = read_topics(offers->analysis->arena, source);
	VECTOR_EACH (topic, topics)
		VECTOR_EACH (definition, topic->definitions)
			if ((definition->kind == DEFINITION_ALIAS) == wants_aliases &&
			    (!definition->is_private || !source->is_library))
				offer(offers,
				      wants_aliases                           ? ITEM_EVENT
				      : definition->kind == DEFINITION_GLOBAL ? ITEM_VARIABLE
									      : ITEM_FUNCTION,
				      definition->name, definition->head);
}

/* PATTERN with the arguments that have been typed, up to the first that has not. */
static const char *fill_arguments(struct arena *arena, const char *pattern, const char *typed)
{
	struct buffer filled = { 0 };
	while (*pattern && (*pattern != '(' || *typed == '(')) {
		if (*pattern == '(' && (typed[1] == '"') == (pattern[1] == 's')) {
			const char *end = strstr(typed + 2, typed[1] == '"' ? "\")" : ")");
			end = end ? strchr(end, ')') + 1 : strchr(typed, '\0');
			buffer_append(&filled, typed, (size_t)(end - typed));
			typed = end;
			pattern = strchr(pattern, ')') + 1;
		} else {
			buffer_append(&filled, pattern++, 1);
			typed += *typed != '\0';
		}
	}
	return buffer_finish(&filled, arena);
}

static void offer_points(struct offers *offers)
{
	struct arena *arena = offers->analysis->arena;
	struct translation *translation = parse_quietly(offers->analysis);
	for (const struct provider *const *provider = translation->providers; *provider; provider++)
		for (const char *const *pattern = (*provider)->patterns; *pattern; pattern++)
			offer(offers, ITEM_EVENT, fill_arguments(arena, *pattern, offers->typed),
			      *pattern);
	offer_definitions(offers, offers->analysis->source, true);

	/* The aliases of a family show once its name is whole, as there are thousands. */
	struct string_list families = library_names(translation, DEFINITION_ALIAS);
	VECTOR_EACH (family, families)
		offer(offers, ITEM_EVENT, *family, NULL);
	const char *dot = strchr(offers->typed, '.');
	if (!dot)
		return;
	struct file_list files = library_find_aliases(
		translation, arena_copy(arena, offers->typed, (size_t)(dot - offers->typed)), "*");
	VECTOR_EACH (file, files)
		VECTOR_EACH (alias, (*file)->aliases)
			VECTOR_EACH (name, (*alias)->names)
				offer(offers, ITEM_EVENT, point_spelling(arena, *name), NULL);
}

/* Within the string of function("...") and its like, only the kernel or the program knows. */
static void offer_places(struct offers *offers, const struct cursor *cursor)
{
	struct arena *arena = offers->analysis->arena;
	const char *start =
		arena_copy(arena, cursor->point, (size_t)(cursor->place - cursor->point));
	struct listed_points points =
		list_quietly(offers->analysis, arena_printf(arena, "%s*\")", start), false);
	VECTOR_EACH (point, points) {
		const char *end = strrchr(point->name, '"');
		const char *name =
			end ? memrchr(point->name, '"', (size_t)(end - point->name)) : NULL;
		if (!name)
			continue;
		name = arena_copy(arena, name + 1, strcspn(name + 1, "\"@"));
		offer(offers, ITEM_EVENT, name, point->name);
		if (strchr(name, ':') && !strstr(name, "::"))
			offer(offers, ITEM_EVENT, strchr(name, ':') + 1, point->name);
	}
}

struct visible_list variables_in_reach(const struct analysis *analysis, const struct cursor *cursor)
{
	struct listed_points points = { 0 };
	if (cursor->points)
		points = list_quietly(analysis, cursor->points, true);
	VECTOR_EACH (point, points)
		keep_common_variables(&points.items[0].variables, &point->variables);
	return points.count ? points.items[0].variables : (struct visible_list){ 0 };
}

static void add_members(struct arena *arena, struct debug_type *type, int depth,
			struct visible_list *members)
{
	VECTOR_EACH (member, debug_type_expand(type)->members)
		if (member->name)
			VECTOR_PUSH(arena, *members,
				    (struct visible_variable){ member->name, ROLE_OTHER,
							       member->type->name });
		else if (depth < DEEPEST_NESTING)
			add_members(arena, member->type, depth + 1, members);
}

static struct visible_list members_of(const struct analysis *analysis, const struct cursor *cursor,
				      const char *type_name)
{
	struct arena *arena = analysis->arena;
	struct visible_list members = { 0 };
	const char *why, *name = arena_copy(arena, type_name, strcspn(type_name, "*&["));
	const char *path = strstr(cursor->points, "process(\"");
	for (char *qualifier;
	     (qualifier = strstr(name, " const")) || (qualifier = strstr(name, "const "));)
		memmove(qualifier, qualifier + strlen("const "),
			strlen(qualifier + strlen("const ")) + 1);
	if (path) {
		path += strlen("process(\"");
		name = arena_printf(arena, "%s@%.*s", name, (int)strcspn(path, "\""), path);
	}
	struct debug_type *type = find_named_type(parse_quietly(analysis), name, &why);
	if (type)
		add_members(arena, type->kind == DEBUG_POINTER ? type->target : type, 0, &members);
	return members;
}

/* The names that could stand where WORD starts, in a chain such as `$a->b->c`. */
static struct visible_list reach_of(const struct analysis *analysis, const struct cursor *cursor,
				    const char *word, int depth)
{
	const char *text = analysis->source->text;
	if (word - text < 2 || !starts_with(word - 2, "->"))
		return depth ? variables_in_reach(analysis, cursor) : (struct visible_list){ 0 };
	const char *before = start_of_word(text, word - 2);
	const char *name = arena_copy(analysis->arena, before, (size_t)(word - 2 - before));
	struct visible_list outer = depth < DEEPEST_NESTING
					    ? reach_of(analysis, cursor, before, depth + 1)
					    : (struct visible_list){ 0 };
	VECTOR_EACH (variable, outer)
		if (strcmp(variable->name, name) == 0)
			return members_of(analysis, cursor, variable->type_name);
	return (struct visible_list){ 0 };
}

struct visible_list members_in_reach(const struct analysis *analysis, const struct cursor *cursor)
{
	return reach_of(analysis, cursor, cursor->word, 0);
}

static void offer_library(struct offers *offers)
{
	static const char *const words[] = {
		"print",  "println",  "printf",  "printd",  "printdln",
		"sprint", "sprintln", "sprintf", "sprintd", "sprintdln"
	};
	struct translation *translation = parse_quietly(offers->analysis);
	for (size_t index = 0; index < ARRAY_LENGTH(words); index++)
		offer(offers, ITEM_FUNCTION, words[index], NULL);
	struct file_list files = library_files(translation);
	VECTOR_EACH (file, files)
		if (strstr((*file)->source->text, offers->typed))
			offer_definitions(offers, (*file)->source, false);
	struct string_list macros = library_names(translation, DEFINITION_MACRO);
	struct string_list operators = builtin_operators(translation->arena);
	VECTOR_EACH (name, macros)
		offer(offers, ITEM_FUNCTION, *name, NULL);
	VECTOR_EACH (name, operators)
		offer(offers, ITEM_KEYWORD, *name, NULL);
}

static void offer_names(struct offers *offers, const struct cursor *cursor)
{
	const struct analysis *analysis = offers->analysis;
	bool is_member =
		cursor->word - analysis->source->text >= 2 && starts_with(cursor->word - 2, "->");
	struct visible_list variables = is_member ? members_in_reach(analysis, cursor)
						  : variables_in_reach(analysis, cursor);
	VECTOR_EACH (variable, variables)
		offer(offers, is_member ? ITEM_FIELD : ITEM_VARIABLE, variable->name,
		      variable->type_name);
	if (is_member || *offers->typed == '$')
		return;
	for (const char *const *keyword = keywords; *keyword; keyword++)
		offer(offers, ITEM_KEYWORD, *keyword, NULL);
	if (!cursor->declaration)
		return;
	offer_definitions(offers, analysis->source, false);
	offer_library(offers);
	struct string_list places = { 0 };
	const char *start = cursor->points ? strstr(cursor->declaration, cursor->points) +
						     strlen(cursor->points)
					   : cursor->declaration;
	struct string_list names = names_between(analysis->arena, start, cursor->word, &places);
	VECTOR_EACH (name, names)
		offer(offers, ITEM_VARIABLE, *name, NULL);
}

json_t *complete(const struct analysis *analysis, const struct cursor *cursor)
{
	if (cursor->is_in_comment || (cursor->string && !cursor->point))
		return json_null();
	const char *start = cursor->string  ? cursor->string
			    : cursor->point ? cursor->point
					    : cursor->word;
	const char *replaced = cursor->string || cursor->word < start ? start : cursor->word;
	struct offers offers = {
		.analysis = analysis,
		.typed = arena_copy(analysis->arena, start, (size_t)(cursor->place - start)),
		.range = range_of(analysis->source->text, replaced, cursor->place),
		.kept = (size_t)(replaced - start),
		.items = json_array(),
	};
	if (cursor->string)
		offer_places(&offers, cursor);
	else if (cursor->point)
		offer_points(&offers);
	else
		offer_names(&offers, cursor);
	json_decref(offers.range);
	return json_pack("{sb so}", "isIncomplete", json_array_size(offers.items) >= MOST_ITEMS,
			 "items", offers.items);
}
