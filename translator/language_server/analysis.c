#include "translator/language_server/analysis.h"

#include "translator/language_server/positions.h"
#include "translator/providers/list/providers.h"
#include "translator/syntax/source.h"

enum {
	ASSUMED_ARGUMENTS = 9,
	PROTOCOL_ERROR = 1,
	PROTOCOL_WARNING = 2,
};

struct findings {
	const struct analysis *analysis;
	json_t *list;
};

/* A script is written before its command line is, so it gets what that might give it. */
static struct translation *start(const struct analysis *analysis, diagnostic_receiver *receive,
				 void *data)
{
	struct arena *arena = analysis->arena;
	struct settings *settings = arena_copy(arena, analysis->settings, sizeof(*settings));
	settings->guru = true;
	settings->cache_folder = NULL;
	if (!settings->arguments.count) {
		settings->arguments = (struct string_list){ 0 };
		while (settings->arguments.count < ASSUMED_ARGUMENTS)
			VECTOR_PUSH(arena, settings->arguments, "1");
	}
	struct diagnostics *diagnostics = ARENA_NEW(arena, struct diagnostics);
	*diagnostics = (struct diagnostics){ .arena = arena, .receive = receive, .data = data };
	return translation_create(analysis->session, arena, settings, diagnostics);
}

struct translation *parse_quietly(const struct analysis *analysis)
{
	struct translation *translation = start(analysis, NULL, NULL);
	parse_script(translation, analysis->source);
	return translation;
}

struct listed_points list_quietly(const struct analysis *analysis, const char *points,
				  bool with_variables)
{
	const char *why, *text = arena_printf(analysis->arena, "probe %s {}", points);
	const struct source *source =
		source_from_text(analysis->arena, "<input>", text, strlen(text), &why);
	if (!source)
		return (struct listed_points){ 0 };
	struct translation *translation = start(analysis, NULL, NULL);
	translation->settings->listing = true;
	parse_script(translation, source);
	parse_script(translation, analysis->source);
	return list_probe_points(translation, with_variables);
}

static void add_hint(json_t *last, struct arena *arena, const char *hint)
{
	const char *message = json_string_value(json_object_get(last, "message"));
	if (message)
		json_object_set_new(last, "message",
				    json_of_text(arena_printf(arena, "%s\n%s", message, hint)));
}

/* What lies in a tapset shows at the macro that led there, or else at the start. */
static void add_finding(const struct diagnostics *diagnostics, const struct diagnostic *diagnostic)
{
	const struct findings *findings = diagnostics->data;
	const struct source *source = findings->analysis->source;
	const char *message = diagnostic->message;
	if (diagnostic->severity == SEVERITY_HINT) {
		add_hint(json_array_get(findings->list, json_array_size(findings->list) - 1),
			 diagnostics->arena, message);
		return;
	}
	const struct location *location = diagnostic->location;
	if (location && location->source != source)
		message = arena_printf(diagnostics->arena, "%s: %s", message,
				       location_describe(diagnostics->arena, location));
	while (location && location->source != source)
		location = location->expansion;
	const char *start = location ? text_at_location(location) : source->text;
	size_t length =
		location && location->text ? strnlen(location->text, strcspn(start, "\n")) : 0;
	json_array_append_new(findings->list,
			      json_pack("{so si ss so}", "range",
					range_of(source->text, start, start + length), "severity",
					diagnostic->severity == SEVERITY_WARNING ? PROTOCOL_WARNING
										 : PROTOCOL_ERROR,
					"source", "stap", "message", json_of_text(message)));
}

/* A file without probes is a tapset, and is checked whole. */
json_t *diagnose_document(const struct analysis *analysis)
{
	struct findings findings = { analysis, json_array() };
	struct translation *translation = start(analysis, add_finding, &findings);
	const struct diagnostics *diagnostics = translation->diagnostics;
	parse_script(translation, analysis->source);
	if (diagnostics->errors)
		return findings.list;
	if (!translation->scripts.items[0]->probes.count) {
		check_unused_code(translation);
		return findings.list;
	}
	elaborate(translation);
	if (!diagnostics->errors)
		place(translation);
	if (!diagnostics->errors)
		generate(translation, NULL);
	if (!diagnostics->errors) {
		translation = translation_create(analysis->session, analysis->arena,
						 translation->settings, translation->diagnostics);
		parse_script(translation, analysis->source);
		check_unused_code(translation);
	}
	return findings.list;
}
