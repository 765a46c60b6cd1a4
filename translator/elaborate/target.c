/* target.c - from `$variable`, `->`, @cast and their kin to reads of registers and memory. */
#include "translator/elaborate/target.h"
#include "common/base/buffer.h"
#include "translator/architectures/architecture.h"
#include "translator/elaborate/entry.h"
#include "translator/elaborate/expand.h"
#include "translator/elaborate/functions.h"
#include "translator/elaborate/handlers.h"
#include "translator/elaborate/names.h"
#include "translator/elaborate/object.h"
#include "translator/elaborate/pointee.h"
#include "translator/elaborate/writes.h"
#include "translator/providers/kernel/counter.h"
#include "translator/tree/print.h"

#include <inttypes.h>

const char *list_alternatives(const struct walk *walk, const char *name,
			      const struct string_list *names)
{
	const size_t most = 12;
	struct elaborator *elaborator = walk->elaborator;
	if (walk->is_testing || !names->count || !may_suggest(elaborator))
		return "";
	const char *similar = similar_names(elaborator->arena, name, names);
	if (names->count > most && *similar)
		return arena_printf(elaborator->arena, " (alternatives%s", strchr(similar, ':'));
	struct buffer list = { 0 };
	for (size_t index = 0; index < names->count && index < most; index++)
		buffer_printf(&list, "%s%s",
			      index ? ", " : " (alternatives: ", names->items[index]);
	buffer_append_text(&list, names->count > most ? ", ...)" : ")");
	return buffer_finish(&list, elaborator->arena);
}

struct site_query query_for(const struct access *access)
{
	return query_at(access->walk->elaborator, site_of(access->walk), access->builder.location);
}

static bool refuse_missing_variable(struct access *access, const char *name, const char *why)
{
	const struct site *site = site_of(access->walk);
	struct string_list names = { 0 };
	if (site->provider->list_variables && !access->walk->is_testing) {
		struct visible_list visible = site->provider->list_variables(query_for(access));
		VECTOR_EACH (variable, visible)
			VECTOR_PUSH(access->builder.arena, names, variable->name);
	}
	access->hint = why ? why : arena_printf(access->builder.arena, "in probe %s", site->point);
	return access_fail(access, "unresolved target-symbol expression: unable to find '%s'%s",
			   name, list_alternatives(access->walk, name, &names));
}

static enum lookup look_up(struct access *access, const char *name, struct object *object,
			   const char **why)
{
	const struct site *site = site_of(access->walk);
	*object = (struct object){ 0 };
	if (!site || !site->provider->find_variable)
		return LOOKUP_MISSING;
	if (site->context->verdict == VERDICT_OVERRIDE && strcmp(name, "$return") == 0) {
		*why = "a handler that assigns it runs instead of the function, not after it";
		return LOOKUP_FAILED;
	}
	enum lookup result =
		site->provider->find_variable(query_for(access), name, &object->value, why);
	const char *member = object->value.member;
	object->value.member = NULL;
	if (result != LOOKUP_FOUND || !member || object_select(access, object, member))
		return result;
	*why = access->why;
	return LOOKUP_FAILED;
}

bool find_named_object(struct access *access, const char *name, struct object *object)
{
	const char *why = NULL;
	if (!site_of(access->walk))
		return access_fail(access, "unresolved target-symbol expression");
	switch (look_up(access, name, object, &why)) {
	case LOOKUP_FOUND:
		*object = object_copy(access->builder.arena, object);
		return true;
	case LOOKUP_AT_ENTRY:
		access->is_at_entry = true;
		return false;
	case LOOKUP_FAILED:
		return access_fail(access, "'%s' cannot be read: %s", name,
				   why ? why : "not accessible here");
	default:
		return refuse_missing_variable(access, name, why);
	}
}

/* Looks for what EXPRESSION names in one module; on failure, says why. */
typedef bool module_search(struct access *access, struct debug_module *module,
			   const struct expression *expression, struct object *object);

static bool search_named(struct access *access, const char *where,
			 const struct expression *expression, module_search *search,
			 struct object *object)
{
	const char *why = "it cannot be opened";
	struct debug_module *module =
		debug_module_open(access->walk->elaborator->translation, where, &why);
	if (module)
		return search(access, module, expression, object);
	return !access->why &&
	       access_fail(access, "cannot look for '%s': %s", expression->text, why);
}

