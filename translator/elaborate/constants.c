#include "translator/elaborate/constants.h"

#include "translator/elaborate/expand.h"
#include "translator/elaborate/fold.h"
#include "translator/elaborate/functions.h"
#include "translator/foreign/body.h"

static bool find_in_probed_module(const struct walk *walk, struct expression *constant)
{
	const char *why = NULL;
	struct debug_module *module = unit_module(walk->elaborator, walk->unit, &why);
	int64_t value;
	if (!module || !module->find_enumerator ||
	    !module->find_enumerator(module, constant->text, &value))
		return false;
	make_number(constant, value);
	return true;
}

/* All copies of the expression call one function, so that their handlers can still be merged. */
static void make_call(struct walk *walk, struct expression *expression,
		      const struct function *definition)
{
	struct elaborator *elaborator = walk->elaborator;
	struct builder builder = builder_at(elaborator, expression->location);
	struct expression *call = build_expression(builder, EXPRESSION_CALL, TYPE_UNKNOWN, NULL);
	call->text = definition->name;
	call->function = table_find_pointer(&elaborator->instances, builder.location);
	if (!call->function) {
		call->function =
			instantiate_function(elaborator, definition, NULL, walk->unit->origin);
		*table_insert_pointer(builder.arena, &elaborator->instances, builder.location) =
			call->function;
	}
	VECTOR_EACH (parameter, definition->parameters)
		VECTOR_PUSH(builder.arena, call->operands, build_variable(builder, *parameter));
	*expression = *call;
	expand_expression(walk, expression);
}

void expand_constant(struct walk *walk, struct expression *expression)
{
	struct elaborator *elaborator = walk->elaborator;
	const char *spelling = expression->location->text;
	bool is_enum = spelling && strcmp(spelling, "@enum") == 0;
	if (is_enum && find_in_probed_module(walk, expression))
		return;
	const struct function *definition =
		foreign_expression(elaborator->arena, expression, walk->unit->function);
	struct expression *value = foreign_constant(elaborator->translation, definition);
	if (value && value->kind == EXPRESSION_UNRESOLVED &&
	    expression->kind == EXPRESSION_CONSTANT)
		value->number = 0;
	if (value)
		*expression = *value;
	else if (is_enum)
		make_unresolved(elaborator, expression, 0, "unknown constant '%s'",
				expression->text);
	else
		make_call(walk, expression, definition);
}
