/* group.c - from one handler for each site to few programs.
 * Handlers on one event share a program, so that they run in source order.  Handlers that differ
 * only in their literals become one, which looks the literals up by row: that is what lets a
 * wildcard with thousands of sites load as fast as one probe. */
#include "common/base/buffer.h"
#include "translator/analysis/uses.h"
#include "translator/place/passes.h"
#include "translator/providers/provider.h"

/* A handler, reduced to what must be equal for it to merge with another. */
struct candidate {
	struct handler *handler;
	const void *shape; /* interned */
	struct expression_list literals;
};

struct candidate_list {
	VECTOR_FIELDS(struct candidate *);
};

struct grouping {
	struct translation *translation;
	struct arena *arena;
	struct buffer key;
	struct table shapes;
	struct candidate *candidate;
};

static void put(struct buffer *key, uint64_t word)
{
	buffer_append(key, &word, sizeof(word));
}

static void put_text(struct buffer *key, const char *text)
{
	buffer_append(key, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* Errors name a place in the user's script, so those places must agree. */
static void put_location(struct buffer *key, const struct location *location)
{
	if (is_users(location))
		put(key, (uint64_t)location->line << 32 | location->column);
	else
		put(key, 0);
}

static void put_reference(struct buffer *key, const struct expression *expression)
{
	switch (expression->kind) {
	case EXPRESSION_VARIABLE:
	case EXPRESSION_ELEMENT:
	case EXPRESSION_IN:
		put(key, expression->variable->is_global ? (uintptr_t)expression->variable
							 : expression->variable->plan->mark);
		break;
	case EXPRESSION_CALL:
		put(key, (uintptr_t)expression->function);
		break;
	case EXPRESSION_INTRINSIC:
		put(key, (uintptr_t)expression->intrinsic);
		for (size_t index = 0; index < expression->operands.count; index++) {
			if (intrinsic_needs_literal(expression->intrinsic, index)) {
				put(key, (uint64_t)expression->operands.items[index]->number);
				put_text(key, expression->operands.items[index]->text);
			}
		}
		break;
	case EXPRESSION_PRINT:
		put(key, expression->print.to_string * 2 + expression->print.newline);
		put_text(key, expression->text);
		break;
	case EXPRESSION_MATCH:
		put_text(key, expression->text);
		break;
	default:
		break;
	}
}

static bool describe_expression(struct expression *expression, void *data)
{
	struct grouping *grouping = data;
	put(&grouping->key, expression->kind | expression->operation << 8 |
				    expression->extractor << 16 | expression->operands.count << 24);
	if (expression->kind == EXPRESSION_NUMBER || expression->kind == EXPRESSION_STRING) {
		VECTOR_PUSH(grouping->arena, grouping->candidate->literals, expression);
		return true;
	}
	put_location(&grouping->key, expression->location);
	put_reference(&grouping->key, expression);
	return true;
}

static bool describe_statement(struct statement *statement, void *data)
{
	struct buffer *key = &((struct grouping *)data)->key;
	put(key, statement->kind | !statement->initial << 8 | !statement->expression << 9 |
			 !statement->step << 10 | !statement->alternative << 11 |
			 statement->statements.count << 12);
	const struct foreach_loop *loop = statement->loop;
	if (loop)
		put(key, (loop->value == NULL) | (unsigned)(loop->sort_direction + 1) << 1 |
				 loop->sort_column << 8 | loop->sort_extractor << 16);
	return true;
}

/* Returns the place in TABLE for the key that has been put together, and starts a new key. */
static void **take_key(struct grouping *grouping, struct table *table)
{
	void **place = table_insert(grouping->arena, table, buffer_text(&grouping->key),
				    grouping->key.length);
	buffer_truncate(&grouping->key, 0);
	return place;
}

static struct candidate *describe(struct grouping *grouping, struct handler *handler)
{
	struct candidate *candidate = ARENA_NEW(grouping->arena, struct candidate);
	candidate->handler = handler;
	grouping->candidate = candidate;
	for (size_t index = 0; index < handler->locals.count; index++) {
		handler->locals.items[index]->plan->mark = index;
		put(&grouping->key, handler->locals.items[index]->type);
	}
	put(&grouping->key, (uintptr_t)handler->site->context);
	put(&grouping->key, handler->site->context_words * 2 + handler->site->confined);
	visit_statement(handler->body,
			&(struct visitor){ describe_expression, describe_statement, grouping });
	VECTOR_EACH (local, handler->locals)
		(*local)->plan->mark = 0;

	void **shape = take_key(grouping, &grouping->shapes);
	if (!*shape)
		*shape = candidate;
	candidate->shape = *shape;
	return candidate;
}

static bool literals_differ(struct candidate_list alike, size_t index)
{
	const struct expression *first = alike.items[0]->literals.items[index];
	VECTOR_EACH (candidate, alike) {
		const struct expression *other = (*candidate)->literals.items[index];
		if (first->kind == EXPRESSION_NUMBER ? first->number != other->number
						     : strcmp(first->text, other->text) != 0)
			return true;
	}
	return false;
}

/* The first handler comes to stand for all. */
static struct handler *merge(struct grouping *grouping, struct candidate_list alike)
{
	struct candidate *first = alike.items[0];
	for (size_t index = 0; index < first->literals.count; index++) {
		if (!literals_differ(alike, index))
			continue;
		struct expression_list column = { 0 };
		VECTOR_EACH (candidate, alike)
			VECTOR_PUSH(grouping->arena, column,
				    copy_expression(grouping->arena,
						    (*candidate)->literals.items[index]));
		first->literals.items[index]->kind = EXPRESSION_SITE_VALUE;
		first->literals.items[index]->operands = column;
	}
	VECTOR_EACH (candidate, alike)
		VECTOR_PUSH(grouping->arena, first->handler->plan->rows,
			    (*candidate)->handler->site);
	VECTOR_PUSH(grouping->arena, grouping->translation->plan->handlers, first->handler);
	return first->handler;
}

static struct program_plan *add_program(struct grouping *grouping)
{
	struct program_plan *program = ARENA_NEW(grouping->arena, struct program_plan);
	VECTOR_PUSH(grouping->arena, grouping->translation->plan->programs, program);
	return program;
}

/* Lists that are found by a key, and kept in the order that they were first asked for. */
struct bins {
	struct table by_key;
	VECTOR(struct candidate_list *) lists;
};

static struct candidate_list *take_bin(struct grouping *grouping, struct bins *bins)
{
	void **place = take_key(grouping, &bins->by_key);
	if (!*place) {
		*place = ARENA_NEW(grouping->arena, struct candidate_list);
		VECTOR_PUSH(grouping->arena, bins->lists, *place);
	}
	return *place;
}

/* Each handler joins the first round after those of the earlier handlers that it must follow. */
static void plan_selecting_program(struct grouping *grouping, struct candidate_list handlers)
{
	struct program_plan *program = add_program(grouping);
	VECTOR_PUSH(grouping->arena, program->events, handlers.items[0]->handler->site);

	VECTOR(struct bins) rounds = { 0 };
	int highest = 0;
	VECTOR_EACH (item, handlers)
		if ((*item)->handler->site->selector > highest)
			highest = (*item)->handler->site->selector;
	size_t *next_round = arena_array(grouping->arena, (size_t)highest + 1, sizeof(size_t));
	size_t first_open = 0;
	VECTOR_EACH (item, handlers) {
		struct handler *handler = (*item)->handler;
		struct site *site = handler->site;
		size_t round = rounds.count;
		if (site->selector == EVERY_SELECTOR) {
			first_open = round + 1;
		} else {
			round = next_round[site->selector];
			round = MAX(round, first_open);
			next_round[site->selector] = round + 1;
			if (!program->selector)
				program->selector = site->provider->select((struct site_query){
					grouping->translation,
					site,
					{ grouping->arena, handler->location } });
		}
		if (round == rounds.count)
			VECTOR_PUSH(grouping->arena, rounds, (struct bins){ 0 });
		put(&grouping->key, (uintptr_t)(*item)->shape);
		VECTOR_PUSH(grouping->arena, *take_bin(grouping, &rounds.items[round]), *item);
	}

	VECTOR_EACH (bins, rounds) {
		struct handler_list round = { 0 };
		VECTOR_EACH (alike, bins->lists)
			VECTOR_PUSH(grouping->arena, round, merge(grouping, **alike));
		VECTOR_PUSH(grouping->arena, program->rounds, round);
	}
}

/* ALL holds ROUND_COUNT handlers for the first event, then as many for the next, and so on. */
static void plan_program(struct grouping *grouping, struct candidate_list all, size_t round_count)
{
	struct program_plan *program = add_program(grouping);
	for (size_t index = 0; index < all.count; index += round_count)
		VECTOR_PUSH(grouping->arena, program->events, all.items[index]->handler->site);
	for (size_t first = 0; first < round_count; first++) {
		struct candidate_list alike = { 0 };
		for (size_t index = first; index < all.count; index += round_count)
			VECTOR_PUSH(grouping->arena, alike, all.items[index]);
		struct handler_list round = { 0 };
		VECTOR_PUSH(grouping->arena, round, merge(grouping, alike));
		VECTOR_PUSH(grouping->arena, program->rounds, round);
	}
}

static void put_event(struct buffer *key, const struct site *site)
{
	const struct module_attachment *event = &site->event;
	const uint64_t words[] = {
		(uintptr_t)site->context,
		event->kind,
		event->offset,
		event->semaphore,
		event->is_return,
		event->is_frequency,
		(uint64_t)event->pid,
		event->period,
		event->spread,
		event->event_type,
		event->scope,
		event->event_config,
		event->mode,
		event->size,
	};
	buffer_append(key, words, sizeof(words));
	put_text(key, event->name);
	put_text(key, event->path);
}

static bool selects(struct candidate_list handlers)
{
	return VECTOR_ANY(candidate, handlers,
			  (*candidate)->handler->site->selector != EVERY_SELECTOR);
}

static void plan_kernel_programs(struct grouping *grouping, const struct bins *events)
{
	struct bins programs = { 0 };
	VECTOR(size_t) round_counts = { 0 };
	VECTOR_EACH (event, events->lists) {
		struct candidate_list handlers = **event;
		const struct site *site = handlers.items[0]->handler->site;
		if (selects(handlers)) {
			plan_selecting_program(grouping, handlers);
			continue;
		}
		/* A trampoline's program is loaded for one function. */
		bool shares = site->context->has_cookie &&
			      !attachment_is(site->event.kind, TRAIT_OWN_PROGRAM);
		put(&grouping->key, shares ? site->event.kind : (uintptr_t)site);
		VECTOR_EACH (candidate, handlers)
			put(&grouping->key, (uintptr_t)(*candidate)->shape);
		struct candidate_list *all = take_bin(grouping, &programs);
		if (!all->count)
			VECTOR_PUSH(grouping->arena, round_counts, handlers.count);
		VECTOR_EACH (candidate, handlers)
			VECTOR_PUSH(grouping->arena, *all, *candidate);
	}
	for (size_t index = 0; index < round_counts.count; index++)
		plan_program(grouping, *programs.lists.items[index], round_counts.items[index]);
}

void group_handlers(struct translation *translation)
{
	struct grouping grouping = { .translation = translation, .arena = translation->arena };
	struct bins events = { 0 };
	translation->plan->handlers = (struct handler_list){ 0 };
	VECTOR_EACH (item, translation->handlers) {
		struct handler *handler = *item;
		if (attachment_is(handler->site->event.kind, TRAIT_NO_PROGRAM))
			continue;
		if (handler->plan->side == SIDE_KERNEL) {
			struct candidate *candidate = describe(&grouping, handler);
			put_event(&grouping.key, handler->site);
			VECTOR_PUSH(grouping.arena, *take_bin(&grouping, &events), candidate);
		} else {
			struct candidate *alone = &(struct candidate){ .handler = handler };
			plan_program(&grouping, (struct candidate_list){ &alone, 1, 1 }, 1);
		}
	}
	plan_kernel_programs(&grouping, &events);
	buffer_release(&grouping.key);
}
