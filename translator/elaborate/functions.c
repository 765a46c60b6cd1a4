/* functions.c - from a call to the chain of overloads that it means.
 * Parsed definitions are never changed.  Calls name instances: copies that are made once, or once
 * for each handler or probed module if the function, or one that it calls, depends on that. */
#include "translator/elaborate/functions.h"
#include "common/base/text.h"
#include "translator/elaborate/expand.h"
#include "translator/elaborate/handlers.h"
#include "translator/elaborate/names.h"
#include "translator/foreign/body.h"
#include "translator/syntax/library.h"

/* What a function takes from the probe that calls it. */
enum dependence {
	DEPENDS_ON_NOTHING,
	DEPENDS_ON_MODULE, /* it has a @cast that names none */
	DEPENDS_ON_SITE,
};

/* The definitions that one call may run, in order. */
struct overloads {
	struct function_list definitions;
	bool is_scanned, is_called;
	enum dependence dependence;
	VECTOR(struct overloads *) callers;
};

/* What one name means in one file. */
struct meaning {
	struct function_list candidates;
	VECTOR(struct overloads *) by_arity;
};

static void add_candidates(struct arena *arena, struct function_list *candidates,
			   const struct scope *from, const char *name, bool private_ones)
{
	const struct function_list *list = table_find_name(&from->functions, name);
	if (!list)
		return;
	VECTOR_EACH (function, *list)
		if ((*function)->is_private == private_ones)
			VECTOR_PUSH(arena, *candidates, *function);
}

static struct meaning *meaning_of(struct elaborator *elaborator, struct scope *scope,
				  const char *name)
{
	struct arena *arena = elaborator->arena;
	struct meaning *meaning = table_find_name(&scope->calls, name);
	if (meaning)
		return meaning;
	meaning = ARENA_NEW(arena, struct meaning);
	*table_insert_name(arena, &scope->calls, name) = meaning;

	add_candidates(arena, &meaning->candidates, scope, name, true);
	struct function_list offered = { 0 };
	struct file_list files = library_find(elaborator->translation, DEFINITION_FUNCTION, name);
	VECTOR_EACH (file, files)
		add_candidates(arena, &offered, scope_of_file(elaborator, *file), name, false);
	/* A script cannot know what the built-in library calls, so it replaces only what the
	 * library has marked for that by giving it a priority. */
	if (!scope->file->source->is_built_in || (offered.count && offered.items[0]->has_priority))
		VECTOR_EACH (script, elaborator->translation->scripts)
			add_candidates(arena, &meaning->candidates,
				       scope_of_file(elaborator, *script), name, false);
	VECTOR_EACH (function, offered)
		VECTOR_PUSH(arena, meaning->candidates, *function);
	return meaning;
}

static int64_t priority_of(const struct function *function)
{
	return function->has_priority ? function->priority : !is_in_script(function->location);
}

/* Keeps the order of definition among equal priorities. */
static void insert_by_priority(struct arena *arena, struct function_list *list,
			       struct function *function)
{
	VECTOR_PUSH(arena, *list, function);
	size_t index = list->count - 1;
	for (; index && priority_of(list->items[index - 1]) > priority_of(function); index--)
		list->items[index] = list->items[index - 1];
	list->items[index] = function;
}

static bool note_next(struct statement *statement, void *found)
{
	*(bool *)found |= statement->kind == STATEMENT_NEXT;
	return true;
}

static bool may_pass_on(const struct function *function)
{
	bool found = false;
	visit_statement(function->body, &(struct visitor){ NULL, note_next, &found });
	return found;
}

