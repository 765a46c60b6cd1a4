/* function.c - kernel.function, module().function and kprobe.*.
 *
 * A few functions get trampolines (fentry and fexit): those are cheaper, and never miss a return.
 * Each takes a program of its own and a slow attachment, though, and has no registers; so many
 * functions, whatever a trampoline cannot serve, and a place with several handlers get kprobes.  So
 * do all where the kernel preempts handlers: see exact_hooks.h.  What needs a source line goes to
 * the DWARF reader. */
#include "translator/providers/kernel/function.h"

#include "translator/architectures/architecture.h"
#include "translator/providers/kernel/exact_hooks.h"
#include "translator/providers/kernel/hazards.h"
#include "translator/providers/kernel/kernel_dwarf.h"
#include "translator/providers/kernel/providers.h"
#include "translator/providers/kernel/tracefs.h"
#include "translator/providers/kernel/verdicts.h"

#include <bpf/bpf.h>
#include <inttypes.h>
#include <unistd.h>

enum {
	MOST_TRAMPOLINES = 8, /* for one probe point */
};

#define KPROBE_CONTEXT \
	.program_type = BPF_PROG_TYPE_KPROBE, .registers = REGISTERS_IN_CONTEXT, .has_cookie = true

const struct probe_context kprobe_context = { KPROBE_CONTEXT, .arguments = ARGUMENTS_OF_CALL };
const struct probe_context kretprobe_context = { KPROBE_CONTEXT, .result = RESULT_IN_REGISTER };
static const struct probe_context fentry_context = {
	.program_type = BPF_PROG_TYPE_TRACING,
	.arguments = ARGUMENTS_IN_WORDS,
	.has_typed_words = true,
};
static const struct probe_context fexit_context = {
	.program_type = BPF_PROG_TYPE_TRACING,
	.arguments = ARGUMENTS_IN_WORDS,
	.has_typed_words = true,
	.result = RESULT_IN_LAST_WORD,
};

static const struct probe_context override_context = {
	.program_type = BPF_PROG_TYPE_TRACING,
	.arguments = ARGUMENTS_IN_WORDS,
	.has_typed_words = true,
	.verdict = VERDICT_OVERRIDE,
};

static bool has_component(const struct resolution *resolution, const char *name)
{
	return point_component_named(resolution->point, name);
}

static bool kernel_has_kprobes(const struct translation *translation)
{
	return translation->settings->for_other_kernel ||
	       access("/sys/bus/event_source/devices/kprobe", F_OK) == 0;
}

/* The kernel has its own list of functions that trampolines must keep off, so ask it. */
bool kernel_accepts_trampoline(const struct translation *translation, const char *module,
			       uint32_t id, enum bpf_attach_type type)
{
	if (translation->session->is_passive)
		return true;
	int object = *module ? kernel_btf_object(module) : 0;
	if (object < 0)
		return false;
	const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
					 { .code = BPF_JMP | BPF_EXIT } };
	const struct bpf_prog_load_opts options = {
		.sz = sizeof(options),
		.expected_attach_type = type,
		.attach_btf_id = id,
		.attach_btf_obj_fd = (uint32_t)object,
	};
	int program = bpf_prog_load(BPF_PROG_TYPE_TRACING, NULL, "GPL", code, ARRAY_LENGTH(code),
				    &options);
	if (program >= 0)
		close(program);
	if (object)
		close(object);
	return program >= 0;
}

static bool is_scalar(const struct debug_type *type)
{
	return type->size <= sizeof(uint64_t) &&
	       (type->kind == DEBUG_INTEGER || type->kind == DEBUG_ENUM ||
		type->kind == DEBUG_POINTER);
}

static bool prototype_suits_trampoline(struct btf_module *types, const struct btf_type *prototype)
{
	if (btf_vlen(prototype) > architecture.call_argument_count ||
	    (prototype->type && !is_scalar(btf_module_type(types, prototype->type))))
		return false;
	for (unsigned index = 0; index < btf_vlen(prototype); index++)
		if (!is_scalar(btf_module_type(types, btf_params(prototype)[index].type)))
			return false;
	return true;
}

/* Older kernels find a trampoline's function by its name alone. */
static bool symbol_suits_trampoline(struct translation *translation,
				    const struct kernel_function *function)
{
	const struct kernel_symbol_list *running = kernel_running_symbols(translation);
	return strcmp(function->name, function->symbol->name) == 0 &&
	       !trampolines_call(function->name) &&
	       kernel_symbol_named(running, function->name, NULL) == function->symbol &&
	       kernel_symbol_named(running, "register_ftrace_direct", NULL);
}