/* The probed module, or the kernel if there is none.  A function may serve both. */
static bool search_default(struct access *access, const struct expression *expression,
			   module_search *search, struct object *object)
{
	const struct walk *walk = access->walk;
	const char *why = NULL;
	struct debug_module *module = unit_module(walk->elaborator, walk->unit, &why);
	if (module && search(access, module, expression, object))
		return true;
	if (!module && why)
		access_fail(access, "cannot look for '%s': %s", expression->text, why);
	if (!module && !why)
		return search_named(access, "kernel", expression, search, object);
	struct access second = *access;
	return walk->unit->function && search_named(&second, "kernel", expression, search, object);
}

/* Tries each entry of the expression's `:` list in turn. */
static bool search_modules(struct access *access, const struct expression *expression,
			   module_search *search, struct object *object)
{
	const char *rest = expression->where ? expression->where : "";
	do {
		size_t length = strcspn(rest, ":");
		if (length ? search_named(access, arena_copy(access->builder.arena, rest, length),
					  expression, search, object)
			   : search_default(access, expression, search, object))
			return true;
		rest += length;
	} while (*rest++);
	return false;
}

static bool search_type(struct access *access, struct debug_module *module,
			const struct expression *cast, struct object *object)
{
	struct debug_type *type = module->find_type(module, cast->text);
	if (!type && module->absence)
		return access_fail(access, "cannot look for '%s': %s", cast->text, module->absence);
	if (!type)
		return access_fail(access, "type definition '%s' not found in '%s'", cast->text,
				   module->name);
	*object = object_at(operand(cast, 0), type, module->space);
	object->is_cast = true;
	object->headers = module->name[0] == '<' ? module->name : NULL;
	return true;
}

static bool search_global(struct access *access, struct debug_module *module,
			  const struct expression *global, struct object *object)
{
	const char *why = "there is none of that name";
	*object = (struct object){ 0 };
	if (module->find_global &&
	    module->find_global(module, access->builder, site_of(access->walk), global->text,
				&object->value, &why))
		return true;
	if (strstr(why, "unable to find"))
		return access_fail(access, "%s", why);
	return access_fail(access, "unable to find global '%s' in '%s': %s", global->text,
			   module->name, why);
}

static bool find_global(struct access *access, const struct expression *global,
			struct object *object)
{
	const char *why = NULL;
	/* With neither file nor module, @var("x") is $x. */
	enum lookup local =
		global->where || strchr(global->text, '@')
			? LOOKUP_MISSING
			: look_up(access, arena_printf(access->builder.arena, "$%s", global->text),
				  object, &why);
	access->is_at_entry =
		local == LOOKUP_AT_ENTRY && is_before(access->walk->elaborator->settings, "4.1");
	if (local == LOOKUP_FOUND || access->is_at_entry)
		return local == LOOKUP_FOUND;
	return search_modules(access, global, search_global, object);
}

static bool adopt_failure(struct access *access, const struct expression *unresolved)
{
	access->builder.location = unresolved->location;
	access->why = unresolved->text;
	access->hint = unresolved->where;
	return false;
}

/* Any other expression is a number, which may be known to point to something. */
static bool find_computed(struct access *access, struct expression *expression,
			  struct object *object)
{
	struct walk *walk = access->walk;
	struct elaborator *elaborator = walk->elaborator;
	/* A second walk finds the expression lowered, with nothing left to show its type. */
	void **entry = table_insert_pointer(elaborator->arena, &elaborator->pointees, expression);
	if (!*entry)
		*entry = pointee_create(elaborator->arena, NULL, SPACE_KERNEL);
	struct pointee *pointee = *entry;
	pointee_flow(elaborator, expand_expression(walk, expression), pointee);
	if (expression->kind == EXPRESSION_UNRESOLVED)
		return adopt_failure(access, expression);

