/* warnings.c - what is probably a slip in the user's script. */
#include "translator/elaborate/warnings.h"
#include "common/base/text.h"
#include "translator/elaborate/handlers.h"
#include "translator/elaborate/names.h"

static const char *suggest_variables(struct elaborator *elaborator, const struct unit *unit,
				     const char *name)
{
	if (!may_suggest(elaborator))
		return "";
	struct string_list names = global_names(elaborator);
	VECTOR_EACH (local, unit->locals)
		if ((*local)->facts->is_written && !starts_with((*local)->name, "__"))
			VECTOR_PUSH(elaborator->arena, names, (*local)->name);
	return similar_names(elaborator->arena, name, &names);
}

void hint_at_target_variable(struct elaborator *elaborator, const struct unit *unit,
			     const struct variable *local)
{
	struct site *site = unit->handler ? unit->handler->site : NULL;
	if (!site || !site->provider->list_variables || local->is_global ||
	    local->facts->is_written)
		return;
	struct site_query query = query_at(elaborator, site, local->location);
	struct site *entry = site->provider->entry_site ? site->provider->entry_site(query) : NULL;
	struct visible_list visible = site->provider->list_variables(
		entry ? query_at(elaborator, entry, local->location) : query);
	VECTOR_EACH (variable, visible)
		if (strcmp(variable->name + 1, local->name) == 0)
			diagnose_hint(
				elaborator->diagnostics, "%s; write %s",
				entry ? "a return probe lacks the variables of the entry's alias"
				      : "the probed code has a variable of that name",
				variable->name);
}

static void warn_of_unassigned_locals(struct elaborator *elaborator, const struct unit *unit,
				      struct table *warned)
{
	VECTOR_EACH (each, unit->locals) {
		const struct variable *local = *each;
		if (local->facts->is_written || !local->facts->is_needed ||
		    !is_in_script(local->location) || table_find_pointer(warned, local->location))
			continue;
		*table_insert_pointer(elaborator->arena, warned, local->location) = warned;
		diagnose_warning(elaborator->diagnostics, local->location,
				 "never-assigned local variable '%s'%s", local->name,
				 suggest_variables(elaborator, unit, local->name));
		hint_at_target_variable(elaborator, unit, local);
	}
}

static void warn_of_unassigned_globals(struct elaborator *elaborator)
{
	VECTOR_EACH (script, elaborator->translation->scripts)
		VECTOR_EACH (each, (*script)->globals) {
			const struct variable *global = *each;
			if (global->facts->is_read && !global->facts->is_written &&
			    !global->initial &&
			    !is_set_by_option(elaborator->settings, global->name))
				diagnose_warning(elaborator->diagnostics, global->location,
						 "never-assigned global variable '%s'",
						 global->name);
		}
}

static bool is_inert(const struct expression *expression)
{
	if (!is_literal(expression) && !names_variable(expression) &&
	    expression->kind != EXPRESSION_UNARY && expression->kind != EXPRESSION_BINARY)
		return false;
	if (VECTOR_ANY(each, expression->operands, !is_inert(*each)))
		return false;
	return expression->operation != OPERATOR_AND && expression->operation != OPERATOR_OR;
}

/* One body runs at many sites.  An assignment is idle only if it is so at all of them. */
struct idle_search {
	struct elaborator *elaborator;
	struct table useful;
	bool is_reporting;
};

static bool search_statement(struct statement *statement, void *data)
{
	struct idle_search *search = data;
	struct elaborator *elaborator = search->elaborator;
	const struct expression *expression = statement->expression;
	if (statement->kind != STATEMENT_EXPRESSION || !is_in_script(statement->location))
		return true;
	const struct variable *variable =
		is_update(expression) ? operand(expression, 0)->variable : NULL;
	bool is_idle = variable ? !variable->is_global && !variable->facts->is_read &&
					  !variable->facts->is_needed
				: is_inert(expression);
	if (!is_idle && !search->is_reporting)
		*table_insert_pointer(elaborator->arena, &search->useful, statement->location) =
			search;
	if (!is_idle || !search->is_reporting ||
	    table_find_pointer(&search->useful, statement->location))
		return true;
	if (variable)
		diagnose_warning(elaborator->diagnostics, expression->location,
				 "Eliding assignment to '%s'", variable->name);
	else
		diagnose_warning(elaborator->diagnostics, expression->location,
				 "Eliding side-effect-free expression");
	return true;
}

static void warn_of_idle_statements(struct elaborator *elaborator)
{
	struct idle_search search = { .elaborator = elaborator };
	for (int pass = 0; pass < 2; pass++, search.is_reporting = true)
		VECTOR_EACH (unit, elaborator->units)
			visit_statement((*unit)->body,
					&(struct visitor){ NULL, search_statement, &search });
}

static void warn_of_idle_probes(struct elaborator *elaborator)
{
	struct table useful = { 0 };
	VECTOR_EACH (unit, elaborator->handlers)
		if ((*unit)->is_live || ((*unit)->entry && (*unit)->entry->is_live))
			*table_insert_pointer(elaborator->arena, &useful, (*unit)->probe) = &useful;
	VECTOR_EACH (unit, elaborator->handlers) {
		const struct probe *probe = (*unit)->probe;
		if (table_find_pointer(&useful, probe) || !is_in_script(probe->location) ||
		    attachment_is((*unit)->handler->site->event.kind, TRAIT_NO_PROGRAM))
			continue;
		*table_insert_pointer(elaborator->arena, &useful, probe) = &useful;
		if (has_code(*unit))
			diagnose_warning(elaborator->diagnostics, probe->location,
					 "side-effect-free probe");
		else
			diagnose_warning(elaborator->diagnostics, probe->location,
					 "Probe '%s' has been elided",
					 probe->points.items[0]->components.items[0].name);
	}
}

void warn_of_unused_code(struct elaborator *elaborator)
{
	if (elaborator->diagnostics->hide_warnings)
		return;
	struct table warned = { 0 };
	VECTOR_EACH (unit, elaborator->units)
		warn_of_unassigned_locals(elaborator, *unit, &warned);
	warn_of_unassigned_globals(elaborator);
	if (elaborator->settings->unoptimized)
		return;
	warn_of_idle_statements(elaborator);
	warn_of_idle_probes(elaborator);
}
