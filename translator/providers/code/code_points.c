/* From a point's .function or .statement component, and what follows it, to places in the code. */
#include "translator/providers/code/code_points.h"

#include "common/base/buffer.h"
#include "common/base/text.h"
#include "translator/debuginfo/dwarf/user_files.h"
#include "translator/debuginfo/flow/lines.h"
#include "translator/providers/code/source_pattern.h"

#include <inttypes.h>

enum {
	DEEPEST_CALLEES = 16
};

struct finding {
	struct resolution *resolution;
	struct arena *arena;
	struct dwarf_module *module;
	struct source_pattern pattern;
	const char *component; /* "function" or "statement" */
	const char *modifier;  /* such as ".return", or "" */
	bool only_inlined;     /* the caller has found the others, so none is no failure */
	struct code_point_list points;
};

const char *spell_component(struct arena *arena, const char *name, const char *text)
{
	struct buffer spelling = { 0 };
	buffer_printf(&spelling, ".%s(\"", name);
	for (; *text; text++) {
		unsigned char character = *text;
		if (character < ' ' || character == 0x7f)
			buffer_printf(&spelling, "\\%03o", character);
		else if (character == '"' || character == '\\')
			buffer_printf(&spelling, "\\%c", character);
		else
			buffer_append(&spelling, text, 1);
	}
	buffer_append_text(&spelling, "\")");
	return buffer_finish(&spelling, arena);
}

static bool has(const struct finding *finding, const char *component)
{
	return point_component_named(finding->resolution->point, component);
}

struct addressed {
	struct arena *arena;
	struct table names;
};

static bool note_addressed(struct expression *expression, void *data)
{
	struct addressed *addressed = data;
	if (expression->kind == EXPRESSION_ADDRESS &&
	    expression->operands.items[0]->kind == EXPRESSION_TARGET)
		*table_insert_name(addressed->arena, &addressed->names,
				   expression->operands.items[0]->text + 1) = addressed;
	return true;
}

TRANSLATION_STATE(struct addressed *, known_addressed);

/* The names in the script's `&$name`s: such a parameter has to be in memory. */
static const struct table *addressed_names(struct translation *translation)
{
	struct addressed **entry = known_addressed(translation);
	struct addressed *addressed = *entry;
	if (addressed)
		return &addressed->names;
	addressed = *entry = ARENA_NEW(translation->arena, struct addressed);
	addressed->arena = translation->arena;
	const struct visitor visitor = { .expression = note_addressed, .data = addressed };
	VECTOR_EACH (script, translation->scripts) {
		VECTOR_EACH (probe, (*script)->probes)
			visit_statement((*probe)->body, &visitor);
		VECTOR_EACH (alias, (*script)->aliases)
			visit_statement((*alias)->body, &visitor);
		VECTOR_EACH (function, (*script)->functions)
			visit_statement((*function)->body, &visitor);
	}
	return &addressed->names;
}

struct code_place place_for_parameters(struct code_place place)
{
	if (!place.function || !place.is_entry)
		return place;
	uint64_t address =
		dwarf_probe_address(place.function, addressed_names(place.module->translation));
	return (struct code_place){ place.module, place.function, address,
				    address == place.address };
}

static struct code_point *add_point(struct finding *finding, const struct function_match *match,
				    uint64_t address, const char *tail)
{
	struct code_point *point = ARENA_NEW(finding->arena, struct code_point);
	bool is_inlined = match->function && match->function->parent;
	*point = (struct code_point){
		.place = { finding->module, match->function, address,
			   !is_inlined && address == match->entry },
		.name = match->name,
		.tail = arena_printf(finding->arena, "%s%s", tail, finding->modifier),
		.is_return = has(finding, "return"),
		.is_from_wildcard = has_wildcard(finding->pattern.name),
		.is_among_all = strcmp(finding->pattern.name, "*") == 0 && !finding->pattern.file,
		.is_optional = has_wildcard(finding->pattern.name) ||
			       match->is_chosen_at_run_time || is_inlined,
	};
	VECTOR_PUSH(finding->arena, finding->points, point);
	return point;
}

