/* handlers.c - putting together the body that runs at one site. */
#include "translator/elaborate/handlers.h"
#include "translator/elaborate/names.h"

enum {
	MOST_NODES = 2500000
};

struct site_query query_at(const struct elaborator *elaborator, struct site *site,
			   const struct location *location)
{
	return (struct site_query){ elaborator->translation, site,
				    builder_at(elaborator, location) };
}

static bool count_expression(struct expression *expression, void *count)
{
	(void)expression;
	++*(size_t *)count;
	return true;
}

static bool count_statement(struct statement *statement, void *count)
{
	(void)statement;
	++*(size_t *)count;
	return true;
}

bool charge_size(struct elaborator *elaborator, struct statement *body)
{
	if (elaborator->is_too_large)
		return false;
	visit_statement(body, &(struct visitor){ count_expression, count_statement,
						 &elaborator->node_count });
	if (elaborator->node_count <= MOST_NODES)
		return true;
	elaborator->is_too_large = true;
	diagnose_error(elaborator->diagnostics, body->location,
		       "the handlers of all probed places have more than %d operations together",
		       MOST_NODES);
	diagnose_hint(elaborator->diagnostics, "narrow the wildcards, or move code to a function");
	return false;
}

static void append(struct elaborator *elaborator, struct unit *unit, struct statement *statement)
{
	VECTOR_PUSH(elaborator->arena, unit->body->statements, statement);
}

static void append_copy(struct elaborator *elaborator, struct unit *unit, struct statement *part)
{
	if (part && charge_size(elaborator, part))
		append(elaborator, unit, copy_statement(elaborator->arena, part));
}

static struct statement *build_next_unless(struct builder builder, struct expression *condition)
{
	return build_if(builder, build_unary(builder, OPERATOR_NOT, condition),
			build_statement(builder, STATEMENT_NEXT, NULL), NULL);
}

struct unit *handler_create(struct elaborator *elaborator, struct site *site,
			    const struct location *location)
{
	struct site_query query = query_at(elaborator, site, location);
	struct unit *unit = unit_create(elaborator, build_block(query.builder, NULL),
					is_in_script(location) ? location : NULL);
	unit->host = unit;
	unit->handler = ARENA_NEW(elaborator->arena, struct handler);
	*unit->handler = (struct handler){ .location = location, .site = site, .body = unit->body };
	struct expression *guard = site->provider->guard ? site->provider->guard(query) : NULL;
	if (guard)
		append(elaborator, unit, unit->guard = build_next_unless(query.builder, guard));
	return unit;
}

static const char *objection_to(struct elaborator *elaborator, struct unit *unit,
				struct expression *expression)
{
	if (is_update(expression))
		return "probe condition must not modify any variables";
	if (expression->kind == EXPRESSION_CALL ||
	    (expression->kind == EXPRESSION_PRINT && !expression->print.to_string))
		return "probe condition must not reference function";
	if (expression->kind == EXPRESSION_TARGET || expression->kind == EXPRESSION_ENTRY)
		return "probe condition must not reference target variables";
	if (names_variable(expression) && !find_variable(elaborator, unit, expression, true))
		return "probe condition must not reference undeclared global";
	return NULL;
}

struct condition_check {
	struct elaborator *elaborator;
	struct unit *unit;
};

static bool check_condition(struct expression *expression, void *data)
{
	const struct condition_check *check = data;
	const char *objection = objection_to(check->elaborator, check->unit, expression);
	if (objection)
		diagnose_error(check->elaborator->diagnostics, expression->location, "%s",
			       objection);
	return !objection && expression->kind != EXPRESSION_DEFINED;
}

static void append_condition(struct elaborator *elaborator, struct unit *unit,
			     struct expression *condition)
{
	struct condition_check check = { elaborator, unit };
	visit_expression(condition, &(struct visitor){ check_condition, NULL, &check });
	append_copy(elaborator, unit,
		    build_next_unless(builder_at(elaborator, condition->location), condition));
}

/* The alias nearest to the site runs its prologue first and its epilogue last. */
static void append_epilogues(struct elaborator *elaborator, struct unit *unit,
			     const struct alias_use *use)
{
	if (!use->alias)
		return;
	append_epilogues(elaborator, unit, use->outer);
	append_copy(elaborator, unit, use->alias->epilogue);
}

