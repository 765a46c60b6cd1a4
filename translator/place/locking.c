/* locking.c - where a handler waits for its turn: after its filters, so that the events which they
 * turn away never do, but before its first effect, so that it is skipped whole or not at all. */
#include "translator/analysis/effects.h"
#include "translator/place/sharing.h"

struct locking {
	const struct sharing_pass *pass;
	const struct sharer *sharer;
	struct translation *translation;
};

/* What a piece of a handler has to do with its turn.  The greater includes the lesser. */
enum stake {
	STAKE_NONE,
	STAKE_EFFECT,    /* it must not stand if the turn is refused later */
	STAKE_OPEN_READ, /* it must be within the turn, if there is one */
	STAKE_TURN,
};

static enum stake stake_of_use(const struct locking *locking, const struct use *use)
{
	const struct variable_plan *plan = use->global->plan;
	const struct tally *tally = tally_of(locking->pass, use->global);
	if (is_under_lock(locking->sharer, use->global) || plan->is_watched ||
	    (plan->generation_bit != MODULE_NONE && locking->translation->plan->counts_handlers))
		return STAKE_TURN;
	if (use->global == locking->sharer->open_read || tally->is_open ||
	    plan->generation_bit != MODULE_NONE)
		return STAKE_OPEN_READ;
	return use->writes ? STAKE_EFFECT : STAKE_NONE;
}

static enum stake stake_of(const struct locking *locking, struct statement *statement)
{
	unsigned effects = statement_effects(locking->translation, statement, SIDE_KERNEL);
	enum stake stake = effects & EFFECT_SHOWS ? STAKE_EFFECT : STAKE_NONE;
	if ((stake && locking->translation->plan->counts_handlers) ||
	    (effects & EFFECT_EXITS && locking->sharer->handler->plan->takes_ending))
		return STAKE_TURN;
	struct use_list uses = collect_uses(locking->translation, statement);
	VECTOR_EACH (use, uses)
		if (stake_of_use(locking, use) > stake)
			stake = stake_of_use(locking, use);
	return stake;
}

static enum stake stake_of_test(const struct locking *locking, const struct statement *choice)
{
	return stake_of(locking, &(struct statement){ .kind = STATEMENT_IF,
						      .expression = choice->expression });
}

static bool is_next(const struct statement *statement)
{
	while (statement->kind == STATEMENT_BLOCK && statement->statements.count == 1)
		statement = statement->statements.items[0];
	return statement->kind == STATEMENT_NEXT;
}

/* Turns `if (a || b) next` into `if (a) next else if (b) next`, if `a` has no stake. */
static void separate_refusal(const struct locking *locking, struct statement *test)
{
	struct builder builder = { locking->translation->arena, test->location };
	if (test->alternative || !is_next(test->body) || !stake_of_test(locking, test))
		return;
	struct expression *first = test->expression, *rest = NULL;
	while (first->kind == EXPRESSION_BINARY && first->operation == OPERATOR_OR &&
	       stake_of_test(locking, &(struct statement){ .expression = first })) {
		rest = rest ? build_binary(builder, OPERATOR_OR, first->operands.items[1], rest)
			    : first->operands.items[1];
		first = first->operands.items[0];
	}
	if (stake_of_test(locking, &(struct statement){ .expression = first }))
		return;
	test->expression = first;
	test->alternative =
		build_if(builder, rest, build_statement(builder, STATEMENT_NEXT, NULL), NULL);
}

/* Turns `if (a && b)` into `if (a) if (b)`, until the outer test has no stake or is simple. */
static void separate_filter(const struct locking *locking, struct statement *test)
{
	struct builder builder = { locking->translation->arena, test->location };
	while (!test->alternative && test->expression->kind == EXPRESSION_BINARY &&
	       test->expression->operation == OPERATOR_AND && stake_of_test(locking, test)) {
		struct expression *const *operands = test->expression->operands.items;
		test->body = build_if(builder, operands[1], test->body, NULL);
		test->expression = operands[0];
	}
}

static void lock_before(const struct locking *locking, struct statement *statement)
{
	struct builder builder = { locking->translation->arena, statement->location };
	*statement = *build_block(builder, build_statement(builder, STATEMENT_LOCK, NULL),
				  arena_copy(builder.arena, statement, sizeof(*statement)), NULL);
}

/* An event that an open read turns away takes effect at that read, and needs no turn.  The others
 * make the test again once they have theirs.  Returns false if CHOICE is no such filter. */
static bool test_twice(const struct locking *locking, struct statement *choice, bool is_awaited)
{
	unsigned harmless = EFFECT_USES_GLOBALS | EFFECT_READS_TASK | EFFECT_NEEDS_REGISTERS |
			    EFFECT_PERISHABLE;
	if (choice->alternative || (is_awaited && !is_next(choice->body)) ||
	    expression_effects(locking->translation, choice->expression, SIDE_KERNEL) & ~harmless)
		return false;
	struct builder builder = { locking->translation->arena, choice->location };
	struct statement *second = arena_copy(builder.arena, choice, sizeof(*choice));
	lock_before(locking, second);
	struct expression *test = copy_expression(builder.arena, choice->expression);
	if (is_awaited)
		*choice = *build_block(
			builder,
			build_if(builder, test, copy_statement(builder.arena, choice->body), NULL),
			second, NULL);
	else
		*choice = *build_if(builder, test, second, NULL);
	return true;
}

static bool insert_lock(const struct locking *locking, struct statement *statement,
			bool is_awaited);

static bool insert_in_block(const struct locking *locking, struct statement_list statements,
			    bool is_awaited)
{
	if (statements.count && VECTOR_LAST(statements)->kind == STATEMENT_NEXT)
		is_awaited = false;
	size_t end = statements.count;
	while (end && stake_of(locking, statements.items[end - 1]) != STAKE_TURN)
		end--;
	for (size_t index = 0; index < (is_awaited ? statements.count : end); index++)
		if (insert_lock(locking, statements.items[index], is_awaited || index + 1 < end))
			return true;
	return false;
}

/* IS_AWAITED says that the turn may be needed after STATEMENT.  Returns whether the handler then
 * has it, on every way through STATEMENT. */
static bool insert_lock(const struct locking *locking, struct statement *statement, bool is_awaited)
{
	if (!statement || stake_of(locking, statement) < (is_awaited ? STAKE_EFFECT : STAKE_TURN))
		return false;
	if (statement->kind == STATEMENT_BLOCK)
		return insert_in_block(locking, statement->statements, is_awaited);
	if (statement->kind == STATEMENT_IF) {
		separate_filter(locking, statement);
		separate_refusal(locking, statement);
		enum stake stake = stake_of_test(locking, statement);
		if (stake == STAKE_NONE) {
			bool first = insert_lock(locking, statement->body, is_awaited) ||
				     is_next(statement->body);
			return insert_lock(locking, statement->alternative, is_awaited) && first;
		}
		if (stake == STAKE_OPEN_READ && test_twice(locking, statement, is_awaited))
			return is_awaited;
	}
	lock_before(locking, statement);
	return true;
}

void insert_locks(const struct sharing_pass *pass, const struct sharer *sharer)
{
	insert_lock(&(struct locking){ pass, sharer, pass->translation }, sharer->handler->body,
		    false);
}
