/* prune.c - removing the code that has no effect.
 * Marking starts from handlers that do something visible, and from the script's own globals.  What
 * a live statement reads is needed; a statement that writes something needed is live.  So a chain
 * of library code that only feeds itself, loops and globals included, goes as a whole. */
#include "translator/elaborate/prune.h"
#include "translator/analysis/effects.h"
#include "translator/analysis/uses.h"
#include "translator/elaborate/names.h"

struct marking {
	struct elaborator *elaborator;
	struct unit *unit;
	const struct statement *loop; /* the innermost */
	bool has_changed;
};

/* Until removal, a loop's `label` says whether it is live. */
static bool is_live_loop(const struct statement *loop)
{
	return loop && loop->label;
}

static void queue_unit(struct elaborator *elaborator, struct unit *unit)
{
	if (unit->is_live && !unit->is_queued) {
		unit->is_queued = true;
		VECTOR_PUSH(elaborator->arena, elaborator->unmarked, unit);
	}
}

void keep_unit(struct elaborator *elaborator, struct unit *unit)
{
	if (unit->is_live)
		return;
	unit->is_live = true;
	queue_unit(elaborator, unit);
	if (unit->function)
		include_file(elaborator, unit->function->facts->scope);
}

static void note_effects(struct elaborator *elaborator, struct unit *unit)
{
	struct unit_list rising = { 0 };
	for (; unit; unit = rising.count ? rising.items[--rising.count] : NULL) {
		queue_unit(elaborator, unit);
		if (unit->has_effects)
			continue;
		unit->has_effects = true;
		if (unit->handler)
			keep_unit(elaborator, unit);
		VECTOR_EACH (caller, unit->callers)
			VECTOR_PUSH(elaborator->arena, rising, *caller);
	}
}

void keep_variable(struct elaborator *elaborator, struct variable *variable)
{
	if (variable->facts->is_needed)
		return;
	variable->facts->is_needed = true;
	include_file(elaborator, variable->facts->scope);
	VECTOR_EACH (writer, variable->facts->writers)
		note_effects(elaborator, *writer);
}

/* A write or a match counts only if something needs what it leaves.  But the script's `x += 1`
 * reads x, so it is kept and checked like any other use. */
static bool acts_by_itself(const struct expression *expression)
{
	if (is_update(expression))
		return expression->operation != OPERATOR_NONE &&
		       expression->operation != OPERATOR_ACCUMULATE &&
		       is_in_script(expression->location);
	return expression->kind != EXPRESSION_MATCH &&
	       node_effects(expression, SIDE_KERNEL) & EFFECT_ACTS;
}

/* With -u the script's own code all stays, so that it is checked. */
static bool is_exempt(const struct elaborator *elaborator, const struct location *location)
{
	return elaborator->settings->unoptimized && is_in_script(location);
}

static void add_unit_once(struct arena *arena, struct unit_list *list, struct unit *unit)
{
	if (!list->count || VECTOR_LAST(*list) != unit)
		VECTOR_PUSH(arena, *list, unit);
}

static void scan_write(const struct expression *place, void *data)
{
	const struct marking *marking = data;
	if (!place->variable->is_global)
		return;
	struct variable_facts *facts = place->variable->facts;
	if (facts->is_needed)
		note_effects(marking->elaborator, marking->unit);
	else
		add_unit_once(marking->elaborator->arena, &facts->writers, marking->unit);
}

static void scan_call(const struct marking *marking, const struct function *callee)
{
	add_unit_once(marking->elaborator->arena, &callee->facts->unit->callers, marking->unit);
	if (callee->facts->unit->has_effects)
		note_effects(marking->elaborator, marking->unit);
}

static bool scan_expression(struct expression *expression, void *data)
{
	const struct marking *marking = data;
	/* A match leaves its groups for matched(). */
	if (acts_by_itself(expression) ||
	    (expression->kind == EXPRESSION_MATCH && is_in_script(expression->location)))
		note_effects(marking->elaborator, marking->unit);
	else if (expression->kind == EXPRESSION_CALL)
		scan_call(marking, expression->function);
	return true;
}

static bool scan_statement(struct statement *statement, void *data)
{
	const struct marking *marking = data;
	const struct function *function = marking->unit->function;
	if (statement->kind == STATEMENT_NEXT && function && function->next_overload)
		scan_call(marking, function->next_overload);
	/* Running out of overloads is an error, and so may be a loop of the script's own. */
	else if ((statement->kind == STATEMENT_NEXT && function) ||
		 (statement->kind == STATEMENT_LOOP && is_in_script(statement->location)))
		note_effects(marking->elaborator, marking->unit);
	return true;
}

