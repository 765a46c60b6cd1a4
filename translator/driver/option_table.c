#include "translator/driver/option_table.h"

#include "translator/architectures/architecture.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
	LONGEST_MODULE_NAME = 200,
};

/* Reads a whole number between the bounds; WHAT names it in the message. */
static bool read_number(const char *text, int base, const char *what, int64_t least, int64_t most,
			int64_t *number)
{
	char *end;
	errno = 0;
	*number = strtoll(text, &end, base);
	if (!errno && end != text && !*end && *number >= least && *number <= most)
		return true;
	if (most >= INT64_MAX / 16)
		return complain("invalid %s '%s': it must be a number, %" PRId64 " or more", what,
				text, least);
	return complain("invalid %s '%s': it must be a number from %" PRId64 " to %" PRId64, what,
			text, least, most);
}

static bool choose_task(struct options *options, enum task task, const char *subject)
{
	if (options->task != TASK_SCRIPT || options->subject)
		return complain("only one of -e, -l, -L, --dump-* and --check-system can be given");
	options->task = task;
	options->subject = subject;
	return true;
}

#define TASK_OPTION(function, task)                                     \
	static bool function(struct options *options, const char *text) \
	{                                                               \
		return choose_task(options, task, text);                \
	}
TASK_OPTION(set_script, TASK_SCRIPT)
TASK_OPTION(ask_list, TASK_LIST)
TASK_OPTION(ask_list_variables, TASK_LIST_VARIABLES)
TASK_OPTION(ask_probe_types, TASK_DUMP_PROBE_TYPES)
TASK_OPTION(ask_aliases, TASK_DUMP_ALIASES)
TASK_OPTION(ask_functions, TASK_DUMP_FUNCTIONS)
TASK_OPTION(ask_type, TASK_DUMP_TYPE)
TASK_OPTION(ask_manual, TASK_WRITE_MANUAL)
TASK_OPTION(ask_reference, TASK_PRINT_REFERENCE)
TASK_OPTION(ask_language_server, TASK_SERVE_LANGUAGE)
TASK_OPTION(ask_system_check, TASK_CHECK_SYSTEM)
TASK_OPTION(ask_index, TASK_WRITE_INDEX)
TASK_OPTION(ask_service, TASK_SERVE_REMOTE)

static bool add_extra_script(struct options *options, const char *text)
{
	VECTOR_PUSH(options->arena, options->extra_scripts, text);
	return true;
}

static bool add_folder(struct options *options, const char *text)
{
	VECTOR_PUSH(options->arena, options->settings.tapset_folders[FOLDER_GIVEN], text);
	return true;
}

static bool add_remote(struct options *options, const char *text)
{
	VECTOR_PUSH(options->arena, options->remotes, text);
	return true;
}

static bool add_assignment(struct options *options, const char *text)
{
	if (!strchr(text, '=') || text[0] == '=')
		return complain("invalid -G '%s': it must be NAME=VALUE", text);
	VECTOR_PUSH(options->arena, options->settings.assignments, text);
	return true;
}

/* TEXT was meant for a C compiler, which also takes 100000UL and 1e6. */
static const char *plain_number(struct arena *arena, const char *text)
{
	char *end;
	double number = strtod(text, &end);
	if (end != text && !end[strspn(end, "uUlL")] && *end)
		return arena_copy(arena, text, (size_t)(end - text));
	bool has_exponent = !*end && strpbrk(text, "eE") && !strpbrk(text, "xX");
	return has_exponent ? arena_printf(arena, "%.0f", number) : text;
}

/* Other names are for SystemTap's C compiler, and mean nothing here. */
static bool define_limit(struct options *options, const char *text)
{
#define AS_LIMIT_ROW(field, name, initial, least, most) \
	{ name, &options->settings.limits.field, least, most },
	const struct {
		const char *name;
		int64_t *value;
		int64_t least, most;
	} limits[] = { LIMITS(AS_LIMIT_ROW) };

	size_t length = strcspn(text, "=");
	const char *name = arena_copy(options->arena, text, length);
	const char *value = text[length] ? plain_number(options->arena, text + length + 1) : "1";
	for (size_t index = 0; index < ARRAY_LENGTH(limits); index++)
		if (strcmp(name, limits[index].name) == 0)
			return read_number(text[length] || limits[index].most == 1 ? value : "", 0,
					   name, limits[index].least, limits[index].most,
					   limits[index].value);
	VECTOR_PUSH(options->arena, options->settings.definitions, text);
	return true;
}

