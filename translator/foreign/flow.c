/* flow.c - a jump forward leaves a scope that ends at its label.  A jump back leaves a scope that
 * is the whole body of a loop.  A jump into a loop enters at its head, and notes where to go on. */
#include "translator/foreign/flow.h"

struct flow_label {
	size_t position;
	unsigned scope;    /* the one that ends here, or 0 if no jump needs it */
	size_t first_jump; /* the position of the first that does */

	/* If it is the head of a loop. */
	const struct location *loop;
	size_t last; /* the position of the loop's last step */
	unsigned again;
	VECTOR(struct flow_label *) entries; /* labels inside that are reached from before */

	struct flow_label *outer; /* the head of the innermost other loop around it, or NULL */
};

struct placed {
	struct statement *statement;
	size_t start; /* the position of its first step */
};

struct structuring {
	struct builder builder;
	struct flow flow;
	VECTOR(struct placed) placed;
	unsigned scopes;
	struct variable *destination; /* the position that a jump into a loop is bound for, or 0 */
};

struct flow_label *new_flow_label(struct arena *arena)
{
	return ARENA_NEW(arena, struct flow_label);
}

static void drop_unreachable(struct arena *arena, struct flow flow)
{
	bool *is_reached = arena_array(arena, flow.count + 1, sizeof(bool));
	VECTOR(size_t) starts = { 0 };
	VECTOR_PUSH(arena, starts, 0);
	while (starts.count)
		for (size_t at = starts.items[--starts.count]; at < flow.count && !is_reached[at];
		     at++) {
			const struct flow_step *step = &flow.items[at];
			is_reached[at] = true;
			if (step->kind != FLOW_JUMP)
				continue;
			VECTOR_PUSH(arena, starts, step->label->position);
			if (!step->condition)
				break;
		}
	for (size_t at = 0; at < flow.count; at++)
		if (!is_reached[at])
			flow.items[at].kind = FLOW_NOTHING;
}

/* A loop that overlaps a later one grows to hold it. */
static void find_loops(struct flow flow)
{
	for (size_t at = 0; at < flow.count; at++) {
		const struct flow_step *step = &flow.items[at];
		if (step->kind == FLOW_JUMP && step->label->position < at) {
			step->label->loop = step->location;
			step->label->last = at;
		}
	}
	struct flow_label *open = NULL;
	for (size_t at = 0; at < flow.count; at++) {
		while (open && open->last < at)
			open = open->outer;
		if (flow.items[at].kind != FLOW_LABEL)
			continue;
		struct flow_label *label = flow.items[at].label;
		label->outer = open;
		if (!label->loop)
			continue;
		for (; open && open->last < label->last; open = open->outer)
			open->last = label->last;
		open = label;
	}
}

static void place(struct structuring *state, struct statement *statement, size_t start)
{
	VECTOR_PUSH(state->builder.arena, state->placed, (struct placed){ statement, start });
}

/* Takes what has been placed from FIRST on, as a scope. */
static struct statement *enclose(struct structuring *state, size_t first, unsigned label)
{
	struct statement *scope = build_statement(state->builder, STATEMENT_SCOPE, NULL);
	scope->label = label;
	scope->body = build_block(state->builder, NULL);
	for (size_t index = first; index < state->placed.count; index++)
		VECTOR_PUSH(state->builder.arena, scope->body->statements,
			    state->placed.items[index].statement);
	state->placed.count = first;
	return scope;
}

static struct statement *set_destination(struct structuring *state, size_t position)
{
	struct builder builder = state->builder;
	return build_statement(builder, STATEMENT_EXPRESSION,
			       build_assignment(builder,
						build_variable(builder, state->destination),
						build_number(builder, (int64_t)position)));
}

/* AT is a jump, or the head of a loop that passes one on. */
static void place_jump(struct structuring *state, size_t at, struct flow_label *label,
		       struct expression *condition)
{
	struct builder builder = state->builder;
	struct statement *leave = build_statement(builder, STATEMENT_LEAVE, NULL), *jump = leave;
	struct flow_label *next = label;
	while (label->position > at && next->outer && next->outer->position > at)
		next = next->outer;
	if (next != label)
		VECTOR_PUSH(builder.arena, next->entries, label);
	if (next != label || state->flow.items[at].kind == FLOW_LABEL)
		jump = build_block(builder,
				   set_destination(state, next != label ? label->position : 0),
				   leave, NULL);
	if (label->position > at && !next->scope) {
		next->scope = ++state->scopes;
		next->first_jump = at;
	}
	leave->label = label->position > at ? next->scope : label->again;
	place(state, condition ? build_if(builder, condition, jump, NULL) : jump, at);
}

static void place_steps(struct structuring *state, size_t at, size_t end, size_t floor);

static void place_loop(struct structuring *state, struct flow_label *head)
{
	struct builder builder = state->builder;
	size_t first = state->placed.count;
	head->again = ++state->scopes;
	VECTOR_EACH (entry, head->entries)
		place_jump(state, head->position, *entry,
			   build_with_number(builder, OPERATOR_EQUAL,
					     build_variable(builder, state->destination),
					     (int64_t)(*entry)->position));
	place_steps(state, head->position + 1, head->last + 1, first);
	place(state, build_statement(builder, STATEMENT_BREAK, NULL), head->last);
	struct statement *loop = build_statement((struct builder){ builder.arena, head->loop },
						 STATEMENT_LOOP, NULL);
	loop->body = enclose(state, first, head->again);
	place(state, loop, head->position);
}

/* FLOOR is the first of what has been placed in the innermost loop. */
static void end_scope(struct structuring *state, const struct flow_label *label, size_t floor)
{
	size_t first = state->placed.count - 1;
	while (first > floor && (state->placed.items[first].start > label->first_jump ||
				 state->placed.items[first - 1].start == label->first_jump))
		first--;
	size_t start = state->placed.items[first].start;
	place(state, enclose(state, first, label->scope), start);
}

static void place_steps(struct structuring *state, size_t at, size_t end, size_t floor)
{
	for (; at < end; at++) {
		const struct flow_step *step = &state->flow.items[at];
		if (step->kind == FLOW_STATEMENT) {
			place(state, step->statement, at);
		} else if (step->kind == FLOW_JUMP) {
			place_jump(state, at, step->label, step->condition);
		} else if (step->kind == FLOW_LABEL) {
			if (step->label->scope)
				end_scope(state, step->label, floor);
			if (step->label->loop) {
				place_loop(state, step->label);
				at = step->label->last;
			}
		}
	}
}

struct statement *structure_flow(struct builder builder, struct flow flow)
{
	struct structuring state = { builder, flow, .scopes = 0 };
	state.destination =
		arena_copy(builder.arena,
			   &(struct variable){ "destination", builder.location, .type = TYPE_LONG },
			   sizeof(struct variable));
	for (size_t at = 0; at < flow.count; at++)
		if (flow.items[at].kind == FLOW_LABEL)
			flow.items[at].label->position = at;
	drop_unreachable(builder.arena, flow);
	find_loops(flow);
	place_steps(&state, 0, flow.count, 0);
	return enclose(&state, 0, 0)->body;
}