static const char *spell_line(struct finding *finding, const char *component, const char *name,
			      const char *file, uint64_t line)
{
	if (file)
		name = arena_printf(finding->arena, "%s@%s:%" PRIu64, name, file, line);
	return spell_component(finding->arena, component, name);
}

static uint64_t first_line(const struct function_match *match)
{
	return dwarf_heading(match->function).line;
}

static const char *spell_function(struct finding *finding, const char *component,
				  const struct function_match *match)
{
	if (!match->function)
		return spell_component(finding->arena, component, match->name);
	return spell_line(finding, component, match->name, dwarf_heading(match->function).file,
			  first_line(match));
}

static struct line_range wanted_lines(struct finding *finding, const struct function_match *match,
				      struct line_range range)
{
	uint64_t base = finding->pattern.is_relative ? first_line(match) : 0;
	return (struct line_range){ base + range.first, base + range.last };
}

static bool wants_any_line(struct finding *finding, const struct function_match *match,
			   uint64_t first, uint64_t last)
{
	VECTOR_EACH (range, finding->pattern.lines) {
		struct line_range wanted = wanted_lines(finding, match, *range);
		if (wanted.first <= last && first <= wanted.last)
			return true;
	}
	return false;
}

static bool spans_wanted_line(struct finding *finding, const struct function_match *match)
{
	if (!finding->pattern.lines.count || !match->function)
		return !finding->pattern.lines.count;
	uint64_t first = first_line(match);
	if (wants_any_line(finding, match, first, first))
		return true;
	struct line_list lines = dwarf_function_lines(match->function, finding->pattern.file);
	return lines.count &&
	       wants_any_line(finding, match, first, VECTOR_LAST(lines).position.line);
}

static bool is_exported(const struct function_match *match)
{
	return match->function ? die_flag(&match->function->die, DW_AT_external)
			       : match->symbol->binding != STB_LOCAL;
}

/* Refuses a start that cannot be counted; a wildcard only leaves it out. */
static struct code_point *add_start(struct finding *finding, const struct function_match *match,
				    const struct line_start *start, const char *tail,
				    bool is_wanted)
{
	struct resolution *resolution = finding->resolution;
	struct translation *translation = resolution->translation;
	if (!start->doubt || translation->settings->listing) {
		struct code_point *point = add_point(finding, match, start->address, tail);
		point->bypasses = start->bypasses;
		return point;
	}
	bool is_line = has(finding, "statement") && finding->pattern.lines.count;
	const char *why = arena_printf(
		finding->arena, "%s cannot fire once each time: in '%s', %s", tail + 1,
		dwarf_describe_function(dwarf_outermost(match->function)).name, start->doubt);
	if (is_wanted) {
		resolution_refuse(resolution, "%s", why);
		resolution->hint = is_line ? "probe a line outside the loop, or an address"
					   : "add .call to leave out the inlined copies";
		return NULL;
	}
	resolution_explain(resolution, "%s", why);
	diagnose_warning(
		translation->diagnostics, resolution->point->location,
		"some places that this matches are left out, since the compiler has merged "
		"the rounds of a loop there%s",
		translation->settings->verbosity > 1
			? arena_printf(finding->arena, ": %s", tail + 1)
			: " (-vv names them)");
	return NULL;
}

/* Returns the point of an out-of-line function, or NULL. */
static struct code_point *add_call(struct finding *finding, const struct function_match *match,
				   const char *tail)
{
	if (match->function && match->function->parent) {
		struct line_list starts = dwarf_inlined_entries(match->function);
		VECTOR_EACH (start, starts)
			add_start(finding, match, start, tail,
				  !has_wildcard(finding->pattern.name) && !has(finding, "callees"));
		return NULL;
	}
	struct code_point *point = add_point(finding, match, match->entry, tail);
	point->counts_calls = true;
	return point;
}

static void add_entry(struct finding *finding, const struct function_match *match, const char *tail)
{
	struct code_point *point = add_call(finding, match, tail);
	if (point && !point->is_return)
		point->place = place_for_parameters(point->place);
}