static struct function_list choose_definitions(struct arena *arena,
					       const struct function_list *candidates, size_t arity)
{
	struct function_list chosen = { 0 };
	bool has_private = false;
	VECTOR_EACH (candidate, *candidates) {
		if ((*candidate)->parameters.count != arity)
			continue;
		has_private |= (*candidate)->is_private;
		if ((*candidate)->is_private == has_private)
			insert_by_priority(arena, &chosen, *candidate);
	}
	/* What no `next` reaches is left out, unless the script's own definitions must agree with
	 * it. */
	for (size_t index = 1; index < chosen.count; index++)
		if (!is_in_script(chosen.items[index]->location) &&
		    !may_pass_on(chosen.items[index - 1]))
			chosen.count = index;
	return chosen;
}

/* Returns NULL if no function has that name and arity. */
static struct overloads *find_overloads(struct elaborator *elaborator,
					const struct expression *call)
{
	struct arena *arena = elaborator->arena;
	struct meaning *meaning =
		meaning_of(elaborator, scope_at(elaborator, call->location), call->text);
	VECTOR_EACH (known, meaning->by_arity)
		if ((*known)->definitions.items[0]->parameters.count == call->operands.count)
			return *known;

	struct function_list chosen =
		choose_definitions(arena, &meaning->candidates, call->operands.count);
	if (!chosen.count)
		return NULL;
	void **entry = table_insert(arena, &elaborator->overloads, chosen.items,
				    chosen.count * sizeof(struct function *));
	if (!*entry)
		*entry = ARENA_NEW(arena, struct overloads);
	struct overloads *overloads = *entry;
	overloads->definitions = chosen;
	VECTOR_PUSH(arena, meaning->by_arity, overloads);
	return overloads;
}

static bool is_intrinsic_name(const char *name)
{
	return starts_with(name, INTRINSIC_PREFIX);
}

struct dependence_search {
	struct elaborator *elaborator;
	struct overloads *current;
	VECTOR(struct overloads *) unscanned, raised;
};

static void raise_dependence(struct dependence_search *search, struct overloads *overloads,
			     enum dependence dependence)
{
	if (dependence <= overloads->dependence)
		return;
	overloads->dependence = dependence;
	VECTOR_PUSH(search->elaborator->arena, search->raised, overloads);
}

static void note_callee(struct dependence_search *search, struct overloads *callee)
{
	struct arena *arena = search->elaborator->arena;
	if (search->current) {
		raise_dependence(search, search->current, callee->dependence);
		VECTOR_PUSH(arena, callee->callers, search->current);
	}
	if (!callee->is_scanned)
		VECTOR_PUSH(arena, search->unscanned, callee);
	callee->is_scanned = true;
}

static enum dependence own_dependence(struct elaborator *elaborator,
				      const struct expression *expression)
{
	switch (expression->kind) {
	case EXPRESSION_TARGET:
	case EXPRESSION_TARGET_GLOBAL:
	case EXPRESSION_ENTRY:
	case EXPRESSION_PERF:
	case EXPRESSION_PROBEWRITE:
		return DEPENDS_ON_SITE;
	case EXPRESSION_CAST:
	case EXPRESSION_CONSTANT:
		return (expression->kind == EXPRESSION_CAST && expression->where) ||
				       scope_at(elaborator, expression->location)
					       ->file->source->is_built_in
			       ? DEPENDS_ON_NOTHING
			       : DEPENDS_ON_MODULE;
	default:
		return DEPENDS_ON_NOTHING;
	}
}

static bool scan_for_dependence(struct expression *expression, void *data)
{
	struct dependence_search *search = data;
	raise_dependence(search, search->current, own_dependence(search->elaborator, expression));
	if (expression->kind == EXPRESSION_CALL && !is_intrinsic_name(expression->text)) {
		struct overloads *callee = find_overloads(search->elaborator, expression);
		if (callee)
			note_callee(search, callee);
	}
	return true;
}