static bool set_command(struct options *options, const char *text)
{
	if (options->run.command)
		return complain("only one -c command can be given");
	if (!text[strspn(text, " \t\n")])
		return complain("the -c command is empty");
	options->run.command = text;
	return true;
}

static bool read_pid(const char *text, int least, int *pid)
{
	int64_t number;
	if (!read_number(text, 10, "process id", least, INT_MAX, &number))
		return false;
	*pid = (int)number;
	return true;
}

/* Wrappers give 0 for no target. */
static bool set_target(struct options *options, const char *text)
{
	return read_pid(text, 0, &options->settings.target_pid);
}

static bool set_cgroup(struct options *options, const char *text)
{
	options->run.cgroup = text;
	options->settings.has_cgroup = true;
	return text[0] || complain("the --cgroup name is empty");
}

static bool set_namespaces(struct options *options, const char *text)
{
	return read_pid(text, 1, &options->settings.namespace_pid);
}

static bool set_duration(struct options *options, const char *text)
{
	char *end;
	double seconds = strtod(text, &end);
	if (end == text || *end || !(seconds >= 1e-9 && seconds < 1e9))
		return complain("invalid -T '%s': it must be a positive number of seconds", text);
	options->run.duration = (uint64_t)(seconds * 1e9);
	return true;
}

static bool set_output(struct options *options, const char *text)
{
	options->run.output_path = text;
	return text[0] || complain("the -o file name is empty");
}

static bool take_rotation(struct options *options, const char *text)
{
	const char *problem = set_rotation(options->arena, &options->run, text);
	return !problem || complain("%s", problem);
}

static bool take_format(struct options *options, const char *text)
{
	const char *problem = set_output_format(options->arena, &options->run, text);
	return !problem || complain("%s", problem);
}

static bool set_ring_size(struct options *options, const char *text)
{
	int64_t size;
	if (!read_number(text, 10, "buffer size", 1, 4095, &size))
		return false;
	options->run.ring_size = (uint64_t)size << 20;
	return true;
}

static bool set_last_pass(struct options *options, const char *text)
{
	int64_t pass;
	if (!read_number(text, 10, "pass number", 1, PASS_COUNT, &pass))
		return false;
	options->last_pass = (unsigned)pass;
	return true;
}

static bool set_module_name(struct options *options, const char *text)
{
	const char *dot = strrchr(text, '.');
	size_t length = dot && (strcmp(dot, ".bo") == 0 || strcmp(dot, ".ko") == 0)
				? (size_t)(dot - text)
				: strlen(text);
	bool is_valid = length && length <= LONGEST_MODULE_NAME && text[0] != '-';
	for (size_t index = 0; index < length; index++)
		is_valid &= isalnum((unsigned char)text[index]) || strchr("_-", text[index]);
	options->settings.module_name = arena_copy(options->arena, text, length);
	return is_valid ||
	       complain("invalid module name '%s': use letters, digits, '_' and '-'", text);
}

static bool add_pass_verbosity(struct options *options, const char *text)
{
	size_t length = strlen(text);
	if (!length || length > PASS_COUNT || strspn(text, "0123456789") != length)
		return complain("invalid --vp '%s': it takes 1 to %d digits", text, PASS_COUNT);
	for (size_t pass = 0; pass < length; pass++)
		options->verbosity[pass] += (unsigned)(text[pass] - '0');
	return true;
}

static bool add_verbosity(struct options *options, const char *text)
{
	(void)text;
	return add_pass_verbosity(options, "11111");
}

static bool read_when(const char *text, const char *option, enum when *choice)
{
	if (!text || strcmp(text, "always") == 0)
		*choice = WHEN_ALWAYS;
	else if (strcmp(text, "never") == 0)
		*choice = WHEN_NEVER;
	else if (strcmp(text, "auto") == 0)
		*choice = WHEN_AUTOMATIC;
	else
		return complain("invalid %s '%s': it must be always, never or auto", option, text);
	return true;
}

static bool set_colour(struct options *options, const char *text)
{
	return read_when(text, "--color", &options->colour);
}

static bool set_prologue_search(struct options *options, const char *text)
{
	enum when when = WHEN_AUTOMATIC;
	bool is_valid = read_when(text, "--prologue-searching", &when);
	options->settings.search_prologues = when == WHEN_ALWAYS;
	return is_valid;
}