static void add_labels(struct finding *finding, const struct function_match *match,
		       Dwarf_Die *scope, unsigned depth)
{
	const char *pattern = point_text(finding->resolution->point, "label", "");
	EACH_CHILD (child, scope) {
		if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DEEPEST_NESTING)
			add_labels(finding, match, &child, depth + 1);
		Dwarf_Addr address;
		const char *name = die_text(&child, DW_AT_name);
		uint64_t line = die_number(&child, DW_AT_decl_line, 0);
		if (dwarf_tag(&child) != DW_TAG_label || !name || !text_matches(pattern, name) ||
		    dwarf_lowpc(&child, &address) != 0 ||
		    (finding->pattern.lines.count && !wants_any_line(finding, match, line, line)))
			continue;
		const char *function = spell_line(finding, "function", match->name,
						  dwarf_source_of(finding->module, &child), line);
		add_point(finding, match, address,
			  arena_printf(finding->arena, "%s%s", function,
				       spell_component(finding->arena, "label", name)));
	}
}

static void add_callees(struct finding *finding, const struct function_match *caller)
{
	struct resolution *resolution = finding->resolution;
	struct arena *arena = finding->arena;
	struct source_pattern pattern;
	struct callee_list callees = { 0 };
	int64_t depth = point_number(resolution->point, "callees", 1);
	const char *fault =
		source_pattern_parse(arena, point_text(resolution->point, "callee", "*"), &pattern);
	if (fault)
		resolution_refuse(resolution, "the callee is malformed: %s", fault);
	else if (depth < 1 || depth > DEEPEST_CALLEES)
		resolution_refuse(resolution, "the depth of .callees must be from 1 to %d",
				  DEEPEST_CALLEES);
	else if (!callees_find(finding->module, caller, pattern.name, depth, &callees))
		resolution_refuse(resolution, "'%s' has too many chains of %" PRId64 " calls",
				  caller->name, depth);

	struct table by_entry = { 0 };
	const char *start = spell_function(finding, "function", caller);
	VECTOR_EACH (callee, callees) {
		struct function_match *match = &callee->match;
		if (match->function && match->function->parent &&
		    (has(finding, "call") || has(finding, "return")))
			continue;
		uint64_t key[] = { match->entry, (uintptr_t)match->function };
		void **entry = table_insert(arena, &by_entry, key, sizeof(key));
		if (!*entry) {
			size_t first = finding->points.count;
			add_call(finding, match,
				 arena_printf(arena, "%s%s", start,
					      spell_function(finding, "callee", match)));
			const size_t added[] = { first, finding->points.count };
			*entry = arena_copy(arena, added, sizeof(added));
		}
		const size_t *added = *entry;
		for (size_t index = added[0]; callee->path && index < added[1]; index++)
			VECTOR_PUSH(arena, finding->points.items[index]->paths, callee->path);
	}
}

/* The lines around one that has no code. */
struct neighbours {
	uint64_t before, after;
	bool is_inside_next; /* the function of `after` starts at or before the line */
};

static struct neighbours find_neighbours(const struct found_function_list *functions,
					 const struct line_list *lines, uint64_t wanted)
{
	struct neighbours near = { 0, UINT64_MAX, false };
	for (size_t index = 0; index < functions->count; index++)
		VECTOR_EACH (start, lines[index]) {
			uint64_t line = start->position.line;
			if (line < wanted && line > near.before)
				near.before = line;
			if (line >= wanted && line < near.after) {
				near.after = line;
				near.is_inside_next =
					first_line(&functions->items[index]) <= wanted;
			}
		}
	return near;
}

static void move_to_nearest(struct finding *finding, const struct found_function_list *functions,
			    const struct line_list *lines)
{
	VECTOR_EACH (range, finding->pattern.lines) {
		*range = wanted_lines(finding, &functions->items[0], *range);
		struct neighbours near = find_neighbours(functions, lines, range->first);
		if (near.after <= range->last)
			continue;
		bool goes_on = near.is_inside_next || !near.before ||
			       near.after - range->last <= range->first - near.before;
		range->first = range->last = goes_on ? near.after : near.before;
	}
	finding->pattern.is_relative = false;
}

