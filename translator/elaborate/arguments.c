/* arguments.c - the globals argc and argv, as a library file made for the command line at hand.
 * The words come by way of the scalars argv_1 and on, so that -G and stapbpf can replace them. */
#include "translator/elaborate/arguments.h"
#include "common/base/text.h"
#include "translator/elaborate/handlers.h"
#include "translator/elaborate/names.h"
#include "translator/syntax/parse.h"

enum {
	FEWEST_WORDS = 32
};

bool is_argument_global(const char *name)
{
	return strcmp(name, "argc") == 0 || strcmp(name, "argv") == 0 || starts_with(name, "argv_");
}

/* if (argc >= POSITION) argv[POSITION] = WORD */
static struct statement *build_copy(struct builder builder, const struct script_file *file,
				    int64_t position, struct variable *word)
{
	struct expression *element = build_variable(builder, file->globals.items[1]);
	element->kind = EXPRESSION_ELEMENT;
	VECTOR_PUSH(builder.arena, element->operands, build_number(builder, position));
	struct expression *is_given =
		build_with_number(builder, OPERATOR_GREATER_EQUAL,
				  build_variable(builder, file->globals.items[0]), position);
	struct expression *assignment =
		build_assignment(builder, element, build_variable(builder, word));
	return build_if(builder, is_given,
			build_statement(builder, STATEMENT_EXPRESSION, assignment), NULL);
}

static void add_words(struct builder builder, struct script_file *file,
		      const struct string_list *words)
{
	struct probe *probe = build_sequenced_probe(builder, "begin", INT64_MIN);
	probe->body = build_block(builder, NULL);
	VECTOR_PUSH(builder.arena, file->probes, probe);
	for (size_t index = 0; index < words->count || index < FEWEST_WORDS; index++) {
		struct variable *word = variable_create(
			builder, arena_printf(builder.arena, "argv_%zu", index + 1));
		word->initial =
			build_string(builder, index < words->count ? words->items[index] : "");
		VECTOR_PUSH(builder.arena, file->globals, word);
		VECTOR_PUSH(builder.arena, probe->body->statements,
			    build_copy(builder, file, (int64_t)index + 1, word));
	}
}

struct script_file *build_arguments_file(struct elaborator *elaborator)
{
	static const char text[] = "global argc, argv";
	static const struct source source = { "<arguments>", text, sizeof(text) - 1, true, false };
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
	add_words(builder, file, words);
	return file;
}
