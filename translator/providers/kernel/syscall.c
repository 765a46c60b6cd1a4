/* syscall.c - kernel.syscall("NAME"), on which the aliases syscall.NAME are built.
 * The raw tracepoints sys_enter and sys_exit serve all calls.  A handler is selected by the call's
 * number together with the width of the program, since 32-bit programs number them otherwise. */
#include "translator/providers/kernel/syscall.h"

#include "translator/architectures/architecture.h"
#include "translator/debuginfo/declared_type.h"
#include "translator/debuginfo/kernel/kernel.h"
#include "translator/providers/kernel/providers.h"
#include "translator/providers/kernel/verdicts.h"

#include <fnmatch.h>

static void set_direction(struct arena *arena, struct site *site, struct syscall_site details)
{
	site->details = arena_copy(arena, &details, sizeof(details));
	site->context = details.is_return ? &syscall_return_context : &syscall_entry_context;
	site->event.name = details.is_return ? "sys_exit" : "sys_enter";
	/* The argument registers outlast every call but one that replaces the program. */
	site->keeps_arguments =
		details.is_return && details.call && !strstr(details.call->name, "execve");
	site_set_number(arena, site, "is_return", details.is_return);
}

static unsigned syscall_position(const struct syscall_site *site, size_t index);

static int64_t text_arguments(const struct syscall_site *site)
{
	int64_t bits = 0;
	for (size_t index = 0; index < site->call->parameters.count; index++)
		if (site->call->parameters.items[index].role == PARAMETER_TEXT)
			bits |= INT64_C(1) << syscall_position(site, index);
	return bits;
}

static struct site *add_site(struct resolution *resolution, const struct syscall *call,
			     int selector, bool is_return)
{
	struct arena *arena = resolution->translation->arena;
	struct syscall_site details = {
		.call = call,
		.is_return = is_return,
		.is_compat = selector != EVERY_SELECTOR && selector % 2,
		.is_synonym = point_component_named(resolution->point, "synonym"),
	};
	const char *ending = details.is_return ? ".return" : "";
	struct site *site = resolution_add_site(
		resolution, &syscall_provider, NULL,
		call ? arena_printf(arena, "kernel.syscall(\"%s\")%s", call->name, ending)
		     : arena_printf(arena, "kernel.syscall%s", ending));
	site->event.kind = ATTACH_RAW_TRACEPOINT;
	site->selector = selector;
	site->context_words = 2;
	set_direction(arena, site, details);
	site_set_text(arena, site, "type", "tracepoint");
	site_set_number(arena, site, "is_syscall", true);
	if (call)
		site_set_text(arena, site, "function", arena_printf(arena, "sys_%s", call->name));
	if (call)
		site_set_number(arena, site, "text_arguments", text_arguments(&details));
	return site;
}

struct site syscall_return_site(struct arena *arena, int selector)
{
	struct site site = { .provider = &syscall_provider,
			     .point = "kernel.syscall.return",
			     .event.kind = ATTACH_RAW_TRACEPOINT,
			     .selector = selector,
			     .context_words = 2 };
	set_direction(arena, &site, (struct syscall_site){ .is_return = true });
	return site;
}

struct site *hidden_syscall_site(struct translation *translation, const struct syscall *call,
				 int selector, bool is_return)
{
	struct resolution resolution = { .translation = translation,
					 .point = &(struct probe_point){ 0 } };
	struct site *site = add_site(&resolution, call, selector, is_return);
	site_set_text(translation->arena, site, "written", site->point);
	return site;
}

static void resolve_syscall(struct resolution *resolution)
{
	const char *pattern = point_text(resolution->point, "syscall", NULL);
	bool is_return = point_component_named(resolution->point, "return");
	if (!pattern) {
		add_site(resolution, NULL, EVERY_SELECTOR, is_return);
		return;
	}
	struct syscall_list calls = syscalls_matching(resolution->translation->arena, pattern);
	if (!calls.count)
		resolution_explain(resolution, "no system call matches '%s'", pattern);
	VECTOR_EACH (call, calls) {
		size_t before = resolution->sites.count;
		VECTOR_EACH (selector, (*call)->selectors)
			if (*selector % 2 || !point_component_named(resolution->point, "compat"))
				add_site(resolution, *call, *selector, is_return);
		/* Portable scripts name calls that only other architectures have. */
		if (resolution->sites.count == before)
			add_site(resolution, *call, 0, is_return)->event.kind = ATTACH_NEVER;
	}
}

