#include "translator/tree/print.h"

#include "translator/tree/intrinsics.h"
#include "translator/tree/translation.h"

#include <inttypes.h>

void print_string_literal(struct buffer *out, const char *text)
{
	buffer_append_text(out, "\"");
	for (; *text; text++) {
		unsigned char character = (unsigned char)*text;
		if (character == '"' || character == '\\')
			buffer_printf(out, "\\%c", character);
		else if (character >= '\a' && character <= '\r')
			buffer_printf(out, "\\%c", "abtnvfr"[character - '\a']);
		else if (character < ' ' || character == 0x7f)
			buffer_printf(out, "\\%03o", character);
		else
			buffer_append(out, text, 1);
	}
	buffer_append_text(out, "\"");
}

static void print_list(struct buffer *out, const struct expression_list *list)
{
	for (size_t index = 0; index < list->count; index++) {
		buffer_append_text(out, index ? ", " : "");
		print_expression(out, list->items[index]);
	}
}

static void print_enclosed(struct buffer *out, const char *name, const char *brackets,
			   const struct expression_list *list)
{
	buffer_printf(out, "%s%c", name, brackets[0]);
	print_list(out, list);
	buffer_append(out, brackets + 1, 1);
}

static bool is_primary(const struct expression *expression)
{
	switch (expression->kind) {
	case EXPRESSION_NUMBER:
		return expression->number >= 0;
	case EXPRESSION_IN:
	case EXPRESSION_UNARY:
	case EXPRESSION_BINARY:
	case EXPRESSION_CONDITIONAL:
	case EXPRESSION_ASSIGN:
	case EXPRESSION_PRE_INCREMENT:
	case EXPRESSION_POST_INCREMENT:
	case EXPRESSION_MATCH:
	case EXPRESSION_ADDRESS:
		return false;
	default:
		return true;
	}
}

static void print_operand(struct buffer *out, const struct expression *parent, size_t index)
{
	const struct expression *operand = parent->operands.items[index];
	/* A bare name before `[` would read as an array. */
	bool bare = is_primary(operand) && !(parent->kind == EXPRESSION_INDEX && index == 0 &&
					     operand->kind == EXPRESSION_VARIABLE);
	buffer_append_text(out, bare ? "" : "(");
	print_expression(out, operand);
	buffer_append_text(out, bare ? "" : ")");
}

static const char *variable_name(const struct expression *expression)
{
	return expression->variable ? expression->variable->name : expression->text;
}

static void print_print(struct buffer *out, const struct expression *print)
{
	const char *first = print->text ? print->text : print->print.delimiter;
	buffer_append_text(out, print->print.to_string ? "sprint" : "print");
	if (print->text)
		buffer_append_text(out, "f(");
	else
		buffer_printf(out, "%s%s(", first ? "d" : "", print->print.newline ? "ln" : "");
	if (first) {
		print_string_literal(out, first);
		buffer_append_text(out, print->operands.count ? ", " : "");
	}
	print_list(out, &print->operands);
	buffer_append_text(out, ")");
}

static void print_statistic(struct buffer *out, const struct expression *expression)
{
	const struct histogram_shape *shape =
		expression->kind == EXPRESSION_HISTOGRAM ? expression->shape : NULL;
	if (shape)
		buffer_append_text(out,
				   shape->kind == HISTOGRAM_LOG ? "@hist_log(" : "@hist_linear(");
	else
		buffer_printf(out, "%s(", extractor_spelling(expression->extractor));
	print_list(out, &expression->operands);
	if (shape && shape->kind == HISTOGRAM_LINEAR)
		buffer_printf(out, ", %" PRId64 ", %" PRId64 ", %" PRId64, shape->low, shape->high,
			      shape->step);
	if (!shape && expression->extractor == EXTRACT_VARIANCE && expression->number >= 0)
		buffer_printf(out, ", %" PRId64, expression->number);
	buffer_append_text(out, ")");
}

/* NAME([operand, ]"text"[, "where"]) */
static void print_named(struct buffer *out, const char *name, const struct expression *expression)
{
	buffer_printf(out, "%s(", name);
	print_list(out, &expression->operands);
	buffer_append_text(out, expression->operands.count ? ", " : "");
	print_string_literal(out, expression->text);
	if (expression->where) {
		buffer_append_text(out, ", ");
		print_string_literal(out, expression->where);
	}
	buffer_append_text(out, ")");
}

static bool is_enumerator(const struct expression *constant)
{
	return constant->location && strcmp(constant->location->text, "@enum") == 0;
}

