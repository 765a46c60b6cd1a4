/* place.c - runs the steps of placement, and shows the plan that comes out. */
#include "translator/analysis/calls.h"
#include "translator/analysis/effects.h"
#include "translator/analysis/references.h"
#include "translator/analysis/values.h"
#include "translator/optimize/inline.h"
#include "translator/optimize/sink.h"
#include "translator/place/passes.h"
#include "translator/tree/print.h"

static void plan_variables(struct arena *arena, struct variable_list variables, bool in_function)
{
	VECTOR_EACH (item, variables) {
		struct variable *variable = *item;
		variable->plan = ARENA_NEW(arena, struct variable_plan);
		variable->plan->in_function = in_function;
		variable->plan->keys =
			arena_array(arena, variable->key_count, sizeof(struct value_facts));
	}
}

struct variable *add_handler_local(struct translation *translation, struct handler *handler,
				   const char *name, enum value_type type)
{
	struct variable *local = ARENA_NEW(translation->arena, struct variable);
	local->name = arena_printf(translation->arena, "%s#%zu", name, handler->locals.count);
	local->location = handler->location;
	local->type = type;
	local->plan = ARENA_NEW(translation->arena, struct variable_plan);
	VECTOR_PUSH(translation->arena, handler->locals, local);
	return local;
}

static void start_plan(struct translation *translation)
{
	struct arena *arena = translation->arena;
	struct plan *plan = translation->plan = ARENA_NEW(arena, struct plan);
	plan->string_size = (unsigned)translation->settings->limits.string_size;
	plan->text_size = (unsigned)translation->settings->limits.text_size;
	plan->text_limit = text_limit_for(plan->string_size);
	plan->has_late_texts = translation->has_late_texts;
	plan_variables(arena, translation->globals, false);
	VECTOR_EACH (function, translation->functions) {
		plan_variables(arena, (*function)->parameters, true);
		plan_variables(arena, (*function)->locals, true);
	}
	VECTOR_EACH (handler, translation->handlers) {
		(*handler)->plan = ARENA_NEW(arena, struct handler_plan);
		plan_variables(arena, (*handler)->locals, false);
		VECTOR_PUSH(arena, plan->handlers, *handler);
	}
}

static void choose_side(const struct translation *translation, struct handler *handler)
{
	unsigned effects = statement_effects(translation, handler->body, SIDE_KERNEL);
	if (handler->site->in_kernel && effects & (EFFECT_READS_TASK | EFFECT_NEEDS_REGISTERS))
		handler->site = handler->site->in_kernel;
	if (handler->site->with_registers && effects & EFFECT_NEEDS_REGISTERS)
		handler->site = handler->site->with_registers;
	handler->plan->side = handler->site->context->program_type == BPF_PROG_TYPE_UNSPEC
				      ? SIDE_INTERPRETER
				      : SIDE_KERNEL;
}

void place(struct translation *translation)
{
	start_plan(translation);
	struct plan *plan = translation->plan;
	plan->functions = order_functions(translation, &plan->handlers);
	summarize_effects(translation, plan->functions);
	VECTOR_EACH (handler, translation->handlers)
		choose_side(translation, *handler);
	group_handlers(translation);
	inline_wrappers(translation);

	plan->functions = order_functions(translation, &plan->handlers);
	trace_values(translation);
	summarize_effects(translation, plan->functions);
	sink_prologues(translation);
	add_prefetchers(translation);
	size_t whole_handlers = plan->handlers.count;
	split_handlers(translation);
	if (plan->handlers.count > whole_handlers)
		trace_values(translation);
	share_globals(translation);
	find_spelled_references(translation);
	partition_programs(translation);
}

static void print_global_plan(struct buffer *out, const struct plan *whole,
			      const struct variable *global)
{
	static const char *const sharings[] = {
		[SHARING_PRIVATE] = "private to the interpreter",
		[SHARING_ACCUMULATED] = "accumulated",
		[SHARING_OVERWRITTEN] = "overwritten",
		[SHARING_RESIDENT] = "resident in the kernel",
	};
	const struct variable_plan *plan = global->plan;
	buffer_printf(out, "global %s: %s", global->name, sharings[plan->sharing]);
	if (plan->sharing == SHARING_RESIDENT && plan->is_thread_keyed)
		buffer_append_text(out, ", keyed by thread");
	if (plan->generation_bit != MODULE_NONE)
		buffer_append_text(out, ", two generations");
	if (plan->is_watched)
		buffer_append_text(out, ", journal");
	if (plan->lock != MODULE_NONE)
		buffer_printf(out, ", lock %d%s", plan->lock,
			      whole->is_striped[plan->lock] ? " by key" : "");
	buffer_append_text(out, "\n");
}

static void print_handler_plan(struct buffer *out, const struct handler *handler)
{
	const struct handler_plan *plan = handler->plan;
	buffer_printf(out, "%s %s", plan->is_rest ? "rest of" : "probe", handler->site->point);
	if (plan->rows.count > 1)
		buffer_printf(out, " and %zu more", plan->rows.count - 1);
	buffer_printf(out, ": in the %s", plan->side == SIDE_KERNEL ? "kernel" : "interpreter");
	VECTOR_EACH (argument, plan->arguments)
		buffer_printf(out, ", sent %s", (*argument)->name);
	buffer_append_text(out, "\n");
	print_statement(out, handler->body, 0);
	buffer_append_text(out, "\n");
}

void print_plan(const struct translation *translation, FILE *stream)
{
	struct buffer out = { 0 };
	buffer_append_text(&out, "# plan\n");
	VECTOR_EACH (global, translation->globals)
		print_global_plan(&out, translation->plan, *global);
	VECTOR_EACH (handler, translation->plan->handlers)
		print_handler_plan(&out, *handler);
	fputs(buffer_text(&out), stream);
	buffer_release(&out);
}