static void add_tracepoint(struct resolution *resolution, const struct syscall *call,
			   bool is_return, const char *pattern)
{
	struct arena *arena = resolution->translation->arena;
	const char *name =
		arena_printf(arena, "sys_%s_%s", is_return ? "exit" : "enter", call->name);
	/* The kernel's own do not fire for 32-bit programs either. */
	VECTOR_EACH (selector, call->selectors)
		if (*selector % 2 == 0 && fnmatch(pattern, name, 0) == 0)
			add_site(resolution, call, *selector, is_return)->point =
				arena_printf(arena, "kernel.trace(\"syscalls:%s\")", name);
}

void add_syscall_tracepoints(struct resolution *resolution, const char *pattern)
{
	struct syscall_list calls = syscalls_matching(resolution->translation->arena, "*");
	VECTOR_EACH (call, calls) {
		add_tracepoint(resolution, *call, false, pattern);
		add_tracepoint(resolution, *call, true, pattern);
	}
}

static struct expression *build_call_number(struct site_query query)
{
	const struct syscall_site *site = query.site->details;
	return site->is_return ? syscall_number_in_register(query.builder)
			       : build_numbered(query.builder, "context_word", 1);
}

static struct expression *select_call(struct site_query query)
{
	const struct syscall_site *site = query.site->details;
	return site->is_return ? returning_syscall_selector(query)
			       : syscall_selector(query.builder,
						  build_numbered(query.builder, "context_word", 1));
}

/* A new task starts by returning from the call that made it, which it never entered. */
static struct expression *guard(struct site_query query)
{
	const struct syscall_site *site = query.site->details;
	if (!site->is_return || !site->call ||
	    !(strstr(site->call->name, "fork") || strstr(site->call->name, "clone")))
		return NULL;
	return build_with_number(query.builder, OPERATOR_NOT_EQUAL,
				 build_numbered(query.builder, "context_word", 1), 0);
}

static bool takes_two_registers(const struct syscall_site *site, size_t index)
{
	enum parameter_role role = site->call->parameters.items[index].role;
	return role == PARAMETER_SPLIT || (role == PARAMETER_WIDE && site->is_compat);
}

/* The register, from 1, that holds parameter INDEX at that site. */
static unsigned syscall_position(const struct syscall_site *site, size_t index)
{
	unsigned position = 1;
	for (size_t earlier = 0; earlier < index; earlier++)
		position += 1 + takes_two_registers(site, earlier);
	return position;
}

static struct expression *build_argument(struct builder builder, unsigned position)
{
	return build_numbered(builder, "argument", position);
}

static struct target_value parameter_value(struct site_query query, size_t index)
{
	const struct syscall_site *site = query.site->details;
	struct builder builder = query.builder;
	const char *type = site->call->parameters.items[index].type;
	unsigned position = syscall_position(site, index);
	struct expression *value = build_argument(builder, position);
	if (site->is_compat && takes_two_registers(site, index))
		value = build_binary(builder, OPERATOR_BIT_OR, value,
				     build_with_number(builder, OPERATOR_SHIFT_LEFT,
						       build_argument(builder, position + 1), 32));
	if (site->is_compat && strcmp(type, "long") == 0)
		type = "int";
	return (struct target_value){
		.form = TARGET_COMPUTED,
		.type = declared_type(query.translation, type),
		.expression = value,
		.space = SPACE_USER,
	};
}

