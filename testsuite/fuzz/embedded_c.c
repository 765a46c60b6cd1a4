/* Embedded C, from its text to the tree.  The input is a top-level block, `%}` and a function's
 * body. */
#include "testsuite/fuzz/translation.h"
#include "translator/foreign/body.h"
#include "translator/tree/build.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *arena = arena_create();
	char *text = arena_copy(arena, data, size), *body = strstr(text, "%}");
	struct translation *translation = start_translation(arena);
	translation->settings->limits.text_size = 512;
	VECTOR_PUSH(arena, translation->settings->tapset_folders[FOLDER_BUILT_IN],
		    SOURCE_FOLDER "/tapsets");
	struct source source = { .name = "<input>", .text = text, .length = strlen(text) };
	struct location location = { .source = &source, .line = 1, .column = 1, .text = "%{" };
	struct variable number = { "n", &location, .type = TYPE_LONG }, other = { .name = "s" };
	struct script_file file = { .source = &source };
	struct function function = { "f", &location, .embedded = body ? body + 2 : text,
				     .embedded_location = &location };
	VECTOR_PUSH(arena, function.parameters, &number);
	VECTOR_PUSH(arena, function.parameters, &other);
	VECTOR_PUSH(arena, file.globals, &other);
	if (body) {
		*body = '\0';
		VECTOR_PUSH(arena, file.embedded,
			    build_string((struct builder){ arena, &location }, text));
	}
	/* A header of the machine's is no input. */
	if (!memmem(data, size, "include", strlen("include"))) {
		foreign_add_file(translation, &file);
		copy_statement(arena, foreign_body(translation, &function));
	}
	arena_destroy(arena);
	return 0;
}
