#include "translator/foreign/c_body.h"

#include "translator/c/embedding.h"
#include "translator/c/preprocessor.h"
#include "translator/foreign/conversion.h"

struct embedded_c {
	struct c_unit *unit;
	VECTOR(const struct script_file *) files;
	size_t files_declared, files_surveyed;
};

TRANSLATION_STATE(struct embedded_c, embedded_c);

void foreign_add_file(struct translation *translation, const struct script_file *file)
{
	if (!file->source->is_built_in)
		VECTOR_PUSH(translation->arena, embedded_c(translation)->files, file);
}

struct defining {
	struct c_unit *unit;
	const char *definition;
};

static void define(void *data)
{
	const struct defining *defining = data;
	c_define(defining->unit, defining->definition);
}

static struct c_unit *open_unit(struct translation *translation)
{
	struct embedded_c *state = embedded_c(translation);
	if (!state->unit) {
		state->unit = c_unit_create(translation, true);
		VECTOR_EACH (definition, translation->settings->definitions)
			c_attempt(state->unit, define,
				  &(struct defining){ state->unit, *definition });
	}
	while (state->files_declared < state->files.count)
		c_add_file(state->unit, state->files.items[state->files_declared++]);
	return state->unit;
}

struct survey {
	struct c_unit *unit;
	const struct function *function; /* or NULL */
};

static bool survey_expression(struct expression *expression, void *data)
{
	const struct survey *survey = data;
	if (expression->kind == EXPRESSION_EMBEDDED)
		c_parse_embedded(
			survey->unit,
			foreign_expression(survey->unit->arena, expression, survey->function),
			true);
	return true;
}

/* Whether a static variable ever changes is known only once all code that may use it is parsed. */
static void survey_files(struct translation *translation)
{
	struct embedded_c *state = embedded_c(translation);
	while (state->files_surveyed < state->files.count) {
		const struct script_file *file = state->files.items[state->files_surveyed++];
		struct survey survey = { state->unit, NULL };
		const struct visitor visitor = { survey_expression, NULL, &survey };
		if (!file->embedded.count && file->source->is_library)
			continue;
		VECTOR_EACH (probe, file->probes)
			visit_statement((*probe)->body, &visitor);
		VECTOR_EACH (alias, file->aliases) {
			visit_statement((*alias)->body, &visitor);
			visit_statement((*alias)->epilogue, &visitor);
		}
		VECTOR_EACH (function, file->functions) {
			survey.function = *function;
			visit_statement((*function)->body, &visitor);
			if ((*function)->embedded && !has_tag((*function)->embedded, "bpf"))
				c_parse_embedded(state->unit, *function, false);
		}
	}
}

const struct function *foreign_expression(struct arena *arena, const struct expression *expression,
					  const struct function *outer)
{
	struct function *function = ARENA_NEW(arena, struct function);
	function->name = "__embedded_expression";
	function->location = function->embedded_location = expression->location;
	function->type = has_tag(expression->text, "string") ? TYPE_STRING : TYPE_LONG;
	function->embedded = expression->text;
	if (outer)
		function->parameters = outer->parameters;
	return function;
}

static struct foreign_failure failure_of(const struct c_unit *unit)
{
	return (struct foreign_failure){ unit->failure.location, unit->failure.message,
					 unit->failure.hint };
}

struct expression *foreign_constant(struct translation *translation,
				    const struct function *function)
{
	struct c_unit *unit = open_unit(translation);
	struct builder builder = { translation->arena, function->location };
	const struct c_embedding *embedding = c_parse_embedded(unit, function, true);
	if (!embedding)
		return build_failure(builder.arena, failure_of(unit),
				     has_tag(function->embedded, "pure"));
	if (embedding->value->kind == C_TEXT)
		return build_string(builder, embedding->value->text);
	return embedding->value->kind == C_NUMBER ? build_number(builder, embedding->value->number)
						  : NULL;
}

struct converting {
	struct conversion conversion;
	const struct function *function;
	const struct c_embedding *embedding;
	struct statement *body;
};

