#include "translator/driver/options.h"

#include "common/base/buffer.h"
#include "common/base/diagnostics.h"
#include "common/base/text.h"
#include "common/kernel/processes.h"
#include "translator/driver/folders.h"
#include "translator/driver/option_table.h"
#include "translator/driver/target_kernel.h"
#include "translator/syntax/source.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

enum {
	FIRST_LONG_CODE = 256, /* getopt's code for a rule with no letter is this plus its index */
	OPERAND_CODE = 1,
	HELP_COLUMN = 28,
	STRING_SIZE = 512,
	BPF_RUNTIME_STRING_SIZE = 64,
};

struct options default_options(struct arena *arena)
{
#define AS_DEFAULT(field, name, initial, least, most) .field = (initial),
	return (struct options){
		.arena = arena,
		.last_pass = PASS_COUNT,
		.settings = { .limits = { LIMITS(AS_DEFAULT) },
			      .sysroot = "",
			      .compatible = LANGUAGE_LEVEL,
			      .remote_id = -1,
			      .remote_uri = "" },
	};
}

static bool is_optional(const struct option_rule *rule)
{
	return rule->argument && rule->argument[0] == '[' && strchr(rule->argument, ']')[1] == '\0';
}

static void print_rule(FILE *stream, const struct option_rule *rule)
{
	int width = fprintf(stream, "  ");
	if (rule->letter)
		width += fprintf(stream, "-%c%s", rule->letter, rule->name ? ", " : "");
	if (rule->name)
		width += fprintf(stream, "--%s", rule->name);
	if (is_optional(rule))
		width += fprintf(stream, "[=%s", rule->argument + 1);
	else if (rule->argument)
		width += fprintf(stream, " %s", rule->argument);
	fprintf(stream, "%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", rule->help);
}

void print_usage(FILE *stream)
{
	fputs("Usage: stap [OPTIONS] FILE [ARGUMENTS]       run the script in FILE\n"
	      "   or: stap [OPTIONS] - [ARGUMENTS]          run the script on standard input\n"
	      "   or: stap [OPTIONS] -e SCRIPT [ARGUMENTS]  run SCRIPT\n"
	      "   or: stap [OPTIONS] -l POINT               list probe points\n\n"
	      "Options:\n",
	      stream);
	for (size_t index = 0; index < option_rule_count; index++)
		if (option_rules[index].help)
			print_rule(stream, &option_rules[index]);
	fputs("\nArguments that start with '-' go after '--'.  See stap(1) for the rest.\n",
	      stream);
}

static int code_of(const struct option_rule *rule)
{
	return rule->letter ? rule->letter : FIRST_LONG_CODE + (int)(rule - option_rules);
}

static const struct option_rule *rule_of(int code)
{
	for (size_t index = 0; index < option_rule_count; index++)
		if (code_of(&option_rules[index]) == code)
			return &option_rules[index];
	return NULL;
}

static const char *spelling_of(struct arena *arena, const struct option_rule *rule)
{
	return rule->name ? arena_printf(arena, "--%s", rule->name)
			  : arena_printf(arena, "-%c", rule->letter);
}

static void forward(struct options *options, const struct option_rule *rule, const char *text)
{
	const char *spelling = spelling_of(options->arena, rule);
	if (rule->name && text)
		spelling = arena_printf(options->arena, "%s=%s", spelling, text);
	VECTOR_PUSH(options->arena, options->forwarded, spelling);
	if (!rule->name && text)
		VECTOR_PUSH(options->arena, options->forwarded, text);
}

static bool apply_rule(struct options *options, const struct option_rule *rule, const char *text)
{
	if (rule->refusal)
		return complain("%s is not supported: %s", spelling_of(options->arena, rule),
				rule->refusal);
	if (!rule->is_local)
		forward(options, rule, text);
	if (rule->flag)
		*(bool *)((char *)options + rule->flag) = true;
	return !rule->apply || rule->apply(options, text);
}

static bool refuse_word(struct arena *arena, int code, const char *word)
{
	const struct option_rule *rule = rule_of(optopt);
	if (rule)
		return complain("option %s %s", spelling_of(arena, rule),
				code == ':' ? "needs an argument" : "takes no argument");
	if (optopt)
		return complain("unknown option '-%c'; try 'stap --help', or put the script's "
				"arguments after '--'",
				optopt);
	struct string_list names = { 0 };
	for (size_t index = 0; index < option_rule_count; index++)
		if (option_rules[index].name && option_rules[index].help)
			VECTOR_PUSH(arena, names, spelling_of(arena, &option_rules[index]));
	word = arena_copy(arena, word, strcspn(word, "="));
	return complain("unknown option '%s'%s; try 'stap --help'", word,
			similar_names(arena, word, &names));
}