static enum dependence dependence_of(struct elaborator *elaborator, struct overloads *overloads)
{
	struct dependence_search search = { .elaborator = elaborator };
	note_callee(&search, overloads);
	while (search.unscanned.count) {
		search.current = search.unscanned.items[--search.unscanned.count];
		VECTOR_EACH (definition, search.current->definitions)
			visit_statement((*definition)->body,
					&(struct visitor){ scan_for_dependence, NULL, &search });
	}
	while (search.raised.count) {
		const struct overloads *callee = search.raised.items[--search.raised.count];
		VECTOR_EACH (caller, callee->callers)
			raise_dependence(&search, *caller, callee->dependence);
	}
	return overloads->dependence;
}

static void copy_parameters(struct elaborator *elaborator, struct function *function,
			    const struct function *definition)
{
	function->parameters = (struct variable_list){ 0 };
	VECTOR_EACH (declared, definition->parameters) {
		struct variable *parameter = variable_create(
			builder_at(elaborator, (*declared)->location), (*declared)->name);
		parameter->type = (*declared)->type;
		parameter->facts->is_written = parameter->facts->is_listed = true;
		void **entry = table_insert_name(elaborator->arena, &function->facts->unit->names,
						 parameter->name);
		if (*entry)
			diagnose_error(elaborator->diagnostics, parameter->location,
				       "duplicate parameter name");
		*entry = parameter;
		VECTOR_PUSH(elaborator->arena, function->parameters, parameter);
	}
}

struct function *instantiate_function(struct elaborator *elaborator,
				      const struct function *definition, struct unit *host,
				      const struct location *origin)
{
	struct function *function = arena_copy(elaborator->arena, definition, sizeof(*definition));
	function->facts = ARENA_NEW(elaborator->arena, struct function_facts);
	function->facts->scope = scope_at(elaborator, definition->location);
	function->facts->pointee.is_stored = true;
	function->facts->unit = unit_create(elaborator, NULL, origin);
	function->facts->unit->function = function;
	function->facts->unit->host = host;
	copy_parameters(elaborator, function, definition);
	if (function->embedded)
		function->body = adopt_variables(elaborator->arena,
						 foreign_body(elaborator->translation, function));
	if (!charge_size(elaborator, function->body))
		function->body = build_block(builder_at(elaborator, definition->location), NULL);
	else if (!function->embedded)
		function->body = copy_statement(elaborator->arena, definition->body);
	function->facts->unit->body = function->body;
	return function;
}

struct debug_module *unit_module(const struct elaborator *elaborator, const struct unit *unit,
				 const char **why)
{
	const struct handler *handler = unit->host ? unit->host->handler : NULL;
	if (!handler || !handler->site->provider->module_of)
		return unit->module;
	return handler->site->provider->module_of(
		query_at(elaborator, handler->site, handler->location), why);
}

static struct function *instance_for(struct elaborator *elaborator, struct overloads *overloads,
				     struct unit *caller, const struct location *origin)
{
	enum dependence dependence = caller->host || caller->module
					     ? dependence_of(elaborator, overloads)
					     : DEPENDS_ON_NOTHING;
	struct unit *host = dependence == DEPENDS_ON_SITE ? caller->host : NULL;
	const char *why = NULL;
	struct debug_module *module =
		dependence == DEPENDS_ON_MODULE ? unit_module(elaborator, caller, &why) : NULL;
	const void *key[] = { overloads, host, module };
	struct function *first = table_find(&elaborator->instances, key, sizeof(key));
	if (first)
		return first;
	struct function **link = &first;
	VECTOR_EACH (definition, overloads->definitions) {
		*link = instantiate_function(elaborator, *definition, host, origin);
		(*link)->facts->unit->module = module;
		link = &(*link)->next_overload;
	}
	*table_insert(elaborator->arena, &elaborator->instances, key, sizeof(key)) = first;
	return first;
}

static void refuse_arity(struct elaborator *elaborator, struct expression *call, size_t arity)
{
	make_unresolved(elaborator, call, UNRESOLVED_ACTS,
			"arity mismatch found (function '%s' takes %zu args)", call->text, arity);
}