/* The kinds that elaboration replaces. */
static void print_target(struct buffer *out, const struct expression *expression)
{
	switch (expression->kind) {
	case EXPRESSION_MEMBER:
		print_operand(out, expression, 0);
		buffer_printf(out, "->%s", expression->text);
		break;
	case EXPRESSION_ADDRESS:
		buffer_append_text(out, "&");
		print_operand(out, expression, 0);
		break;
	case EXPRESSION_PRETTY:
		if (!expression->number) {
			buffer_append_text(out, "@enumname(");
			print_expression(out, expression->operands.items[0]);
			buffer_append_text(out, ")");
			break;
		}
		print_operand(out, expression, 0);
		if (expression->operands.items[0]->kind != EXPRESSION_TARGET &&
		    expression->operands.items[0]->kind != EXPRESSION_MEMBER)
			buffer_append_text(out, " ");
		buffer_repeat(out, '$', (size_t)expression->number);
		break;
	case EXPRESSION_CAST:
		print_named(out, "@cast", expression);
		break;
	case EXPRESSION_TARGET_GLOBAL:
		print_named(out, "@var", expression);
		break;
	case EXPRESSION_PERF:
		print_named(out, "@perf", expression);
		break;
	case EXPRESSION_CONSTANT:
		print_named(out, is_enumerator(expression) ? "@enum" : "@const", expression);
		break;
	case EXPRESSION_DEFINED:
		print_enclosed(out, "@defined", "()", &expression->operands);
		break;
	case EXPRESSION_ENTRY:
		print_enclosed(out, "@entry", "()", &expression->operands);
		break;
	case EXPRESSION_PROBEWRITE:
		buffer_printf(out, "@probewrite(%s)", expression->text);
		break;
	case EXPRESSION_EMBEDDED:
		buffer_printf(out, "%%{%s%%}", expression->text);
		break;
	case EXPRESSION_RAW_ACCESS:
		buffer_printf(out, "%s(%" PRId64 "%s", expression->text, expression->number,
			      expression->operands.count ? ", " : "");
		print_list(out, &expression->operands);
		buffer_append_text(out, ")");
		break;
	default:
		buffer_append_text(out, expression->text);
	}
}

static void print_operation(struct buffer *out, const struct expression *expression)
{
	const char *spelling = operation_spelling(expression->operation);
	if (expression->kind == EXPRESSION_UNARY)
		buffer_append_text(out, spelling);
	if (expression->kind == EXPRESSION_PRE_INCREMENT)
		buffer_repeat(out, spelling[0], 2);
	print_operand(out, expression, 0);
	switch (expression->kind) {
	case EXPRESSION_POST_INCREMENT:
		buffer_repeat(out, spelling[0], 2);
		break;
	case EXPRESSION_MATCH:
		buffer_printf(out, " %c~ ", spelling[0]);
		print_string_literal(out, expression->text);
		break;
	case EXPRESSION_BINARY:
		buffer_printf(out, " %s ", spelling);
		print_operand(out, expression, 1);
		break;
	case EXPRESSION_ASSIGN:
		buffer_printf(out, " %s%s ", spelling,
			      expression->operation == OPERATOR_ACCUMULATE ? "" : "=");
		print_expression(out, expression->operands.items[1]);
		break;
	case EXPRESSION_CONDITIONAL:
		buffer_append_text(out, " ? ");
		print_operand(out, expression, 1);
		buffer_append_text(out, " : ");
		print_operand(out, expression, 2);
		break;
	case EXPRESSION_BUCKET:
	case EXPRESSION_INDEX:
		buffer_append_text(out, "[");
		print_expression(out, expression->operands.items[1]);
		buffer_append_text(out, "]");
		break;
	default:
		break;
	}
}

void print_expression(struct buffer *out, const struct expression *expression)
{
	const struct expression_list *operands = &expression->operands;
	switch (expression->kind) {
	case EXPRESSION_NUMBER:
		buffer_printf(out, "%" PRId64, expression->number);
		break;
	case EXPRESSION_STRING:
		print_string_literal(out, expression->text);
		break;
	case EXPRESSION_VARIABLE:
		buffer_append_text(out, variable_name(expression));
		break;
	case EXPRESSION_ELEMENT:
		print_enclosed(out, variable_name(expression), "[]", operands);
		break;
	case EXPRESSION_IN:
		print_enclosed(out, "", "[]", operands);
		buffer_printf(out, " in %s", variable_name(expression));
		break;
	case EXPRESSION_WILDCARD:
		buffer_append_text(out, "*");
		break;
	case EXPRESSION_UNARY:
	case EXPRESSION_BINARY:
	case EXPRESSION_CONDITIONAL:
	case EXPRESSION_ASSIGN:
	case EXPRESSION_PRE_INCREMENT:
	case EXPRESSION_POST_INCREMENT:
	case EXPRESSION_MATCH:
	case EXPRESSION_BUCKET:
	case EXPRESSION_INDEX:
		print_operation(out, expression);
		break;
	case EXPRESSION_CALL:
		print_enclosed(out,
			       expression->function ? expression->function->name : expression->text,
			       "()", operands);
		break;
	case EXPRESSION_PRINT:
		print_print(out, expression);
		break;
	case EXPRESSION_EXTRACT:
	case EXPRESSION_HISTOGRAM:
		print_statistic(out, expression);
		break;
	case EXPRESSION_INTRINSIC:
		buffer_append_text(out, "__builtin_");
		print_enclosed(out, expression->intrinsic->name, "()", operands);
		break;
	case EXPRESSION_SITE_VALUE:
		print_enclosed(out, "@site", "()", operands);
		break;
	default:
		print_target(out, expression);
	}
}

