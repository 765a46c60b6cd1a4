/* points.c - from probe points to sites.
 * The providers' patterns and the names of aliases form one tree, with a level for each component.
 * A library's aliases join it when a point first asks for their first component. */
#include "translator/elaborate/points.h"
#include "common/base/buffer.h"
#include "translator/elaborate/names.h"
#include "translator/syntax/library.h"

#include <fnmatch.h>

enum {
	DEEPEST_ALIAS = 100,
	MOST_COMPONENTS = 100,
	MOST_STEPS = 1000000,
	MOST_SITES = 100000,
};

enum argument_kind {
	ARGUMENT_NONE,
	ARGUMENT_NUMBER,
	ARGUMENT_STRING,
	ARGUMENT_KINDS
};
static const char *const argument_spellings[] = { "", "(number)", "(string)" };

struct point_pattern {
	const struct provider *provider;
	const char *text;
};

struct point_node {
	const char *name;
	enum argument_kind argument;
	struct point_node *parent;
	VECTOR(struct point_node *) children;
	struct table by_name[ARGUMENT_KINDS];
	VECTOR(struct point_pattern) patterns;
	VECTOR(const struct probe *) aliases;
};

struct component_list {
	const struct point_component *items;
	size_t count;
};

/* Why a point matched nothing.  The words are found only if it comes to an error. */
struct failure {
	enum {
		FAILED_TO_MATCH,
		FAILED_TO_GO_ON,
		FAILED_AS_SAID
	} kind;
	const struct location *location;
	const struct point_node *node;
	const char *text, *hint;
	const struct alias_use *use;
	bool is_fatal; /* even for an optional point */
};

struct matching {
	struct elaborator *elaborator;
	struct match_list matches;
	struct failure failure;
};

/* The state of the search for one point of a probe or alias. */
struct descent {
	struct matching *matching;
	const struct alias_use *use;
	const char *written; /* the outermost alias's name, once there is one */
	unsigned depth;
	bool is_optional, is_guess; /* a guess: a wildcard led here */
	bool spans_components;
};

static struct point_node *child_of(struct arena *arena, struct point_node *parent, const char *name,
				   enum argument_kind argument)
{
	void **entry = table_insert_name(arena, &parent->by_name[argument], name);
	if (!*entry) {
		struct point_node *child = *entry = ARENA_NEW(arena, struct point_node);
		*child =
			(struct point_node){ .name = name, .argument = argument, .parent = parent };
		VECTOR_PUSH(arena, parent->children, child);
	}
	return *entry;
}

static void enter_pattern(struct elaborator *elaborator, struct point_pattern pattern)
{
	struct arena *arena = elaborator->arena;
	struct point_node *node = elaborator->point_tree;
	for (const char *rest = pattern.text; *rest; rest += *rest == '.') {
		size_t length = strcspn(rest, ".(");
		enum argument_kind argument = ARGUMENT_NONE;
		if (rest[length] == '(')
			argument = rest[length + 1] == 'n' ? ARGUMENT_NUMBER : ARGUMENT_STRING;
		node = child_of(arena, node, arena_copy(arena, rest, length), argument);
		rest += strcspn(rest, ".");
	}
	VECTOR_PUSH(arena, node->patterns, pattern);
}

static bool has_wildcard(const char *name)
{
	return strchr(name, '*') != NULL;
}

static void enter_alias(struct elaborator *elaborator, const struct probe *alias,
			const struct probe_point *name)
{
	struct point_node *node = elaborator->point_tree;
	VECTOR_EACH (component, name->components) {
		if (component->argument || has_wildcard(component->name) ||
		    name->components.count > MOST_COMPONENTS) {
			if (is_in_script(component->location))
				diagnose_error(elaborator->diagnostics, component->location,
					       "an alias name takes no parameter or wildcard, and "
					       "at most %d components",
					       MOST_COMPONENTS);
			return;
		}
		node = child_of(elaborator->arena, node, component->name, ARGUMENT_NONE);
	}
	VECTOR_PUSH(elaborator->arena, node->aliases, alias);
}

