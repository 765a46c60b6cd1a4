/* function_search.c - which of the kernel's symbols a function's name stands for. */
#include "common/base/text.h"
#include "translator/providers/kernel/function.h"
#include "translator/providers/kernel/hazards.h"
#include "translator/providers/kernel/providers.h"
#include "translator/providers/kernel/tracefs.h"

#include <fnmatch.h>
#include <stdlib.h>

/* Code symbols that are no functions, or that tracing itself runs through. */
static const char *const unprobeable[] = {
	"__SCT__*",       "__ftrace_invalid_address*",
	"__*_text_start", "__*_text_end",
	"__x86_*_thunk*", "_[es]text",
	"_[es]inittext",  "_text",
	"asm_*",          "migrate_disable",
	"migrate_enable", "preempt_count_*",
	"__rcu_read_*",   "__bpf_prog_e*",
	"__bpf_tramp_e*", "ct_*",
	"arch_cpu_idle*", "default_idle*",
	"srso_*",         "bpf_dispatcher_*",
};

bool kernel_function_suits_wildcard(struct translation *translation, const char *symbol)
{
	for (size_t index = 0; index < ARRAY_LENGTH(unprobeable); index++)
		if (symbol[0] == unprobeable[index][0] &&
		    fnmatch(unprobeable[index], symbol, 0) == 0)
			return false;
	return tracefs_allows_function(translation, symbol) &&
	       !function_hazard(translation, symbol, false);
}

/* NAME.cold and NAME.part.0 are reached from the middle of NAME, so they are not calls of it. */
static bool is_fragment(const char *suffix)
{
	return strstr(suffix, ".cold") || strstr(suffix, ".part.");
}

/* /proc/kallsyms lists by address, with a label at each end of these parts of the kernel. */
static const struct region {
	const char *start, *end, *fault;
} regions[] = {
	{ "_sinittext", "_einittext", "is gone once the kernel has started" },
	{ "__noinstr_text_start", "__noinstr_text_end", "runs where tracing cannot" },
};

/* Returns the region of SYMBOL, given that of the one before it. */
static const struct region *region_of(const struct kernel_symbol *symbol, const struct region *last)
{
	if (symbol->name[0] != '_' || symbol->type != 'T')
		return last;
	if (last && strcmp(symbol->name, last->end) == 0)
		return NULL;
	for (size_t index = 0; index < ARRAY_LENGTH(regions); index++)
		if (strcmp(symbol->name, regions[index].start) == 0)
			return &regions[index];
	return last;
}

static int compare_functions(const void *first, const void *second)
{
	const struct kernel_symbol *left = ((const struct kernel_function *)first)->symbol;
	const struct kernel_symbol *right = ((const struct kernel_function *)second)->symbol;
	int order = strcmp(left->name, right->name);
	return order ? order : COMPARE(left, right);
}

static void mark_namesakes(struct kernel_function *functions, size_t count)
{
	qsort(functions, count, sizeof(*functions), compare_functions);
	for (size_t index = 1; index < count; index++)
		if (strcmp(functions[index - 1].symbol->name, functions[index].symbol->name) == 0)
			functions[index - 1].has_namesake = functions[index].has_namesake = true;
}