/* Changes SITE from a kprobe to a trampoline, if that works. */
static void prefer_trampoline(struct translation *translation, struct site *site)
{
	const struct kernel_function *function = site->details;
	if (translation->settings->listing || !symbol_suits_trampoline(translation, function))
		return;
	struct btf_module *types;
	const char *why;
	const struct btf_type *prototype =
		kernel_function_prototype(translation, function, &types, &why);
	if (!prototype || !prototype_suits_trampoline(types, prototype))
		return;
	uint32_t id = btf_file_find(types->file, BTF_KIND_FUNC, function->name);
	bool is_return = site->event.is_return;
	if (!kernel_accepts_trampoline(translation, function->symbol->module, id,
				       is_return ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY))
		return;

	site->with_registers = site_copy(translation->arena, site);
	site->context = is_return ? &fexit_context : &fentry_context;
	site->context_words = btf_vlen(prototype) + is_return;
	site->keeps_arguments = is_return;
	site->event.kind = ATTACH_TRAMPOLINE;
	site->event.name = function->name;
	site->event.offset = id;
	site->event.size = 0;
}

/* The point as it was written, with what its wildcards matched. */
static const char *spell_point(struct resolution *resolution,
			       const struct kernel_function *function)
{
	struct arena *arena = resolution->translation->arena;
	struct builder builder = { arena, NULL };
	struct probe_point point = { 0 };
	VECTOR_EACH (written, resolution->point->components) {
		struct point_component component = *written;
		if (strcmp(component.name, "module") == 0)
			component.argument = build_string(builder, function->module);
		if (strcmp(component.name, "function") == 0)
			component.argument = build_string(builder, function->name);
		VECTOR_PUSH(arena, point.components, component);
	}
	return point_spelling(arena, &point);
}

static void set_direction(struct arena *arena, struct site *site, bool is_return)
{
	site->event.is_return = is_return;
	site_set_text(arena, site, "type", is_return ? "kretprobe" : "kprobe");
	site_set_number(arena, site, "is_return", is_return);
	site_set_number(arena, site, "is_entry", !is_return);
}

static void add_function(struct resolution *resolution, struct kernel_function *function,
			 bool from_wildcard)
{
	struct translation *translation = resolution->translation;
	struct module_attachment event = {
		.kind = ATTACH_KPROBE,
		.size = (uint32_t)point_number(resolution->point, "maxactive", 0),
		/* The tracer's own code has namesakes of other functions, and cannot be probed. */
		.optional = from_wildcard || function->has_namesake,
	};
	if (!kernel_function_locate(translation, function, &event) &&
	    !translation->settings->listing) {
		resolution_explain(resolution,
				   "several functions are called '%s', and the kernel hides the "
				   "addresses that tell them apart",
				   function->name);
		resolution->hint = "run as root, or with CAP_SYSLOG";
		return;
	}
	bool is_return = has_component(resolution, "return");
	struct site *site = resolution_add_site(resolution, &kernel_function_provider,
						is_return ? &kretprobe_context : &kprobe_context,
						spell_point(resolution, function));
	site->event = event;
	site->details = function;
	set_direction(translation->arena, site, is_return);
	site_set_text(translation->arena, site, "function", function->name);
	site_set_text(translation->arena, site, "module", function->module);
}

static bool is_exported(struct translation *translation, const struct kernel_function *function)
{
	const char *why;
	return kernel_symbol_named(kernel_symbols(translation, function->module, &why),
				   arena_printf(translation->arena, "__ksymtab_%s", function->name),
				   NULL);
}

static bool is_untraceable_namesake(struct translation *translation,
				    const struct kernel_function *function)
{
	const struct kernel_symbol *symbol = function->symbol;
	return function->has_namesake && symbol->address && !*symbol->module &&
	       !tracefs_allows_address(translation, symbol->address);
}

static void add_functions(struct resolution *resolution, struct kernel_function_list functions,
			  bool from_wildcard)
{
	struct translation *translation = resolution->translation;
	VECTOR_EACH (function, functions)
		if (is_untraceable_namesake(translation, function))
			resolution_explain(resolution, "the kernel does not let '%s' be traced",
					   function->name);
		else if (!has_component(resolution, "exported") ||
			 (function->symbol->type == 'T' && is_exported(translation, function)))
			add_function(resolution, function, from_wildcard);
	if (resolution->sites.count > MOST_TRAMPOLINES || has_component(resolution, "kprobe") ||
	    kprobes_are_more_exact(translation))
		return;
	VECTOR_EACH (site, resolution->sites)
		prefer_trampoline(translation, *site);
}