static void enter_aliases(struct elaborator *elaborator, const struct script_file *file)
{
	struct scope *scope = scope_of_file(elaborator, file);
	if (scope->has_aliases_entered)
		return;
	scope->has_aliases_entered = true;
	VECTOR_EACH (alias, file->aliases)
		VECTOR_EACH (name, (*alias)->names)
			enter_alias(elaborator, *alias, *name);
}

static void plant_tree(struct elaborator *elaborator)
{
	elaborator->point_tree = ARENA_NEW(elaborator->arena, struct point_node);
	for (const struct provider *const *provider = elaborator->translation->providers; *provider;
	     provider++)
		for (const char *const *text = (*provider)->patterns; *text; text++)
			enter_pattern(elaborator, (struct point_pattern){ *provider, *text });
	VECTOR_EACH (script, elaborator->translation->scripts)
		enter_aliases(elaborator, *script);
}

static void load_aliases(struct elaborator *elaborator, struct component_list components)
{
	const char *name = components.items[0].name;
	const char *span = strstr(name, "**");
	if (span)
		name = arena_copy(elaborator->arena, name, (size_t)(span - name) + 1);
	const char *second = components.count > 1 && !span ? components.items[1].name : "*";
	void **asked = table_insert_name(elaborator->arena, &elaborator->alias_heads,
					 arena_printf(elaborator->arena, "%s.%s", name, second));
	if (*asked)
		return;
	*asked = elaborator;
	struct file_list files = library_find_aliases(elaborator->translation, name, second);
	VECTOR_EACH (file, files)
		enter_aliases(elaborator, *file);
}

static bool fail(const struct descent *descent, struct failure failure)
{
	failure.use = descent->use;
	if (!descent->matching->failure.is_fatal)
		descent->matching->failure = failure;
	return false;
}

static bool fail_as_said(const struct descent *descent, const char *text, bool is_fatal)
{
	return fail(descent, (struct failure){ .kind = FAILED_AS_SAID,
					       .location = descent->use->point->location,
					       .text = text,
					       .is_fatal = is_fatal });
}

static bool exceed_limit(const struct descent *descent, const char *what, int limit)
{
	struct elaborator *elaborator = descent->matching->elaborator;
	elaborator->is_too_large = true;
	return fail_as_said(descent,
			    arena_printf(elaborator->arena, "more than %d %s", limit, what), true);
}

/* The components that led to NODE: those of POINT, but with the tree's names for its wildcards. */
struct trail {
	struct point_component component;
	const struct trail *previous;
};

static void append_trail(struct arena *arena, struct probe_point *point, const struct trail *trail)
{
	if (!trail)
		return;
	append_trail(arena, point, trail->previous);
	VECTOR_PUSH(arena, point->components, trail->component);
}

static struct probe_point *point_of_trail(const struct descent *descent, const struct trail *trail)
{
	struct arena *arena = descent->matching->elaborator->arena;
	struct probe_point *point = ARENA_NEW(arena, struct probe_point);
	point->location = descent->use->point->location;
	point->optional = descent->is_optional || descent->is_guess;
	append_trail(arena, point, trail);
	return point;
}

static bool expand_alias(struct descent descent, const struct probe *alias,
			 const struct trail *trail, struct component_list suffix);

static bool ask_provider(const struct descent *descent, const struct point_pattern *pattern,
			 const struct trail *trail)
{
	struct matching *matching = descent->matching;
	struct elaborator *elaborator = matching->elaborator;
	struct resolution resolution = { .translation = elaborator->translation,
					 .point = point_of_trail(descent, trail),
					 .pattern = pattern->text };
	pattern->provider->resolve(&resolution);
	if (resolution.alias)
		return expand_alias(*descent, resolution.alias, trail,
				    (struct component_list){ 0 });
	if (!resolution.sites.count)
		return fail(descent, (struct failure){
					     .kind = FAILED_AS_SAID,
					     .location = resolution.point->location,
					     .text = resolution.why ? resolution.why : "no match",
					     .hint = resolution.hint,
					     .is_fatal = resolution.malformed && !descent->is_guess,
				     });
	elaborator->site_count += resolution.sites.count;
	if (elaborator->site_count > MOST_SITES && !elaborator->settings->listing)
		return exceed_limit(descent, "places would be probed", MOST_SITES);
	VECTOR_EACH (site, resolution.sites) {
		(*site)->event.optional |= resolution.point->optional;
		const char *written = descent->written ? descent->written : (*site)->point;
		VECTOR_PUSH(elaborator->arena, matching->matches,
			    (struct point_match){ *site, written, descent->use });
	}
	return true;
}

