/* What a host is sent. */
#include "translator/driver/folders.h"
#include "translator/driver/remote.h"
#include "translator/syntax/catalogue.h"
#include "translator/syntax/source.h"

static void add_record(struct buffer *request, const char *kind, const char *name, const char *text)
{
	buffer_append(request, kind, strlen(kind) + 1);
	buffer_append(request, name, strlen(name) + 1);
	buffer_append(request, text, strlen(text) + 1);
}

/* The host's kernel is not known here, so it gets the files for every kernel. */
static void add_tapsets(const struct options *options, bool reports, struct buffer *request)
{
	struct settings settings = options->settings;
	struct diagnostics diagnostics = { .arena = options->arena,
					   .receive = reports ? print_diagnostic : NULL,
					   .colour = options->run.colour,
					   .hide_warnings = options->run.hide_warnings };
	struct translation translation = { .arena = options->arena, .settings = &settings };
	struct table seen = { 0 };
	settings.kernel_release = NULL;
	VECTOR_EACH (folder, options->settings.tapset_folders[FOLDER_GIVEN]) {
		settings.tapset_folders[FOLDER_GIVEN] = (struct string_list){ folder, 1, 1 };
		add_record(request, REQUEST_FOLDER, "", "");
		if (!is_folder(*folder))
			diagnose_warning(&diagnostics, NULL, "-I %s: there is no such folder",
					 *folder);
		struct tapset_list files = find_tapset_files(&translation, FOLDER_GIVEN, &seen);
		VECTOR_EACH (file, files) {
			const char *why;
			const struct source *source =
				source_from_path(options->arena, (*file)->path, &why);
			if (source)
				add_record(request, REQUEST_TAPSET, (*file)->relative_name,
					   source->text);
			else
				diagnose_warning(&diagnostics, NULL,
						 "cannot read tapset \"%s\": %s", (*file)->path,
						 why);
		}
	}
}

void build_request(const struct options *options, const struct source *script, size_t host,
		   struct buffer *request)
{
	add_record(request, REQUEST_VERSION, PROTOCOL_NUMBER, "");
	add_record(request, REQUEST_HOST, arena_printf(options->arena, "%zu", host),
		   options->remotes.items[host]);
	VECTOR_EACH (word, options->forwarded)
		add_record(request, REQUEST_WORD, "", *word);
	add_record(request, REQUEST_WORD, "",
		   options->run.colour ? "--color=always" : "--color=never");
	add_record(request, REQUEST_WORD, "", "--");
	VECTOR_EACH (word, options->settings.arguments)
		add_record(request, REQUEST_WORD, "", *word);
	if (script)
		add_record(request, REQUEST_SCRIPT, script->name, script->text);
	add_tapsets(options, host == 0, request);
	add_record(request, REQUEST_END, "", "");
}
