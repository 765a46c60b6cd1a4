/* Which return probes would harm the program.  Such a probe replaces the return address on the
 * stack, so it breaks code that has none there, or that reads it. */
#include "translator/providers/process/uprobe.h"

/* These save the address to return there again later, or look up who called them. */
static const char *const readers_of_return_address[] = {
	"setjmp", "sigsetjmp", "getcontext", "swapcontext", "dlsym",     "dlvsym",
	"dlopen", "dlmopen",   "mcount",     "fentry__",    "backtrace",
};

/* These unwind through their own frames. */
static const char *const throwers[] = { "cxa_throw", "cxa_rethrow", "Unwind_*", "pthread_exit",
					"pthread_unwind*" };

struct hazards {
	bool is_go;
	const char *risk; /* what may happen to an unfinished call and would be fatal, or NULL */
};

static bool has_symbol(const struct elf_file *file, const char *name)
{
	const char *const tables[] = { ".dynstr", ".strtab" };
	for (size_t index = 0; index < ARRAY_LENGTH(tables); index++) {
		Elf_Data *data = elf_getdata(elf_file_section(file, tables[index], NULL), NULL);
		if (data && data->d_buf && memmem(data->d_buf, data->d_size, name, strlen(name)))
			return true;
	}
	return false;
}

TRANSLATION_STATE_BY_KEY(struct hazards *, known_hazards);

static const struct hazards *hazards_of(struct translation *translation,
					const struct elf_file *file)
{
	struct arena *arena = translation->arena;
	struct hazards **entry = known_hazards(translation, file->path);
	if (*entry)
		return *entry;
	struct hazards *hazards = *entry = ARENA_NEW(arena, struct hazards);
	hazards->is_go = elf_file_section(file, ".go.buildinfo", NULL) ||
			 elf_file_section(file, ".gopclntab", NULL) ||
			 elf_file_section(file, ".note.go.buildid", NULL);
	/* An exception that nothing catches ends the program anyway, but what a library lets
	 * through its user may catch. */
	if (has_symbol(file, "__cxa_begin_catch") || has_symbol(file, "__cxa_throw") ||
	    (!elf_file_is_program(file) && has_symbol(file, "libstdc++.so")))
		hazards->risk = "a C++ exception passes through";
	else if (has_symbol(file, "rust_eh_personality"))
		hazards->risk = "a Rust panic passes through";
	/* The kernel expects a thread's calls to return in order, the last one first. */
	if (elf_file_is_program(file) &&
	    (has_symbol(file, "makecontext") || has_symbol(file, "jump_fcontext")))
		hazards->risk = "a coroutine is suspended in";
	return hazards;
}

static bool is_among(const char *name, const char *const *patterns, size_t count)
{
	name += strspn(name, "_");
	for (size_t index = 0; index < count; index++)
		if (text_matches(patterns[index], name))
			return true;
	return false;
}

static bool has_return_address(const struct code_point *point)
{
	const struct elf_file *file = point->place.module->file;
	if (point->place.address == file->header.e_entry)
		return false;
	struct frame_rule rule = dwarf_frame_rule(point->place.module, point->place.address);
	return rule.has_return_address && !frame_rule_has_frame(rule);
}

static const char *find_harm(const struct code_point *point)
{
	if (!has_return_address(point))
		return "is not entered by a call, so it has no return to probe";
	if (is_among(point->name, readers_of_return_address,
		     ARRAY_LENGTH(readers_of_return_address)))
		return "depends on its return address, which a return probe would change";
	if (is_among(point->name, throwers, ARRAY_LENGTH(throwers)))
		return "unwinds the stack, which a return probe would stop";
	return NULL;
}

static bool may_call_out(const struct code_point *point)
{
	struct elf_file *file = point->place.module->file;
	struct range_list ranges = { 0 };
	const struct elf_symbol *symbol = elf_file_symbol_at(file, point->place.address);
	if (point->place.function)
		ranges_add(file->arena, &ranges, &point->place.function->die, NULL);
	/* A function in two parts has one for throwing. */
	return strcmp(point->name, "main") != 0 &&
	       (!symbol || ranges.count > 1 ||
		code_direct_calls(file->arena, elf_file_code(file, symbol->address, symbol->size))
			.count);
}

TRANSLATION_STATE_BY_KEY(bool, has_warned);

static void warn_of_risk(struct resolution *resolution, const struct code_point *point,
			 const char *risk)
{
	struct translation *translation = resolution->translation;
	struct arena *arena = translation->arena;
	const char *key = arena_printf(arena, "%p", (void *)resolution->point->location);
	if (translation->settings->listing || *has_warned(translation, key) || !may_call_out(point))
		return;
	*has_warned(translation, key) = true;
	diagnose_warning(translation->diagnostics, resolution->point->location,
			 "if %s '%s' while its return is probed, the process will be terminated",
			 risk, point->name);
}

bool return_probe_is_safe(struct resolution *resolution, const struct code_point *point)
{
	const struct hazards *hazards = hazards_of(resolution->translation, point->probed->file);
	if (hazards->is_go) {
		resolution_explain(resolution,
				   "'%s' is a Go program, and a return probe would crash it: Go "
				   "moves its stacks, and needs the return addresses on them",
				   point->probed->file->name);
		resolution->hint = "probe the function's last line with .statement instead";
		return false;
	}
	const char *harm = find_harm(point);
	if (harm)
		resolution_explain(resolution, "'%s' %s", point->name, harm);
	else if (hazards->risk)
		warn_of_risk(resolution, point, hazards->risk);
	return !harm;
}