static bool match_points(struct descent descent, const struct probe *probe,
			 struct component_list suffix);

static bool expand_alias(struct descent descent, const struct probe *alias,
			 const struct trail *trail, struct component_list suffix)
{
	struct elaborator *elaborator = descent.matching->elaborator;
	for (const struct alias_use *use = descent.use; use; use = use->outer)
		if (use->alias == alias)
			return fail_as_said(&descent, "recursive loop in alias expansion", false);
	if (++descent.depth > DEEPEST_ALIAS)
		return exceed_limit(&descent, "levels of aliases", DEEPEST_ALIAS);
	if (!descent.written) {
		struct probe_point *name = point_of_trail(&descent, trail);
		for (size_t index = 0; index < suffix.count; index++)
			VECTOR_PUSH(elaborator->arena, name->components, suffix.items[index]);
		descent.written = point_spelling(elaborator->arena, name);
	}
	size_t before = descent.matching->matches.count;
	bool is_whole = match_points(descent, alias, suffix);
	if (descent.matching->matches.count > before)
		include_file(elaborator, scope_at(elaborator, alias->location));
	return is_whole;
}

/* Expanding may add to the tree, so its vectors are read by index. */
static bool expand_aliases(const struct descent *descent, const struct point_node *node,
			   const struct trail *trail, struct component_list suffix)
{
	bool is_whole = true;
	for (size_t index = 0; index < node->aliases.count; index++)
		if (!expand_alias(*descent, node->aliases.items[index], trail, suffix)) {
			is_whole = false;
			if (!descent->is_optional && !descent->is_guess)
				break;
		}
	return is_whole;
}

static bool arrive(const struct descent *descent, const struct point_node *node,
		   const struct trail *trail)
{
	if (!node->patterns.count && !node->aliases.count)
		return fail(descent, (struct failure){ .kind = FAILED_TO_GO_ON,
						       .location = trail->component.location,
						       .node = node });
	bool found = !node->patterns.count;
	VECTOR_EACH (pattern, node->patterns)
		found |= ask_provider(descent, pattern, trail);
	return expand_aliases(descent, node, trail, (struct component_list){ 0 }) && found;
}

static enum argument_kind argument_kind_of(const struct point_component *component)
{
	if (!component->argument)
		return ARGUMENT_NONE;
	return component->argument->kind == EXPRESSION_NUMBER ? ARGUMENT_NUMBER : ARGUMENT_STRING;
}

static bool descend(const struct descent *descent, const struct point_node *node,
		    const struct trail *trail, struct component_list rest);

/* Goes on to REST from every child of NODE that COMPONENT matches. */
static void try_children(struct descent descent, const struct point_node *node,
			 const struct trail *trail, struct point_component component,
			 struct component_list rest)
{
	descent.is_guess = true;
	for (size_t index = 0, count = node->children.count; index < count; index++) {
		const struct point_node *child = node->children.items[index];
		if (child->argument != argument_kind_of(&component) ||
		    fnmatch(component.name, child->name, 0) != 0)
			continue;
		struct trail step = { component, trail };
		step.component.name = child->name;
		descend(&descent, child, &step, rest);
	}
}

/* `a**b` is `a*b`, or `a*` followed by `**b`. */
static void try_span(struct descent descent, const struct point_node *node,
		     const struct trail *trail, struct component_list rest)
{
	struct arena *arena = descent.matching->elaborator->arena;
	descent.spans_components = true;
	struct point_component head = rest.items[0];
	try_children(descent, node, trail, head,
		     (struct component_list){ rest.items + 1, rest.count - 1 });

	struct point_component *tail = arena_copy(arena, rest.items, rest.count * sizeof(*tail));
	tail->name = strstr(head.name, "**");
	head.name = arena_copy(arena, head.name, (size_t)(tail->name - head.name) + 1);
	head.argument = NULL;
	try_children(descent, node, trail, head, (struct component_list){ tail, rest.count });
}

