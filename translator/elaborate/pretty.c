/* pretty.c - target data as text: `$x$`, `$x$$`, $$vars and its kin. */
#include "common/base/buffer.h"
#include "translator/elaborate/entry.h"
#include "translator/elaborate/expand.h"
#include "translator/elaborate/functions.h"
#include "translator/elaborate/names.h"
#include "translator/elaborate/object.h"

enum {
	MOST_ARGUMENTS = 32, /* of one print; a structure that needs more ends in "..." */
	LONGEST_FORMAT = 2048,
	DEEPEST_NESTING = 16,
};

/* A call of sprintf in the making. */
struct description {
	struct access *access;
	struct buffer format;
	struct expression_list arguments;
	bool is_deep;
};

static void add_text(struct description *description, const char *text)
{
	for (; *text; text++)
		buffer_repeat(&description->format, *text, *text == '%' ? 2 : 1);
}

/* VALUE is NULL if it cannot be had. */
static void add_value(struct description *description, const char *format, struct expression *value)
{
	buffer_append_text(&description->format, value ? format : "?");
	if (value)
		VECTOR_PUSH(description->access->builder.arena, description->arguments, value);
}

static struct expression *finish(struct description *description)
{
	struct builder builder = description->access->builder;
	struct expression *print = build_expression(builder, EXPRESSION_PRINT, TYPE_STRING, NULL);
	print->print.to_string = true;
	print->text = buffer_finish(&description->format, builder.arena);
	print->operands = description->arguments;
	description->arguments = (struct expression_list){ 0 };
	return print;
}

/* SECOND may be NULL. */
static struct expression *build_text_call(struct builder builder, const char *name,
					  struct expression *first, struct expression *second)
{
	struct expression *call =
		build_expression(builder, EXPRESSION_CALL, TYPE_STRING, first, second, NULL);
	call->text = name;
	return call;
}

/* A value without a name is shown as its number. */
struct expression *name_enumerator(struct access *access, const struct object *object)
{
	struct builder builder = access->builder;
	struct debug_type *type = object->value.type;
	if (!type || type->kind != DEBUG_ENUM) {
		access_fail(access,
			    "@enumname needs a value of an enumeration, or the name of one");
		return NULL;
	}
	struct expression *value =
		object->is_cast ? object->value.expression : object_value(access, object);
	if (!value)
		return NULL;
	struct unit *unit = access->walk->unit;
	struct variable *held =
		add_local(access->walk->elaborator, unit,
			  arena_printf(builder.arena, "__enumerated%zu", unit->locals.count),
			  builder.location);
	struct description description = { .access = access };
	add_value(&description, "%d",
		  debug_type_expand(type)->enumerators.count ? build_variable(builder, held)
							     : value);
	struct expression *name = finish(&description);
	for (size_t index = type->enumerators.count; index-- > 0;) {
		const struct debug_enumerator *enumerator = &type->enumerators.items[index];
		struct expression *read =
			index ? build_variable(builder, held)
			      : build_assignment(builder, build_variable(builder, held), value);
		name = build_expression(
			builder, EXPRESSION_CONDITIONAL, TYPE_STRING,
			build_with_number(builder, OPERATOR_EQUAL, read, enumerator->value),
			build_string(builder, enumerator->name), name, NULL);
	}
	return name;
}

static struct expression *quote_characters(struct access *access, const struct object *object)
{
	struct builder builder = access->builder;
	struct expression *address = object_value(access, object);
	const struct debug_type *type = object->value.type;
	bool is_user = object->value.space == SPACE_USER;
	if (!address)
		return NULL;
	if (!type || type->kind != DEBUG_ARRAY || !type->element_count)
		return build_text_call(builder,
				       is_user ? "user_string_quoted" : "kernel_string_quoted",
				       address, NULL);
	struct expression *text =
		build_text_call(builder, is_user ? "user_string_n" : "kernel_string_n", address,
				build_number(builder, (int64_t)type->element_count));
	return build_text_call(builder, "string_quoted", text, NULL);
}

static void add_object(struct description *description, struct object object, unsigned depth);