static bool set_compatible(struct options *options, const char *text)
{
	options->settings.compatible = text;
	if (!isdigit((unsigned char)text[0]) || text[strspn(text, "0123456789.")])
		return complain("invalid --compatible '%s': it must be a version, such as 4.8",
				text);
	return strverscmp(text, LANGUAGE_LEVEL) <= 0 ||
	       complain("version " LANGUAGE_LEVEL " cannot be compatible with future version %s",
			text);
}

static bool set_release(struct options *options, const char *text)
{
	options->settings.kernel_release = text;
	return text[0] || complain("the -r release is empty");
}

static bool set_sysroot(struct options *options, const char *text)
{
	options->settings.sysroot = text;
	return true;
}

static bool set_runtime(struct options *options, const char *text)
{
	options->settings.runtime =
		!text || strcmp(text, "bpf") == 0 ? RUNTIME_BPF : RUNTIME_KERNEL;
	return options->settings.runtime == RUNTIME_BPF || strcmp(text, "kernel") == 0 ||
	       complain(
		       "--runtime=%s is not supported: every script runs on BPF, user-space probes "
		       "included; leave the option out",
		       text);
}

/* The command of -c inherits the limit.  -1 is none. */
static bool limit_resource(int resource, const char *option, const char *text)
{
	int64_t number;
	struct rlimit limit;
	if (!read_number(text, 0, option, -1, INT64_MAX, &number))
		return false;
	getrlimit(resource, &limit);
	limit.rlim_cur = (rlim_t)number;
	limit.rlim_max = MAX(limit.rlim_max, limit.rlim_cur);
	return setrlimit(resource, &limit) == 0 ||
	       complain("cannot set %s to %s: %s", option, text, strerror(errno));
}