static void take_arguments(struct conversion *conversion, const struct converting *converting)
{
	for (size_t index = 0; index < converting->function->parameters.count; index++) {
		const struct c_symbol *symbol = converting->embedding->arguments[index];
		if (!symbol)
			continue;
		struct c_place place = c_place_of_symbol(conversion, symbol);
		struct expression *value =
			c_read(conversion, converting->function->parameters.items[index]);
		if (symbol->type->kind != DEBUG_ARRAY)
			c_write(conversion, place, value);
		else
			c_copy(conversion, c_address_of(conversion, place),
			       c_plain_text(conversion, value),
			       c_literal(conversion, (int64_t)symbol->type->size), MEMORY_TEXT);
	}
}

/* Returns NULL if the function has no result. */
static struct expression *convert_code(struct conversion *conversion,
				       const struct converting *converting)
{
	const struct c_embedding *embedding = converting->embedding;
	struct expression *result = NULL;
	take_arguments(conversion, converting);
	if (embedding->value)
		result = c_settle(conversion, convert_node(conversion, embedding->value, true));
	else
		convert_node(conversion, embedding->body, false);
	c_put_label(conversion, conversion->frame->end);
	if (embedding->epilogue)
		convert_node(conversion, embedding->epilogue, false);
	if (result)
		return result;
	if (!embedding->result) {
		enum value_type type = converting->function->type;
		return type == TYPE_STRING ? build_string(conversion->builder, "")
		       : type == TYPE_LONG ? c_literal(conversion, 0)
					   : NULL;
	}
	result = c_load(conversion, c_place_of_symbol(conversion, embedding->result));
	if (embedding->result->type->kind != DEBUG_ARRAY)
		return result;
	return build_intrinsic(conversion->builder, "read_kernel_text", result,
			       c_literal(conversion, (int64_t)embedding->result->type->size - 1),
			       NULL);
}

/* Static variables keep what they were given before an error. */
static struct statement *then_save(struct conversion *conversion, struct statement *body)
{
	struct builder builder = conversion->builder;
	struct variable *message = c_new_variable(conversion, "message", TYPE_STRING);
	struct variable *has_failed = c_new_variable(conversion, "has_failed", TYPE_LONG);
	struct statement *attempt =
		build_statement(builder, STATEMENT_TRY, c_read(conversion, message));
	attempt->body = body;
	attempt->alternative =
		c_setting(conversion, has_failed, c_literal(conversion, 1)).statement;
	struct statement *raise = build_statement(
		builder, STATEMENT_EXPRESSION,
		build_intrinsic(builder, "error", c_read(conversion, message), NULL));
	return build_block(builder, attempt, structure_flow(builder, conversion->saving),
			   build_if(builder, c_read(conversion, has_failed), raise, NULL), NULL);
}

static void convert(void *data)
{
	struct converting *converting = data;
	struct conversion *conversion = &converting->conversion;
	struct builder builder = conversion->builder;
	conversion->frame = ARENA_NEW(builder.arena, struct c_frame);
	conversion->frame->end = new_flow_label(builder.arena);
	conversion->flow = &conversion->body;
	if (has_tag(converting->function->embedded, "guru"))
		c_evaluate(conversion, build_intrinsic(builder, "need_guru", NULL));
	struct expression *result = convert_code(conversion, converting);
	c_refuse_foreign_stores(conversion);

	struct statement *opening = build_block(builder, NULL);
	if (conversion->memory)
		opening = c_setting(conversion, conversion->memory,
				    build_intrinsic(
					    builder, "memory_open",
					    c_literal(conversion, (int64_t)conversion->memory_size),
					    NULL))
				  .statement;
	struct statement *body = structure_flow(builder, conversion->body);
	converting->body = build_block(
		builder, opening, structure_flow(builder, conversion->prologue),
		conversion->saving.count ? then_save(conversion, body) : body,
		result ? build_statement(builder, STATEMENT_RETURN, result) : NULL, NULL);
}

struct statement *convert_c_body(struct translation *translation, const struct function *function,
				 struct foreign_failure *failure)
{
	struct c_unit *unit = open_unit(translation);
	survey_files(translation);
	struct converting converting = {
		{ unit, { translation->arena, function->embedded_location }, .frame = NULL },
		function,
		c_parse_embedded(unit, function, false),
		NULL,
	};
	if (!converting.embedding || !c_attempt(unit, convert, &converting))
		*failure = failure_of(unit);
	return converting.body;
}