/* Returns getopt's string of letters.  The `-` has operands reported in their place. */
static const char *describe_to_getopt(struct arena *arena, struct option *long_options)
{
	struct buffer letters = { 0 };
	buffer_append_text(&letters, "-:");
	for (size_t index = 0; index < option_rule_count; index++) {
		const struct option_rule *rule = &option_rules[index];
		int argument = rule->argument ? required_argument : no_argument;
		if (rule->letter)
			buffer_printf(&letters, "%c%s", rule->letter, rule->argument ? ":" : "");
		if (rule->name)
			*long_options++ =
				(struct option){ rule->name,
						 is_optional(rule) ? optional_argument : argument,
						 NULL, code_of(rule) };
	}
	return buffer_finish(&letters, arena);
}

bool read_words(struct options *options, struct string_list words)
{
	struct arena *arena = options->arena;
	struct option *long_options =
		arena_array(arena, option_rule_count + 1, sizeof(struct option));
	const char *letters = describe_to_getopt(arena, long_options);
	int count = (int)words.count + 1;
	char **vector = arena_array(arena, words.count + 2, sizeof(char *));
	vector[0] = "stap";
	for (size_t index = 0; index < words.count; index++)
		vector[index + 1] = (char *)words.items[index];

	optind = 0;
	for (int code; (code = getopt_long(count, vector, letters, long_options, NULL)) != -1;) {
		if (code == '?' || code == ':')
			return refuse_word(arena, code, vector[optind - 1]);
		if (code == OPERAND_CODE)
			VECTOR_PUSH(arena, options->settings.arguments, optarg);
		else if (!apply_rule(options, rule_of(code),
				     rule_of(code)->argument ? optarg : NULL))
			return false;
		if (options->task == TASK_HELP || options->task == TASK_VERSION)
			return true;
	}
	for (; optind < count; optind++)
		VECTOR_PUSH(arena, options->settings.arguments, vector[optind]);
	return true;
}

/* Blanks part words except within quotes, and `#` starts a comment.  Nothing is expanded. */
static void split_words(struct arena *arena, const char *text, struct string_list *words)
{
	static const char blanks[] = " \t\r\n";
	while (*(text += strspn(text, blanks))) {
		if (*text == '#') {
			text = strchrnul(text, '\n');
			continue;
		}
		struct buffer word = { 0 };
		for (char quote = 0; *text && (quote || !strchr(blanks, *text)); text++) {
			if (quote ? *text == quote : *text == '"' || *text == '\'')
				quote = quote ? 0 : *text;
			else
				buffer_append(&word, text, 1);
		}
		VECTOR_PUSH(arena, *words, buffer_finish(&word, arena));
	}
}

static bool read_rc_file(struct options *options)
{
	const char *folder = getenv("SYSTEMTAP_DIR");
	const char *home = getenv("HOME");
	if (!folder && !home)
		return true;
	const char *path = folder ? arena_printf(options->arena, "%s/rc", folder)
				  : arena_printf(options->arena, "%s/.systemtap/rc", home);
	if (access(path, F_OK) != 0)
		return true;
	const char *why;
	const struct source *file = source_from_path(options->arena, path, &why);
	if (!file)
		return complain("cannot read %s: %s", path, why);

	struct string_list words = { 0 };
	split_words(options->arena, file->text, &words);
	if (!read_words(options, words))
		return complain("that option is in %s", path);
	if (options->settings.arguments.count)
		return complain("%s may hold only options, not '%s'", path,
				options->settings.arguments.items[0]);
	return true;
}

