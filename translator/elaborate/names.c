/* names.c - files and the variables that they declare. */
#include "translator/elaborate/names.h"
#include "translator/elaborate/arguments.h"
#include "translator/foreign/body.h"
#include "translator/syntax/library.h"

/* A token out of a macro belongs to the file that used the macro. */
static const struct source *source_of(const struct location *location)
{
	while (location->expansion)
		location = location->expansion;
	return location->source;
}

bool is_in_script(const struct location *location)
{
	return location && !source_of(location)->is_library;
}

static struct variable_facts *facts_create(struct arena *arena)
{
	struct variable_facts *facts = ARENA_NEW(arena, struct variable_facts);
	facts->pointee.is_stored = true;
	return facts;
}

struct variable *variable_create(struct builder builder, const char *name)
{
	struct variable *variable = ARENA_NEW(builder.arena, struct variable);
	variable->name = name;
	variable->location = builder.location;
	variable->facts = facts_create(builder.arena);
	return variable;
}

static bool adopt_variable(struct expression *use, void *arena)
{
	if (names_variable(use) && use->variable && !use->variable->facts) {
		use->variable->facts = facts_create(arena);
		use->variable->facts->is_read = use->variable->facts->is_written = true;
	}
	return true;
}

struct statement *adopt_variables(struct arena *arena, struct statement *body)
{
	visit_statement(body, &(struct visitor){ adopt_variable, NULL, arena });
	return body;
}

static void enter_global(struct elaborator *elaborator, struct table *table,
			 struct variable *global)
{
	void **entry = table_insert_name(elaborator->arena, table, global->name);
	const struct variable *earlier = *entry;
	if (!earlier) {
		*entry = global;
	} else if (is_in_script(global->location)) {
		diagnose_error(elaborator->diagnostics, global->location,
			       "conflicting global variables");
		diagnose_hint(elaborator->diagnostics, "it is also declared as %s",
			      location_describe(elaborator->arena, earlier->location));
	}
}

struct scope *scope_of_file(struct elaborator *elaborator, const struct script_file *file)
{
	struct arena *arena = elaborator->arena;
	void **entry = table_insert_pointer(arena, &elaborator->scopes, file->source);
	if (*entry)
		return *entry;
	struct scope *scope = *entry = ARENA_NEW(arena, struct scope);
	scope->file = file;
	foreign_add_file(elaborator->translation, file);

	VECTOR_EACH (global, file->globals) {
		(*global)->is_global = true;
		(*global)->facts = facts_create(arena);
		(*global)->facts->scope = scope;
		enter_global(elaborator, &scope->globals, *global);
	}
	VECTOR_EACH (function, file->functions) {
		void **list = table_insert_name(arena, &scope->functions, (*function)->name);
		if (!*list)
			*list = ARENA_NEW(arena, struct function_list);
		VECTOR_PUSH(arena, *(struct function_list *)*list, *function);
	}
	return scope;
}

struct scope *scope_at(struct elaborator *elaborator, const struct location *location)
{
	const struct source *source = location ? source_of(location) : NULL;
	struct scope *scope = table_find_pointer(&elaborator->scopes, source);
	/* The prelude of embedded C calls the library, as one more of its files would. */
	if (!scope && source && source->is_built_in)
		return scope_of_file(elaborator,
				     arena_copy(elaborator->arena,
						&(struct script_file){ .source = source },
						sizeof(struct script_file)));
	return scope ? scope : elaborator->files.items[0];
}

void include_file(struct elaborator *elaborator, struct scope *scope)
{
	if (!scope || scope->is_included)
		return;
	scope->is_included = true;
	VECTOR_PUSH(elaborator->arena, elaborator->files, scope);
}

void declare_scripts(struct elaborator *elaborator)
{
	VECTOR_EACH (script, elaborator->translation->scripts) {
		include_file(elaborator, scope_of_file(elaborator, *script));
		VECTOR_EACH (global, (*script)->globals)
			if (!(*global)->is_private)
				enter_global(elaborator, &elaborator->script_globals, *global);
	}
}

struct unit *unit_create(struct elaborator *elaborator, struct statement *body,
			 const struct location *origin)
{
	struct unit *unit = ARENA_NEW(elaborator->arena, struct unit);
	unit->body = body;
	unit->origin = origin;
	VECTOR_PUSH(elaborator->arena, elaborator->units, unit);
	VECTOR_PUSH(elaborator->arena, elaborator->unexpanded, unit);
	return unit;
}

struct variable *add_local(struct elaborator *elaborator, struct unit *unit, const char *name,
			   const struct location *location)
{
	struct variable *local = variable_create(builder_at(elaborator, location), name);
	*table_insert_name(elaborator->arena, &unit->names, name) = local;
	VECTOR_PUSH(elaborator->arena, unit->locals, local);
	return local;
}

