/* meaning.c - what the name at a place stands for: its description, and where it is defined. */
#include "translator/authoring/comments.h"
#include "translator/language_server/positions.h"
#include "translator/language_server/requests.h"
#include "translator/syntax/source.h"
#include "translator/syntax/tokens.h"

#include <ctype.h>

struct meaning {
	const struct source *source;
	const struct topic *topic;
	const struct definition *definition;
};

struct meaning_list {
	VECTOR_FIELDS(struct meaning);
};

static const char *word_of(const struct analysis *analysis, const struct cursor *cursor)
{
	return arena_copy(analysis->arena, cursor->word, (size_t)(cursor->word_end - cursor->word));
}

static void add_meanings(struct arena *arena, const struct source *source,
			 enum definition_kind kind, const char *name, struct meaning_list *meanings)
{
	struct topic_list topics = read_topics(arena, source);
	VECTOR_EACH (topic, topics)
		VECTOR_EACH (definition, topic->definitions)
			if (definition->kind == kind && strcmp(definition->name, name) == 0 &&
			    (!definition->is_private || !source->is_library))
				VECTOR_PUSH(arena, *meanings,
					    (struct meaning){ source, topic, definition });
}

static void add_from_library(const struct analysis *analysis, enum definition_kind kind,
			     const char *name, struct meaning_list *meanings)
{
	struct arena *arena = analysis->arena;
	struct translation *translation = parse_quietly(analysis);
	if (kind == DEFINITION_MACRO) {
		const struct macro *macro = library_find_macro(translation, name);
		if (macro)
			add_meanings(arena, macro_source(macro), kind, name, meanings);
		return;
	}
	struct file_list files =
		kind == DEFINITION_ALIAS
			? library_find_aliases(translation,
					       arena_copy(arena, name, strcspn(name, ".")), "*")
			: library_find(translation, kind, name);
	VECTOR_EACH (file, files)
		add_meanings(arena, (*file)->source, kind, name, meanings);
}

/* The document's own definitions hide the library's. */
static struct meaning_list meanings_at(const struct analysis *analysis, const struct cursor *cursor)
{
	struct meaning_list meanings = { 0 };
	const char *name = word_of(analysis, cursor), *end = cursor->word_end;
	enum definition_kind kind = *name == '@' ? DEFINITION_MACRO : DEFINITION_GLOBAL;
	if (cursor->is_in_comment || cursor->string || !*name)
		return meanings;
	if (*name != '@' && cursor->point) {
		while (isalnum((unsigned char)*end) || *end == '_' || *end == '.')
			end++;
		name = arena_copy(analysis->arena, cursor->point, (size_t)(end - cursor->point));
		kind = DEFINITION_ALIAS;
	} else if (*name != '@' && (end[strspn(end, " \t")] == '(' ||
				    (cursor->declaration && *end == ':' && !cursor->points))) {
		kind = DEFINITION_FUNCTION;
	}
	add_meanings(analysis->arena, analysis->source, kind, name, &meanings);
	if (!meanings.count)
		add_from_library(analysis, kind, name, &meanings);
	return meanings;
}

static json_t *place_in(const struct analysis *analysis, const struct source *source,
			const char *start, size_t length)
{
	const char *uri = source == analysis->source ? analysis->uri
						     : uri_of_path(analysis->arena, source->name);
	return json_pack("{ss so}", "uri", uri, "range",
			 range_of(source->text, start, start + length));
}

/* A local variable is defined where it first occurs. */
json_t *find_definition(const struct analysis *analysis, const struct cursor *cursor)
{
	json_t *places = json_array();
	struct meaning_list meanings = meanings_at(analysis, cursor);
	VECTOR_EACH (meaning, meanings) {
		const struct definition *definition = meaning->definition;
		json_array_append_new(places,
				      place_in(analysis, meaning->source, definition->start,
					       strlen(definition->name) -
						       (definition->kind == DEFINITION_MACRO)));
	}
	if (meanings.count || !cursor->declaration || cursor->point || cursor->string ||
	    cursor->is_in_comment || *cursor->word_end == '(')
		return places;
	struct string_list uses = { 0 };
	struct string_list names =
		names_between(analysis->arena, cursor->declaration, cursor->word_end, &uses);
	for (size_t index = 0; index < names.count; index++)
		if (strcmp(names.items[index], word_of(analysis, cursor)) == 0)
			json_array_append_new(places, place_in(analysis, analysis->source,
							       uses.items[index],
							       strlen(names.items[index])));
	return places;
}