/* Finds what UNIT does, and what would make it do something. */
static void scan_unit(struct elaborator *elaborator, struct unit *unit)
{
	struct marking marking = { .elaborator = elaborator, .unit = unit };
	visit_statement(unit->body, &(struct visitor){ scan_expression, scan_statement, &marking });
	visit_assignments(unit->body, scan_write, &marking);
	const struct settings *settings = elaborator->settings;
	if (unit->probe && (settings->timing || settings->unoptimized) &&
	    is_in_script(unit->probe->location))
		keep_unit(elaborator, unit);
}

static bool mark_node(struct expression *expression, void *data)
{
	struct marking *marking = data;
	if (names_variable(expression) && !expression->variable->facts->is_needed) {
		keep_variable(marking->elaborator, expression->variable);
		marking->has_changed = true;
	}
	if (expression->kind == EXPRESSION_CALL)
		for (const struct function *function = expression->function; function;
		     function = function->next_overload)
			keep_unit(marking->elaborator, function->facts->unit);
	return true;
}

static void mark_value(struct marking *marking, struct expression *expression)
{
	visit_expression(expression, &(struct visitor){ mark_node, NULL, marking });
}

static bool is_needed(const struct expression *place)
{
	return place && place->variable->facts->is_needed;
}

/* Whether it must be evaluated even if its value is not wanted, whatever its operands do. */
static bool matters(const struct expression *expression)
{
	if (is_update(expression) && is_needed(operand(expression, 0)))
		return true;
	if (expression->kind == EXPRESSION_CALL)
		return expression->function->facts->unit->has_effects;
	return expression->kind == EXPRESSION_MATCH || acts_by_itself(expression);
}

static bool is_branching(const struct expression *expression)
{
	return expression->kind == EXPRESSION_CONDITIONAL ||
	       (expression->kind == EXPRESSION_BINARY &&
		(expression->operation == OPERATOR_AND || expression->operation == OPERATOR_OR));
}

/* Marks what is left of an expression whose value is not wanted; returns whether anything is. */
static bool mark_effects(struct marking *marking, struct expression *expression)
{
	if (!expression)
		return false;
	if (matters(expression)) {
		mark_value(marking, expression);
		return true;
	}
	bool is_live = false;
	for (size_t index = expression->operands.count; index--;)
		if (!index && is_live && is_branching(expression))
			mark_value(marking, operand(expression, 0));
		else
			is_live |= mark_effects(marking, operand(expression, index));
	return is_live;
}

/* For a place where an expression stays whole or not at all. */
static bool mark_whole(struct marking *marking, struct expression *expression)
{
	if (!expression || (!is_exempt(marking->elaborator, expression->location) &&
			    !mark_effects(marking, expression)))
		return false;
	mark_value(marking, expression);
	return true;
}

static bool mark_statement(struct marking *marking, struct statement *statement);

static bool sets_needed_variable(const struct foreach_loop *loop)
{
	if (VECTOR_ANY(key, loop->keys, is_needed(*key)))
		return true;
	return is_needed(loop->value);
}

static bool mark_loop(struct marking *marking, struct statement *statement)
{
	const struct statement *outer = marking->loop;
	const struct foreach_loop *loop = statement->loop;
	marking->loop = statement;
	bool is_live = mark_statement(marking, statement->body);
	marking->loop = outer;
	is_live |= mark_whole(marking, statement->step);
	is_live |= mark_whole(marking, statement->expression);
	is_live |= mark_whole(marking, statement->initial);
	is_live |= loop ? sets_needed_variable(loop) : is_in_script(statement->location);
	if (!is_live)
		return false;
	marking->has_changed |= !is_live_loop(statement);
	statement->label = 1;
	mark_value(marking, statement->expression);
	if (loop) {
		mark_value(marking, statement->step);
		mark_value(marking, loop->value);
		VECTOR_EACH (key, loop->keys)
			mark_value(marking, *key);
	}
	return true;
}

static bool mark_if(struct marking *marking, struct statement *statement)
{
	bool is_live = mark_statement(marking, statement->alternative);
	is_live |= mark_statement(marking, statement->body);
	if (!is_live && !is_exempt(marking->elaborator, statement->location))
		return mark_effects(marking, statement->expression);
	mark_value(marking, statement->expression);
	return true;
}