/* A module that is not loaded can be translated for, but an optional probe is better left out. */
static struct string_list find_modules(struct resolution *resolution)
{
	struct translation *translation = resolution->translation;
	const char *pattern = kernel_module_name(translation->arena,
						 point_text(resolution->point, "module", "kernel"));
	struct string_list modules = { 0 };
	if (strcmp(pattern, "kernel") != 0)
		modules = kernel_present_modules(translation, pattern);
	if (strcmp(pattern, "kernel") == 0 ||
	    (!modules.count && !has_wildcard(pattern) && !resolution->point->optional))
		VECTOR_PUSH(translation->arena, modules, pattern);
	if (!modules.count)
		resolution_explain(resolution, "no loaded module matches '%s'", pattern);
	return modules;
}

static bool wants_inlined(const struct resolution *resolution)
{
	return !has_component(resolution, "kprobe") && !has_component(resolution, "call") &&
	       !has_component(resolution, "return") && !has_component(resolution, "exported");
}

/* A function without a symbol may have been inlined into all its callers. */
static void resolve_without_symbol(struct resolution *resolution, const char *module,
				   const char *pattern)
{
	struct translation *translation = resolution->translation;
	if (wants_inlined(resolution) && !has_wildcard(pattern) && !resolution->point->optional) {
		kernel_dwarf_resolve(resolution);
		if (resolution->sites.count)
			return;
		resolution->hint =
			arena_printf(translation->arena, "if it is inlined: %s",
				     resolution->why ? resolution->why : "no copy is left");
	}
	resolution_explain(resolution, "%s has no function '%s'%s", module, pattern,
			   resolution->point->optional
				   ? ""
				   : kernel_functions_similar(translation, module, pattern));
}

static void resolve_named(struct resolution *resolution, const char *pattern)
{
	struct translation *translation = resolution->translation;
	struct string_list modules = find_modules(resolution);
	struct kernel_function_list functions = { 0 };
	bool has_symbols = false;
	VECTOR_EACH (module, modules)
		has_symbols |= kernel_functions_find(translation, *module, pattern, &functions,
						     &resolution->why);
	if (functions.count)
		add_functions(resolution, functions, has_wildcard(pattern));
	/* The tapsets' aliases are written for real calls, and must not wait for DWARF. */
	if (wants_inlined(resolution) && !resolution->point->location->source->is_library &&
	    (functions.count || has_wildcard(pattern) || resolution->point->optional))
		VECTOR_EACH (module, modules)
			kernel_dwarf_add_inlined(resolution, *module);
	if (!functions.count && !resolution->sites.count && has_symbols)
		resolve_without_symbol(resolution,
				       point_text(resolution->point, "module", "kernel"), pattern);
}

static void resolve_absolute(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	if (!resolution->translation->settings->guru) {
		resolution_refuse(resolution,
				  "a probe at an absolute address needs guru mode (-g)");
		return;
	}
	struct site *site =
		resolution_add_site(resolution, &kernel_address_provider, &kprobe_context,
				    point_spelling(arena, resolution->point));
	site->event.kind = ATTACH_KPROBE;
	site->event.offset = (uint64_t)point_number(resolution->point, "statement", 0);
	site_set_text(arena, site, "type", "kprobe");
}

static bool needs_dwarf(const struct resolution *resolution, const char *pattern)
{
	static const char *const components[] = { "inline", "label", "callee", "callees" };
	for (size_t index = 0; index < ARRAY_LENGTH(components); index++)
		if (has_component(resolution, components[index]))
			return true;
	return !pattern || (strchr(pattern, '@') && !has_component(resolution, "kprobe"));
}

static void give_up_trampoline(struct site *site)
{
	bool is_optional = site->event.optional;
	if (site->with_registers)
		*site = *site->with_registers;
	site->event.optional = is_optional;
}

/* By @entry, which a tapset's own probes can come after. */
static bool is_tied_to_trampoline(const struct site *site)
{
	return site->event.kind == ATTACH_TRAMPOLINE && !site->with_registers;
}

TRANSLATION_STATE_BY_KEY(struct site_list, sites_at);

/* Handlers run in source order only if their events are equal.  So where several meet, all on that
 * function get the kprobe, which serves whatever any of them turns out to need.  The other
 * direction counts too, since @entry puts a return's handler at the entry. */