static void print_clause(struct buffer *out, const char *before,
			 const struct expression *expression, const char *after)
{
	buffer_append_text(out, before);
	if (expression)
		print_expression(out, expression);
	buffer_append_text(out, after);
}

static void print_line(struct buffer *out, const struct statement *statement, unsigned depth)
{
	buffer_repeat(out, ' ', 2 * (size_t)depth);
	print_statement(out, statement, depth);
	buffer_append_text(out, "\n");
}

/* Always in braces, so that no `else` can change its `if`. */
static void print_body(struct buffer *out, const struct statement *body, unsigned depth)
{
	buffer_append_text(out, "{\n");
	if (body && body->kind == STATEMENT_BLOCK) {
		VECTOR_EACH (statement, body->statements)
			print_line(out, *statement, depth + 1);
	} else if (body) {
		print_line(out, body, depth + 1);
	}
	buffer_repeat(out, ' ', 2 * (size_t)depth);
	buffer_append_text(out, "}");
}

static void print_foreach_head(struct buffer *out, const struct statement *statement)
{
	const struct foreach_loop *loop = statement->loop;
	const char *sign = loop->sort_direction > 0 ? "+" : loop->sort_direction < 0 ? "-" : "";
	buffer_append_text(out, "foreach (");
	if (loop->value)
		print_clause(out, "", loop->value, " = ");
	for (size_t index = 0; index < loop->keys.count; index++)
		print_clause(out, index ? ", " : "[", loop->keys.items[index],
			     loop->sort_column == index + 1 ? sign : "");
	print_clause(out, "] in ", statement->expression, "");
	if (!loop->sort_column && loop->sort_extractor != EXTRACT_COUNT)
		buffer_printf(out, " %s", extractor_spelling(loop->sort_extractor));
	buffer_append_text(out, loop->sort_column ? "" : sign);
	print_clause(out, statement->step ? " limit " : "", statement->step, ") ");
}

static void print_compound(struct buffer *out, const struct statement *statement, unsigned depth)
{
	if (statement->kind == STATEMENT_IF) {
		print_clause(out, "if (", statement->expression, ") ");
	} else if (statement->kind == STATEMENT_LOOP) {
		print_clause(out, "for (", statement->initial, "; ");
		print_clause(out, "", statement->expression, "; ");
		print_clause(out, "", statement->step, ") ");
	} else if (statement->kind == STATEMENT_FOREACH) {
		print_foreach_head(out, statement);
	} else if (statement->kind == STATEMENT_TRY) {
		buffer_append_text(out, "try ");
	} else {
		buffer_printf(out, "scope %u ", statement->label);
	}
	print_body(out, statement->body, depth);

	if (statement->kind == STATEMENT_TRY) {
		buffer_append_text(out, " catch ");
		if (statement->expression)
			print_clause(out, "(", statement->expression, ") ");
		print_body(out, statement->alternative, depth);
	} else if (statement->alternative) {
		buffer_append_text(out, " else ");
		if (statement->alternative->kind == STATEMENT_IF)
			print_compound(out, statement->alternative, depth);
		else
			print_body(out, statement->alternative, depth);
	}
}

