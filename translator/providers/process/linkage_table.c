/* process.plt: a file's calls to other files, through its procedure linkage table. */
#include "translator/providers/process/uprobe.h"

static struct table names_by_slot(struct dwarf_module *module)
{
	struct table names = { 0 };
	VECTOR_EACH (relocation, *dwarf_relocations(module))
		if (*relocation->symbol)
			*table_insert(module->arena, &names, &relocation->slot,
				      sizeof(relocation->slot)) = (void *)relocation->symbol;
	return names;
}

static void add_entries(struct resolution *resolution, const struct probed_file *probed,
			const struct table *names, const GElf_Shdr *section)
{
	struct arena *arena = resolution->translation->arena;
	const char *pattern = point_text(resolution->point, "plt", "*");
	bool is_return = point_component_named(resolution->point, "return");
	struct transfer_list entries = code_linkage_entries(
		arena, elf_file_code(probed->file, section->sh_addr, section->sh_size),
		section->sh_entsize);
	VECTOR_EACH (entry, entries) {
		const char *name = table_find(names, &entry->to, sizeof(entry->to));
		if (!name || !(text_matches(pattern, name) ||
			       name_matches(arena, &(struct named){ .linkage = name }, pattern)))
			continue;
		struct code_point *point = ARENA_NEW(arena, struct code_point);
		*point = (struct code_point){
			.place = { uprobe_module(resolution->translation, probed), NULL,
				   entry->from, true },
			.name = name,
			.tail = arena_printf(arena, "%s%s", spell_component(arena, "plt", name),
					     is_return ? ".return" : ""),
			.is_return = is_return,
			.is_optional = has_wildcard(pattern),
			.is_from_wildcard = has_wildcard(pattern),
			.probed = probed,
		};
		uprobe_add_site(resolution, &linkage_table_provider, point);
	}
}

static void resolve_linkage_table(struct resolution *resolution)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got" };
	struct probed_list files = probed_files(resolution);
	VECTOR_EACH (probed, files) {
		struct table names = names_by_slot(uprobe_module(resolution->translation, probed));
		resolution_explain(resolution, "the linkage table of '%s' has no entry '%s'",
				   probed->file->name, point_text(resolution->point, "plt", "*"));
		GElf_Shdr section;
		for (size_t index = 0; index < ARRAY_LENGTH(sections); index++)
			if (elf_file_section(probed->file, sections[index], &section))
				add_entries(resolution, probed, &names, &section);
	}
}

static enum lookup find_variable(struct site_query query, const char *name,
				 struct target_value *value, const char **why)
{
	(void)why;
	const struct code_point *point = query.site->details;
	*value = (struct target_value){ .form = TARGET_COMPUTED, .space = SPACE_USER };
	if (strcmp(name, "$$name") == 0)
		value->expression = build_string(query.builder, point->name);
	else if (strcmp(name, "$return") == 0 && point->is_return)
		value->expression = build_intrinsic(query.builder, "return_value", NULL);
	return value->expression ? LOOKUP_FOUND : LOOKUP_MISSING;
}

const struct provider linkage_table_provider = {
	.patterns = (const char *const[]){ IN_ANY_FILE(".plt"), IN_ANY_FILE(".plt.return"),
					   IN_ANY_FILE(".plt(string)"),
					   IN_ANY_FILE(".plt(string).return"), NULL },
	.resolve = resolve_linkage_table,
	.find_variable = find_variable,
	.module_of = code_site_module,
	.guard = uprobe_guard,
	.entry_site = code_site_entry,
	.select = select_returning_call,
	.call_identity = user_call_identity,
};
