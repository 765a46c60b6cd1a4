/* Scripts that parse, through every later pass: each must give a message or a sound module.  The
 * target is a machine with no files, so only the interpreter's probes and timer.profile resolve. */
#include "common/stored/module_file.h"
#include "testsuite/fuzz/translation.h"
#include "translator/syntax/source.h"

static void translate(struct translation *translation, const struct source *source)
{
	const struct diagnostics *diagnostics = translation->diagnostics;
	parse_script(translation, source);
	if (!diagnostics->errors)
		elaborate(translation);
	if (!diagnostics->errors)
		place(translation);
	if (!diagnostics->errors)
		generate(translation, NULL);
	const char *problem = diagnostics->errors ? NULL
						  : module_write(translation->arena,
								 translation->module, "passes.bo");
	if (problem) {
		fprintf(stderr, "%s\n", problem);
		abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *arena = arena_create();
	struct translation *translation = start_translation(arena);
	struct settings *settings = translation->settings;
	VECTOR_PUSH(arena, settings->tapset_folders[FOLDER_BUILT_IN], SOURCE_FOLDER "/tapsets");
	settings->tapset_index = "../tapsets.index";
	settings->sysroot = "/nonexistent";

	/* A cast to a header's type would run the C compiler. */
	const char *why;
	const struct source *source =
		source_from_text(arena, "<input>", (const char *)data, size, &why);
	if (source && !strstr(source->text, "@cast"))
		translate(translation, source);
	arena_destroy(arena);
	return 0;
}