static void share_hook(struct translation *translation, struct site *site)
{
	const struct module_attachment event = (site->with_registers ?: site)->event;
	struct site_list *sites =
		sites_at(translation, arena_printf(translation->arena, "%s %s %" PRIu64, event.path,
						   event.name, event.offset));
	bool is_shared = VECTOR_ANY(other, *sites,
				    (*other)->event.is_return == event.is_return ||
					    (*other)->event.kind != site->event.kind);
	VECTOR_PUSH(translation->arena, *sites, site);
	if (!is_shared || VECTOR_ANY(each, *sites, is_tied_to_trampoline(*each)) ||
	    !may_use_kprobes(translation))
		return;
	uint32_t room = 0;
	VECTOR_EACH (each, *sites) {
		give_up_trampoline(*each);
		room = MAX(room, (*each)->event.size);
	}
	VECTOR_EACH (each, *sites)
		(*each)->event.size = (*each)->event.is_return ? room : 0;
}

static void resolve_function(struct resolution *resolution)
{
	const struct translation *translation = resolution->translation;
	int64_t most_active = point_number(resolution->point, "maxactive", 0);
	const char *pattern = point_text(resolution->point, "function", NULL);
	if (most_active < 0 || most_active > UINT16_MAX)
		resolution_refuse(resolution, "maxactive must be from 0 to %d", UINT16_MAX);
	else if (resolution->point->optional && !translation->settings->listing &&
		 !kernel_has_kprobes(translation))
		resolution_explain(resolution,
				   "this kernel was built without CONFIG_KPROBE_EVENTS");
	else if (needs_dwarf(resolution, pattern))
		kernel_dwarf_resolve(resolution);
	else
		resolve_named(resolution, pattern);
	VECTOR_EACH (site, resolution->sites)
		share_hook(resolution->translation, *site);
}

static struct debug_module *module_of(struct site_query query, const char **why)
{
	const struct kernel_function *function = query.site->details;
	return debug_module_open(query.translation, function->module, why);
}

static struct site *entry_site(struct site_query query)
{
	if (!query.site->event.is_return)
		return NULL;
	struct site *entry = site_copy(query.builder.arena, query.site);
	bool is_trampoline = entry->event.kind == ATTACH_TRAMPOLINE;
	entry->context = is_trampoline ? &fentry_context : &kprobe_context;
	entry->context_words -= is_trampoline;
	entry->with_registers = NULL;
	entry->event.size = 0;
	set_direction(query.builder.arena, entry, false);
	return entry;
}

/* A trampoline's context is in the one frame that it keeps for the whole call.  For kprobes, the
 * place of the return address serves. */
static struct expression *call_identity(struct site_query query)
{
	struct builder builder = query.builder;
	if (query.site->event.kind == ATTACH_TRAMPOLINE)
		return build_intrinsic(builder, "context_address", NULL);
	unsigned popped = query.site->event.is_return ? architecture.return_address_size : 0;
	return build_with_number(builder, OPERATOR_SUBTRACT,
				 build_numbered(builder, "register", architecture.stack_pointer),
				 popped);
}

static struct site *injecting_site(struct site_query query, const char **why)
{
	const struct kernel_function *function = query.site->details;
	struct btf_module *types;
	if (!kernel_function_prototype(query.translation, function, &types, why))
		return NULL;
	return overriding_site(query, &override_context, function->module, function->name, why);
}

#define CALL_FORMS(start) start, start ".call", start ".return", start ".return.maxactive(number)"
#define FORMS(start)                                                                         \
	CALL_FORMS(start ".function(string)"), CALL_FORMS(start ".function(number)"),        \
		start ".function(string).exported", start ".function(string).inline",        \
		start ".function(string).label(string)", start ".function(string).callees",  \
		start ".function(string).callees(number)",                                   \
		start ".function(string).callee(string)",                                    \
		start ".function(string).callee(string).call",                               \
		start ".function(string).callee(string).return", start ".statement(string)", \
		start ".statement(string).nearest", start ".statement(number)",              \
		start ".statement(number).nearest"

const struct provider kernel_function_provider = {
	.patterns =
		(const char *const[]){ FORMS("kernel"), FORMS("module(string)"),
				       CALL_FORMS("kprobe.function(string)"),
				       CALL_FORMS("kprobe.module(string).function(string)"), NULL },
	.resolve = resolve_function,
	.find_variable = kernel_function_find_variable,
	.list_variables = kernel_function_list_variables,
	.module_of = module_of,
	.entry_site = entry_site,
	.injecting_site = injecting_site,
	.call_identity = call_identity,
	.finish = kernel_dwarf_finish,
};

const struct provider kernel_address_provider = {
	.patterns = (const char *const[]){ "kernel.statement(number).absolute",
					   "kprobe.statement(number).absolute", NULL },
	.resolve = resolve_absolute,
};
