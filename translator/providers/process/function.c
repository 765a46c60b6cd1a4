/* process.function and process.statement: the code of user programs, by its source. */
#include "translator/providers/notes.h"
#include "translator/providers/process/uprobe.h"

#include <inttypes.h>

static void resolve_function(struct resolution *resolution)
{
	struct probed_list files = probed_files(resolution);
	VECTOR_EACH (probed, files) {
		struct code_point_list points = code_points_find(
			resolution, uprobe_module(resolution->translation, probed), false);
		VECTOR_EACH (point, points) {
			(*point)->probed = probed;
			uprobe_add_site(resolution, &process_function_provider, *point);
		}
	}
}

static void finish(struct translation *translation)
{
	read_inlined_arguments(translation, &process_function_provider);
	pass_over_bypasses(translation, &process_function_provider);
	save_entry_registers(translation);
	follow_returns(translation);
	pass_over_restarts(translation);
	add_note_keepers(translation);
}

#define CALL_FORMS(start) \
	IN_ANY_FILE(start), IN_ANY_FILE(start ".call"), IN_ANY_FILE(start ".return")

const struct provider process_function_provider = {
	.patterns = (const char *const[]){ CALL_FORMS(".function(string)"),
					   CALL_FORMS(".function(number)"),
					   CALL_FORMS(".function(string).callee(string)"),
					   IN_ANY_FILE(".function(string).exported"),
					   IN_ANY_FILE(".function(number).exported"),
					   IN_ANY_FILE(".function(string).inline"),
					   IN_ANY_FILE(".function(string).label(string)"),
					   IN_ANY_FILE(".function(string).callees"),
					   IN_ANY_FILE(".function(string).callees(number)"),
					   IN_ANY_FILE(".statement(string)"),
					   IN_ANY_FILE(".statement(string).nearest"),
					   IN_ANY_FILE(".statement(number)"),
					   IN_ANY_FILE(".statement(number).nearest"), NULL },
	.resolve = resolve_function,
	.find_variable = code_site_find_variable,
	.list_variables = code_site_list_variables,
	.module_of = code_site_module,
	.guard = uprobe_guard,
	.finish = finish,
	.entry_site = code_site_entry,
	.select = select_returning_call,
	.call_identity = user_call_identity,
};

static void resolve_address(struct resolution *resolution)
{
	struct translation *translation = resolution->translation;
	struct arena *arena = translation->arena;
	uint64_t absolute = point_number(resolution->point, "statement", 0), address = absolute;
	if (!translation->settings->guru) {
		resolution_refuse(resolution,
				  "a probe at an absolute address needs guru mode (-g)");
		return;
	}
	struct probed_list files = probed_files(resolution);
	if (!files.count)
		return;
	struct probed_file *probed = files.items;
	probed->file = user_file_at_address(translation, probed->pid, &address);
	if (!probed->file) {
		resolution_explain(resolution, "process %d has no code from a file at %#" PRIx64,
				   probed->pid, absolute);
		return;
	}
	bool is_return = point_component_named(resolution->point, "return");
	struct code_point *point = ARENA_NEW(arena, struct code_point);
	*point = (struct code_point){
		.place = { uprobe_module(translation, probed), NULL, address, is_return },
		.name = "",
		.tail = arena_printf(arena, ".statement(%#" PRIx64 ").absolute%s", absolute,
				     is_return ? ".return" : ""),
		.is_return = is_return,
		.probed = probed,
	};
	uprobe_add_site(resolution, &process_address_provider, point);
}

const struct provider process_address_provider = {
	.patterns =
		(const char *const[]){ "process(number).statement(number).absolute",
				       "process(number).statement(number).absolute.return", NULL },
	.resolve = resolve_address,
	.guard = uprobe_guard,
	.entry_site = code_site_entry,
	.select = select_returning_call,
	.call_identity = user_call_identity,
};