bool kernel_functions_find(struct translation *translation, const char *module, const char *pattern,
			   struct kernel_function_list *functions, const char **why)
{
	struct arena *arena = translation->arena;
	const struct kernel_symbol_list *symbols = kernel_symbols(translation, module, why);
	if (!symbols)
		return false;
	size_t first = functions->count;
	size_t fixed = strcspn(pattern, "*?[\\");
	uint64_t last_address = 0;
	const struct region *region = NULL;
	const char *fault = NULL;
	VECTOR_EACH (symbol, *symbols) {
		region = region_of(symbol, region);
		if (strncmp(symbol->name, pattern, fixed) != 0 || !kernel_symbol_is_code(symbol))
			continue;
		const char *suffix = strchr(pattern, '.') ? NULL : strchr(symbol->name, '.');
		const char *name =
			suffix ? arena_copy(arena, symbol->name, (size_t)(suffix - symbol->name))
			       : symbol->name;
		if (!*name || fnmatch(pattern, name, 0) != 0 || (suffix && is_fragment(suffix)))
			continue;
		const char *own_fault = region           ? region->fault
					: pattern[fixed] ? NULL
							 : function_hazard(translation, name, true);
		fault = own_fault ? own_fault : fault;
		if (own_fault)
			continue;
		if (pattern[fixed] && !kernel_function_suits_wildcard(translation, symbol->name))
			continue;
		/* Two names for one function would count each call twice. */
		if (symbol->address && symbol->address == last_address)
			continue;
		last_address = symbol->address;
		const char *dot = strchr(symbol->name, '.');
		VECTOR_PUSH(arena, *functions,
			    (struct kernel_function){
				    .module = module,
				    .name = name,
				    .symbol = symbol,
				    .is_clone = dot && !starts_with(dot, ".llvm."),
			    });
	}
	if (functions->count > first)
		mark_namesakes(functions->items + first, functions->count - first);
	else if (fault && !pattern[fixed])
		*why = arena_printf(arena, "'%s' %s", pattern, fault);
	return functions->count > first || !fault || pattern[fixed];
}

const char *kernel_functions_similar(struct translation *translation, const char *module,
				     const char *name)
{
	enum {
		MOST_LENGTH_DIFFERENCE = 6
	};
	const char *why;
	const struct kernel_symbol_list *symbols = kernel_symbols(translation, module, &why);
	if (!symbols || has_wildcard(name) || strlen(name) < 3)
		return "";
	/* Comparing with a hundred thousand names is slow, so they must share its start or end. */
	const char *start = arena_copy(translation->arena, name, 3), *end = name + strlen(name) - 3;
	struct string_list candidates = { 0 };
	VECTOR_EACH (symbol, *symbols)
		if (kernel_symbol_is_code(symbol) && !strchr(symbol->name, '.') &&
		    strlen(symbol->name) <= strlen(name) + MOST_LENGTH_DIFFERENCE &&
		    (strstr(symbol->name, start) || strstr(symbol->name, end)))
			VECTOR_PUSH(translation->arena, candidates, symbol->name);
	return similar_names(translation->arena, name, &candidates);
}

/* A symbol that no other shares, at or below every function of the module if possible. */
static const struct kernel_symbol *find_anchor(const struct kernel_symbol_list *symbols,
					       const struct kernel_symbol *function)
{
	if (!*function->module)
		return kernel_symbol_named(symbols, "_stext", NULL);
	const struct kernel_symbol *anchor = NULL;
	VECTOR_EACH (symbol, *symbols) {
		size_t count;
		if (!kernel_symbol_is_code(symbol) || symbol->address > function->address ||
		    (anchor && symbol->address <= anchor->address))
			continue;
		kernel_symbol_named(symbols, symbol->name, &count);
		if (count == 1)
			anchor = symbol;
	}
	return anchor;
}

TRANSLATION_STATE(struct table *, module_functions);

/* The kernel refuses a kprobe on a bare name that a module uses too. */
static bool is_named_in_modules(struct translation *translation, const struct kernel_symbol *symbol)
{
	struct arena *arena = translation->arena;
	struct table *names = *module_functions(translation);
	if (!names) {
		names = ARENA_NEW(arena, struct table);
		const struct kernel_symbol_list *running = kernel_running_symbols(translation);
		VECTOR_EACH (other, *running)
			if (*other->module && kernel_symbol_is_code(other))
				*table_insert_name(arena, names, other->name) = names;
		*module_functions(translation) = names;
	}
	return !*symbol->module && symbol->address && table_find_name(names, symbol->name);
}

bool kernel_function_locate(struct translation *translation, const struct kernel_function *function,
			    struct module_attachment *event)
{
	event->path = function->symbol->module;
	event->name = function->symbol->name;
	if (!function->has_namesake && !is_named_in_modules(translation, function->symbol))
		return true;
	const char *why;
	const struct kernel_symbol *anchor =
		find_anchor(kernel_symbols(translation, function->module, &why), function->symbol);
	if (!anchor || !anchor->address)
		return false;
	kernel_assume_build(translation);
	event->name = anchor->name;
	event->offset = function->symbol->address - anchor->address;
	return true;
}
