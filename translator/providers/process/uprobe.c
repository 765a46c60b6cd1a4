/* The files that a process point selects, and sites in them. */
#include "translator/providers/process/uprobe.h"

#include "common/buffer.h"

#include <limits.h>

static const struct probe_context uprobe_context = {
	.program_type = BPF_PROG_TYPE_KPROBE,
	.registers = REGISTERS_IN_CONTEXT,
	.arguments = ARGUMENTS_OF_CALL,
	.has_cookie = true,
	.in_user_space = true,
	.is_synchronous = true,
};

static const struct probe_context uretprobe_context = {
	.program_type = BPF_PROG_TYPE_KPROBE,
	.registers = REGISTERS_IN_CONTEXT,
	.result = RESULT_IN_REGISTER,
	.has_cookie = true,
	.in_user_space = true,
	.is_synchronous = true,
};

const char *spell_component(struct arena *arena, const char *name, const char *text)
{
	struct buffer spelling = { 0 };
	buffer_printf(&spelling, ".%s(\"", name);
	for (; *text; text++) {
		unsigned char character = *text;
		if (character < ' ' || character == 0x7f)
			buffer_printf(&spelling, "\\%03o", character);
		else if (character == '"' || character == '\\')
			buffer_printf(&spelling, "\\%c", character);
		else
			buffer_append(&spelling, text, 1);
	}
	buffer_append_text(&spelling, "\")");
	return buffer_finish(&spelling, arena);
}

static struct file_list find_programs(struct resolution *resolution, int *pid)
{
	struct translation *translation = resolution->translation;
	const struct expression *argument = resolution->point->components.items[0].argument;
	struct file_list programs = { 0 };
	struct elf_file *program = NULL;
	if (!argument) {
		program = user_file_of_target(translation, &resolution->why);
	} else if (argument->kind == EXPRESSION_STRING) {
		programs = user_files_matching(translation, translation->settings->target_pid,
					       argument->text, &resolution->why);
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
	struct file_list libraries = user_libraries_matching(translation, process.file, running,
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
	struct file_list programs = find_programs(resolution, &pid);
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

static bool find_code(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
	VECTOR_EACH (segment, file->segments)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    address - segment->p_vaddr < segment->p_filesz)
			return elf_file_bytes(file, address, 1) &&
			       elf_file_offset_of(file, address, offset);
	return false;
}

static void set_direction(struct arena *arena, struct site *site, bool is_return)
{
	site->context = is_return ? &uretprobe_context : &uprobe_context;
	site->event.is_return = is_return;
	site_set_text(arena, site, "type", is_return ? "uretprobe" : "uprobe");
	site_set_number(arena, site, "is_return", is_return);
}

struct site *uprobe_add_site(struct resolution *resolution, const struct provider *provider,
			     const struct probed_file *probed, uint64_t address, bool is_return,
			     const char *tail)
{
	struct arena *arena = resolution->translation->arena;
	uint64_t offset;
	if (!find_code(probed->file, address, &offset))
		return NULL;
	struct site *site = resolution_add_site(resolution, provider, NULL,
						arena_printf(arena, "%s%s", probed->point, tail));
	site->event = (struct module_attachment){
		.kind = ATTACH_UPROBE,
		.path = probed->file->path,
		.offset = offset,
		.pid = probed->pid,
		.optional = resolution->point->optional,
	};
	site->confined = !probed->pid;
	set_direction(arena, site, is_return);
	site_set_text(arena, site, "module", probed->file->name);
	site_set_number(arena, site, "address", address);
	site_set_number(arena, site, "is_user", true);
	user_file_assume(resolution->translation, probed->file);
	return site;
}

struct site *uprobe_entry_site(struct arena *arena, const struct site *site,
			       const struct probed_file *probed, uint64_t address)
{
	struct site *entry = site_copy(arena, site);
	set_direction(arena, entry, false);
	find_code(probed->file, address, &entry->event.offset);
	site_set_number(arena, entry, "is_entry", entry->event.offset == site->event.offset);
	site_set_number(arena, entry, "address", address);
	return entry;
}