/* Goes backwards, which settles straight code in one pass. */
static bool mark_statement(struct marking *marking, struct statement *statement)
{
	if (!statement)
		return false;
	bool is_live = false;
	switch (statement->kind) {
	case STATEMENT_BLOCK:
		for (size_t index = statement->statements.count; index--;)
			is_live |= mark_statement(marking, statement->statements.items[index]);
		return is_live;
	case STATEMENT_EXPRESSION:
		return is_exempt(marking->elaborator, statement->location)
			       ? mark_whole(marking, statement->expression)
			       : mark_effects(marking, statement->expression);
	case STATEMENT_SCOPE:
		return mark_statement(marking, statement->body);
	case STATEMENT_IF:
		return mark_if(marking, statement);
	case STATEMENT_LOOP:
	case STATEMENT_FOREACH:
		return mark_loop(marking, statement);
	case STATEMENT_TRY:
		is_live = mark_statement(marking, statement->body);
		if (is_live)
			mark_statement(marking, statement->alternative);
		return is_live;
	case STATEMENT_DELETE:
		if (!is_needed(statement->expression))
			return mark_effects(marking, statement->expression);
		mark_value(marking, statement->expression);
		return true;
	case STATEMENT_BREAK:
	case STATEMENT_CONTINUE:
		return is_live_loop(marking->loop);
	default:
		mark_value(marking, statement->expression);
		return true;
	}
}

void mark_live_code(struct elaborator *elaborator)
{
	VECTOR_EACH (script, elaborator->translation->scripts)
		VECTOR_EACH (global, (*script)->globals)
			keep_variable(elaborator, *global);
	while (elaborator->units_scanned < elaborator->units.count)
		scan_unit(elaborator, elaborator->units.items[elaborator->units_scanned++]);
	for (size_t index = 0; index < elaborator->unmarked.count; index++) {
		struct marking marking = { elaborator, elaborator->unmarked.items[index], NULL,
					   true };
		marking.unit->is_queued = false;
		while (marking.has_changed) {
			marking.has_changed = false;
			mark_statement(&marking, marking.unit->body);
		}
	}
	elaborator->unmarked.count = 0;
}

struct removal {
	struct elaborator *elaborator;
	struct unit *unit;
};

/* Returns NULL for nothing, and a lone statement as itself. */
static struct statement *join(struct builder builder, struct statement_list statements)
{
	if (statements.count <= 1)
		return statements.count ? statements.items[0] : NULL;
	struct statement *block = build_block(builder, NULL);
	block->statements = statements;
	return block;
}

static struct statement *or_empty(struct builder builder, struct statement *statement)
{
	return statement ? statement : build_block(builder, NULL);
}

static struct statement *effects_of(struct arena *arena, struct expression *expression);

static struct statement *build_choice(struct builder builder, struct expression *condition,
				      struct statement *body, struct statement *alternative)
{
	if (!body && !alternative)
		return effects_of(builder.arena, condition);
	return build_if(builder, condition, or_empty(builder, body), alternative);
}

/* What mark_effects() has kept, as a statement or NULL. */
static struct statement *effects_of(struct arena *arena, struct expression *expression)
{
	if (!expression)
		return NULL;
	struct builder builder = { arena, expression->location };
	if (matters(expression))
		return build_statement(builder, STATEMENT_EXPRESSION, expression);
	if (is_branching(expression)) {
		struct statement *first = effects_of(arena, operand(expression, 1));
		if (expression->kind == EXPRESSION_CONDITIONAL)
			return build_choice(builder, operand(expression, 0), first,
					    effects_of(arena, operand(expression, 2)));
		bool is_and = expression->operation == OPERATOR_AND;
		return build_choice(builder, operand(expression, 0), is_and ? first : NULL,
				    is_and ? NULL : first);
	}
	struct statement_list parts = { 0 };
	VECTOR_EACH (each, expression->operands) {
		struct statement *part = effects_of(arena, *each);
		if (part)
			VECTOR_PUSH(arena, parts, part);
	}
	return join(builder, parts);
}

static struct statement *sweep(struct elaborator *elaborator, struct statement *statement);

static struct expression *whole_or_nothing(struct elaborator *elaborator,
					   struct expression *expression)
{
	return expression && (is_exempt(elaborator, expression->location) ||
			      effects_of(elaborator->arena, expression))
		       ? expression
		       : NULL;
}

static struct statement *sweep_loop(struct elaborator *elaborator, struct statement *loop)
{
	if (!is_live_loop(loop))
		return NULL;
	loop->label = 0;
	loop->body =
		or_empty(builder_at(elaborator, loop->location), sweep(elaborator, loop->body));
	if (loop->kind == STATEMENT_LOOP) {
		loop->initial = whole_or_nothing(elaborator, loop->initial);
		loop->step = whole_or_nothing(elaborator, loop->step);
	}
	return loop;
}

