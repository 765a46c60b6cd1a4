#include "translator/driver/passes.h"

#include "common/base/buffer.h"
#include "common/kernel/kernel_files.h"
#include "common/stored/module_file.h"
#include "translator/architectures/machine_code.h"
#include "translator/driver/dumps.h"
#include "translator/driver/folders.h"
#include "translator/driver/locations.h"
#include "translator/language_server/server.h"
#include "translator/providers/list/providers.h"
#include "translator/syntax/library.h"
#include "translator/syntax/parse.h"
#include "translator/syntax/source.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
	TRANSLATION_STACK = 100 << 20 /* Linux keeps 128 MB free below the stack */
};

struct times {
	long user, system, real; /* in milliseconds */
};

struct driver {
	struct options *options;
	const struct source *script;
	struct diagnostics diagnostics;
	struct session session;
	struct translation *translation;
	struct rlimit original_stack;
	struct buffer catalogue; /* for --semantic-keep-going */
	unsigned catalogued;
};

static struct times current_times(void)
{
	struct rusage usage;
	struct timespec now;
	getrusage(RUSAGE_SELF, &usage);
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (struct times){
		usage.ru_utime.tv_sec * 1000 + usage.ru_utime.tv_usec / 1000,
		usage.ru_stime.tv_sec * 1000 + usage.ru_stime.tv_usec / 1000,
		now.tv_sec * 1000 + now.tv_nsec / 1000000,
	};
}

static const char *memory_in_use(const struct translation *translation)
{
	struct arena *arena = translation->arena;
	char *next = translation->settings->verbosity
			     ? read_whole_file(arena, AT_FDCWD, "/proc/self/statm", NULL)
			     : NULL;
	if (!next)
		return "";
	long sizes[6];
	for (size_t index = 0; index < ARRAY_LENGTH(sizes); index++)
		sizes[index] = strtol(next, &next, 10) * (getpagesize() >> 10);
	return arena_printf(arena, "using %ldvirt/%ldres/%ldshr/%lddata kb,", sizes[0], sizes[1],
			    sizes[2], sizes[5]);
}

static void add_field(struct buffer *line, const char *text)
{
	buffer_append_text(line, "\t");
	for (; *text; text++)
		buffer_append(line, *text == '\t' || *text == '\n' ? " " : text, 1);
}

static void print_and_catalogue(const struct diagnostics *diagnostics,
				const struct diagnostic *diagnostic)
{
	print_diagnostic(diagnostics, diagnostic);
	if (diagnostic->severity != SEVERITY_ERROR)
		return;
	struct driver *driver = diagnostics->data;
	const struct location *place =
		diagnostic->location ? diagnostic->location : &(struct location){ 0 };
	driver->catalogued++;
	buffer_append_text(&driver->catalogue, "SEMANTIC_ERROR");
	add_field(&driver->catalogue, place->source ? place->source->name : "-");
	buffer_printf(&driver->catalogue, "\t%u\t%u", place->line, place->column);
	add_field(&driver->catalogue, place->text ? place->text : "-");
	add_field(&driver->catalogue, diagnostic->message);
	buffer_append_text(&driver->catalogue, "\n");
}