void print_statement(struct buffer *out, const struct statement *statement, unsigned depth)
{
	switch (statement->kind) {
	case STATEMENT_BLOCK:
		print_body(out, statement, depth);
		break;
	case STATEMENT_EXPRESSION:
		print_clause(out, "", statement->expression, ";");
		break;
	case STATEMENT_RETURN:
		print_clause(out, statement->expression ? "return " : "return",
			     statement->expression, ";");
		break;
	case STATEMENT_DELETE:
		print_clause(out, "delete ", statement->expression, ";");
		break;
	case STATEMENT_BREAK:
		buffer_append_text(out, "break;");
		break;
	case STATEMENT_CONTINUE:
		buffer_append_text(out, "continue;");
		break;
	case STATEMENT_NEXT:
		buffer_append_text(out, "next;");
		break;
	case STATEMENT_LEAVE:
		buffer_printf(out, "leave %u;", statement->label);
		break;
	case STATEMENT_LOCK:
		buffer_append_text(out, "lock;");
		break;
	case STATEMENT_COMMIT:
		buffer_append_text(out, "commit;");
		break;
	case STATEMENT_SPLIT:
		buffer_append_text(out, "in user space ");
		print_body(out, statement->rest->body, depth);
		break;
	default:
		print_compound(out, statement, depth);
	}
}

static void print_typed(struct buffer *out, const char *name, enum value_type type)
{
	buffer_append_text(out, name);
	if (type != TYPE_UNKNOWN && type != TYPE_VOID)
		buffer_printf(out, ":%s", value_type_name(type));
}

void print_global(struct buffer *out, const struct variable *global)
{
	buffer_append_text(out, global->is_private ? "private global " : "global ");
	print_typed(out, global->name, global->type);
	buffer_append_text(out, global->wraps ? "%" : "");
	if (global->declared_size)
		buffer_printf(out, "[%" PRId64 "]", global->declared_size);
	for (unsigned index = 0; index < global->key_count; index++)
		buffer_printf(out, "%s%s", index ? ", " : " [",
			      value_type_name(global->key_types[index]));
	buffer_append_text(out, global->key_count ? "]" : "");
	if (global->initial)
		print_clause(out, " = ", global->initial, "");
}

void print_function(struct buffer *out, const struct function *function)
{
	buffer_append_text(out, function->is_private ? "private function " : "function ");
	print_typed(out, function->name, function->type);
	buffer_append_text(out, "(");
	VECTOR_EACH (parameter, function->parameters) {
		buffer_append_text(out, parameter == function->parameters.items ? "" : ", ");
		print_typed(out, (*parameter)->name, (*parameter)->type);
	}
	buffer_append_text(out, ") ");
	if (function->has_priority)
		buffer_printf(out, ": %" PRId64 " ", function->priority);
	if (function->body)
		print_body(out, function->body, 0);
	else
		buffer_printf(out, "%%{%s%%}", function->embedded);
}

void print_probe_point(struct buffer *out, const struct probe_point *point)
{
	VECTOR_EACH (component, point->components) {
		buffer_printf(out, "%s%s", component == point->components.items ? "" : ".",
			      component->name);
		if (component->argument)
			print_clause(out, "(", component->argument, ")");
	}
}

void print_point_list(struct buffer *out, const struct point_list *points, const char *separator)
{
	for (size_t index = 0; index < points->count; index++) {
		const struct probe_point *point = points->items[index];
		buffer_append_text(out, index ? separator : "");
		print_probe_point(out, point);
		buffer_append_text(out, point->sufficient ? "!" : point->optional ? "?" : "");
		if (point->condition)
			print_clause(out, " if (", point->condition, ")");
	}
}

static void print_probe(struct buffer *out, const struct probe *probe)
{
	buffer_append_text(out, "probe ");
	print_point_list(out, &probe->names, " = ");
	if (probe->names.count)
		buffer_append_text(out, probe->body ? " = " : " += ");
	print_point_list(out, &probe->points, ", ");
	buffer_append_text(out, " ");
	if (probe->body)
		print_body(out, probe->body, 0);
	buffer_append_text(out, probe->body && probe->epilogue ? ", " : "");
	if (probe->epilogue)
		print_body(out, probe->epilogue, 0);
	buffer_append_text(out, "\n");
}

void print_script_file(struct buffer *out, const struct script_file *file)
{
	VECTOR_EACH (global, file->globals) {
		print_global(out, *global);
		buffer_append_text(out, "\n");
	}
	VECTOR_EACH (alias, file->aliases)
		print_probe(out, *alias);
	VECTOR_EACH (probe, file->probes)
		print_probe(out, *probe);
	VECTOR_EACH (function, file->functions) {
		print_function(out, *function);
		buffer_append_text(out, "\n");
	}
}

void print_parsed(const struct translation *translation, FILE *stream)
{
	struct buffer out = { 0 };
	buffer_append_text(&out, "# parse tree dump\n");
	VECTOR_EACH (file, translation->scripts) {
		buffer_printf(&out, "# file %s\n", (*file)->source->name);
		print_script_file(&out, *file);
	}
	fputs(out.bytes, stream);
	buffer_release(&out);
}