static struct variable *search_library(struct elaborator *elaborator, const char *name)
{
	if (!is_argument_global(name)) {
		struct file_list files =
			library_find(elaborator->translation, DEFINITION_GLOBAL, name);
		return files.count
			       ? table_find_name(
					 &scope_of_file(elaborator, files.items[0])->globals, name)
			       : NULL;
	}
	if (table_find_name(&elaborator->library_globals, "argc"))
		return NULL;
	const struct script_file *file = build_arguments_file(elaborator);
	VECTOR_EACH (global, scope_of_file(elaborator, file)->file->globals)
		*table_insert_name(elaborator->arena, &elaborator->library_globals,
				   (*global)->name) = *global;
	return table_find_name(&elaborator->library_globals, name);
}

static struct variable *library_global(struct elaborator *elaborator, const char *name)
{
	void *absent = elaborator;
	void *answer = table_find_name(&elaborator->library_globals, name);
	if (!answer) {
		answer = search_library(elaborator, name);
		*table_insert_name(elaborator->arena, &elaborator->library_globals, name) =
			answer ? answer : absent;
	}
	return answer == absent ? NULL : answer;
}

struct assignment_search {
	const char *name;
	bool found;
};

static void test_place(struct assignment_search *search, const struct expression *place)
{
	if (place && (names_variable(place) || place->kind == EXPRESSION_TARGET))
		search->found |= strcmp(place->text, search->name) == 0;
}

static bool search_expression(struct expression *expression, void *search)
{
	if (is_update(expression))
		test_place(search, operand(expression, 0));
	return true;
}

static bool search_statement(struct statement *statement, void *search)
{
	if (statement->kind == STATEMENT_TRY)
		test_place(search, statement->expression);
	if (statement->loop) {
		test_place(search, statement->loop->value);
		VECTOR_EACH (key, statement->loop->keys)
			test_place(search, *key);
	}
	return true;
}

bool assigns_name(struct statement *body, const char *name)
{
	struct assignment_search search = { name, false };
	visit_statement(body, &(struct visitor){ search_expression, search_statement, &search });
	return search.found;
}

static bool note_indexed(struct expression *expression, void *data)
{
	struct elaborator *elaborator = data;
	if (expression->kind == EXPRESSION_ELEMENT || expression->kind == EXPRESSION_IN)
		*table_insert_name(elaborator->arena, elaborator->indexed_names, expression->text) =
			elaborator;
	return true;
}

static bool is_indexed_by_script(struct elaborator *elaborator, const char *name)
{
	if (!elaborator->indexed_names) {
		elaborator->indexed_names = ARENA_NEW(elaborator->arena, struct table);
		struct visitor visitor = { note_indexed, NULL, elaborator };
		VECTOR_EACH (script, elaborator->translation->scripts) {
			VECTOR_EACH (probe, (*script)->probes)
				visit_statement((*probe)->body, &visitor);
			VECTOR_EACH (function, (*script)->functions)
				visit_statement((*function)->body, &visitor);
		}
	}
	return table_find_name(elaborator->indexed_names, name) != NULL;
}

/* A script cannot know what the library calls its locals, so its globals must not capture them.
 * An alias does share its variables with the script's probe, unless they are arrays there. */
static bool is_shielded(struct elaborator *elaborator, const struct unit *unit,
			const struct source *source, const char *name)
{
	if (!source->is_library)
		return false;
	if (unit->handler && is_in_script(unit->handler->location))
		return is_indexed_by_script(elaborator, name);
	return source->is_built_in || assigns_name(unit->body, name);
}

struct variable *find_variable(struct elaborator *elaborator, struct unit *unit,
			       const struct expression *use, bool as_array)
{
	struct variable *local = as_array ? NULL : table_find_name(&unit->names, use->text);
	if (local && unit->function)
		return local;
	/* The parts of a handler come from several files, each with private globals of its own. */
	const struct scope *scope = scope_at(elaborator, use->location);
	struct variable *global = table_find_name(&scope->globals, use->text);
	if (global || local)
		return global ? global : local;

	global = table_find_name(&elaborator->script_globals, use->text);
	if (global &&
	    (as_array || !is_shielded(elaborator, unit, scope->file->source, use->text))) {
		if (scope->file->source->is_library)
			diagnose_warning(elaborator->diagnostics, global->location,
					 "cross-file global variable reference from %s",
					 scope->file->source->name);
		return global;
	}
	global = library_global(elaborator, use->text);
	if (global && is_in_script(use->location))
		include_file(elaborator, global->facts->scope);
	return global;
}

struct string_list global_names(struct elaborator *elaborator)
{
	struct string_list names = { 0 };
	VECTOR_EACH (script, elaborator->translation->scripts)
		VECTOR_EACH (global, (*script)->globals)
			VECTOR_PUSH(elaborator->arena, names, (*global)->name);
	return names;
}
