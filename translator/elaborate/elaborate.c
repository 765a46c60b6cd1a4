/* elaborate.c - pass 2, step by step. */
#include "common/kernel/features.h"
#include "translator/elaborate/check.h"
#include "translator/elaborate/display.h"
#include "translator/elaborate/entry.h"
#include "translator/elaborate/expand.h"
#include "translator/elaborate/functions.h"
#include "translator/elaborate/handlers.h"
#include "translator/elaborate/infer.h"
#include "translator/elaborate/names.h"
#include "translator/elaborate/percentiles.h"
#include "translator/elaborate/points.h"
#include "translator/elaborate/prune.h"
#include "translator/elaborate/timing.h"
#include "translator/elaborate/warnings.h"
#include "translator/tree/print.h"

void elaborator_start(struct elaborator *elaborator, struct translation *translation)
{
	*elaborator = (struct elaborator){ .translation = translation,
					   .arena = translation->arena,
					   .diagnostics = translation->diagnostics,
					   .settings = translation->settings };
	declare_scripts(elaborator);
}

struct kernel_check {
	bool is_done;
};
TRANSLATION_STATE(struct kernel_check, kernel_check);

/* On such a kernel much else would be missing, each with a message of its own. */
static void check_kernel(struct elaborator *elaborator, const struct probe *probe,
			 const struct site *site)
{
	struct translation *translation = elaborator->translation;
	if (!attachment_is(site->event.kind, TRAIT_IN_KERNEL) || kernel_check(translation)->is_done)
		return;
	kernel_check(translation)->is_done = true;
	if (translation->settings->for_other_kernel || translation->session->is_passive ||
	    !kernel_is_too_old())
		return;
	diagnose_error(translation->diagnostics, probe->location, KERNEL_TOO_OLD);
	elaborator->is_too_large = true;
}

static void add_handlers_of_new_files(struct elaborator *elaborator)
{
	while (elaborator->files_resolved < elaborator->files.count) {
		const struct scope *scope = elaborator->files.items[elaborator->files_resolved++];
		VECTOR_EACH (probe, scope->file->probes) {
			struct match_list matches = match_probe(elaborator, *probe, false);
			VECTOR_EACH (match, matches) {
				check_kernel(elaborator, *probe, match->site);
				if (!elaborator->is_too_large)
					add_handler(elaborator, *probe, match);
			}
		}
	}
}

/* Returns false if the script is past a limit. */
static bool gather_code(struct elaborator *elaborator)
{
	while (elaborator->files_resolved < elaborator->files.count) {
		add_handlers_of_new_files(elaborator);
		if (elaborator->is_too_large)
			return false;
		expand_units(elaborator);
		mark_live_code(elaborator);
	}
	return !elaborator->is_too_large;
}

bool is_set_by_option(const struct settings *settings, const char *name)
{
	size_t length = strlen(name);
	return VECTOR_ANY(assignment, settings->assignments,
			  strncmp(*assignment, name, length) == 0 && (*assignment)[length] == '=');
}

/* -G may name a global that no live code uses. */
static void list_option_globals(struct elaborator *elaborator)
{
	struct translation *translation = elaborator->translation;
	VECTOR_EACH (script, translation->scripts)
		VECTOR_EACH (global, (*script)->globals)
			if (!(*global)->facts->is_listed &&
			    is_set_by_option(elaborator->settings, (*global)->name)) {
				(*global)->type = TYPE_STRING;
				VECTOR_PUSH(elaborator->arena, translation->globals, *global);
			}
}

/* A script whose code has no effect is still checked and run; one without any code does not. */
static void keep_one_handler(struct elaborator *elaborator)
{
	struct unit *first = NULL;
	VECTOR_EACH (unit, elaborator->handlers) {
		if ((*unit)->is_live)
			return;
		if (!first && has_code(*unit))
			first = *unit;
	}
	if (!first)
		return;
	VECTOR_EACH (local, first->locals)
		if ((*local)->facts->is_read && is_in_script((*local)->location))
			keep_variable(elaborator, *local);
	keep_unit(elaborator, first);
	mark_live_code(elaborator);
}

static void list_handlers(struct elaborator *elaborator)
{
	struct translation *translation = elaborator->translation;
	VECTOR_EACH (unit, elaborator->handlers) {
		const struct unit *entry = (*unit)->entry;
		if (entry && entry->is_live)
			VECTOR_PUSH(elaborator->arena, translation->handlers, entry->handler);
		if ((*unit)->is_live)
			VECTOR_PUSH(elaborator->arena, translation->handlers, (*unit)->handler);
	}
}

