/* What else is in the processes that a point selects, and whether the target can have company. */
#include "common/elf/libraries.h"
#include "common/kernel/processes.h"
#include "translator/providers/process/code_map.h"
#include "translator/providers/process/uprobe.h"

#include <stdlib.h>

enum {
	MOST_SEARCHED_BYTES = 4 << 20
};

/* These load code or start processes only when they are asked to, by the names below. */
static bool is_base_library(const char *path)
{
	static const char *const names[] = { "libc.so*",      "libc-[0-9]*",  "ld-*",
					     "libm.so*",      "libgcc_s.so*", "libstdc++.so*",
					     "libpthread.so*" };
	for (size_t index = 0; index < ARRAY_LENGTH(names); index++)
		if (text_matches(names[index], last_path_component(path)))
			return true;
	return false;
}

/* The lists end with NULL. */
static const char *const loaders[] = { "dlopen", "dlmopen", "dlsym", "dlvsym", NULL };
static const char *const executors[] = { "execl",  "execle",  "execlp",   "execv",   "execve",
					 "execvp", "execvpe", "execveat", "fexecve", NULL };
static const char *const forkers[] = { "fork",         "__fork",      "_Fork",        "vfork",
				       "__vfork",      "clone",       "__clone",      "daemon",
				       "system",       "popen",       "_IO_popen",    "wordexp",
				       "forkpty",      "posix_spawn", "posix_spawnp", "pidfd_spawn",
				       "pidfd_spawnp", NULL };
static const char *const thread_starters[] = { "pthread_create", "thrd_create", NULL };
/* These can end the first thread, or do any of the above. */
static const char *const wildcards[] = { "syscall", "pthread_exit", "thrd_exit", "pthread_cancel",
					 NULL };

static bool imports_any(const struct neighbourhood *files, const char *const *names)
{
	VECTOR_EACH (module, files->modules)
		for (const char *const *name = names;
		     *name && !is_base_library((*module)->file->name); name++)
			if (table_find_name(&linkage_of(*module)->imports, *name))
				return true;
	return false;
}

static void add_module(struct translation *translation, struct neighbourhood *files,
		       struct elf_file *file)
{
	struct dwarf_module *module =
		uprobe_module(translation, &(struct probed_file){ .file = file });
	if (VECTOR_ANY(known, files->modules, *known == module))
		return;
	VECTOR_PUSH(translation->arena, files->modules, module);
}

static void add_with_libraries(struct translation *translation, struct neighbourhood *files,
			       struct elf_file *file, int pid)
{
	const char *why;
	struct elf_file_list libraries = user_libraries_matching(translation, file, pid, "*", &why);
	add_module(translation, files, file);
	VECTOR_EACH (library, libraries)
		add_module(translation, files, *library);
}

static bool makes_own_system_calls(const struct neighbourhood *files)
{
	uint64_t size = 0;
	VECTOR_EACH (module, files->modules) {
		if (is_base_library((*module)->file->name))
			continue;
		VECTOR_EACH (segment, (*module)->file->segments)
			size += segment->p_type == PT_LOAD && segment->p_flags & PF_X
					? segment->p_filesz
					: 0;
		if (size > MOST_SEARCHED_BYTES || code_references_of(*module)->makes_system_calls)
			return true;
	}
	return false;
}

static bool needs_only_base_libraries(const struct elf_file *program)
{
	struct string_list needed = dynamic_strings(program, DT_NEEDED);
	return needed.count && !VECTOR_ANY(name, needed, !is_base_library(*name));
}

/* Whether the process of -c or -x may have descendants, or become another program. */
static bool can_have_company(struct translation *translation)
{
	const struct settings *settings = translation->settings;
	const char *why;
	struct elf_file *program = user_file_of_target(translation, &why);
	struct stat status;
	/* A stored module may be run on another target; and perf lets go of a privileged one. */
	if (!program || settings->stores_module || settings->command_needs_shell ||
	    (settings->command && getenv("LD_PRELOAD")) ||
	    fstat(program->descriptor, &status) < 0 || status.st_mode & (S_ISUID | S_ISGID))
		return true;
	struct neighbourhood files = { 0 };
	bool is_plain = !settings->target_pid && needs_only_base_libraries(program);
	if (is_plain)
		add_module(translation, &files, program);
	else
		add_with_libraries(translation, &files, program, settings->target_pid);
	return (files.modules.count == 1 && !is_plain) || imports_any(&files, loaders) ||
	       imports_any(&files, executors) || imports_any(&files, forkers) ||
	       imports_any(&files, wildcards) || makes_own_system_calls(&files) ||
	       (settings->target_pid &&
		descendants_of(translation->arena, settings->target_pid).count);
}

/* The kernel knows a process by its first thread, which is lost if another calls exec.  A program
 * that can fork does that in its children. */
static bool may_exec_in_thread(struct translation *translation, int pid)
{
	const char *why;
	struct elf_file *program = user_file_of_process(translation, pid, &why);
	struct neighbourhood files = { 0 };
	if (program)
		add_module(translation, &files, program);
	return imports_any(&files, executors) && !imports_any(&files, forkers) &&
	       (imports_any(&files, thread_starters) ||
		threads_of(translation->arena, pid).count > 1);
}

struct reach {
	bool is_known, is_narrow;
};
TRANSLATION_STATE_BY_KEY(struct reach, known_reach);

bool keeps_to_one_process(struct translation *translation, const struct probed_file *probed)
{
	struct reach *reach =
		known_reach(translation, arena_printf(translation->arena, "%d", probed->pid));
	if (!reach->is_known)
		reach->is_narrow = probed->pid ? !may_exec_in_thread(translation, probed->pid)
					       : !can_have_company(translation);
	reach->is_known = true;
	translation->target_is_alone |= !probed->pid && reach->is_narrow;
	return reach->is_narrow;
}

TRANSLATION_STATE_BY_KEY(struct neighbourhood, known_neighbourhoods);

const struct neighbourhood *neighbourhood_of(struct translation *translation,
					     const struct probed_file *probed)
{
	struct neighbourhood *files = known_neighbourhoods(
		translation, arena_printf(translation->arena, "%p %p %d", (void *)probed->file,
					  (void *)probed->program, probed->pid));
	if (files->modules.count)
		return files;
	const char *why;
	struct elf_file *target = user_file_of_target(translation, &why);
	struct elf_file *program = probed->program                     ? probed->program
				   : elf_file_is_program(probed->file) ? probed->file
								       : target;
	int pid = probed->pid         ? probed->pid
		  : program == target ? translation->settings->target_pid
				      : 0;
	if (program) {
		add_with_libraries(translation, files, program, pid);
		files->program = files->modules.items[0];
	}
	add_with_libraries(translation, files, probed->file, 0);
	files->is_private = keeps_to_one_process(translation, probed);
	files->is_complete = !imports_any(files, loaders) &&
			     (probed->program || program == probed->file || files->is_private);
	return files;
}
