/* Code points in the kernel, as kprobes. */
#include "translator/providers/kernel/kernel_dwarf.h"

#include "common/base/text.h"
#include "translator/debuginfo/dwarf/open.h"
#include "translator/debuginfo/dwarf/user_files.h"
#include "translator/debuginfo/kernel/kernel.h"
#include "translator/providers/code/code_points.h"
#include "translator/providers/kernel/function.h"
#include "translator/providers/kernel/hazards.h"
#include "translator/providers/kernel/providers.h"

static struct dwarf_module *open_module(struct translation *translation, const char *name,
					const char **why)
{
	struct dwarf_view *view = (struct dwarf_view *)dwarf_open_kernel(translation, name, why);
	return view ? view->module : NULL;
}

/* The code that runs only while the kernel or a module starts is freed afterwards. */
static bool is_resident(const struct elf_file *file, uint64_t address)
{
	Elf *elf = file->laid_out ? file->laid_out : file->elf;
	size_t names = 0;
	GElf_Shdr header;
	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
		    address - header.sh_addr >= header.sh_size)
			continue;
		const char *name = elf_strptr(elf, names, header.sh_name);
		return name && !starts_with(name, ".init") && !starts_with(name, ".exit");
	}
	return false;
}

TRANSLATION_STATE_BY_KEY(struct table *, known_repeats);

static const struct table *repeated_names(struct dwarf_module *module)
{
	struct arena *arena = module->arena;
	struct table **entry = known_repeats(module->translation, module->view.interface.name);
	if (*entry)
		return *entry;
	struct table seen = { 0 }, *repeated = *entry = ARENA_NEW(arena, struct table);
	VECTOR_EACH (symbol, *elf_file_symbols(module->file)) {
		void **first = table_insert_name(arena, &seen, symbol->name);
		if (*first)
			*table_insert_name(arena, repeated, symbol->name) = symbol;
		*first = symbol;
	}
	return repeated;
}

/* A kprobe counts from a symbol, which must be the only one of its name. */
static void set_event(struct arena *arena, struct site *site, struct code_point *point)
{
	struct dwarf_module *module = point->place.module;
	const struct elf_symbol *symbol = elf_file_symbol_at(module->file, point->place.address);
	const struct elf_symbol *first = elf_file_symbols(module->file)->items;
	/* The kernel takes a return probe only where the symbol starts. */
	uint64_t address = symbol && point->is_return ? symbol->address : point->place.address;
	if (!symbol)
		symbol = first;
	while (symbol > first && table_find_name(repeated_names(module), symbol->name))
		symbol--;
	const char *name = module->view.interface.name;
	site->context = point->is_return ? &kretprobe_context : &kprobe_context;
	site->event.kind = ATTACH_KPROBE;
	site->event.name = symbol->name;
	site->event.path = strcmp(name, "kernel") == 0 ? "" : name;
	site->event.offset = address - symbol->address;
	site_set_text(arena, site, "type", point->is_return ? "kretprobe" : "kprobe");
	site_set_text(arena, site, "module", name);
	site->event.size = 0;
	point->move_site = set_event;
	code_site_describe(arena, site, point);
}

/* The kernel's provider has the patterns. */
static const struct provider kernel_dwarf_provider = {
	.find_variable = code_site_find_variable,
	.list_variables = code_site_list_variables,
	.module_of = code_site_module,
	.guard = callee_guard,
	.entry_site = code_site_entry,
	.call_identity = code_site_call_identity,
};

/* A wildcard passes over what the kernel would refuse, and nothing probes kprobes' own code. */
static bool is_forbidden(struct translation *translation, struct elf_file *file,
			 const struct code_point *point)
{
	const char *symbol = elf_file_symbol_at(file, point->place.address)->name;
	/* The kernel judges a cold part by the function that it was split from. */
	if (strstr(symbol, ".cold"))
		symbol = arena_copy(translation->arena, symbol, strcspn(symbol, "."));
	return (strstr(point->tail, "kernel/kprobes") && !translation->settings->guru) ||
	       function_hazard(translation, symbol, true) ||
	       (point->is_optional && !kernel_function_suits_wildcard(translation, symbol));
}

static void resolve_in_module(struct resolution *resolution, const char *name, bool only_inlined)
{
	struct arena *arena = resolution->translation->arena;
	struct dwarf_module *module = open_module(resolution->translation, name, &resolution->why);
	if (!module)
		return;
	const char *start =
		strcmp(name, "kernel") == 0 ? name : spell_component(arena, "module", name) + 1;
	struct code_point_list points = code_points_find(resolution, module, only_inlined);
	VECTOR_EACH (point, points) {
		struct site site = { .provider = &kernel_dwarf_provider,
				     .selector = EVERY_SELECTOR };
		if (!is_resident(module->file, (*point)->place.address) ||
		    !elf_file_symbol_at(module->file, (*point)->place.address)) {
			resolution_explain(resolution, "'%s' is gone once %s has started",
					   (*point)->name, name);
			continue;
		}
		if (is_forbidden(resolution->translation, module->file, *point)) {
			resolution_explain(resolution, "'%s' must not be probed", (*point)->name);
			continue;
		}
		set_event(arena, &site, *point);
		site.point = arena_printf(arena, "%s%s", start, (*point)->tail);
		site.event.optional = resolution->point->optional || (*point)->is_optional;
		site.event.size = point_number(resolution->point, "maxactive", 0);
		*resolution_add_site(resolution, NULL, NULL, NULL) = site;
	}
}

void kernel_dwarf_resolve(struct resolution *resolution)
{
	struct translation *translation = resolution->translation;
	const char *written = point_text(resolution->point, "module", "kernel");
	const char *pattern = kernel_module_name(translation->arena, written);
	if (!has_wildcard(pattern)) {
		resolve_in_module(resolution, strchr(written, '/') ? written : pattern, false);
		return;
	}
	struct string_list modules = kernel_present_modules(translation, pattern);
	resolution_explain(resolution, "no loaded module matches '%s'", pattern);
	VECTOR_EACH (module, modules)
		resolve_in_module(resolution, *module, false);
}

void kernel_dwarf_add_inlined(struct resolution *resolution, const char *module)
{
	if (dwarf_kernel_is_installed(resolution->translation, module))
		resolve_in_module(resolution, module, true);
}

void kernel_dwarf_finish(struct translation *translation)
{
	read_inlined_arguments(translation, &kernel_dwarf_provider);
	pass_over_bypasses(translation, &kernel_dwarf_provider);
}

enum lookup kernel_dwarf_find_variable(struct site_query query, const char *module,
				       const char *symbol, const char *name,
				       struct target_value *value, const char **why)
{
	struct dwarf_module *described = open_module(query.translation, module, why);
	if (!described)
		return LOOKUP_FAILED;
	struct function_search search = { .name = symbol, .out_of_line = true };
	struct found_function_list functions = dwarf_find_functions(described, search);
	VECTOR_EACH (match, functions)
		if (strcmp(match->symbol->name, symbol) == 0)
			return dwarf_find_local(query,
						(struct code_place){ described, match->function,
								     match->entry, true },
						name, value, why);
	*why = arena_printf(query.builder.arena, "the debug information has no function '%s'",
			    symbol);
	return LOOKUP_FAILED;
}