void elaborate(struct translation *translation)
{
	struct elaborator elaborator;
	elaborator_start(&elaborator, translation);
	if (!gather_code(&elaborator))
		return;
	warn_of_unused_code(&elaborator);
	keep_one_handler(&elaborator);
	remove_dead_code(&elaborator);
	list_option_globals(&elaborator);
	report_unresolved(&elaborator);
	infer_types(&elaborator);
	check_units(&elaborator);
	if (translation->diagnostics->errors)
		return;
	store_entry_values(&elaborator);
	size_t written_handlers = elaborator.handlers.count;
	if (!translation->settings->hide_unread_globals)
		display_unread_globals(&elaborator);
	if (translation->settings->timing)
		time_handlers(&elaborator, written_handlers);
	list_handlers(&elaborator);
	expand_percentiles(translation);
	if (!translation->handlers.count)
		diagnose_error(translation->diagnostics, NULL, "no probes found");
	for (const struct provider *const *provider = translation->providers; *provider; provider++)
		if ((*provider)->finish)
			(*provider)->finish(translation);
}

static void probe_own_aliases(struct arena *arena, struct script_file *script)
{
	VECTOR_EACH (alias, script->aliases)
		VECTOR_EACH (name, (*alias)->names) {
			struct probe *probe = ARENA_NEW(arena, struct probe);
			probe->location = (*alias)->location;
			probe->body = build_block((struct builder){ arena, probe->location }, NULL);
			VECTOR_PUSH(arena, probe->points, *name);
			VECTOR_PUSH(arena, script->probes, probe);
		}
}

static void keep_unused_functions(struct elaborator *elaborator, const struct script_file *file)
{
	VECTOR_EACH (definition, file->functions)
		for (const struct function *function = call_if_unused(elaborator, *definition);
		     function; function = function->next_overload)
			keep_unit(elaborator, function->facts->unit);
	expand_units(elaborator);
	mark_live_code(elaborator);
}

void check_unused_code(struct translation *translation)
{
	struct settings *settings =
		arena_copy(translation->arena, translation->settings, sizeof(*settings));
	settings->unoptimized = true;
	translation->settings = settings;
	VECTOR_EACH (script, translation->scripts)
		probe_own_aliases(translation->arena, *script);
	struct elaborator elaborator;
	elaborator_start(&elaborator, translation);
	elaborator.checks_unused_code = true;
	for (size_t index = 0; gather_code(&elaborator) && index < elaborator.files.count; index++)
		if (!elaborator.files.items[index]->file->source->is_built_in)
			keep_unused_functions(&elaborator, elaborator.files.items[index]->file);
	if (elaborator.is_too_large)
		return;
	remove_dead_code(&elaborator);
	report_unresolved(&elaborator);
	infer_types(&elaborator);
	check_units(&elaborator);
}

static void print_declaration(struct buffer *out, const struct variable *variable)
{
	buffer_printf(out, "%s:%s", variable->name, value_type_name(variable->type));
	for (unsigned index = 0; index < variable->key_count; index++)
		buffer_printf(out, "%s%s", index ? ", " : " [",
			      value_type_name(variable->key_types[index]));
	if (variable->key_count)
		buffer_append_text(out, "]");
	if (variable->initial) {
		buffer_append_text(out, " = ");
		print_expression(out, variable->initial);
	}
}

static void print_code(struct buffer *out, const struct variable_list *locals,
		       const struct statement *body)
{
	if (locals->count)
		buffer_append_text(out, "  # locals\n");
	VECTOR_EACH (local, *locals) {
		buffer_append_text(out, "  ");
		print_declaration(out, *local);
		buffer_append_text(out, "\n");
	}
	print_statement(out, body, 0);
	if (out->bytes[out->length - 1] != '\n')
		buffer_append_text(out, "\n");
}

static void print_elaborated_function(struct buffer *out, const struct function *function)
{
	buffer_printf(out, "%s:%s (", function->name, value_type_name(function->type));
	VECTOR_EACH (parameter, function->parameters) {
		if (parameter != function->parameters.items)
			buffer_append_text(out, ", ");
		print_declaration(out, *parameter);
	}
	buffer_append_text(out, ")\n");
	print_code(out, &function->locals, function->body);
}

void print_elaborated(const struct translation *translation, FILE *stream)
{
	struct buffer out = { 0 };
	if (translation->globals.count)
		buffer_append_text(&out, "# globals\n");
	VECTOR_EACH (global, translation->globals) {
		print_declaration(&out, *global);
		buffer_append_text(&out, "\n");
	}
	if (translation->functions.count)
		buffer_append_text(&out, "# functions\n");
	VECTOR_EACH (function, translation->functions)
		print_elaborated_function(&out, *function);
	buffer_append_text(&out, "# probes\n");
	VECTOR_EACH (handler, translation->handlers) {
		const struct site *site = (*handler)->site;
		const struct site_property *written = site_property_named(site, "written");
		buffer_printf(&out, "%s /* <- %s */\n", site->point, written->text);
		print_code(&out, &(*handler)->locals, (*handler)->body);
	}
	fwrite(out.bytes, 1, out.length, stream);
	buffer_release(&out);
}