static void sweep_into(struct elaborator *elaborator, struct statement_list *list,
		       struct statement *statement)
{
	if (statement->kind == STATEMENT_BLOCK) {
		VECTOR_EACH (child, statement->statements)
			sweep_into(elaborator, list, *child);
		return;
	}
	struct statement *left = sweep(elaborator, statement);
	if (left)
		VECTOR_PUSH(elaborator->arena, *list, left);
}

static struct statement *sweep_if(struct elaborator *elaborator, struct statement *statement)
{
	struct statement *body = sweep(elaborator, statement->body);
	statement->alternative = sweep(elaborator, statement->alternative);
	if (!body && !statement->alternative && !is_exempt(elaborator, statement->location))
		return effects_of(elaborator->arena, statement->expression);
	statement->body = or_empty(builder_at(elaborator, statement->location), body);
	return statement;
}

static struct statement *sweep_try(struct elaborator *elaborator, struct statement *statement)
{
	statement->body = sweep(elaborator, statement->body);
	if (!statement->body)
		return NULL;
	statement->alternative = or_empty(builder_at(elaborator, statement->location),
					  sweep(elaborator, statement->alternative));
	if (!is_needed(statement->expression))
		statement->expression = NULL;
	return statement;
}

/* Returns what is left of STATEMENT, or NULL. */
static struct statement *sweep(struct elaborator *elaborator, struct statement *statement)
{
	if (!statement)
		return NULL;
	struct statement_list parts = { 0 };
	switch (statement->kind) {
	case STATEMENT_BLOCK:
		sweep_into(elaborator, &parts, statement);
		return join(builder_at(elaborator, statement->location), parts);
	case STATEMENT_EXPRESSION:
		if (is_exempt(elaborator, statement->location) || matters(statement->expression))
			return statement;
		return effects_of(elaborator->arena, statement->expression);
	case STATEMENT_SCOPE:
		statement->body = sweep(elaborator, statement->body);
		return statement->body ? statement : NULL;
	case STATEMENT_IF:
		return sweep_if(elaborator, statement);
	case STATEMENT_LOOP:
	case STATEMENT_FOREACH:
		return sweep_loop(elaborator, statement);
	case STATEMENT_TRY:
		return sweep_try(elaborator, statement);
	case STATEMENT_DELETE:
		return is_needed(statement->expression)
			       ? statement
			       : effects_of(elaborator->arena, statement->expression);
	default:
		return statement;
	}
}

/* Such as NULL. */
static bool is_library_constant(const struct elaborator *elaborator,
				const struct variable *variable)
{
	return variable->initial && !variable->facts->is_written &&
	       variable->location->source->is_built_in &&
	       !is_set_by_option(elaborator->settings, variable->name);
}

static bool list_variable(struct expression *expression, void *data)
{
	const struct removal *removal = data;
	if (!names_variable(expression) || expression->variable->facts->is_listed)
		return true;
	struct variable *variable = expression->variable;
	struct elaborator *elaborator = removal->elaborator;
	if (expression->kind == EXPRESSION_VARIABLE && is_library_constant(elaborator, variable)) {
		const struct location *location = expression->location;
		*expression = *variable->initial;
		expression->location = location;
		return true;
	}
	variable->facts->is_listed = true;
	if (variable->is_global)
		VECTOR_PUSH(elaborator->arena, elaborator->translation->globals, variable);
	else if (removal->unit->function)
		VECTOR_PUSH(elaborator->arena, removal->unit->function->locals, variable);
	else
		VECTOR_PUSH(elaborator->arena, removal->unit->handler->locals, variable);
	return true;
}

static void sweep_unit(struct elaborator *elaborator, struct unit *unit)
{
	if (unit->function)
		VECTOR_PUSH(elaborator->arena, elaborator->translation->functions, unit->function);
	struct statement_list statements = { 0 };
	sweep_into(elaborator, &statements, unit->body);
	*unit->body = *build_block(builder_at(elaborator, unit->body->location), NULL);
	unit->body->statements = statements;
	struct removal removal = { elaborator, unit };
	visit_statement(unit->body, &(struct visitor){ list_variable, NULL, &removal });
}

void remove_dead_code(struct elaborator *elaborator)
{
	struct unit_list *units = &elaborator->units;
	size_t kept = 0;
	for (size_t index = 0; index < units->count; index++)
		if (units->items[index]->is_live) {
			sweep_unit(elaborator, units->items[index]);
			units->items[kept++] = units->items[index];
		}
	units->count = kept;
}
