/* int_arg() and its kin read the registers of a call, and an inlined copy has had none.  There,
 * each use becomes a read of the parameter in that position. */
#include "translator/providers/code/code_points.h"

struct replacing {
	struct translation *translation;
	const struct handler *handler;
	struct table seen; /* the functions that have been searched */
	struct expression *argument;
	bool is_found;
};

static bool is_argument(const struct expression *expression)
{
	return expression->kind == EXPRESSION_INTRINSIC &&
	       expression->intrinsic->kind == INTRINSIC_ARGUMENT;
}

static bool find_argument(struct expression *expression, void *data)
{
	struct replacing *replacing = data;
	replacing->is_found |= is_argument(expression);
	for (const struct function *called =
		     expression->kind == EXPRESSION_CALL ? expression->function : NULL;
	     called && !table_find_pointer(&replacing->seen, called);
	     called = called->next_overload) {
		*table_insert_pointer(replacing->translation->arena, &replacing->seen, called) =
			replacing;
		visit_statement(called->body, &(struct visitor){ find_argument, NULL, replacing });
	}
	return true;
}

static bool find_call(struct expression *expression, void *found)
{
	*(bool *)found |= expression->kind == EXPRESSION_CALL;
	return true;
}

static bool put_argument(struct expression *expression, void *data)
{
	const struct replacing *replacing = data;
	if (!is_argument(expression))
		return true;
	*expression = *copy_expression(replacing->translation->arena, replacing->argument);
	return false;
}

/* Returns what CALL computes if it is one of those functions with a literal number, or NULL. */
static const struct expression *formula_of(const struct expression *call)
{
	const struct statement *body = call->function->body;
	while (body && body->kind == STATEMENT_BLOCK && body->statements.count == 1)
		body = body->statements.items[0];
	return body && body->kind == STATEMENT_RETURN &&
			       call->function->location->source->is_library &&
			       call->operands.count == 1 &&
			       call->operands.items[0]->kind == EXPRESSION_NUMBER
		       ? body->expression
		       : NULL;
}

static struct expression *read_parameter(struct reading *reading, uint64_t index)
{
	struct target_value value;
	bool has_call = false;
	if (index >= dwarf_parameters(reading->place.function).count ||
	    !dwarf_read_parameter(reading, index, &value) || value.form == TARGET_IN_PIECES)
		return NULL;
	visit_expression(value.expression, &(struct visitor){ find_call, NULL, &has_call });
	uint64_t size = value.type->size;
	if (has_call || size > sizeof(uint64_t) || size & (size - 1))
		return NULL;
	return value.form == TARGET_COMPUTED
		       ? value.expression
		       : reading_memory(reading, value.expression,
					value.type->is_signed && size < sizeof(uint64_t)
						? -(int)size
						: (int)size);
}

static bool replace_call(struct expression *call, void *data)
{
	struct replacing *outer = data;
	struct replacing replacing = { outer->translation, outer->handler, .is_found = false };
	if (call->kind != EXPRESSION_CALL || (find_argument(call, &replacing), !replacing.is_found))
		return true;
	const struct code_point *point = outer->handler->site->details;
	struct reading reading = { { outer->translation->arena, call->location },
				   outer->handler->site,
				   point->place,
				   true,
				   NULL };
	const struct expression *formula = formula_of(call);
	/* Past the last parameter, any number is as good as another. */
	if (formula && (uint64_t)call->operands.items[0]->number >
			       dwarf_parameters(point->place.function).count)
		return false;
	if (formula)
		replacing.argument = read_parameter(&reading, call->operands.items[0]->number - 1);
	if (replacing.argument) {
		*call = *copy_expression(reading.builder.arena, formula);
		visit_expression(call, &(struct visitor){ put_argument, NULL, &replacing });
		return false;
	}
	struct diagnostics *diagnostics = outer->translation->diagnostics;
	if (point->is_from_wildcard) {
		outer->handler->site->event.kind = ATTACH_NEVER;
		diagnose_warning(
			diagnostics, call->location,
			"some inlined copies that the wildcard matches are left out, since %s() "
			"cannot read that argument there; .call leaves out all",
			call->text);
		return false;
	}
	diagnose_error(
		diagnostics, call->location,
		"%s() cannot read that argument in the copy of '%s' that is inlined into '%s'",
		call->text, point->name,
		dwarf_describe_function(dwarf_outermost(point->place.function)).name);
	diagnose_hint(diagnostics,
		      "add .call to leave out the inlined copies, or name the $parameter");
	return false;
}

void read_inlined_arguments(struct translation *translation, const struct provider *provider)
{
	VECTOR_EACH (handler, translation->handlers) {
		const struct code_point *point = (*handler)->site->details;
		struct replacing replacing = { translation, *handler, .is_found = false };
		if ((*handler)->site->provider == provider && point->place.function &&
		    point->place.function->parent)
			visit_statement((*handler)->body,
					&(struct visitor){ replace_call, NULL, &replacing });
	}
}