static bool descend(const struct descent *descent, const struct point_node *node,
		    const struct trail *trail, struct component_list rest)
{
	struct matching *matching = descent->matching;
	if (matching->failure.is_fatal)
		return false;
	if (++matching->elaborator->expansion_steps > MOST_STEPS)
		return exceed_limit(descent, "steps of alias and wildcard expansion", MOST_STEPS);
	if (!rest.count)
		return arrive(descent, node, trail);

	const struct point_component *component = rest.items;
	struct component_list after = { rest.items + 1, rest.count - 1 };
	struct failure mismatch = { FAILED_TO_MATCH, component->location, node, component->name,
				    .is_fatal = false };
	size_t before = matching->matches.count;
	const struct point_node *any =
		table_find_name(&node->by_name[argument_kind_of(component)], "*");
	if (any && (has_wildcard(component->name) ||
		    !table_find_name(&node->by_name[ARGUMENT_NONE], component->name)))
		return descend(descent, any, &(struct trail){ *component, trail }, after);
	if (has_wildcard(component->name)) {
		fail(descent, mismatch);
		if (strstr(component->name, "**"))
			try_span(*descent, node, trail, rest);
		else
			try_children(*descent, node, trail, *component, after);
		if (matching->matches.count > before)
			return true;
	} else {
		const struct point_node *child = table_find_name(
			&node->by_name[argument_kind_of(component)], component->name);
		if (child && descend(descent, child, &(struct trail){ *component, trail }, after))
			return true;
		if (child && (child->aliases.count || matching->matches.count > before))
			return false;
		if (!child)
			fail(descent, mismatch);
	}
	return node->aliases.count && !descent->spans_components &&
	       expand_aliases(descent, node, trail, rest);
}

static bool is_relative_process(const struct point_component *component)
{
	const struct expression *path = component->argument;
	return strcmp(component->name, "process") == 0 &&
	       (!path || (path->kind == EXPRESSION_STRING && path->text[0] != '/'));
}

/* POINT's components and then SUFFIX.  In a file under PATH/, its folder completes `process`. */
static struct component_list components_of(struct elaborator *elaborator,
					   const struct probe_point *point,
					   struct component_list suffix)
{
	struct component_list own = { point->components.items, point->components.count };
	const char *folder = scope_at(elaborator, point->location)->file->process_path;
	bool needs_path = folder && is_relative_process(own.items);
	if (!suffix.count && !needs_path)
		return own;
	size_t count = own.count + suffix.count;
	struct point_component *items = arena_array(elaborator->arena, count, sizeof(*items));
	for (size_t index = 0; index < count; index++)
		items[index] =
			index < own.count ? own.items[index] : suffix.items[index - own.count];
	if (needs_path)
		items->argument =
			build_string(builder_at(elaborator, items->location),
				     items->argument ? arena_printf(elaborator->arena, "%s/%s",
								    folder, items->argument->text)
						     : folder);
	return (struct component_list){ items, count };
}

/* Returns whether the point is satisfied: it matched in full, or need not. */
static bool match_point(struct descent descent, const struct probe *probe,
			const struct probe_point *point, struct component_list suffix)
{
	struct elaborator *elaborator = descent.matching->elaborator;
	struct alias_use *use = ARENA_NEW(elaborator->arena, struct alias_use);
	*use = (struct alias_use){ probe->names.count ? probe : NULL, point, descent.use };
	descent.use = use;
	descent.is_optional |= point->optional;
	descent.spans_components = false;

	struct component_list components = components_of(elaborator, point, suffix);
	if (components.count > MOST_COMPONENTS)
		return exceed_limit(&descent, "components in a probe point", MOST_COMPONENTS);
	load_aliases(elaborator, components);
	size_t before = descent.matching->matches.count;
	bool matched = descend(&descent, elaborator->point_tree, NULL, components) &&
		       descent.matching->matches.count > before;
	return !descent.matching->failure.is_fatal && (matched || descent.is_optional);
}

