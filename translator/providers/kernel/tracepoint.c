/* tracepoint.c - kernel.trace("system:name"), as raw tracepoints.
 * BTF has a typedef btf_trace_NAME for each, and names its parameters in __traceiter_NAME. */
#include "common/base/text.h"
#include "translator/debuginfo/declared_type.h"
#include "translator/debuginfo/kernel/kernel.h"
#include "translator/providers/kernel/hazards.h"
#include "translator/providers/kernel/providers.h"
#include "translator/providers/kernel/syscall.h"
#include "translator/providers/kernel/tracefs.h"

#include <fnmatch.h>
#include <linux/perf_event.h>

#define TYPEDEF_PREFIX "btf_trace_"

static const struct probe_context raw_context = { .program_type = BPF_PROG_TYPE_RAW_TRACEPOINT };
static const struct probe_context record_context = { .program_type = BPF_PROG_TYPE_TRACEPOINT };

struct tracepoint {
	const char *system, *name;
	struct btf_module *types;
	const struct btf_type *prototype; /* whose first parameter is not the tracepoint's */
	bool reads_parameters;
};

struct search {
	struct resolution *resolution;
	const char *system, *name; /* patterns */
	struct string_list others; /* for a message: what was passed over */
};

static const struct btf_type *find_prototype(struct btf_file *file, const char *name, uint32_t id)
{
	const struct btf_type *prototype =
		btf_file_prototype(file, arena_printf(file->arena, "__traceiter_%s", name));
	if (!prototype)
		prototype =
			btf_file_prototype(file, arena_printf(file->arena, "__probestub_%s", name));
	if (!prototype)
		prototype =
			btf_file_type(file, btf_file_type(file, btf_file_bare_id(file, id))->type);
	return btf_is_func_proto(prototype) && btf_vlen(prototype) > 0 ? prototype : NULL;
}

static const struct probe_context *context_of(const char *name)
{
	if (strcmp(name, "sys_enter") == 0)
		return &syscall_entry_context;
	return strcmp(name, "sys_exit") == 0 ? &syscall_return_context : &raw_context;
}

static void add_tracepoint(struct search *search, struct btf_module *types, const char *name,
			   uint32_t id)
{
	struct resolution *resolution = search->resolution;
	struct arena *arena = resolution->translation->arena;
	bool is_certain;
	const char *system = tracepoint_system(resolution->translation, name, &is_certain);
	if (!is_certain && !has_wildcard(search->system) && !has_wildcard(search->name))
		system = search->system;
	const struct btf_type *prototype = find_prototype(types->file, name, id);
	if (!prototype)
		return;
	if (fnmatch(search->system, system, 0) != 0) {
		if (!has_wildcard(search->name))
			resolution->hint = arena_printf(arena, "its system is '%s'", system);
		return;
	}
	bool is_named = !has_wildcard(search->name);
	const char *hazard = tracepoint_hazard(resolution->translation, name, is_named);
	if (hazard && is_named)
		resolution_explain(resolution, "tracepoint '%s' %s", name, hazard);
	if (hazard)
		return;

	struct tracepoint *tracepoint = ARENA_NEW(arena, struct tracepoint);
	*tracepoint = (struct tracepoint){ system, name, types, prototype, false };
	struct site *site =
		resolution_add_site(resolution, &tracepoint_provider, context_of(name),
				    arena_printf(arena, "kernel.trace(\"%s:%s\")", system, name));
	site->event.kind = ATTACH_RAW_TRACEPOINT;
	site->event.name = name;
	site->event.optional = !is_named;
	site->context_words = btf_vlen(prototype) - 1U;
	site->details = tracepoint;
	site_set_text(arena, site, "type", "tracepoint");
}

static void search_module(struct search *search, struct btf_module *types)
{
	const struct btf_file *file = types->file;
	for (uint32_t id = file->first_id; id < file->end_id; id++) {
		const struct btf_type *type = btf_file_type(file, id);
		if (!btf_is_typedef(type))
			continue;
		const char *name = btf_file_name(file, type->name_off);
		if (!starts_with(name, TYPEDEF_PREFIX))
			continue;
		name += strlen(TYPEDEF_PREFIX);
		if (fnmatch(search->name, name, 0) == 0)
			add_tracepoint(search, types, name, id);
		else
			VECTOR_PUSH(file->arena, search->others, name);
	}
}

static void search_loaded_modules(struct search *search)
{
	struct translation *translation = search->resolution->translation;
	if (translation->settings->for_other_kernel)
		return;
	struct string_list modules = kernel_present_modules(translation, "*");
	VECTOR_EACH (module, modules) {
		const char *why;
		struct btf_module *types = kernel_types(translation, *module, &why);
		if (types && types->base)
			search_module(search, types);
	}
}