	*object = (struct object){ .value = { .form = TARGET_COMPUTED, .expression = expression } };
	access->builder.location = expression->location;
	if (pointee->conflicts) {
		access->hint = "use @cast to say which is meant";
		return access_fail(access, "this value is given pointers of different types");
	}
	if (pointee->type && (pointee->round < elaborator->round || elaborator->is_hasty)) {
		object->pointee = pointee->type;
		object->value.space = pointee->space;
		return true;
	}
	access->must_wait = pointee->type || walk->patience != SETTLE_ALL;
	access->why = "unknown type in dereference";
	access->hint = "use @cast to say what it points to";
	return false;
}

/* What a `$variable`, `->`, `[]`, `&`, @cast or @var stands for. */
static bool find_object(struct access *access, struct expression *expression,
			struct object *object);

static bool find_part(struct access *access, struct expression *expression, struct object *object)
{
	if (!find_object(access, operand(expression, 0), object))
		return false;
	access->builder.location = expression->location;
	if (expression->kind == EXPRESSION_MEMBER)
		return object_select(access, object, expression->text);
	if (expression->kind == EXPRESSION_INDEX) {
		expand_expression(access->walk, operand(expression, 1));
		return object_index(access, object, operand(expression, 1));
	}
	struct expression *address = object_address(access, object);
	*object = (struct object){
		.value = { .form = TARGET_COMPUTED,
			   .expression = address,
			   .space = object->value.space,
			   .sizes = object->value.sizes },
		.pointee = object->value.type,
		.headers = object->headers,
	};
	return address != NULL;
}

static bool find_object(struct access *access, struct expression *expression, struct object *object)
{
	access->builder.location = expression->location;
	switch (expression->kind) {
	case EXPRESSION_TARGET:
		return find_named_object(access, expression->text, object);
	case EXPRESSION_TARGET_GLOBAL:
		return find_global(access, expression, object);
	case EXPRESSION_CAST:
		return search_modules(access, expression, search_type, object);
	case EXPRESSION_MEMBER:
	case EXPRESSION_INDEX:
	case EXPRESSION_ADDRESS:
		return find_part(access, expression, object);
	case EXPRESSION_CONDITIONAL:
		/* As in @choose_defined(a, b)->c, where the choice may be an embedded structure. */
		access->must_wait =
			expand_condition(access->walk, operand(expression, 0)) == TRUTH_AWAITED;
		if (access->must_wait)
			return false;
		if (operand(expression, 0)->kind != EXPRESSION_NUMBER)
			return find_computed(access, expression, object);
		*expression = *operand(expression, operand(expression, 0)->number ? 1 : 2);
		return find_object(access, expression, object);
	default:
		return find_computed(access, expression, object);
	}
}

static struct expression *lower_raw_access(struct access *access, struct expression *raw)
{
	struct builder builder = access->builder;
	bool is_user = raw->text[1] == 'u';
	int64_t number = raw->number;
	if (raw->operands.count && number != 1 && number != 2 && number != 4 && number != 8)
		access_fail(access, "%s reads 1, 2, 4 or 8 bytes", raw->text);
	else if (raw->operands.count)
		return build_intrinsic(builder, is_user ? "read_user" : "read_kernel",
				       operand(raw, 0), build_number(builder, number), NULL);
	else if ((uint64_t)number >= architecture.dwarf_register_count)
		access_fail(access, "there is no register number %" PRId64, number);
	else
		return build_numbered(builder, is_user ? "user_register" : "register",
				      architecture.dwarf_registers[number]);
	return NULL;
}

/* Whether EXPRESSION is $$vars or the like, and the provider leaves that to us. */
static bool is_plain_group(struct access *access, const struct expression *expression)
{
	struct object object;
	const char *why = NULL;
	return expression->kind == EXPRESSION_TARGET && is_variable_group(expression->text) &&
	       look_up(access, expression->text, &object, &why) == LOOKUP_MISSING;
}