/* What the tracepoints themselves pass. */
static bool find_common(struct site_query query, const char *name, struct target_value *value)
{
	const struct syscall_site *site = query.site->details;
	*value = (struct target_value){ .form = TARGET_COMPUTED };
	if (strcmp(name, "$id") == 0 || strcmp(name, "$__syscall_nr") == 0)
		value->expression = site->call
					    ? build_number(query.builder, query.site->selector / 2)
					    : build_call_number(query);
	else if (site->is_return && (strcmp(name, "$return") == 0 || strcmp(name, "$ret") == 0))
		value->expression = build_numbered(query.builder, "context_word", 1);
	else if (strcmp(name, "$regs") == 0)
		value->expression = build_numbered(query.builder, "context_word", 0);
	else
		return false;
	value->type = declared_type(query.translation, name[3] == 'g' ? "struct pt_regs*" : "long");
	return true;
}

static enum lookup find_variable(struct site_query query, const char *name,
				 struct target_value *value, const char **why)
{
	(void)why;
	const struct syscall_site *site = query.site->details;
	for (size_t index = 0; site->call && index < site->call->parameters.count; index++) {
		if (strcmp(site->call->parameters.items[index].name, name) != 0)
			continue;
		if (site->is_return && !query.site->keeps_arguments)
			return LOOKUP_AT_ENTRY;
		*value = parameter_value(query, index);
		return LOOKUP_FOUND;
	}
	return find_common(query, name, value) ? LOOKUP_FOUND : LOOKUP_MISSING;
}

static struct visible_list list_variables(struct site_query query)
{
	const struct syscall_site *site = query.site->details;
	struct arena *arena = query.builder.arena;
	struct visible_list list = { 0 };
	if (site->is_return)
		VECTOR_PUSH(arena, list,
			    (struct visible_variable){ "$return", ROLE_RESULT, "long" });
	if (!site->call) {
		VECTOR_PUSH(
			arena, list,
			(struct visible_variable){ "$regs", ROLE_PARAMETER, "struct pt_regs*" });
		VECTOR_PUSH(arena, list,
			    (struct visible_variable){ "$id", ROLE_PARAMETER, "long" });
		return list;
	}
	VECTOR_EACH (parameter, site->call->parameters)
		VECTOR_PUSH(arena, list,
			    (struct visible_variable){ parameter->name, ROLE_PARAMETER,
						       parameter->type });
	return list;
}

/* The same six calls at every site, so that syscall.* stays one handler.  There are no locals. */
static struct expression *describe_parameters(struct site_query query)
{
	const struct syscall_site *site = query.site->details;
	struct builder builder = query.builder;
	struct expression *text = NULL;
	if (!site->call || (site->is_return && !query.site->keeps_arguments))
		return NULL;
	for (size_t index = 0; index < ARRAY_LENGTH(architecture.syscall_arguments); index++) {
		const char *label = "";
		int64_t position = 0, unused = 0, is_signed = false, is_split = false;
		if (index < site->call->parameters.count) {
			const struct debug_type *type = parameter_value(query, index).type;
			label = arena_printf(builder.arena, "%s%s=", index ? " " : "",
					     site->call->parameters.items[index].name + 1);
			position = syscall_position(site, index);
			unused = 64 - 8 * (int64_t)type->size;
			is_signed = type->is_signed;
			is_split = site->is_compat && takes_two_registers(site, index);
		}
		struct expression *part = build_expression(
			builder, EXPRESSION_CALL, TYPE_STRING, build_string(builder, label),
			build_number(builder, position), build_number(builder, is_split),
			build_number(builder, unused), build_number(builder, is_signed), NULL);
		part->text = "__syscall_parameter";
		text = text ? build_binary(builder, OPERATOR_CONCATENATE, text, part) : part;
	}
	return text;
}

static struct site *entry_site(struct site_query query)
{
	struct syscall_site details = *(const struct syscall_site *)query.site->details;
	if (!details.is_return)
		return NULL;
	details.is_return = false;
	struct site *entry = site_copy(query.builder.arena, query.site);
	set_direction(query.builder.arena, entry, details);
	return entry;
}