static void resolve_tracepoint(struct resolution *resolution)
{
	struct arena *arena = resolution->translation->arena;
	const char *pattern = point_text(resolution->point, "trace",
					 point_text(resolution->point, "tracepoint", ""));
	const char *module = point_text(resolution->point, "module", NULL);
	const char *colon = strchr(pattern, ':');
	struct search search = {
		.resolution = resolution,
		.system = colon ? arena_copy(arena, pattern, (size_t)(colon - pattern)) : "*",
		.name = colon ? colon + 1 : pattern,
	};
	struct btf_module *types =
		kernel_types(resolution->translation, module ? module : "kernel", &resolution->why);
	if (!types)
		return;
	search_module(&search, types);
	if (!module && (has_wildcard(search.name) || !resolution->sites.count))
		search_loaded_modules(&search);
	if (strcmp(search.system, "syscalls") == 0 || (!colon && !resolution->sites.count))
		add_syscall_tracepoints(resolution, search.name);
	if (!resolution->sites.count && !resolution->why)
		resolution_explain(resolution, "no tracepoint matches '%s'%s", pattern,
				   similar_names(arena, search.name, &search.others));
}

/* INDEX counts from 0. */
static const char *parameter_name(const struct tracepoint *tracepoint, unsigned index)
{
	const struct btf_file *file = tracepoint->types->file;
	const char *name =
		btf_file_name(file, btf_params(tracepoint->prototype)[index + 1].name_off);
	return *name ? arena_printf(file->arena, "$%s", name)
		     : arena_printf(file->arena, "$arg%u", index + 1);
}

static struct debug_type *parameter_type(const struct tracepoint *tracepoint, unsigned index)
{
	return btf_module_type(tracepoint->types,
			       btf_params(tracepoint->prototype)[index + 1].type);
}

static struct visible_list list_variables(struct site_query query)
{
	const struct tracepoint *tracepoint = query.site->details;
	struct visible_list list = { 0 };
	for (unsigned index = 0; index + 1 < btf_vlen(tracepoint->prototype); index++)
		VECTOR_PUSH(query.builder.arena, list,
			    (struct visible_variable){ parameter_name(tracepoint, index),
						       ROLE_PARAMETER,
						       parameter_type(tracepoint, index)->name });
	return list;
}

static bool find_parameter(struct site_query query, const char *name, struct target_value *value)
{
	const struct tracepoint *tracepoint = query.site->details;
	for (unsigned index = 0; index + 1 < btf_vlen(tracepoint->prototype); index++) {
		if (strcmp(parameter_name(tracepoint, index), name) != 0 &&
		    strcmp(arena_printf(query.builder.arena, "$arg%u", index + 1), name) != 0)
			continue;
		*value = (struct target_value){
			.form = TARGET_COMPUTED,
			.type = parameter_type(tracepoint, index),
			.expression = build_numbered(query.builder, "context_word", index),
		};
		return true;
	}
	return false;
}

static struct expression *build_offset(struct builder builder, struct expression *address,
				       uint64_t offset)
{
	return build_with_number(builder, OPERATOR_ADD, address, (int64_t)offset);
}

static const struct debug_member *member_named(struct debug_type *type, const char *name)
{
	return VECTOR_FIND(member, debug_type_expand(type)->members,
			   member->name && strcmp(member->name, name) == 0);
}

/* Fields such as $next_comm are copies from a task that is a parameter, so they need no record. */
static bool find_task_field(struct site_query query, const char *name, struct target_value *value)
{
	const struct tracepoint *tracepoint = query.site->details;
	struct arena *arena = query.builder.arena;
	struct debug_module *module = &tracepoint->types->module;
	const char *last = strrchr(name, '_');
	if (!last ||
	    !find_parameter(query, arena_copy(arena, name, (size_t)(last - name)), value) ||
	    strcmp(value->type->name, "struct task_struct*") != 0)
		return false;
	struct debug_type *record = module->find_type(
		module, arena_printf(arena, "struct trace_event_raw_%s", tracepoint->name));
	const struct debug_member *member =
		member_named(debug_type_expand(value->type)->target, last + 1);
	if (!record || !member ||
	    !(member_named(record, name + 1) ||
	      member_named(record, arena_printf(arena, "__data_loc_%s", name + 1))))
		return false;
	value->form = TARGET_IN_MEMORY;
	value->type = member->type;
	value->expression = build_offset(query.builder, value->expression, member->bit_offset / 8);
	return true;
}