static bool match_points(struct descent descent, const struct probe *probe,
			 struct component_list suffix)
{
	VECTOR_EACH (point, probe->points) {
		size_t before = descent.matching->matches.count;
		if (!match_point(descent, probe, *point, suffix))
			return false;
		if ((*point)->sufficient && descent.matching->matches.count > before)
			break;
	}
	return true;
}

static const char *spell_node(struct arena *arena, const struct point_node *node)
{
	return arena_printf(arena, "%s%s", node->name, argument_spellings[node->argument]);
}

static const char *list_children(struct arena *arena, const struct point_node *node)
{
	const size_t most = 20;
	struct buffer list = { 0 };
	for (size_t index = 0; index < node->children.count && index < most; index++)
		buffer_printf(&list, " %s", spell_node(arena, node->children.items[index]));
	if (node->children.count > most)
		buffer_append_text(&list, " ...");
	return buffer_finish(&list, arena);
}

static const char *suggest_components(struct elaborator *elaborator, const struct failure *failure)
{
	struct arena *arena = elaborator->arena;
	struct string_list names = { 0 };
	if (!may_suggest(elaborator))
		return "";
	VECTOR_EACH (child, failure->node->children) {
		if (strcmp((*child)->name, failure->text) == 0)
			return arena_printf(arena, " (expected: %s)", spell_node(arena, *child));
		VECTOR_PUSH(arena, names, (*child)->name);
	}
	const char *cause = library_explain_absence(elaborator->translation, failure->text);
	if (cause)
		return arena_printf(arena, " (%s)", cause);
	if (!failure->node->parent) {
		struct string_list heads = library_names(elaborator->translation, DEFINITION_ALIAS);
		VECTOR_EACH (head, heads)
			VECTOR_PUSH(arena, names, *head);
	}
	const char *similar = similar_names(arena, failure->text, &names);
	if (*similar || !names.count || !failure->node->parent)
		return similar;
	return arena_printf(arena, " (alternatives:%s)", list_children(arena, failure->node));
}

static const char *describe_failure(struct elaborator *elaborator, const struct failure *failure)
{
	if (failure->kind == FAILED_TO_MATCH)
		return arena_printf(elaborator->arena, "probe point mismatch%s",
				    suggest_components(elaborator, failure));
	if (failure->kind == FAILED_TO_GO_ON)
		return arena_printf(elaborator->arena, "probe point truncated (follow:%s)",
				    list_children(elaborator->arena, failure->node));
	return failure->text;
}

static void report_failure(struct elaborator *elaborator, const struct probe_point *point,
			   const struct failure *failure)
{
	struct diagnostics *diagnostics = elaborator->diagnostics;
	if (elaborator->checks_unused_code && failure->use->alias &&
	    failure->kind == FAILED_TO_GO_ON)
		return;
	if (failure->use->alias && !is_in_script(failure->location))
		diagnose_error(diagnostics, point->location, "while resolving probe point");
	diagnose_error(diagnostics, failure->location, "%s", describe_failure(elaborator, failure));
	if (failure->hint)
		diagnose_hint(diagnostics, "%s", failure->hint);
}

struct match_list match_probe(struct elaborator *elaborator, const struct probe *probe,
			      bool quietly)
{
	if (!elaborator->point_tree)
		plant_tree(elaborator);
	struct matching matching = { .elaborator = elaborator };
	VECTOR_EACH (point, probe->points) {
		if (elaborator->is_too_large)
			break;
		size_t before = matching.matches.count;
		matching.failure = (struct failure){ 0 };
		struct descent descent = { .matching = &matching, .is_optional = quietly };
		if (!match_point(descent, probe, *point, (struct component_list){ 0 }))
			report_failure(elaborator, *point, &matching.failure);
		else if ((*point)->sufficient && matching.matches.count > before)
			break;
	}
	return matching.matches;
}
