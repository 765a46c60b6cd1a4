#include "translator/foreign/body.h"

#include "translator/foreign/assembly.h"
#include "translator/foreign/c_body.h"
#include "translator/tree/build.h"

static struct expression *run_assembly(struct translation *translation,
				       const struct function *function,
				       struct foreign_failure *failure)
{
	struct builder builder = { translation->arena, function->embedded_location };
	const struct assembly *assembly = parse_assembly(translation, function, failure);
	if (!assembly)
		return NULL;
	struct expression *run =
		build_expression(builder, EXPRESSION_INTRINSIC, TYPE_UNKNOWN, NULL);
	run->intrinsic = &assembly->intrinsic;
	VECTOR_EACH (parameter, function->parameters) {
		struct expression *argument = build_variable(builder, *parameter);
		VECTOR_PUSH(builder.arena, run->operands, argument);
	}
	return run;
}

struct statement *foreign_body(struct translation *translation, const struct function *function)
{
	struct builder builder = { translation->arena, function->embedded_location };
	struct foreign_failure failure = { 0 };
	struct expression *result = NULL;
	struct statement *body = NULL;
	if (has_tag(function->embedded, "bpf"))
		result = run_assembly(translation, function, &failure);
	else
		body = convert_c_body(translation, function, &failure);
	if (body)
		return body;
	if (!result)
		result = build_failure(builder.arena, failure, has_tag(function->embedded, "pure"));
	return build_block(builder, build_statement(builder, STATEMENT_RETURN, result), NULL);
}