static struct expression *lower_value(struct access *access, struct expression *expression,
				      struct pointee **pointee)
{
	bool is_text = expression->kind == EXPRESSION_PRETTY;
	int64_t depth = is_text ? expression->number : 0;
	struct expression *subject = is_text ? operand(expression, 0) : expression;
	if (is_plain_group(access, subject))
		return describe_variables(access, subject->text, depth);
	struct object object;
	if (!find_object(access, subject, &object))
		return NULL;
	if (is_text)
		return depth ? describe_object(access, &object, depth)
			     : name_enumerator(access, &object);
	struct debug_type *type = object_pointee(&object);
	if (object.is_cast && object_is_aggregate(&object))
		type = object.value.type;
	if (type) {
		*pointee = pointee_create(access->builder.arena, type, object.value.space);
		(*pointee)->headers = object.headers;
	}
	struct expression *value = object_value(access, &object);
	/* An address may be the very expression that it was made from, which has a pointee of its
	 * own. */
	if (value && type && value->kind != EXPRESSION_NUMBER && value->kind != EXPRESSION_BINARY &&
	    value->kind != EXPRESSION_INTRINSIC)
		return build_with_number(access->builder, OPERATOR_ADD, value, 0);
	return value;
}

static struct expression *lower_counter(struct access *access, const struct expression *expression)
{
	const struct unit *host = access->walk->unit->host;
	const char *why = NULL;
	struct expression *value =
		counter_value(query_at(access->walk->elaborator, host ? host->handler->site : NULL,
				       expression->location),
			      expression->text, &why);
	if (!value)
		access_fail(access, "%s", why);
	return value;
}

static struct expression *lower(struct access *access, struct expression *expression,
				struct pointee **pointee)
{
	const struct unit *host = access->walk->unit->host;
	switch (expression->kind) {
	case EXPRESSION_RAW_ACCESS:
		return lower_raw_access(access, expression);
	case EXPRESSION_PROBEWRITE:
		return build_number(access->builder,
				    host && host->probe &&
					    assigns_name(host->probe->body, expression->text));
	case EXPRESSION_PERF:
		return lower_counter(access, expression);
	default:
		return lower_value(access, expression, pointee);
	}
}

/* A parameter that a return probe names is the one that the function was called with. */
static struct pointee *move_to_entry(struct walk *walk, struct expression *expression)
{
	struct elaborator *elaborator = walk->elaborator;
	struct buffer spelling = { 0 };
	if (!walk->is_testing && is_in_script(expression->location))
		print_expression(&spelling, expression);
	if (spelling.length)
		diagnose_warning(
			elaborator->diagnostics, expression->location,
			"confusing usage, value is captured as @entry(%s) in .return probe",
			spelling.bytes);
	buffer_release(&spelling);
	struct expression *value = arena_copy(elaborator->arena, expression, sizeof(*expression));
	*expression = *build_expression(builder_at(elaborator, value->location), EXPRESSION_ENTRY,
					TYPE_UNKNOWN, value, NULL);
	return expand_entry(walk, expression);
}

/* Of the places that a wildcard matches, the others may well have what is missing here. */
static const char *hint_with_site(const struct access *access)
{
	const struct site *site = site_of(access->walk);
	const struct probe *probe = site ? access->walk->unit->host->probe : NULL;
	const char *hint = access->hint;
	bool has_wildcard = false;
	for (size_t index = 0; probe && !access->walk->is_testing && index < probe->points.count;
	     index++)
		has_wildcard |=
			strpbrk(point_spelling(access->builder.arena, probe->points.items[index]),
				"*?[") != NULL;
	if (!has_wildcard)
		return hint;
	if (hint && strstr(hint, site->point))
		hint = NULL;
	return arena_printf(access->builder.arena,
			    "%s%sin probe %s, which the wildcard matches; narrow that, or test "
			    "with @defined",
			    hint ? hint : "", hint ? "; " : "", site->point);
}

static bool take_offer(struct expression *expression, void *data)
{
	const struct walk *walk = data;
	if (expression->kind != EXPRESSION_TARGET || !is_in_script(expression->location))
		return true;
	if (site_of(walk) && site_of(walk)->context->verdict &&
	    strcmp(expression->text, "$verdict") == 0)
		return true;
	struct builder builder = builder_at(walk->elaborator, expression->location);
	struct variable *local =
		table_find_name(&walk->unit->names, arena_printf(builder.arena, OFFERED_PREFIX "%s",
								 expression->text + 1));
	if (local)
		*expression = *build_variable(builder, local);
	return true;
}

