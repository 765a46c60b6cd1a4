/* The files that a process point selects, and sites in them. */
#include "translator/providers/process/uprobe.h"

#include "common/kernel/processes.h"
#include "translator/architectures/architecture.h"

#include <inttypes.h>
#include <limits.h>

#define ENTRY_CONTEXT                                                            \
	.program_type = BPF_PROG_TYPE_KPROBE, .registers = REGISTERS_IN_CONTEXT, \
	.arguments = ARGUMENTS_OF_CALL, .can_sleep = true, .has_cookie = true,   \
	.in_user_space = true, .is_synchronous = true

static const struct probe_context uprobe_context = { ENTRY_CONTEXT };
static const struct probe_context narrow_context = { ENTRY_CONTEXT, .is_32_bit = true };

static const struct probe_context return_context = {
	.program_type = BPF_PROG_TYPE_KPROBE,
	.registers = REGISTERS_IN_CONTEXT,
	.result = RESULT_IN_REGISTER,
	.has_returned = true,
	.can_sleep = true,
	.has_cookie = true,
	.in_user_space = true,
	.is_synchronous = true,
};

static struct elf_file_list find_programs(struct resolution *resolution, int *pid)
{
	struct translation *translation = resolution->translation;
	const struct expression *argument = resolution->point->components.items[0].argument;
	struct elf_file_list programs = { 0 };
	struct elf_file *program = NULL;
	if (!argument) {
		program = user_file_of_target(translation, &resolution->why);
	} else if (argument->kind == EXPRESSION_STRING) {
		programs = user_files_matching(translation, translation->settings->target_pid,
					       argument->text, &resolution->why);
		if (!translation->settings->listing && !translation->settings->stores_module)
			user_files_add_replaced(translation, argument->text, &programs);
	} else if (argument->number <= 0 || argument->number > INT_MAX) {
		resolution_refuse(resolution, "a process id is a positive number");
	} else {
		*pid = argument->number;
		program = user_file_of_process(translation, *pid, &resolution->why);
	}
	if (program)
		VECTOR_PUSH(translation->arena, programs, program);
	return programs;
}

static void add_libraries(struct resolution *resolution, struct probed_file process,
			  const char *pattern, struct probed_list *list)
{
	struct translation *translation = resolution->translation;
	struct arena *arena = translation->arena;
	const char *ignored;
	int running = process.pid, target = translation->settings->target_pid;
	if (!running && target && user_file_of_target(translation, &ignored) == process.file)
		running = target;
	struct elf_file_list libraries = user_libraries_matching(translation, process.file, running,
								 pattern, &resolution->why);
	VECTOR_EACH (library, libraries) {
		struct probed_file probed = { *library, process.file, process.pid, NULL };
		probed.point = arena_printf(arena, "%s%s", process.point,
					    spell_component(arena, "library", (*library)->name));
		VECTOR_PUSH(arena, *list, probed);
	}
}

struct probed_list probed_files(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	const char *library = point_text(resolution->point, "library", NULL);
	struct probed_list list = { 0 };
	int pid = 0;
	struct elf_file_list programs = find_programs(resolution, &pid);
	VECTOR_EACH (program, programs) {
		struct probed_file process = { .file = *program, .pid = pid };
		process.point = pid ? arena_printf(arena, "process(%d)", pid)
				    : spell_component(arena, "process", (*program)->name) + 1;
		if (library)
			add_libraries(resolution, process, library, &list);
		else
			VECTOR_PUSH(arena, list, process);
	}
	if (list.count)
		resolution->why = NULL;
	return list;
}

static void set_event(struct arena *arena, struct site *site, struct code_point *point)
{
	site->context = point->is_return                               ? &return_context
			: elf_file_word_size(point->probed->file) == 4 ? &narrow_context
								       : &uprobe_context;
	uint64_t address = breakpoint_address(point->place);
	/* Only a hidden entry site can get here without one. */
	site->event.kind = address ? ATTACH_UPROBE : ATTACH_NEVER;
	site->event.path = point->probed->file->path;
	elf_file_offset_of(point->probed->file, address, &site->event.offset);
	site_set_text(arena, site, "type", point->is_return ? "uretprobe" : "uprobe");
	site->event.semaphore = 0;
	point->move_site = set_event;
	code_site_describe(arena, site, point);
	site->selector = EVERY_SELECTOR;
	site->returns = NULL;
	if (point->is_return)
		set_return_event(site, point);
}

