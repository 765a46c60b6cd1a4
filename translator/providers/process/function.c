/* process.function: the entries and returns of functions in user programs. */
#include "translator/architecture.h"
#include "translator/providers/process/uprobe.h"

#include <fnmatch.h>

static void resolve_in_file(struct resolution *resolution, struct probed_file *probed)
{
	struct arena *arena = resolution->translation->arena;
	const char *pattern = point_text(resolution->point, "function", "");
	const char *last = VECTOR_LAST(resolution->point->components).name;
	bool is_return = strcmp(last, "return") == 0;
	uint64_t previous = 0;
	VECTOR_EACH (symbol, *elf_file_symbols(probed->file)) {
		if (symbol->type != STT_FUNC || symbol->address == previous ||
		    fnmatch(pattern, symbol->name, 0) != 0 ||
		    (is_return && symbol->address == probed->file->header.e_entry))
			continue;
		previous = symbol->address;
		const char *tail = spell_component(arena, "function", symbol->name);
		if (strcmp(last, "function") != 0)
			tail = arena_printf(arena, "%s.%s", tail, last);
		struct site *site = uprobe_add_site(resolution, &process_function_provider, probed,
						    symbol->address, is_return, tail);
		if (!site)
			continue;
		site->details = probed;
		site->event.optional |= has_wildcard(pattern);
		site_set_text(arena, site, "function", symbol->name);
		site_set_number(arena, site, "is_entry", !is_return);
	}
}

static void resolve_function(struct resolution *resolution)
{
	struct probed_list files = probed_files(resolution);
	VECTOR_EACH (probed, files)
		resolve_in_file(resolution, probed);
}

static struct site *entry_site(struct site_query query)
{
	if (!query.site->event.is_return)
		return NULL;
	return uprobe_entry_site(query.builder.arena, query.site, query.site->details,
				 site_property_named(query.site, "address")->number);
}

static struct expression *call_identity(struct site_query query)
{
	struct builder builder = query.builder;
	struct expression *stack = build_intrinsic(
		builder, "register", build_number(builder, architecture.stack_pointer), NULL);
	if (query.site->event.is_return)
		return stack;
	return build_binary(builder, OPERATOR_ADD, stack,
			    build_number(builder, architecture.return_address_size));
}

const struct provider process_function_provider = {
	.patterns = (const char *const[]){ IN_ANY_FILE(".function(string)"),
					   IN_ANY_FILE(".function(string).call"),
					   IN_ANY_FILE(".function(string).return"), NULL },
	.resolve = resolve_function,
	.entry_site = entry_site,
	.call_identity = call_identity,
};