struct pointee *expand_target(struct walk *walk, struct expression *expression)
{
	visit_expression(expression, &(struct visitor){ take_offer, NULL, walk });
	if (expression->kind == EXPRESSION_VARIABLE)
		return expand_expression(walk, expression);
	struct access access = { walk, builder_at(walk->elaborator, expression->location),
				 .why = NULL };
	struct pointee *pointee = NULL;
	struct expression *value = lower(&access, expression, &pointee);
	if (value) {
		*expression = *value;
		expand_expression(walk, expression);
		return pointee;
	}
	if (access.is_at_entry)
		return move_to_entry(walk, expression);
	if (access.must_wait) {
		walk->waiting++;
		return NULL;
	}
	bool is_text = expression->kind == EXPRESSION_PRETTY ||
		       (expression->kind == EXPRESSION_TARGET && expression->text[1] == '$');
	make_unresolved(walk->elaborator, expression, UNRESOLVED_VARIABLE, "%s", access.why);
	expression->location = access.builder.location;
	expression->where = hint_with_site(&access);
	expression->type = is_text ? TYPE_STRING : TYPE_LONG;
	return NULL;
}

static bool names_target(const struct expression *place)
{
	return place->kind == EXPRESSION_TARGET || place->kind == EXPRESSION_MEMBER ||
	       place->kind == EXPRESSION_INDEX || place->kind == EXPRESSION_CAST ||
	       place->kind == EXPRESSION_TARGET_GLOBAL || place->kind == EXPRESSION_RAW_ACCESS;
}

static struct expression *write_target(struct access *access, struct expression *update)
{
	const struct site *site = site_of(access->walk);
	struct expression *place = operand(update, 0);
	bool is_result =
		site && place->kind == EXPRESSION_TARGET && strcmp(place->text, "$return") == 0;
	if (is_result && site->why_no_injection) {
		access_fail(access, "%s", site->why_no_injection);
		return NULL;
	}
	if (is_result && site->context->verdict == VERDICT_OVERRIDE &&
	    update->operation == OPERATOR_NONE)
		return build_intrinsic(access->builder, "set_verdict", operand(update, 1), NULL);
	struct object object;
	if (site && !site->context->verdict && place->kind == EXPRESSION_TARGET &&
	    strcmp(place->text, "$verdict") == 0 &&
	    table_find_name(&access->walk->unit->names, OFFERED_PREFIX "verdict"))
		access_fail(access, "the kernel lets BPF give verdicts only on IPv4 and IPv6");
	else if (place->kind == EXPRESSION_RAW_ACCESS)
		access_fail(access, "%s only reads", place->text);
	else if (find_object(access, place, &object))
		return write_object(access, &object, update);
	else if (access->is_at_entry)
		access_fail(access, "a parameter is gone once its function returns");
	return NULL;
}

void expand_target_update(struct walk *walk, struct expression *update)
{
	struct expression *place = operand(update, 0);
	struct site *site = site_of(walk);
	struct expression *effect = NULL;
	if (update->kind == EXPRESSION_ASSIGN && place->kind == EXPRESSION_TARGET && site &&
	    site->provider->assign_variable)
		effect = site->provider->assign_variable(
			query_at(walk->elaborator, site, place->location), place->text,
			update->operation, operand(update, 1));
	struct access access = { walk, builder_at(walk->elaborator, place->location), .why = NULL };
	if (!effect && names_target(place) && walk->elaborator->settings->guru)
		effect = write_target(&access, update);
	if (effect) {
		*update = *effect;
		expand_expression(walk, update);
		return;
	}
	if (access.must_wait) {
		walk->waiting++;
		return;
	}
	update->location = place->location;
	if (access.why)
		make_unresolved(walk->elaborator, update, UNRESOLVED_ACTS,
				"write to target variable not permitted: %s", access.why);
	else if (names_target(place))
		make_unresolved(walk->elaborator, update, UNRESOLVED_ACTS,
				"write to target variable not permitted; need stap -g");
	else
		make_unresolved(walk->elaborator, update, UNRESOLVED_ACTS,
				"Expecting lvalue: only a variable or an array element can be "
				"changed");
	update->where = access.hint;
}