/* The function that the kernel's table has for the call, or else a name that it lacks. */
static const char *entry_point(struct translation *translation, const struct syscall_site *site)
{
	/* Where a call has an older version, the plain name is that one's. */
	static const char *const forms[][2] = { { "new", "" }, { "", "64" }, { "", "" } };
	const char *why,
		*call = strcmp(site->call->name, "umount2") == 0 ? "umount" : site->call->name;
	struct btf_module *types = kernel_types(translation, "kernel", &why);
	for (size_t form = 0; types && form < ARRAY_LENGTH(forms); form++)
		for (const char *const *prefix = architecture.syscall_prefixes[site->is_compat];
		     *prefix; prefix++) {
			const char *name = arena_printf(translation->arena, "%s%s%s%s", *prefix,
							forms[form][0], call, forms[form][1]);
			bool is_other_call = *forms[form][1] && strcmp(call, "sendfile") != 0;
			if (!is_other_call && btf_file_find(types->file, BTF_KIND_FUNC, name))
				return name;
		}
	return call;
}

/* The handler is still selected by the call's number, since calls can share a function. */
static struct site *injecting_site(struct site_query query, const char **why)
{
	static const struct probe_context context = { .program_type = BPF_PROG_TYPE_TRACING,
						      .registers = REGISTERS_OF_TASK,
						      .arguments = ARGUMENTS_OF_SYSCALL,
						      .verdict = VERDICT_OVERRIDE,
						      .has_typed_words = true,
						      .is_synchronous = true };
	struct syscall_site details = *(const struct syscall_site *)query.site->details;
	if (!details.call) {
		*why = "faults are injected into calls that the probe names";
		return NULL;
	}
	struct site *site =
		query.site->event.kind == ATTACH_NEVER
			? site_copy(query.builder.arena, query.site)
			: overriding_site(query, &context, "kernel",
					  entry_point(query.translation, &details), why);
	if (!site)
		return NULL;
	details.is_return = site->keeps_arguments = false;
	site->details = arena_copy(query.builder.arena, &details, sizeof(details));
	site->context = &context;
	return site;
}

/* What two handlers share if one probe has named one call twice. */
struct naming {
	const void *probe, *context;
	intptr_t selector;
};

static struct naming naming_of(const struct handler *handler)
{
	return (struct naming){ handler->probe, handler->site->context, handler->site->selector };
}

static bool is_synonym(const struct handler *handler)
{
	return handler->site->provider == &syscall_provider &&
	       ((const struct syscall_site *)handler->site->details)->is_synonym;
}

/* syscall.* matches both syscall.pread64 and syscall.pread, and must count the call once. */
static void drop_repeated_calls(struct translation *translation)
{
	struct table named = { 0 };
	VECTOR_EACH (handler, translation->handlers) {
		struct naming naming = naming_of(*handler);
		if ((*handler)->site->provider == &syscall_provider && !is_synonym(*handler))
			*table_insert(translation->arena, &named, &naming, sizeof(naming)) =
				*handler;
	}
	size_t kept = 0;
	VECTOR_EACH (handler, translation->handlers) {
		struct naming naming = naming_of(*handler);
		if (!is_synonym(*handler) || !table_find(&named, &naming, sizeof(naming)))
			translation->handlers.items[kept++] = *handler;
	}
	translation->handlers.count = kept;
}

static void finish(struct translation *translation)
{
	drop_repeated_calls(translation);
	syscall_trim_decoder(translation);
	note_forgetful_syscalls(translation);
}

#define DIRECTIONS(start) start, start ".return", start ".return.maxactive(number)"

const struct provider syscall_provider = {
	.patterns =
		(const char *const[]){ DIRECTIONS("kernel.syscall"),
				       DIRECTIONS("kernel.syscall(string)"),
				       DIRECTIONS("kernel.syscall(string).synonym"),
				       DIRECTIONS("kernel.syscall(string).synonym.compat"), NULL },
	.resolve = resolve_syscall,
	.find_variable = find_variable,
	.list_variables = list_variables,
	.describe_parameters = describe_parameters,
	.guard = guard,
	.select = select_call,
	.entry_site = entry_site,
	.injecting_site = injecting_site,
	.finish = finish,
};
