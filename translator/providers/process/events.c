/* process.begin, .end, .thread and .syscall: what happens to user processes, seen at tracepoints.
 * Each handler runs in the thread that it is about, while that still has its memory.  So a new
 * thread is caught on its way out of the system call that made it, and a dying one at the system
 * call or signal that ends it. */
#include "common/base/text.h"
#include "translator/architectures/architecture.h"
#include "translator/providers/contexts.h"
#include "translator/providers/process/uprobe.h"

#include <limits.h>

static const struct probe_context task_context = {
	.program_type = BPF_PROG_TYPE_RAW_TRACEPOINT,
	.registers = REGISTERS_OF_TASK,
	.is_synchronous = true,
};

/* For a new task that does not leave by way of sys_exit. */
static const struct probe_context first_run_context = {
	.program_type = BPF_PROG_TYPE_KPROBE,
	.registers = REGISTERS_OF_TASK,
	.has_cookie = true,
};

static const struct occasion {
	const char *event; /* the last components */
	const char *tracepoint;
	const struct probe_context *context;
	unsigned words;
	const char *test; /* a tapset function, or NULL */
	bool is_late; /* for a thread that is older than the run: the first that is seen of it */
} occasions[] = {
	{ "begin", "sched_process_exec", &task_context, 3, NULL, false },
	{ "begin", "sys_exit", &syscall_return_context, 2, "__task_is_born", false },
	{ "thread.begin", "sys_exit", &syscall_return_context, 2, "__task_is_born", false },
	{ "begin", "sys_enter", &syscall_entry_context, 2, "__task_is_old", true },
	{ "begin", "sys_exit", &syscall_return_context, 2, "__task_is_old", true },
	{ "thread.begin", "sys_enter", &syscall_entry_context, 2, "__task_is_old", true },
	{ "thread.begin", "sys_exit", &syscall_return_context, 2, "__task_is_old", true },
	{ "end", "sys_enter", &syscall_entry_context, 2, "__task_exits", false },
	{ "end", "signal_deliver", &task_context, 3, "__task_is_killed", false },
	{ "thread.end", "sys_enter", &syscall_entry_context, 2, "__task_exits", false },
	{ "thread.end", "signal_deliver", &task_context, 3, "__task_is_killed", false },
	{ "syscall", "sys_enter", &syscall_entry_context, 2, NULL, false },
	{ "syscall.return", "sys_exit", &syscall_return_context, 2, NULL, false },
};

struct event_details {
	const struct occasion *occasion;
	struct probed_file process; /* without a file, every process */
	int64_t group;              /* the same for the sites of one point and process */
};

static bool has_old_threads(const struct translation *translation,
			    const struct probed_file *process)
{
	return process->pid || !translation->settings->command;
}

static bool is_birth(const struct occasion *occasion)
{
	return occasion->test && strcmp(occasion->test, "__task_is_born") == 0;
}

TRANSLATION_STATE(int64_t, last_group);

static void add_sites(struct resolution *resolution, struct probed_file process)
{
	struct arena *arena = resolution->translation->arena;
	const char *event = strchr(resolution->pattern, '.') + 1;
	int64_t group = ++*last_group(resolution->translation);
	for (size_t index = 0; index < ARRAY_LENGTH(occasions); index++) {
		const struct occasion *occasion = &occasions[index];
		if (strcmp(occasion->event, event) != 0 ||
		    (occasion->is_late && !has_old_threads(resolution->translation, &process)))
			continue;
		struct site *site =
			resolution_add_site(resolution, &process_event_provider, occasion->context,
					    arena_printf(arena, "%s.%s", process.point, event));
		struct event_details details = { occasion, process, group };
		site->details = arena_copy(arena, &details, sizeof(details));
		site->event.kind = ATTACH_RAW_TRACEPOINT;
		site->event.name = occasion->tracepoint;
		if (is_birth(occasion) && !architecture.child_leaves_syscall) {
			site->context = &first_run_context;
			site->event.kind = ATTACH_KPROBE;
			site->event.name = "schedule_tail";
		}
		site->context_words = occasion->words;
		site->confined = !process.pid;
		site_set_text(arena, site, "type", "utrace");
		site_set_number(arena, site, "is_return", strcmp(event, "syscall.return") == 0);
	}
}

static void resolve_event(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	const struct expression *argument = resolution->point->components.items[0].argument;
	if (!argument) {
		add_sites(resolution, (struct probed_file){ .point = "process" });
	} else if (argument->kind == EXPRESSION_NUMBER && argument->number > 0 &&
		   argument->number <= INT_MAX && process_exists(arena, argument->number)) {
		/* Its program does not matter, and may not be ours to look at. */
		int pid = argument->number;
		add_sites(resolution,
			  (struct probed_file){ .pid = pid,
						.point = arena_printf(arena, "process(%d)", pid) });
	} else {
		struct probed_list processes = probed_files(resolution);
		VECTOR_EACH (process, processes)
			add_sites(resolution, *process);
	}
}