static void add_members(struct description *description, const struct object *object,
			unsigned depth)
{
	const struct debug_type *type = debug_type_expand(object->value.type);
	add_text(description, type->is_incomplete ? "{..." : "{");
	VECTOR_EACH (member, type->members) {
		add_text(description, member == type->members.items ? "" : ", ");
		if (description->arguments.count >= MOST_ARGUMENTS ||
		    description->format.length > LONGEST_FORMAT || !member->type) {
			add_text(description, "...");
			break;
		}
		add_text(description, member->name ? "." : "");
		if (member->name)
			add_text(description, member->name);
		else
			add_text(description,
				 member->type->kind == DEBUG_UNION ? "<union>" : "<class>");
		add_text(description, "=");
		struct object part = object_copy(description->access->builder.arena, object);
		object_narrow(description->access, &part, member);
		add_object(description, part, depth + 1);
	}
	add_text(description, "}");
}

static void add_elements(struct description *description, struct object array, unsigned depth)
{
	struct access *access = description->access;
	add_text(description, "[");
	if (object_index(access, &array, build_number(access->builder, 0)))
		add_object(description, array, depth + 1);
	else
		add_text(description, "?");
	add_text(description, ", ...]");
}

static const char *conversion_for(const struct debug_type *type)
{
	if (!type || type->kind == DEBUG_POINTER || type->kind == DEBUG_FUNCTION)
		return "%p";
	if (type->is_character)
		return "'%#c'";
	return type->is_signed || type->kind == DEBUG_ENUM ? "%i" : "%u";
}

static void add_object(struct description *description, struct object object, unsigned depth)
{
	const struct debug_type *type = object.value.type;
	const struct debug_type *pointee = object_pointee(&object);
	bool is_array = type && type->kind == DEBUG_ARRAY;
	bool is_shown = !depth || (description->is_deep && depth < DEEPEST_NESTING);
	if (!is_shown && (is_array || object_is_aggregate(&object)))
		add_text(description, is_array ? "[...]" : "{...}");
	else if (pointee && pointee->is_character)
		add_value(description, "%s", quote_characters(description->access, &object));
	else if (is_array)
		add_elements(description, object, depth);
	else if (object_is_aggregate(&object))
		add_members(description, &object, depth);
	else if (type && type->kind == DEBUG_FLOAT)
		add_text(description, "?");
	else
		add_value(description, conversion_for(type),
			  object_value(description->access, &object));
}

/* Returns a call, with ADDRESS, of
 *   function (address) { try { return TEXT } catch { return "ERROR" } } */
static struct expression *call_describer(struct access *access, struct variable *parameter,
					 struct expression *text, struct expression *address)
{
	struct builder builder = access->builder;
	struct function definition = { .name = "__pretty_print",
				       .location = builder.location,
				       .type = TYPE_STRING };
	VECTOR_PUSH(builder.arena, definition.parameters, parameter);
	struct statement *attempt = build_statement(builder, STATEMENT_TRY, NULL);
	attempt->body = build_statement(builder, STATEMENT_RETURN, text);
	attempt->alternative =
		build_statement(builder, STATEMENT_RETURN, build_string(builder, "ERROR"));
	definition.body = build_block(builder, attempt, NULL);

	struct expression *call =
		build_expression(builder, EXPRESSION_CALL, TYPE_STRING, address, NULL);
	call->text = definition.name;
	call->function = instantiate_function(access->walk->elaborator, &definition, NULL,
					      access->walk->unit->origin);
	return call;
}

/* A pointer at the top stands for what it points to, unless that is text or nothing to show. */
static bool is_worth_following(const struct object *object)
{
	const struct debug_type *pointee = object_pointee(object);
	return pointee && !pointee->is_character && pointee->kind != DEBUG_VOID &&
	       pointee->kind != DEBUG_FUNCTION &&
	       !(object->value.type && object->value.type->kind == DEBUG_ARRAY);
}

struct expression *describe_object(struct access *access, const struct object *object,
				   int64_t depth)
{
	struct builder builder = access->builder;
	struct description description = { .access = access, .is_deep = depth > 1 };
	struct object subject = *object;
	if (!subject.value.type && !subject.pointee) {
		if (subject.value.expression->type == TYPE_STRING)
			return subject.value.expression;
		add_value(&description, "%d", subject.value.expression);
		return finish(&description);
	}
	if (is_worth_following(&subject) && !object_follow(access, &subject))
		return NULL;
	if (subject.value.form != TARGET_IN_MEMORY) {
		add_object(&description, subject, 0);
		return finish(&description);
	}
	struct expression *address = subject.value.expression;
	struct variable *parameter = variable_create(builder, "__address");
	parameter->type = TYPE_LONG;
	subject.value.expression = build_expression(builder, EXPRESSION_VARIABLE, TYPE_LONG, NULL);
	subject.value.expression->text = parameter->name;
	add_object(&description, subject, 0);
	return call_describer(access, parameter, finish(&description), address);
}

