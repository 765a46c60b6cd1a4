/* arguments.c - the globals argc and argv, as a library file made for the command line at hand. */
#include "translator/elaborate/elaborator.h"
#include "translator/syntax/parse.h"

static struct probe *build_filling_probe(struct builder builder, const struct string_list *words)
{
	struct probe *probe = build_sequenced_probe(builder, "begin", INT64_MIN);
	probe->body = build_block(builder, NULL);
	for (size_t index = 0; index < words->count; index++) {
		struct expression *element =
			build_expression(builder, EXPRESSION_ELEMENT, TYPE_STRING,
					 build_number(builder, (int64_t)index + 1), NULL);
		element->text = "argv";
		struct expression *assignment = build_assignment(
			builder, element, build_string(builder, words->items[index]));
		VECTOR_PUSH(builder.arena, probe->body->statements,
			    build_statement(builder, STATEMENT_EXPRESSION, assignment));
	}
	return probe;
}

struct script_file *build_arguments_file(struct elaborator *elaborator)
{
	static const char text[] = "global argc, argv";
	static const struct source source = { "<arguments>", text, sizeof(text) - 1, true, true };
	static const struct location location = { &source, 1, 1, "keyword", "global", NULL };
	struct builder builder = builder_at(elaborator, &location);
	const struct string_list *words = &elaborator->settings->arguments;
	use_every_argument(elaborator->translation);

	struct variable *count = variable_create(builder, "argc");
	count->initial = build_number(builder, (int64_t)words->count);
	struct variable *values = variable_create(builder, "argv");
	values->type = TYPE_STRING;
	values->key_count = 1;
	values->key_types[0] = TYPE_LONG;
	if ((int64_t)words->count > elaborator->settings->limits.map_entries)
		values->declared_size = (int64_t)words->count;

	struct script_file *file = ARENA_NEW(builder.arena, struct script_file);
	file->source = &source;
	VECTOR_PUSH(builder.arena, file->globals, count);
	VECTOR_PUSH(builder.arena, file->globals, values);
	VECTOR_PUSH(builder.arena, file->probes, build_filling_probe(builder, words));
	return file;
}