#define RESOURCE_OPTION(name, resource)                                     \
	static bool limit_##name(struct options *options, const char *text) \
	{                                                                   \
		(void)options;                                              \
		return limit_resource(resource, "--rlimit-" #name, text);   \
	}
RESOURCE_OPTION(as, RLIMIT_AS)
RESOURCE_OPTION(cpu, RLIMIT_CPU)
RESOURCE_OPTION(nproc, RLIMIT_NPROC)
RESOURCE_OPTION(stack, RLIMIT_STACK)
RESOURCE_OPTION(fsize, RLIMIT_FSIZE)

static bool add_target_variable(struct options *options, const char *text)
{
	if (!strchr(text, '=') || text[0] == '=')
		return complain("invalid --sysenv '%s': it must be NAME=VALUE", text);
	VECTOR_PUSH(options->arena, options->settings.target_environment, text);
	return true;
}

static bool check_architecture(struct options *options, const char *text)
{
	(void)options;
	return strcmp(text, cpu_name) == 0 ||
	       complain("-a %s is not supported: bpftap translates only for %s; run stap on that "
			"machine",
			text, cpu_name);
}

static const char no_privilege_levels[] =
	"the kernel's capabilities decide what may be traced; see stap --check-system";

static bool check_privilege(struct options *options, const char *text)
{
	(void)options;
	return (text && strcmp(text, "stapdev") == 0) ||
	       complain("--privilege is supported only as stapdev: %s", no_privilege_levels);
}

static bool ask_help(struct options *options, const char *text)
{
	(void)text;
	options->task = TASK_HELP;
	return true;
}

static bool ask_version(struct options *options, const char *text)
{
	(void)text;
	options->task = TASK_VERSION;
	return true;
}

static const char no_dyninst[] = "every script runs on BPF, user-space probes included; leave the "
				 "option out";
static const char no_servers[] = "no compiler is needed, so there are no compile servers; use "
				 "-p4 and stapbpf, or --remote";
static const char no_benchmark[] = "use -t to see what each probe costs";

#define FLAG(field) .flag = offsetof(struct options, field)

/* clang-format off */
const struct option_rule option_rules[] = {
	{ 'e', NULL, "SCRIPT", "run SCRIPT instead of a file", .apply = set_script, .is_local = true },
	{ 'E', NULL, "SCRIPT", "run SCRIPT as well as the main script", .apply = add_extra_script },
	{ 0, "example", NULL, "run the installed example FILE, or list them", FLAG(is_example), .is_local = true },
	{ 'I', NULL, "DIR", "also look for tapsets in DIR", .apply = add_folder, .is_local = true },
	{ 'c', NULL, "COMMAND", "run COMMAND as the target, and stop when it ends", .apply = set_command },
	{ 'x', NULL, "PID", "make process PID the target", .apply = set_target },
	{ 0, "cgroup", "PATH|PID", "see only the tasks of that cgroup, or of the one that PID is in", .apply = set_cgroup },
	{ 'T', NULL, "SECONDS", "stop after SECONDS", .apply = set_duration },
	{ 'G', NULL, "NAME=VALUE", "set a global variable", .apply = add_assignment },
	{ 'D', NULL, "NAME=VALUE", "set a limit, such as MAXSTRINGLEN or MAXMAPENTRIES", .apply = define_limit },
	{ 'o', NULL, "FILE", "write the script's output to FILE", .apply = set_output, .is_local = true },
	{ 0, "format", "NAME", "write results as text, json, flamegraph or pprof", .apply = take_format },
	{ 'S', NULL, "MB[,COUNT]", "start a new -o file every MB megabytes, keeping COUNT", .apply = take_rotation },
	{ 'F', NULL, NULL, "with -o, go into the background and print the process id", FLAG(run.detach) },
	{ 's', NULL, "MB", "give each CPU an output buffer of MB megabytes", .apply = set_ring_size },
	{ 't', NULL, NULL, "report each probe's hits and cost", FLAG(settings.timing) },
	{ 'g', NULL, NULL, "guru mode: allow scripts that change what they trace", FLAG(settings.guru) },
	{ 'l', NULL, "POINT", "list the matching probe points", .apply = ask_list },
	{ 'L', NULL, "POINT", "list them with their variables", .apply = ask_list_variables },
	{ 0, "dump-probe-types", NULL, "list the kinds of probe point", .apply = ask_probe_types },
	{ 0, "dump-probe-aliases", NULL, "list the tapsets' probe aliases", .apply = ask_aliases },
	{ 0, "dump-functions", NULL, "list the tapsets' functions", .apply = ask_functions },
	{ 0, "dump-type", "TYPE", "print the members of a type of the target or the kernel", .apply = ask_type },
	{ 0, "write-manual", "DIR", "write manual pages for the tapsets named, or the library", .apply = ask_manual },
	{ 0, "print-reference", NULL, "print the same as Markdown", .apply = ask_reference },
	{ 0, "language-server", NULL, "serve an editor on standard input and output", .apply = ask_language_server },
	{ 0, "check-system", NULL, "report what this kernel and user can trace", .apply = ask_system_check },
	{ 'p', NULL, "PASS", "stop after 1 parse, 2 elaborate, 3 translate, 4 module", .apply = set_last_pass },
	{ 'm', NULL, "NAME", "name the module; -p4 writes NAME.bo", .apply = set_module_name },
	{ 'r', NULL, "RELEASE", "translate for that kernel release, or kernel build tree", .apply = set_release },
	{ 0, "sysroot", "DIR", "take kernel and programs from under DIR", .apply = set_sysroot },
	{ 0, "sysenv", "NAME=VALUE", "find them by that PATH or LD_LIBRARY_PATH", .apply = add_target_variable },
	{ 0, "remote", "[ssh://]HOST", "run on HOST; may be repeated", .apply = add_remote, .is_local = true },
	{ 0, "remote-prefix", NULL, "start each line with its host's number", FLAG(prefix_remotes), .is_local = true },
	{ 0, "target-namespaces", "PID", "make ns_pid() and its kin use PID's namespaces", .apply = set_namespaces },
	{ 0, "skip-badvars", NULL, "read unavailable $variables as 0", FLAG(settings.skip_bad_variables) },
	{ 0, "suppress-handler-errors", NULL, "count run-time errors, and carry on", FLAG(settings.suppress_handler_errors) },
	{ 0, "suppress-time-limits", NULL, "with -g, lift MAXACTION", FLAG(settings.suppress_time_limits) },
	{ 0, "no-global-var-display", NULL, "do not print unread globals at the end", FLAG(settings.hide_unread_globals) },
	{ 'P', NULL, NULL, "probe user functions after their prologue", FLAG(settings.search_prologues) },
	{ 0, "prologue-searching", "[WHEN]", "the same: always, never or auto", .apply = set_prologue_search },
	{ 0, "compatible", "VERSION", "set systemtap_v, the language level", .apply = set_compatible },
	{ 0, "runtime", "NAME", "what the script was written for: kernel, or bpf for short strings", .apply = set_runtime },
	{ 0, "bpf", .apply = set_runtime },
	{ 0, "disable-cache", NULL, "keep no index of large tapset folders", FLAG(shuns_cache) },
	{ 0, "poison-cache", FLAG(shuns_cache) },
	{ 0, "rlimit-as", "BYTES", "limit the memory of stap and its command", .apply = limit_as },
	{ 0, "rlimit-cpu", "SECONDS", "limit their processor time", .apply = limit_cpu },
	{ 0, "rlimit-fsize", "BYTES", "limit the size of the files that they write", .apply = limit_fsize },
	{ 0, "rlimit-nproc", "COUNT", "limit the user's processes", .apply = limit_nproc },
	{ 0, "rlimit-stack", "BYTES", "limit their stacks", .apply = limit_stack },
	{ 0, "semantic-keep-going", NULL, "list semantic errors again, for a program to read", FLAG(catalogues_errors) },
	{ 'u', NULL, NULL, "check unused code too", FLAG(settings.unoptimized) },
	{ 'w', NULL, NULL, "hide warnings", FLAG(run.hide_warnings) },
	{ 'W', NULL, NULL, "treat warnings as errors", FLAG(warnings_are_errors) },
	{ 'v', "verbose", NULL, "report each pass; may be repeated", .apply = add_verbosity },
	{ 0, "vp", "DIGITS", "add to the verbosity of each pass in turn", .apply = add_pass_verbosity },
	{ 0, "color", "[WHEN]", "colour messages: always, never or auto", .apply = set_colour },
	{ 0, "colour", "[WHEN]", .apply = set_colour },
	{ 'V', "version", NULL, "print the version", .apply = ask_version },
	{ 'h', "help", NULL, "print this summary", .apply = ask_help },

	/* For the build, and for the far end of --remote. */
	{ 0, "write-tapset-index", "FILE", .apply = ask_index },
	{ 0, "serve-remote", .apply = ask_service },

	/* Accepted as far as they ask for what bpftap does anyway. */
	{ 'a', NULL, "ARCHITECTURE", .apply = check_architecture },
	{ 0, "privilege", "[LEVEL]", .apply = check_privilege },
	{ 0, "clean-cache", FLAG(needs_no_script) },
	{ .letter = 'd', .argument = "MODULE" },
	{ .name = "ldd" },
	{ .name = "all-modules" },
	{ .letter = 'k' },
	{ .letter = 'q' },
	{ .letter = 'B', .argument = "NAME=VALUE" },
	{ .letter = 'R', .argument = "DIR" },
	{ .name = "modinfo", .argument = "NAME=VALUE" },
	{ .name = "check-version" },
	{ .name = "save-uprobes" },
	{ .name = "tmpdir", .argument = "DIR" },
	{ .name = "debug" },
	{ .name = "download-debuginfo", .argument = "[WHEN]" },
	{ .name = "sign-module", .argument = "[KEY]" },
	{ .name = "use-server-on-error", .argument = "[WHEN]" },

	{ 0, "dyninst", .refusal = no_dyninst },
	{ 'b', .refusal = "output from all CPUs is merged in order; use -o, and -s for larger buffers" },
	{ 'i', "interactive", .refusal = "there is no interactive mode; try scripts with -e, and explore with -L" },
	{ 0, "monitor", "[SECONDS]", .refusal = "print from a timer probe instead, or use -t" },
	{ 0, "use-server", "[SERVER]", .refusal = no_servers },
	{ 0, "use-http-server", "[SERVER]", .refusal = no_servers },
	{ 0, "list-servers", "[SERVERS]", .refusal = no_servers },
	{ 0, "trust-servers", "[TRUST]", .refusal = no_servers },
	{ 0, "client-options", .refusal = no_servers },
	{ 0, "benchmark-sdt", .refusal = no_benchmark },
	{ 0, "benchmark-sdt-loops", "[COUNT]", .refusal = no_benchmark },
	{ 0, "benchmark-sdt-threads", "[COUNT]", .refusal = no_benchmark },
	{ 0, "unprivileged", .refusal = no_privilege_levels },
	{ 0, "build-as", "[USER]", .refusal = "run stap -p4 as that user, then stapbpf as root" },
};
/* clang-format on */

const size_t option_rule_count = ARRAY_LENGTH(option_rules);