/* The kernel passes all that follows the interpreter on a #! line as one word, a CR included. */
static bool is_from_shebang(struct arena *arena, const char *word, const char *script)
{
	struct stat status;
	if (!strpbrk(word, " \t\r") || stat(script, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	const char *why;
	const struct source *file = source_from_path(arena, script, &why);
	return file && starts_with(file->text, "#!") &&
	       memmem(file->text, strcspn(file->text, "\n"), word, strcspn(word, "\r"));
}

bool read_command_line(struct options *options, int count, char **words)
{
	struct string_list list = { 0 };
	for (int index = 0; index < count; index++) {
		if (!index && count > 1 && (words[0][0] == '-' || words[0][0] == '\r') &&
		    is_from_shebang(options->arena, words[0], words[1]))
			split_words(options->arena, words[0], &list);
		else
			VECTOR_PUSH(options->arena, list, words[index]);
	}
	return read_rc_file(options) && read_words(options, list);
}

static bool check_combinations(const struct options *options)
{
	const struct settings *settings = &options->settings;
	if (options->run.command && settings->target_pid)
		return complain("-c and -x exclude each other");
	const char *problem = check_output_options(&options->run);
	if (problem)
		return complain("%s", problem);
	if (options->remotes.count && (options->run.detach || options->run.rotate_size))
		return complain(
			"-F and -S cannot be used with --remote; use nohup(1) and split(1)");
	if (options->remotes.count && options->last_pass == 4)
		return complain("-p4 cannot be used with --remote; use -r and --sysroot to make a "
				"module for another machine");
	if (settings->suppress_time_limits && !settings->guru)
		return complain("--suppress-time-limits needs guru mode (-g)");
	return true;
}

static bool check_process(const char *option, int pid)
{
	return !pid || kill(pid, 0) == 0 || errno != ESRCH ||
	       complain("%s %d: there is no such process", option, pid);
}

static bool choose_script(struct options *options)
{
	struct string_list *arguments = &options->settings.arguments;
	if (options->task != TASK_SCRIPT || options->subject)
		return true;
	if (options->is_example && !arguments->count) {
		options->task = TASK_LIST_EXAMPLES;
		return true;
	}
	if (!arguments->count)
		return options->needs_no_script ||
		       complain("a script must be specified; try 'stap --help'");
	options->script_name = arguments->items[0];
	arguments->items++;
	arguments->count--;
	arguments->capacity--;
	if (options->is_example)
		options->script_name = find_example(options->arena, options->script_name);
	if (options->script_name && strcmp(options->script_name, "-") != 0)
		options->settings.script_path = options->script_name;
	return options->script_name;
}

/* The first word, expanded as the runtime will; of a command for the shell, the first word that is
 * no assignment. */
static const char *program_of(struct arena *arena, const char *command)
{
	struct string_list words = { 0 };
	wordexp_t expanded;
	const char *simple = arena_copy(arena, command, strcspn(command, "|&;<>\n"));
	if (wordexp(command, &expanded, WRDE_NOCMD) == 0 ||
	    wordexp(simple, &expanded, WRDE_NOCMD) == 0) {
		for (size_t index = 0; index < expanded.we_wordc; index++)
			VECTOR_PUSH(arena, words, arena_string(arena, expanded.we_wordv[index]));
		wordfree(&expanded);
	} else {
		split_words(arena, simple, &words);
	}
	VECTOR_EACH (word, words)
		if ((*word)[strcspn(*word, "=/")] != '=')
			return *word;
	return command;
}

static bool wants_colour(enum when when)
{
	const char *refused = getenv("NO_COLOR");
	const char *palette = getenv("SYSTEMTAP_COLORS");
	const char *terminal = getenv("TERM");
	if (when != WHEN_AUTOMATIC)
		return when == WHEN_ALWAYS;
	return !(refused && refused[0]) && !(palette && !palette[0]) && terminal &&
	       strcmp(terminal, "dumb") != 0 && isatty(STDERR_FILENO);
}

/* Each of SystemTap's runtimes has a size of its own, which scripts rely on. */
static void choose_string_sizes(struct settings *settings)
{
	struct limits *limits = &settings->limits;
	limits->text_size = limits->string_size ? limits->string_size : STRING_SIZE;
	if (!limits->string_size)
		limits->string_size =
			settings->runtime == RUNTIME_BPF ? BPF_RUNTIME_STRING_SIZE : STRING_SIZE;
}

bool complete_options(struct options *options)
{
	struct settings *settings = &options->settings;
	if (!check_combinations(options) || !choose_script(options))
		return false;
	options->run.colour = wants_colour(options->colour);
	if (options->remotes.count)
		return true; /* each host does the rest for itself */

	bool will_run = options->task == TASK_SCRIPT && options->last_pass == PASS_COUNT;
	if (will_run && !check_process("--target-namespaces", settings->namespace_pid))
		return false;
	if (!choose_kernel(options->arena, settings, will_run))
		return false;
	choose_string_sizes(settings);
	settings->stores_module = options->last_pass == 4;
	choose_tapset_folders(options->arena, settings);
	if (!options->shuns_cache)
		settings->cache_folder = default_cache_folder(options->arena);
	if (!settings->module_name)
		settings->module_name = arena_printf(options->arena, "stap_%d", (int)getpid());
	settings->listing = options->task == TASK_LIST || options->task == TASK_LIST_VARIABLES;

	options->run.timing = settings->timing;
	if (options->run.command)
		settings->command = program_of(options->arena, options->run.command);
	settings->shows_local_ids = !settings->stores_module && own_pid_namespace();
	settings->command_needs_shell =
		options->run.command && strpbrk(options->run.command, "|&;<>(){}`$\n");
	options->run.target_pid = settings->target_pid;
	options->run.assignments = settings->assignments;
	options->run.verbosity = options->verbosity[PASS_COUNT - 1];
	return true;
}