void name_site(const struct elaborator *elaborator, struct site *site, const char *written)
{
	struct arena *arena = elaborator->arena;
	const char *script = elaborator->translation->module->name;
	for (; site; site = site->in_kernel ? site->in_kernel : site->with_registers) {
		site_set_text(arena, site, "point", site->point);
		site_set_text(arena, site, "written", written);
		site_set_text(arena, site, "script", script ? script : "");
	}
}

struct target_uses {
	struct arena *arena;
	struct expression_list list;
};

static bool note_target_use(struct expression *expression, void *data)
{
	struct target_uses *uses = data;
	if (expression->kind == EXPRESSION_TARGET)
		VECTOR_PUSH(uses->arena, uses->list, expression);
	return true;
}

static void show_target_uses(struct elaborator *elaborator, const struct handler *handler)
{
	if (!handler->site->provider->survey_variables)
		return;
	struct target_uses uses = { .arena = elaborator->arena };
	visit_statement(handler->body, &(struct visitor){ note_target_use, NULL, &uses });
	handler->site->provider->survey_variables(
		query_at(elaborator, handler->site, handler->location), uses.list);
}

/* BPF cannot change a result, only give one instead of running the function. */
static struct site *site_for(struct elaborator *elaborator, const struct probe *probe,
			     const struct point_match *match)
{
	struct site *site = match->site;
	if (!elaborator->settings->guru || !site->provider->injecting_site)
		return site;
	bool injects = assigns_name(probe->body, "$return");
	for (const struct alias_use *use = match->innermost; use->alias; use = use->outer)
		injects |= assigns_name(use->alias->body, "$return") ||
			   assigns_name(use->alias->epilogue, "$return");
	if (!injects)
		return site;
	struct site *injecting = site->provider->injecting_site(
		query_at(elaborator, site, probe->location), &site->why_no_injection);
	return injecting ? injecting : site;
}

struct unit *add_handler(struct elaborator *elaborator, const struct probe *probe,
			 const struct point_match *match)
{
	const struct alias_use *outermost = match->innermost;
	while (outermost->outer)
		outermost = outermost->outer;
	struct builder builder = builder_at(elaborator, outermost->point->location);
	struct site *site = site_for(elaborator, probe, match);
	name_site(elaborator, site, match->written);
	struct unit *unit = handler_create(elaborator, site, builder.location);
	unit->probe = unit->handler->probe = probe;
	VECTOR_PUSH(elaborator->arena, elaborator->handlers, unit);

	if (elaborator->settings->has_cgroup && is_in_script(probe->location) &&
	    match->site->context->program_type != BPF_PROG_TYPE_UNSPEC)
		append(elaborator, unit,
		       build_next_unless(builder,
					 build_intrinsic(builder, "in_chosen_cgroup", NULL)));
	for (const struct alias_use *use = match->innermost; use; use = use->outer)
		if (use->point->condition)
			append_condition(elaborator, unit, use->point->condition);
	/* exit() lets the handler finish, and here no `next` can skip it. */
	if (match->site->ends_run)
		append(elaborator, unit,
		       build_statement(builder, STATEMENT_EXPRESSION,
				       build_intrinsic(builder, "exit", NULL)));
	for (const struct alias_use *use = match->innermost; use->alias; use = use->outer)
		append_copy(elaborator, unit, use->alias->body);
	append_copy(elaborator, unit, probe->body);
	append_epilogues(elaborator, unit, match->innermost);
	show_target_uses(elaborator, unit->handler);
	return unit;
}

struct probe *build_sequenced_probe(struct builder builder, const char *name, int64_t order)
{
	struct probe_point *point = ARENA_NEW(builder.arena, struct probe_point);
	point->location = builder.location;
	VECTOR_PUSH(
		builder.arena, point->components,
		(struct point_component){ name, builder.location, build_number(builder, order) });

	struct probe *probe = ARENA_NEW(builder.arena, struct probe);
	probe->location = builder.location;
	VECTOR_PUSH(builder.arena, probe->points, point);

	return probe;
}

static bool note_update(struct expression *expression, void *found)
{
	*(bool *)found |= is_update(expression) && operand(expression, 0)->variable->facts->is_read;
	return true;
}

static bool note_next(struct statement *statement, void *found)
{
	*(bool *)found |= statement->kind == STATEMENT_NEXT && is_in_script(statement->location);
	return true;
}

bool has_code(const struct unit *handler)
{
	bool found = false;
	VECTOR_EACH (statement, handler->body->statements)
		if (*statement != handler->guard)
			visit_statement(*statement,
					&(struct visitor){ note_update, note_next, &found });
	return found;
}