static void explain_no_line(struct finding *finding, const struct found_function_list *functions,
			    const struct line_list *lines)
{
	uint64_t line =
		wanted_lines(finding, &functions->items[0], finding->pattern.lines.items[0]).first;
	struct neighbours near = find_neighbours(functions, lines, line);
	struct buffer advice = { 0 };
	if (near.before)
		buffer_printf(&advice, " (try :%" PRIu64, near.before);
	if (near.after != UINT64_MAX)
		buffer_printf(&advice, "%s:%" PRIu64, near.before ? " or " : " (try ", near.after);
	resolution_explain(finding->resolution, "no line records for %s:%" PRIu64 "%s%s",
			   finding->pattern.file, line, buffer_text(&advice),
			   advice.length ? ", or .nearest)" : "");
	buffer_release(&advice);
}

static void add_statements(struct finding *finding, const struct found_function_list *found)
{
	struct found_function_list functions = { 0 };
	VECTOR_EACH (match, *found)
		if (match->function)
			VECTOR_PUSH(finding->arena, functions, *match);
	if (!functions.count)
		return;
	struct line_list *lines = arena_array(finding->arena, functions.count, sizeof(*lines));
	for (size_t index = 0; index < functions.count; index++)
		lines[index] = dwarf_function_lines(functions.items[index].function,
						    finding->pattern.file);
	if (has(finding, "nearest"))
		move_to_nearest(finding, &functions, lines);

	const struct line_range *range = &finding->pattern.lines.items[0];
	bool has_line = false;
	for (size_t index = 0; index < functions.count; index++)
		VECTOR_EACH (start, lines[index]) {
			const struct function_match *match = &functions.items[index];
			struct position position = start->position;
			if (!wants_any_line(finding, match, position.line, position.line))
				continue;
			has_line = true;
			struct code_point *point =
				add_start(finding, match, start,
					  spell_line(finding, "statement", match->name,
						     position.file, position.line),
					  range->first == range->last);
			if (!point)
				continue;
			/* Go runs a function's heading again once it has grown the stack. */
			point->counts_calls =
				point->place.is_entry && dwarf_is_by_go(match->function->unit);
			if (!point->bypasses.count)
				point->place = place_for_parameters(point->place);
			point->is_optional = range->first != range->last;
		}
	if (!has_line)
		explain_no_line(finding, &functions, lines);
}

static const char *similar_functions(struct finding *finding)
{
	struct string_list names = { 0 };
	if (finding->resolution->point->optional || has_wildcard(finding->pattern.name))
		return "";
	VECTOR_EACH (named, finding->module->symbols.members)
		if (!starts_with(named->linkage, "_Z"))
			VECTOR_PUSH(finding->arena, names, named->linkage);
	return similar_names(finding->arena, finding->pattern.name, &names);
}

static void explain_no_function(struct finding *finding, struct function_search search)
{
	struct resolution *resolution = finding->resolution;
	struct dwarf_module *module = finding->module;
	const char *file = module->view.interface.name, *name = search.name, *no_dwarf = NULL;
	dwarf_module_read(module, &no_dwarf);
	struct function_search other = { name, search.file, !search.out_of_line, !search.inlined,
					 false };
	struct function_search anywhere = { name, NULL, true, true, false };
	if (resolution->point->optional)
		resolution_explain(resolution, "'%s' has no such function", file);
	else if (dwarf_find_functions(module, other).count && !no_dwarf)
		resolution_explain(resolution, "'%s' is %s inlined in '%s'", name,
				   search.inlined ? "never" : "always", file);
	else if (no_dwarf && (search.file || !search.out_of_line))
		resolution_explain(resolution, "%s", no_dwarf);
	else if (search.file &&
		 (has_wildcard(name) || dwarf_find_functions(module, anywhere).count))
		resolution_explain(resolution, "'%s' has no function '%s' from a file '%s'", file,
				   name, search.file);
	else if (no_dwarf && !elf_file_section(module->file, ".symtab", NULL))
		resolution_explain(resolution,
				   "no function '%s' is exported%s; the file is stripped, and %s",
				   name, similar_functions(finding), no_dwarf);
	else
		resolution_explain(resolution, "'%s' has no function '%s'%s", file, name,
				   similar_functions(finding));
}

static void explain_nothing_inside(struct finding *finding, const struct function_match *first)
{
	const char *why = NULL, *what = has(finding, "label")      ? "such label"
					: has(finding, "exported") ? "exported copy"
					: has(finding, "callee") || has(finding, "callees")
						? "direct call of such a function"
						: "such line";
	if (!dwarf_module_read(finding->module, &why) && !has(finding, "exported"))
		resolution_explain(finding->resolution, "%s", why);
	else
		resolution_explain(finding->resolution, "'%s' has no %s",
				   has_wildcard(finding->pattern.name) ? finding->pattern.name
								       : first->name,
				   what);
}