static struct expression *is_wanted(struct site_query query)
{
	struct builder builder = query.builder;
	const struct event_details *details = query.site->details;
	const struct occasion *occasion = details->occasion;
	struct expression *condition = NULL;
	if (occasion->test) {
		bool is_thread = starts_with(occasion->event, "thread.");
		struct expression *role = build_tapset_call(builder, "__task_leads", 0, NULL);
		if (is_thread)
			role = build_unary(builder, OPERATOR_NOT, role);
		condition = both_conditions(
			builder, build_tapset_call(builder, occasion->test, 0, NULL), role);
	}
	if (details->process.pid)
		return both_conditions(builder, condition, has_pid(builder, details->process.pid));
	if (details->process.file)
		return both_conditions(builder, condition,
				       runs_program(query, details->process.file));
	return condition;
}

/* An old process that starts another program has begun by that, and must not begin twice. */
static struct expression *guard(struct site_query query)
{
	const struct event_details *details = query.site->details;
	bool is_exec = details->occasion == occasions;
	struct expression *first = NULL;
	if (details->occasion->is_late ||
	    (is_exec && has_old_threads(query.translation, &details->process)))
		first = build_tapset_call(query.builder,
					  is_exec ? "__task_note_sight" : "__task_first_sight", 1,
					  &details->group);
	return both_conditions(query.builder, is_wanted(query), first);
}

static bool is_event(struct site_query query, const char *event)
{
	return strcmp(((struct event_details *)query.site->details)->occasion->event, event) == 0;
}

static struct visible_list list_variables(struct site_query query)
{
	struct arena *arena = query.builder.arena;
	struct visible_list list = { 0 };
	if (is_event(query, "syscall") || is_event(query, "syscall.return"))
		VECTOR_PUSH(arena, list,
			    (struct visible_variable){ "$syscall", ROLE_OTHER, "long" });
	if (is_event(query, "syscall.return"))
		VECTOR_PUSH(arena, list,
			    (struct visible_variable){ "$return", ROLE_RESULT, "long" });
	for (size_t index = 0;
	     is_event(query, "syscall") && index < ARRAY_LENGTH(architecture.syscall_arguments);
	     index++)
		VECTOR_PUSH(arena, list,
			    (struct visible_variable){ arena_printf(arena, "$arg%zu", index + 1),
						       ROLE_PARAMETER, "long" });
	return list;
}

static enum lookup find_variable(struct site_query query, const char *name,
				 struct target_value *value, const char **why)
{
	(void)why;
	struct builder builder = query.builder;
	struct visible_list list = list_variables(query);
	for (size_t index = 0; index < list.count; index++) {
		if (strcmp(list.items[index].name, name) != 0)
			continue;
		*value = (struct target_value){ .form = TARGET_COMPUTED, .space = SPACE_USER };
		if (list.items[index].role == ROLE_RESULT)
			value->expression = build_intrinsic(builder, "return_value", NULL);
		else if (list.items[index].role == ROLE_PARAMETER)
			value->expression = build_numbered(builder, "argument", index);
		else
			value->expression =
				build_numbered(builder, "register", architecture.syscall_number);
		return LOOKUP_FOUND;
	}
	return LOOKUP_MISSING;
}

static struct site *entry_site(struct site_query query)
{
	if (!is_event(query, "syscall.return"))
		return NULL;
	struct arena *arena = query.builder.arena;
	struct site *entry = site_copy(arena, query.site);
	struct event_details *details = arena_copy(arena, entry->details, sizeof(*details));
	details->occasion = occasions;
	while (strcmp(details->occasion->event, "syscall") != 0)
		details->occasion++;
	entry->details = details;
	entry->context = details->occasion->context;
	entry->event.name = details->occasion->tracepoint;
	site_set_number(arena, entry, "is_return", false);
	return entry;
}

#define FOR_ANY_PROCESS(event) "process." event, "process(string)." event, "process(number)." event

const struct provider process_event_provider = {
	.patterns =
		(const char *const[]){ FOR_ANY_PROCESS("begin"), FOR_ANY_PROCESS("end"),
				       FOR_ANY_PROCESS("thread.begin"),
				       FOR_ANY_PROCESS("thread.end"), FOR_ANY_PROCESS("syscall"),
				       FOR_ANY_PROCESS("syscall.return"), NULL },
	.resolve = resolve_event,
	.find_variable = find_variable,
	.list_variables = list_variables,
	.guard = guard,
	.entry_site = entry_site,
};