static void bind_intrinsic(struct elaborator *elaborator, struct expression *call)
{
	const struct intrinsic *intrinsic = intrinsic_named(call->text + strlen(INTRINSIC_PREFIX));
	if (!intrinsic || strchr(intrinsic->signature, 'b')) {
		make_unresolved(elaborator, call, UNRESOLVED_ACTS, "unresolved function %s",
				call->text);
	} else if (intrinsic_arity(intrinsic) != call->operands.count) {
		refuse_arity(elaborator, call, intrinsic_arity(intrinsic));
	} else {
		call->kind = EXPRESSION_INTRINSIC;
		call->intrinsic = intrinsic;
		call->text = NULL;
	}
}

static const char *suggest_functions(struct elaborator *elaborator, const char *name)
{
	struct string_list library = library_names(elaborator->translation, DEFINITION_FUNCTION);
	struct string_list names = { 0 };
	VECTOR_EACH (known, library)
		if (**known != '_' || *name == '_')
			VECTOR_PUSH(elaborator->arena, names, *known);
	VECTOR_EACH (script, elaborator->translation->scripts)
		VECTOR_EACH (function, (*script)->functions)
			VECTOR_PUSH(elaborator->arena, names, (*function)->name);
	return similar_names(elaborator->arena, name, &names);
}

static void refuse_call(struct elaborator *elaborator, struct expression *call)
{
	const struct meaning *meaning =
		meaning_of(elaborator, scope_at(elaborator, call->location), call->text);
	if (meaning->candidates.count) {
		refuse_arity(elaborator, call, meaning->candidates.items[0]->parameters.count);
		return;
	}
	const char *name = call->text;
	bool suggests = may_suggest(elaborator);
	const char *cause =
		suggests ? library_explain_absence(elaborator->translation, name) : NULL;
	make_unresolved(elaborator, call, UNRESOLVED_ACTS, "unresolved function %s%s", name,
			suggests && !cause ? suggest_functions(elaborator, name) : "");
	call->where = cause;
}

struct function *known_callee(struct elaborator *elaborator, const struct expression *call,
			      enum value_type *declared)
{
	VECTOR_EACH (live, elaborator->translation->functions)
		if ((*live)->parameters.count == call->operands.count && !(*live)->is_private &&
		    strcmp((*live)->name, call->text) == 0)
			return *live;
	const struct meaning *meaning =
		meaning_of(elaborator, scope_at(elaborator, call->location), call->text);
	VECTOR_EACH (candidate, meaning->candidates)
		if ((*candidate)->parameters.count == call->operands.count)
			*declared = (*candidate)->type;
	return NULL;
}

void bind_call(struct elaborator *elaborator, struct unit *caller, struct expression *call)
{
	if (is_intrinsic_name(call->text)) {
		bind_intrinsic(elaborator, call);
		return;
	}
	struct overloads *overloads = find_overloads(elaborator, call);
	if (!overloads) {
		refuse_call(elaborator, call);
		return;
	}
	overloads->is_called = true;
	bool by_script = is_in_script(call->location);
	call->function = instance_for(elaborator, overloads, caller,
				      by_script ? call->location : caller->origin);
	if (by_script)
		include_file(elaborator, call->function->facts->scope);
}

struct function *call_if_unused(struct elaborator *elaborator, const struct function *definition)
{
	struct builder builder = builder_at(elaborator, definition->location);
	struct expression *call = build_expression(builder, EXPRESSION_CALL, TYPE_UNKNOWN, NULL);
	call->text = definition->name;
	while (call->operands.count < definition->parameters.count)
		VECTOR_PUSH(builder.arena, call->operands, NULL);
	struct overloads *overloads = find_overloads(elaborator, call);
	if (!overloads || overloads->is_called ||
	    dependence_of(elaborator, overloads) == DEPENDS_ON_SITE)
		return NULL;
	bind_call(elaborator, &(struct unit){ .origin = definition->location }, call);
	return call->function;
}