static struct target_value field_value(struct site_query query, const struct tracefs_field *field)
{
	struct builder builder = query.builder;
	struct target_value value = {
		.form = TARGET_IN_MEMORY,
		.type = declared_type(query.translation, field->type),
		.expression = build_offset(
			builder, build_intrinsic(builder, "context_address", NULL), field->offset),
	};
	if (starts_with(field->type, "__data_loc ")) {
		struct expression *offset = build_intrinsic(
			builder, "read_kernel", value.expression, build_number(builder, 2), NULL);
		value.type = declared_type(query.translation, field->type + strlen("__data_loc "));
		value.expression = build_binary(builder, OPERATOR_ADD, offset,
						build_intrinsic(builder, "context_address", NULL));
	}
	if (!value.type)
		value.type = declared_integer(query.translation,
					      arena_printf(builder.arena, "%c%u",
							   field->is_signed ? 's' : 'u',
							   field->size * 8));
	if (!value.type)
		value.type = declared_opaque(query.translation, field->type);
	return value;
}

/* The other fields that tracefs shows exist only in the record, which another kind of program gets
 * instead of the parameters. */
static void use_record(struct site_query query, uint64_t event_id)
{
	kernel_assume_build(query.translation);
	query.site->context = &record_context;
	query.site->context_words = 0;
	query.site->event = (struct module_attachment){
		.kind = ATTACH_PERF_EVENT,
		.event_type = PERF_TYPE_TRACEPOINT,
		.event_config = event_id,
		.period = 1,
		.scope = SCOPE_ONE_CPU,
		.optional = query.site->event.optional,
	};
}

/* A tapset that asks whether an older kernel's parameter exists must not get a field. */
static bool find_field(struct site_query query, const char *name, struct tracefs_field *field)
{
	const struct tracepoint *tracepoint = query.site->details;
	return !is_asked_by_tapset(query) &&
	       tracefs_find_field(query.translation, tracepoint->system, tracepoint->name, name + 1,
				  field);
}

static bool is_parameter(struct site_query query, const char *name)
{
	struct target_value unused;
	return find_parameter(query, name, &unused) || find_task_field(query, name, &unused);
}

static bool names_tracepoint(const char *name)
{
	return strcmp(name, "$$name") == 0 || strcmp(name, "$$system") == 0;
}

/* Many a name is both a parameter and a field, and means the field if the others need the record.
 */
static void survey_variables(struct site_query query, struct expression_list uses)
{
	struct tracefs_field field = { 0 }, other;
	bool needs_record = false;
	VECTOR_EACH (use, uses) {
		query.builder.location = (*use)->location;
		needs_record = needs_record ||
			       ((*use)->text[1] != '$' && !is_parameter(query, (*use)->text) &&
				find_field(query, (*use)->text, &field));
	}
	if (!needs_record)
		return;
	VECTOR_EACH (use, uses) {
		const char *name = (*use)->text;
		query.builder.location = (*use)->location;
		if (name[1] == '$' ? !names_tracepoint(name)
				   : is_parameter(query, name) && !find_field(query, name, &other))
			return;
	}
	use_record(query, field.event_id);
}

static enum lookup find_variable(struct site_query query, const char *name,
				 struct target_value *value, const char **why)
{
	struct tracepoint *tracepoint = query.site->details;
	if (names_tracepoint(name)) {
		*value = (struct target_value){
			.form = TARGET_COMPUTED,
			.expression =
				build_string(query.builder, name[2] == 'n' ? tracepoint->name
									   : tracepoint->system),
		};
		return LOOKUP_FOUND;
	}

	bool uses_record = query.site->context == &record_context;
	bool is_passed = find_parameter(query, name, value) || find_task_field(query, name, value);
	if (is_passed && !uses_record) {
		tracepoint->reads_parameters = true;
		return LOOKUP_FOUND;
	}

	struct tracefs_field field;
	bool is_field = find_field(query, name, &field);
	if (is_field && !tracepoint->reads_parameters) {
		use_record(query, field.event_id);
		*value = field_value(query, &field);
		return LOOKUP_FOUND;
	}
	if (!is_field && !is_passed)
		return LOOKUP_MISSING;
	*why = arena_printf(query.builder.arena,
			    "it is a %s, and one probe cannot read both a tracepoint's parameters "
			    "and the fields of its record",
			    is_field ? "field" : "parameter");
	return LOOKUP_FAILED;
}

static struct debug_module *module_of(struct site_query query, const char **why)
{
	(void)why;
	return &((struct tracepoint *)query.site->details)->types->module;
}

const struct provider tracepoint_provider = {
	.patterns = (const char *const[]){ "kernel.trace(string)", "kernel.tracepoint(string)",
					   "module(string).tracepoint(string)", NULL },
	.resolve = resolve_tracepoint,
	.survey_variables = survey_variables,
	.find_variable = find_variable,
	.list_variables = list_variables,
	.module_of = module_of,
};