static const char *counted(struct arena *arena, size_t count, const char *noun)
{
	return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const struct source *load_main_script(const struct options *options)
{
	struct arena *arena = options->arena;
	const char *name = options->script_name;
	const char *text = options->subject;
	const struct source *source;
	const char *why;
	if (options->task != TASK_SCRIPT)
		text = arena_printf(arena, "probe %s {}", text);
	if (text)
		source = source_from_text(arena, "<input>", text, strlen(text), &why);
	else if (strcmp(name, "-") == 0)
		source = source_from_descriptor(arena, "<input>", STDIN_FILENO, &why);
	else
		source = source_from_path(arena, name, &why);
	if (!source)
		complain("cannot read the script '%s': %s", name ? name : "<input>", why);
	return source;
}

static bool is_failing(const struct diagnostics *diagnostics)
{
	return diagnostics->errors || (diagnostics->warnings_are_errors && diagnostics->warnings);
}

static void check_folders(struct driver *driver)
{
	const struct string_list *folders = driver->options->settings.tapset_folders;
	VECTOR_EACH (folder, folders[FOLDER_GIVEN])
		if (!is_folder(*folder))
			diagnose_warning(&driver->diagnostics, NULL,
					 "-I %s: there is no such folder", *folder);
}

static bool is_empty(const struct script_file *file)
{
	return !file->probes.count && !file->aliases.count && !file->functions.count &&
	       !file->globals.count && !file->embedded.count;
}

/* Each pass returns what -v says of it, or NULL if it failed. */

static const char *parse_pass(struct driver *driver)
{
	struct translation *translation = driver->translation;
	const struct string_list *extras = &driver->options->extra_scripts;
	check_folders(driver);
	parse_script(translation, driver->script);
	for (size_t index = 0; index < extras->count; index++) {
		const char *name = arena_printf(translation->arena, "<input%zu>", index + 2);
		const char *why;
		const struct source *extra =
			source_from_text(translation->arena, name, extras->items[index],
					 strlen(extras->items[index]), &why);
		if (!extra) {
			complain("cannot read the script '%s': %s", name, why);
			return NULL;
		}
		parse_script(translation, extra);
	}
	if (driver->diagnostics.errors)
		fprintf(stderr, "\n%s.\n",
			counted(translation->arena, driver->diagnostics.errors, "parse error"));
	if (is_failing(&driver->diagnostics))
		return NULL;
	if (!extras->count && is_empty(translation->scripts.items[0])) {
		fprintf(stderr, "Input file '%s' is empty.\n", driver->script->name);
		return NULL;
	}
	if (driver->options->last_pass == 1)
		print_parsed(translation, stdout);
	return arena_printf(translation->arena, "parsed user script and %zu library scripts %s",
			    library_read_count(translation), memory_in_use(translation));
}

/* The check changes the trees and brings in files, so it has a translation of its own.  Returns
 * whether the scripts are a tapset: they define things, and have no probe. */
static bool check_whole(struct driver *driver)
{
	const struct translation *original = driver->translation;
	struct translation *copy = translation_create(&driver->session, original->arena,
						      original->settings, &driver->diagnostics);
	bool is_tapset = true;
	VECTOR_EACH (script, original->scripts) {
		parse_script(copy, (*script)->source);
		is_tapset &= !(*script)->probes.count;
	}
	check_unused_code(copy);
	return is_tapset;
}

static const char *elaborate_pass(struct driver *driver)
{
	struct translation *translation = driver->translation;
	struct arena *arena = translation->arena;
	if (translation->settings->unoptimized && check_whole(driver) &&
	    driver->options->last_pass == 2)
		return is_failing(&driver->diagnostics) ? NULL : "analyzed tapset";
	elaborate(translation);
	if (!driver->diagnostics.errors)
		warn_of_unused_arguments(translation);
	if (is_failing(&driver->diagnostics))
		return NULL;
	if (driver->options->last_pass == 2)
		print_elaborated(translation, stdout);
	return arena_printf(arena, "analyzed script: %s, %s, 0 embeds, %s %s",
			    counted(arena, translation->handlers.count, "probe"),
			    counted(arena, translation->functions.count, "function"),
			    counted(arena, translation->globals.count, "global"),
			    memory_in_use(translation));
}

static const char *translate_pass(struct driver *driver)
{
	struct translation *translation = driver->translation;
	place(translation);
	if (!driver->diagnostics.errors)
		generate(translation, driver->options->last_pass == 3 ? stdout : NULL);
	if (is_failing(&driver->diagnostics))
		return NULL;
	return arena_printf(
		translation->arena, "translated to %s",
		counted(translation->arena, translation->module->programs.count, "BPF program"));
}

static const char *module_pass(struct driver *driver)
{
	struct arena *arena = driver->translation->arena;
	const struct module *module = driver->translation->module;
	if (driver->options->last_pass != 4)
		return arena_printf(arena, "compiled BPF into module \"%s\"", module->name);
	const char *path = arena_printf(arena, "%s.bo", module->name);
	const char *problem = module_write(arena, module, path);
	if (problem) {
		complain("%s", problem);
		return NULL;
	}
	puts(path);
	return arena_printf(arena, "compiled BPF into \"%s\"", path);
}

/* A run may last for months, and the debug information of a large program takes gigabytes. */
static const struct module *end_translation(struct driver *driver)
{
	const struct module *module =
		module_copy(driver->options->arena, driver->translation->module);
	arena_destroy(driver->session.arena);
	driver->session = (struct session){ 0 };
	driver->translation = NULL;
	decoder_release();
	malloc_trim(0);
	return module;
}

static const char *run_pass(struct driver *driver)
{
	setrlimit(RLIMIT_STACK, &driver->original_stack); /* the -c command inherits it */
	if (driver->options->run.verbosity)
		fputs("Pass 5: starting run.\n", stderr);
	return run_module(end_translation(driver), &driver->options->run) ? NULL : "run completed";
}

static void explain_missing_tapsets(struct driver *driver)
{
	if (library_has_built_in_files(driver->translation))
		return;
	const struct string_list *folders =
		&driver->options->settings.tapset_folders[FOLDER_BUILT_IN];
	fprintf(stderr,
		"bpftap's tapsets are missing: there are none in %s.  Install them there, or set "
		"SYSTEMTAP_TAPSET to their folder.\n",
		folders->items[0]);
}

static bool perform_pass(struct driver *driver, unsigned number)
{
	static const struct {
		const char *(*perform)(struct driver *driver);
		const char *noun;
	} passes[PASS_COUNT] = {
		{ parse_pass, "parse" },
		{ elaborate_pass, "analysis" },
		{ translate_pass, "translation" },
		{ module_pass, "compilation" },
		{ run_pass, "run" },
	};
	unsigned verbosity = driver->options->verbosity[number - 1];
	driver->options->settings.verbosity = verbosity;
	struct times start = current_times();
	const char *summary = passes[number - 1].perform(driver);
	if (verbosity && (summary || number == PASS_COUNT)) {
		struct times end = current_times();
		fprintf(stderr, "Pass %u: %s in %ldusr/%ldsys/%ldreal ms.\n", number,
			summary ? summary : "run completed", end.user - start.user,
			end.system - start.system, end.real - start.real);
	}
	if (summary)
		return true;
	if (driver->catalogued)
		fprintf(stderr, "SEMANTIC_ERRORS: %u\n%sSEMANTIC_ERRORS_END\n", driver->catalogued,
			buffer_finish(&driver->catalogue, driver->options->arena));
	if (number == 2 || (number == 1 && driver->translation->library))
		explain_missing_tapsets(driver);
	fprintf(stderr, "Pass %u: %s failed.  [man " PASS_PAGE "]\n", number,
		passes[number - 1].noun, number);
	return false;
}

static bool list_points(struct driver *driver)
{
	driver->script = load_main_script(driver->options);
	if (!driver->script || !perform_pass(driver, 1))
		return false;
	driver->options->settings.verbosity = driver->options->verbosity[1];
	struct listed_points points = list_probe_points(
		driver->translation, driver->options->task == TASK_LIST_VARIABLES);
	VECTOR_EACH (point, points) {
		fputs(point->name, stdout);
		VECTOR_EACH (variable, point->variables)
			printf(" %s:%s", variable->name, variable->type_name);
		putchar('\n');
	}
	if (points.count)
		return true;
	explain_missing_tapsets(driver);
	return false;
}

static bool perform_task(struct driver *driver)
{
	struct translation *translation = driver->translation;
	const struct options *options = driver->options;
	const char *problem;
	switch (options->task) {
	case TASK_LIST:
	case TASK_LIST_VARIABLES:
		return list_points(driver);
	case TASK_DUMP_PROBE_TYPES:
		dump_probe_types(translation, stdout);
		return true;
	case TASK_DUMP_ALIASES:
		dump_probe_aliases(translation, stdout);
		return true;
	case TASK_DUMP_FUNCTIONS:
		dump_functions(translation, stdout);
		return true;
	case TASK_DUMP_TYPE:
		return dump_type(translation, options->subject, stdout);
	case TASK_WRITE_MANUAL:
	case TASK_PRINT_REFERENCE:
		return dump_manual(translation, options->subject, stdout);
	case TASK_SERVE_LANGUAGE:
		return serve_language(options->arena, &options->settings);
	case TASK_LIST_EXAMPLES:
		dump_examples(translation->arena, stdout);
		return true;
	case TASK_CHECK_SYSTEM:
		report_abilities();
		return true;
	case TASK_WRITE_INDEX:
		problem = library_write_index(translation, options->subject);
		return !problem || complain("cannot write %s: %s", options->subject, problem);
	default:
		for (unsigned pass = 1; pass <= options->last_pass; pass++)
			if (!perform_pass(driver, pass))
				return false;
		return true;
	}
}

/* The passes recurse as deeply as the parser's limits let a script nest. */
static void enlarge_stack(struct rlimit *original)
{
	getrlimit(RLIMIT_STACK, original);
	struct rlimit larger = *original;
	larger.rlim_cur = MIN(larger.rlim_max, TRANSLATION_STACK);
	if (larger.rlim_cur > original->rlim_cur)
		setrlimit(RLIMIT_STACK, &larger);
}

int run_passes(struct options *options, const struct source *script)
{
	struct driver driver = {
		.options = options,
		.script = script,
		.diagnostics = { .arena = options->arena,
				 .receive = options->catalogues_errors ? print_and_catalogue
								       : print_diagnostic,
				 .data = &driver,
				 .colour = options->run.colour,
				 .hide_warnings = options->run.hide_warnings,
				 .warnings_are_errors = options->warnings_are_errors },
		.session = { .arena = arena_create() },
	};
	driver.translation = translation_create(&driver.session, driver.session.arena,
						&options->settings, &driver.diagnostics);
	options->settings.verbosity = options->verbosity[0];
	enlarge_stack(&driver.original_stack);
	bool has_succeeded = perform_task(&driver);
	arena_destroy(driver.session.arena);
	return !has_succeeded;
}