static unsigned roles_in(const char *group)
{
	static const struct {
		const char *name;
		unsigned roles;
	} groups[] = {
		{ "$$vars", 1U << ROLE_PARAMETER | 1U << ROLE_LOCAL },
		{ "$$parms", 1U << ROLE_PARAMETER },
		{ "$$locals", 1U << ROLE_LOCAL },
		{ "$$return", 1U << ROLE_RESULT },
	};
	for (size_t index = 0; index < ARRAY_LENGTH(groups); index++)
		if (strcmp(group, groups[index].name) == 0)
			return groups[index].roles;
	return 0;
}

bool is_variable_group(const char *name)
{
	return roles_in(name) != 0;
}

static void add_found(struct description *description, const struct object *object, int64_t depth)
{
	struct access *access = description->access;
	if (depth || (!object->value.type && object->value.expression->type == TYPE_STRING))
		add_value(description, "%s", describe_object(access, object, depth));
	else if (object_is_aggregate(object))
		add_text(description, "{...}");
	else if (object->value.type && object->value.type->kind == DEBUG_ARRAY)
		add_text(description, "[...]");
	else
		add_value(description, "%#x", object_value(access, object));
}

/* Each parameter of a return probe is saved by itself, so that the whole text is not cut to the
 * size of one string. */
static bool add_from_entry(struct description *description, const char *name, int64_t depth)
{
	struct access *access = description->access;
	struct walk walk = *access->walk;
	walk.unit = entry_unit_for(walk.elaborator, walk.unit->host);
	struct access at_entry = { &walk, access->builder, .why = NULL };
	struct object object;
	if (!walk.unit || !find_named_object(&at_entry, name, &object))
		return false;
	size_t count = description->arguments.count;
	description->access = &at_entry;
	add_found(description, &object, depth);
	description->access = access;
	if (description->arguments.count > count)
		VECTOR_LAST(description->arguments) =
			build_expression(access->builder, EXPRESSION_ENTRY, TYPE_UNKNOWN,
					 VECTOR_LAST(description->arguments), NULL);
	return true;
}

static void add_variable(struct description *description, const char *name, int64_t depth)
{
	struct access *access = description->access;
	struct object object;
	add_text(description, name + !site_of(access->walk)->provider->shows_dollars);
	add_text(description, "=");
	if (find_named_object(access, name, &object))
		add_found(description, &object, depth);
	else if (!access->is_at_entry || !add_from_entry(description, name, depth))
		add_text(description, "?");
	access->is_at_entry = false;
}

static struct expression *extend(struct description *description, struct expression *start)
{
	struct expression *part = finish(description);
	return start ? build_binary(description->access->builder, OPERATOR_CONCATENATE, start, part)
		     : part;
}

struct expression *describe_variables(struct access *access, const char *group, int64_t depth)
{
	const struct site *site = site_of(access->walk);
	if (!site || !site->provider->list_variables) {
		access_fail(access, "unresolved target-symbol expression: this probe has no %s",
			    group);
		return NULL;
	}
	struct expression *text = NULL;
	if (!depth && roles_in(group) & 1U << ROLE_PARAMETER && site->provider->describe_parameters)
		text = site->provider->describe_parameters(query_for(access));
	if (text)
		return text;
	struct visible_list visible = site->provider->list_variables(query_for(access));
	struct description description = { .access = access };
	const char *separator = "";
	VECTOR_EACH (variable, visible) {
		if (!(roles_in(group) & 1U << variable->role))
			continue;
		if (description.arguments.count == MOST_ARGUMENTS)
			text = extend(&description, text);
		add_text(&description, separator);
		add_variable(&description, variable->name, depth);
		separator = " ";
	}
	text = extend(&description, text);

	return *separator ? text : build_string(access->builder, "");
}
