/* calls.c - the call graph: its order, its cycles, and what inlining would cost. */
#include "translator/analysis/calls.h"

#define LARGEST_SIZE (UINT64_C(1) << 40)

struct survey {
	struct arena *arena;
	struct function_list *callees;
	uint64_t size;
	bool has_next;
};

static bool survey_expression(struct expression *expression, void *data)
{
	struct survey *survey = data;
	survey->size++;
	if (expression->kind == EXPRESSION_CALL) {
		survey->size += expression->function->plan->size;
		if (survey->callees) {
			VECTOR_PUSH(survey->arena, *survey->callees, expression->function);
			expression->function->plan->call_count++;
		}
	}
	survey->size = MIN(survey->size, LARGEST_SIZE);
	return expression->kind != EXPRESSION_SITE_VALUE;
}

static bool survey_statement(struct statement *statement, void *data)
{
	struct survey *survey = data;
	survey->has_next |= statement->kind == STATEMENT_NEXT;
	return true;
}

static struct survey take_survey(struct statement *statement, struct survey survey)
{
	visit_statement(statement,
			&(struct visitor){ survey_expression, survey_statement, &survey });
	return survey;
}

uint64_t expanded_size(struct statement *statement)
{
	return take_survey(statement, (struct survey){ 0 }).size;
}

bool goes_to_next_overload(const struct function *function)
{
	return take_survey(function->body, (struct survey){ 0 }).has_next;
}

static void measure(struct function *function)
{
	struct function_plan *plan = function->plan;
	plan->size = expanded_size(function->body);
	if (function->next_overload)
		plan->size += function->next_overload->plan->size;
	VECTOR_EACH (callee, plan->callees)
		if ((*callee)->plan->height >= plan->height)
			plan->height = (*callee)->plan->height + 1;
	if (!plan->height)
		plan->height = 1;
}

/* Tarjan's algorithm, with a stack of its own because a chain of calls can be any length.  `mark`
 * is a function's rank, `visits` how many of its callees have been followed. */
struct search {
	struct translation *translation;
	struct function_list path, open, ordered;
	unsigned ranks;
};

static void enter(struct search *search, struct function *function)
{
	function->plan->mark = function->plan->lowest = ++search->ranks;
	VECTOR_PUSH(search->translation->arena, search->path, function);
	VECTOR_PUSH(search->translation->arena, search->open, function);
}

static void close_component(struct search *search, struct function *root)
{
	bool recurses = VECTOR_LAST(search->open) != root;
	VECTOR_EACH (callee, root->plan->callees)
		recurses |= *callee == root;
	for (struct function *member = NULL; member != root;) {
		member = search->open.items[--search->open.count];
		member->plan->cycle = recurses ? root->plan->mark : 0;
		member->plan->lowest = UINT32_MAX;
		measure(member);
		VECTOR_PUSH(search->translation->arena, search->ordered, member);
	}
}

static void search_from(struct search *search, struct function *start)
{
	enter(search, start);
	while (search->path.count) {
		struct function *function = VECTOR_LAST(search->path);
		struct function_plan *plan = function->plan;
		if (plan->visits == plan->callees.count) {
			search->path.count--;
			if (plan->lowest == plan->mark)
				close_component(search, function);
			continue;
		}
		struct function *callee = plan->callees.items[plan->visits];
		if (!callee->plan->mark) {
			enter(search, callee);
			continue;
		}
		plan->lowest = MIN(plan->lowest, callee->plan->lowest);
		plan->visits++;
	}
}

struct function_list order_functions(struct translation *translation,
				     const struct handler_list *handlers)
{
	struct arena *arena = translation->arena;
	VECTOR_EACH (function, translation->functions)
		(*function)->plan = ARENA_NEW(arena, struct function_plan);
	VECTOR_EACH (item, translation->functions) {
		struct function *function = *item;
		struct survey survey = { .arena = arena, .callees = &function->plan->callees };
		if (take_survey(function->body, survey).has_next && function->next_overload)
			VECTOR_PUSH(arena, function->plan->callees, function->next_overload);
	}
	struct function_list called = { 0 };
	if (handlers)
		VECTOR_EACH (handler, *handlers)
			take_survey((*handler)->body,
				    (struct survey){ .arena = arena, .callees = &called });
	else
		VECTOR_EACH (function, translation->functions)
			VECTOR_PUSH(arena, called, *function);

	struct search search = { .translation = translation };
	VECTOR_EACH (function, called)
		if (!(*function)->plan->mark)
			search_from(&search, *function);
	VECTOR_EACH (function, search.ordered)
		(*function)->plan->mark = 0;
	return search.ordered;
}
