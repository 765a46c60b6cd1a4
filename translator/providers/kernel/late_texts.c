/* late_texts.c - the hidden handlers that read a string once the kernel has faulted it in;
 * common/routines/stacks/late_text.h says why.  They come first on their events, so that the
 * script's return probes find the text. */
#include "translator/analysis/calls.h"
#include "translator/analysis/effects.h"
#include "translator/providers/kernel/providers.h"
#include "translator/providers/kernel/syscall.h"

static const struct probe_context after_fault_context = {
	.program_type = BPF_PROG_TYPE_RAW_TRACEPOINT,
	.outlasts_exit = true,
	.is_dispensable = true,
};

static struct handler *build_answering(struct builder builder, struct site site,
				       bool is_last_chance)
{
	struct expression *is_awaited =
		build_intrinsic(builder, "run_value", build_string(builder, "late_threads"), NULL);
	struct expression *answering = build_numbered(builder, "answer_late_texts", is_last_chance);
	struct handler *handler = ARENA_NEW(builder.arena, struct handler);
	handler->location = builder.location;
	handler->site = arena_copy(builder.arena, &site, sizeof(site));
	handler->body = build_block(
		builder,
		build_if(builder, is_awaited,
			 build_statement(builder, STATEMENT_EXPRESSION, answering), NULL),
		NULL);
	return handler;
}

static struct handler *at_end_of_fault(struct builder builder)
{
	struct site site = {
		.provider = &tracepoint_provider,
		.context = &after_fault_context,
		.point = "kernel.trace(\"mmap_lock:mmap_lock_released\")",
		.event = { ATTACH_RAW_TRACEPOINT, .name = "mmap_lock_released", .optional = true },
		.selector = EVERY_SELECTOR,
	};
	return build_answering(builder, site, false);
}

static struct handler *at_end_of_call(struct builder builder, int selector)
{
	return build_answering(builder, syscall_return_site(builder.arena, selector), true);
}

static void add_answering_handlers(struct translation *translation)
{
	struct arena *arena = translation->arena;
	struct builder builder = { arena, NULL };
	struct table is_listed = { 0 };
	VECTOR(int) selectors = { 0 };
	bool needs_every_call = false, has_effects = false;
	VECTOR_EACH (item, translation->handlers) {
		const struct site *site = (*item)->site;
		if (site->event.kind == ATTACH_NEVER || !precedes_faults(site->context))
			continue;
		if (!has_effects)
			summarize_effects(translation, order_functions(translation, NULL));
		has_effects = true;
		if (!(statement_effects(translation, (*item)->body, SIDE_KERNEL) &
		      EFFECT_READS_USER_TEXT))
			continue;
		builder.location = builder.location ? builder.location : (*item)->location;
		needs_every_call |=
			site->provider != &syscall_provider || site->selector == EVERY_SELECTOR;
		void **place = table_insert(arena, &is_listed, &site->selector, sizeof(int));
		if (!*place)
			VECTOR_PUSH(arena, selectors, site->selector);
		*place = *item;
	}
	if (!selectors.count)
		return;
	translation->has_late_texts = true;
	struct handler_list handlers = { 0 };
	VECTOR_PUSH(arena, handlers, at_end_of_fault(builder));
	if (needs_every_call)
		VECTOR_PUSH(arena, handlers, at_end_of_call(builder, EVERY_SELECTOR));
	else
		VECTOR_EACH (selector, selectors)
			VECTOR_PUSH(arena, handlers, at_end_of_call(builder, *selector));
	VECTOR_EACH (handler, translation->handlers)
		VECTOR_PUSH(arena, handlers, *handler);
	translation->handlers.count = 0;
	VECTOR_EACH (handler, handlers)
		VECTOR_PUSH(arena, translation->handlers, *handler);
}

/* It has no points of its own, and comes after the providers that add handlers. */
const struct provider late_texts_provider = {
	.patterns = (const char *const[]){ NULL },
	.finish = add_answering_handlers,
};