struct dwarf_module *uprobe_module(struct translation *translation,
				   const struct probed_file *probed)
{
	return dwarf_module_of(translation, probed->file, probed->file->name, SPACE_USER);
}

TRANSLATION_STATE(bool, has_go_code);

struct expression *lasting_frame(struct site_query query, struct expression *frame)
{
	struct builder builder = query.builder;
	if (!*has_go_code(query.translation))
		return frame;
	struct expression *number = build_number(builder, architecture.goroutine_register);
	return build_intrinsic(builder, "goroutine_frame", frame,
			       build_intrinsic(builder, "register", number, NULL), NULL);
}

TRANSLATION_STATE_BY_KEY(struct site_list, sites_at);

/* Handlers run in source order only if their events are equal.  So one for a single process takes
 * the breakpoint that another has there for that process too, and leaves the rest to its guard. */
static void share_breakpoint(struct translation *translation, struct site *site,
			     const struct code_point *point)
{
	struct site_list *sites = sites_at(
		translation, arena_printf(translation->arena, "%" PRIx64 " %s",
					  point->place.address, point->probed->file->path));
	VECTOR_PUSH(translation->arena, *sites, site);
	const struct site *general = VECTOR_PICK(each, *sites, !(*each)->event.pid);
	if (!general)
		return;
	VECTOR_EACH (each, *sites) {
		struct module_attachment *event = &(*each)->event;
		if (!event->pid || (general->event.scope == SCOPE_PROCESS &&
				    event->pid != translation->settings->target_pid))
			continue;
		event->pid = 0;
		event->scope = general->event.scope;
		if ((*each)->returns)
			set_return_event(*each, (*each)->details);
	}
}

struct site *uprobe_add_site(struct resolution *resolution, const struct provider *provider,
			     struct code_point *point)
{
	struct arena *arena = resolution->translation->arena;
	const struct probed_file *probed = point->probed;
	if (!breakpoint_is_safe(resolution, point) ||
	    (point->is_return && !route_returns(resolution, point)))
		return NULL;
	struct site *site =
		resolution_add_site(resolution, provider, NULL,
				    arena_printf(arena, "%s%s", probed->point, point->tail));
	site->event = (struct module_attachment){
		.pid = probed->pid,
		.optional = resolution->point->optional || point->is_optional,
	};
	site->confined = !probed->pid;
	if (!resolution->translation->settings->listing &&
	    keeps_to_one_process(resolution->translation, probed))
		site->event.scope = SCOPE_PROCESS;
	*has_go_code(resolution->translation) |= file_is_go(probed->file);
	set_event(arena, site, point);
	share_breakpoint(resolution->translation, site, point);
	site_set_text(arena, site, "module", probed->file->name);
	site_set_number(arena, site, "is_user", true);
	user_file_assume(resolution->translation, probed->file);
	return site;
}

struct expression *both_conditions(struct builder builder, struct expression *first,
				   struct expression *second)
{
	if (!first || !second)
		return first ? first : second;
	return build_binary(builder, OPERATOR_AND, first, second);
}

struct expression *runs_program(struct site_query query, const struct elf_file *program)
{
	struct stat status = user_file_assume_inode(query.translation, program);
	const int64_t identity[] = { status.st_ino, status.st_size };
	return build_tapset_call(query.builder, "__runs_program", ARRAY_LENGTH(identity), identity);
}

struct expression *has_pid(struct builder builder, int pid)
{
	const int64_t numbers[] = { pid, (int64_t)own_pid_namespace() };
	if (!numbers[1])
		return build_with_number(builder, OPERATOR_EQUAL,
					 build_intrinsic(builder, "process_id", NULL), pid);
	return build_tapset_call(builder, "__process_has_id", ARRAY_LENGTH(numbers), numbers);
}

/* Even a breakpoint in one process is hit by a child that shares its memory. */
struct expression *uprobe_guard(struct site_query query)
{
	const struct probed_file *probed = ((struct code_point *)query.site->details)->probed;
	struct expression *process = probed->pid       ? has_pid(query.builder, probed->pid)
				     : probed->program ? runs_program(query, probed->program)
						       : NULL;
	return both_conditions(query.builder, process, callee_guard(query));
}
