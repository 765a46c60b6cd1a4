/* listing.c - -l and -L. */
#include "common/base/text.h"
#include "translator/elaborate/expand.h"
#include "translator/elaborate/handlers.h"
#include "translator/elaborate/infer.h"
#include "translator/elaborate/points.h"
#include "translator/elaborate/prune.h"

#include <stdlib.h>

struct listed {
	struct point_match match;
	struct unit *unit; /* NULL unless the match came through an alias */
};

struct listing {
	VECTOR_FIELDS(struct listed);
};

static int compare_listed(const void *left, const void *right)
{
	return strcmp(((const struct listed *)left)->match.written,
		      ((const struct listed *)right)->match.written);
}

static bool is_offered(const struct variable *local)
{
	return local->facts->is_written && !starts_with(local->name, "__");
}

static bool withdraw_if_unresolved(struct expression *expression, void *data)
{
	(void)data;
	if (expression->kind == EXPRESSION_ASSIGN && find_unresolved(expression))
		operand(expression, 0)->variable->facts->is_untyped = true;
	return true;
}

/* Elaborates the aliases as if a script read all of their variables, and keeps quiet about it. */
static void type_alias_variables(struct elaborator *elaborator)
{
	struct diagnostics quiet = { .arena = elaborator->arena };
	struct diagnostics *diagnostics = elaborator->diagnostics;
	elaborator->diagnostics = elaborator->translation->diagnostics = &quiet;
	expand_units(elaborator);
	VECTOR_EACH (unit, elaborator->handlers) {
		keep_unit(elaborator, *unit);
		VECTOR_EACH (local, (*unit)->locals)
			keep_variable(elaborator, *local);
	}
	mark_live_code(elaborator);
	remove_dead_code(elaborator);
	infer_types(elaborator);
	VECTOR_EACH (unit, elaborator->handlers)
		visit_statement((*unit)->body,
				&(struct visitor){ withdraw_if_unresolved, NULL, NULL });
	elaborator->diagnostics = elaborator->translation->diagnostics = diagnostics;
}

static struct visible_list variables_of(struct elaborator *elaborator, const struct listed *listed)
{
	struct arena *arena = elaborator->arena;
	struct visible_list variables = { 0 };
	if (listed->unit)
		VECTOR_EACH (local, listed->unit->locals)
			if (is_offered(*local) && (*local)->type && !(*local)->facts->is_untyped)
				VECTOR_PUSH(arena, variables,
					    (struct visible_variable){
						    (*local)->name, ROLE_OTHER,
						    value_type_name((*local)->type) });
	struct site *site = listed->match.site;
	if (!site->provider->list_variables)
		return variables;
	struct visible_list visible = site->provider->list_variables(
		query_at(elaborator, site, listed->match.innermost->point->location));
	VECTOR_EACH (variable, visible)
		VECTOR_PUSH(arena, variables, *variable);
	return variables;
}

void keep_common_variables(struct visible_list *common, const struct visible_list *others)
{
	size_t kept = 0;
	VECTOR_EACH (variable, *common)
		VECTOR_EACH (other, *others)
			if (strcmp(variable->name, other->name) == 0 &&
			    strcmp(variable->type_name, other->type_name) == 0) {
				common->items[kept++] = *variable;
				break;
			}
	common->count = kept;
}

static struct visible_list common_variables(struct elaborator *elaborator,
					    const struct listed *first, size_t count)
{
	struct visible_list common = variables_of(elaborator, first);
	for (size_t index = 1; index < count; index++) {
		struct visible_list others = variables_of(elaborator, &first[index]);
		keep_common_variables(&common, &others);
	}
	return common;
}

static void add_matches(struct elaborator *elaborator, struct listing *listing,
			const struct probe *probe, bool with_variables)
{
	struct match_list matches = match_probe(elaborator, probe, true);
	if (!matches.count && elaborator->settings->verbosity)
		match_probe(elaborator, probe, false); /* to say why */
	VECTOR_EACH (match, matches) {
		struct listed listed = { *match, NULL };
		if (with_variables && match->innermost->alias)
			listed.unit = add_handler(elaborator, probe, match);
		VECTOR_PUSH(elaborator->arena, *listing, listed);
	}
}

struct listed_points list_probe_points(struct translation *translation, bool with_variables)
{
	struct listed_points points = { 0 };
	struct elaborator elaborator;
	elaborator_start(&elaborator, translation);
	struct listing listing = { 0 };
	/* Those of -E only lend their aliases. */
	VECTOR_EACH (probe, translation->scripts.items[0]->probes)
		add_matches(&elaborator, &listing, *probe, with_variables);
	if (!listing.count || elaborator.is_too_large)
		return points;
	type_alias_variables(&elaborator);

	VECTOR_SORT(listing, compare_listed);
	for (size_t first = 0, end = 0; first < listing.count; first = end) {
		while (end < listing.count &&
		       compare_listed(&listing.items[first], &listing.items[end]) == 0)
			end++;
		struct listed_point point = { .name = listing.items[first].match.written };
		if (with_variables)
			point.variables =
				common_variables(&elaborator, &listing.items[first], end - first);
		VECTOR_PUSH(translation->arena, points, point);
	}
	return points;
}