static void describe_variable(const struct variable *variable, struct buffer *text)
{
	buffer_printf(text, "```\n%s:%s", variable->name, value_type_name(variable->type));
	for (unsigned index = 0; index < variable->key_count; index++)
		buffer_printf(text, "%s%s", index ? ", " : " [",
			      value_type_name(variable->key_types[index]));
	buffer_append_text(text, variable->key_count ? "]\n```\n" : "\n```\n");
}

static bool describe_among(const struct variable_list *variables, const char *name,
			   struct buffer *text)
{
	VECTOR_EACH (variable, *variables)
		if (strcmp((*variable)->name, name) == 0 && (*variable)->type != TYPE_UNKNOWN) {
			describe_variable(*variable, text);
			return true;
		}
	return false;
}

static bool lies_around(const struct location *location, const struct analysis *analysis,
			const struct cursor *cursor)
{
	return location->source == analysis->source &&
	       text_at_location(location) >= cursor->declaration &&
	       text_at_location(location) <= cursor->place;
}

/* The type that elaboration gives a variable of the script's own. */
static void describe_inferred(const struct analysis *analysis, const struct cursor *cursor,
			      struct buffer *text)
{
	const char *name = word_of(analysis, cursor);
	struct translation *translation = parse_quietly(analysis);
	translation->settings->unoptimized = true;
	elaborate(translation);
	if (describe_among(&translation->scripts.items[0]->globals, name, text) ||
	    !cursor->declaration)
		return;
	VECTOR_EACH (function, translation->functions)
		if (lies_around((*function)->location, analysis, cursor) &&
		    (describe_among(&(*function)->parameters, name, text) ||
		     describe_among(&(*function)->locals, name, text)))
			return;
	VECTOR_EACH (handler, translation->handlers)
		if (lies_around((*handler)->location, analysis, cursor) &&
		    describe_among(&(*handler)->locals, name, text))
			return;
}

static void describe_visible(struct visible_list variables, const char *name, struct buffer *text)
{
	VECTOR_EACH (variable, variables)
		if (!text->length && strcmp(variable->name, name) == 0)
			buffer_printf(text, "```\n%s:%s\n```\n", name, variable->type_name);
}

static void describe_point(const struct analysis *analysis, const struct cursor *cursor,
			   struct buffer *text)
{
	const char *point =
		arena_copy(analysis->arena, cursor->point, strcspn(cursor->point, ",{=\n"));
	struct listed_points points = list_quietly(analysis, point, true);
	if (points.count > 1)
		buffer_printf(text, "It matches %zu points.\n", points.count);
	if (points.count != 1)
		return;
	buffer_printf(text, "```\n%s\n", points.items[0].name);
	VECTOR_EACH (variable, points.items[0].variables)
		buffer_printf(text, "    %s:%s\n", variable->name, variable->type_name);
	buffer_append_text(text, "```\n");
}

json_t *hover(const struct analysis *analysis, const struct cursor *cursor)
{
	struct buffer text = { 0 };
	const char *name = word_of(analysis, cursor);
	struct meaning_list meanings = meanings_at(analysis, cursor);
	if (cursor->is_in_comment || !*name || (cursor->string && !cursor->point))
		return json_null();
	bool is_variable =
		!cursor->point &&
		(!meanings.count || meanings.items[0].definition->kind == DEFINITION_GLOBAL);
	if (is_variable) {
		describe_visible(members_in_reach(analysis, cursor), name, &text);
		describe_visible(variables_in_reach(analysis, cursor), name, &text);
	}
	if (is_variable && !text.length)
		describe_inferred(analysis, cursor, &text);
	VECTOR_EACH (meaning, meanings) {
		if (!is_variable || !text.length)
			buffer_printf(&text, "```\n%s\n```\n", meaning->definition->head);
		if (meaning == &VECTOR_LAST(meanings) || meaning->topic != meaning[1].topic)
			buffer_printf(&text, "%s\n", meaning->topic->text);
	}
	if (cursor->point)
		describe_point(analysis, cursor, &text);
	const char *value = buffer_finish(&text, analysis->arena);
	if (!*value)
		return json_null();
	return json_pack("{s{ss so} so}", "contents", "kind", "markdown", "value",
			 json_of_text(value), "range",
			 range_of(analysis->source->text, cursor->word, cursor->word_end));
}