static void find_by_name(struct finding *finding)
{
	bool has_callees = has(finding, "callee") || has(finding, "callees");
	bool has_statements = has(finding, "statement") && finding->pattern.lines.count;
	struct function_search search = {
		.name = finding->pattern.name,
		.file = finding->pattern.file,
		.out_of_line = !has(finding, "inline") && !finding->only_inlined,
		.inlined = has_callees || !(has(finding, "call") || has(finding, "return") ||
					    has(finding, "exported")),
		.with_remainders = has_callees || has_statements || has(finding, "label"),
	};
	struct found_function_list functions = dwarf_find_functions(finding->module, search);
	if (!functions.count) {
		if (!finding->only_inlined)
			explain_no_function(finding, search);
		return;
	}
	explain_nothing_inside(finding, &functions.items[0]);
	if (has_statements) {
		add_statements(finding, &functions);
		return;
	}
	VECTOR_EACH (match, functions) {
		if (has(finding, "label"))
			add_labels(finding, match,
				   match->function ? &match->function->die : &(Dwarf_Die){ 0 }, 0);
		else if (!spans_wanted_line(finding, match))
			continue;
		else if (has_callees)
			add_callees(finding, match);
		else if (!has(finding, "exported") || is_exported(match))
			add_entry(finding, match,
				  spell_function(finding, finding->component, match));
	}
}

/* Between statements, the debug information may be wrong about the variables. */
static bool check_boundary(struct finding *finding, const struct function_match *match,
			   uint64_t *address)
{
	uint64_t boundary = match->entry;
	if (match->function)
		dwarf_line_boundary(finding->module, *address, &boundary);
	if (has(finding, "nearest"))
		*address = boundary;
	if (*address == boundary || finding->resolution->translation->settings->guru)
		return true;
	resolution_refuse(finding->resolution,
			  "address %#" PRIx64 " does not match the beginning of a statement "
			  "(try %#" PRIx64 ", or -g if an instruction starts there)",
			  *address, boundary);
	return false;
}

static void find_by_address(struct finding *finding, uint64_t address)
{
	struct dwarf_module *module = finding->module;
	bool is_statement = has(finding, "statement");
	struct function_match match = dwarf_describe_address(module, address, is_statement);
	finding->pattern.name = "";
	if (!match.name) {
		resolution_explain(finding->resolution, "'%s' has no function at %#" PRIx64,
				   module->view.interface.name, address);
		return;
	}
	if (is_statement ? !check_boundary(finding, &match, &address)
			 : has(finding, "exported") && !is_exported(&match))
		return;
	const char *tail = arena_printf(finding->arena, ".%s(%#" PRIx64 ")", finding->component,
					is_statement ? address : match.entry);
	if (is_statement)
		add_point(finding, &match, address, tail);
	else
		add_entry(finding, &match, tail);
}

struct code_point_list code_points_find(struct resolution *resolution, struct dwarf_module *module,
					bool only_inlined)
{
	static const char *const modifiers[] = { ".call", ".return", ".inline", ".exported",
						 ".nearest" };
	struct finding finding = { resolution, resolution->translation->arena, module,
				   .modifier = "", .only_inlined = only_inlined };
	finding.component = has(&finding, "statement") ? "statement" : "function";
	for (size_t index = 0; index < ARRAY_LENGTH(modifiers); index++)
		if (has(&finding, modifiers[index] + 1))
			finding.modifier = modifiers[index];

	const char *text = point_text(resolution->point, finding.component, NULL);
	const char *fault =
		text ? source_pattern_parse(finding.arena, text, &finding.pattern) : NULL;
	if (fault)
		resolution_refuse(resolution, "the pattern '%s' is malformed: %s", text, fault);
	else if (text)
		find_by_name(&finding);
	else
		find_by_address(&finding, point_number(resolution->point, finding.component, 0));
	return resolution->malformed ? (struct code_point_list){ 0 } : finding.points;
}
