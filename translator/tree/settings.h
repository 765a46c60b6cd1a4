/* settings.h - what the command line asks of a translation. */
#ifndef BPFTAP_SETTINGS_H
#define BPFTAP_SETTINGS_H
#include "common/base/vector.h"

#include <stdbool.h>

/* The -D limits: X(field, name, default, least, most).  A default below the least is worked out
 * later. */
#define LIMITS(X)                                                            \
	X(string_size, "MAXSTRINGLEN", 0, 2, 65536)                          \
	X(map_entries, "MAXMAPENTRIES", 2048, 1, 1 << 30)                    \
	X(actions, "MAXACTION", 1000, 1, INT64_MAX / 16)                     \
	X(interruptible_actions, "MAXACTION_INTERRUPTIBLE", 0, 1, INT64_MAX) \
	X(is_interruptible, "INTERRUPTIBLE", 1, 0, 1)                        \
	X(nesting, "MAXNESTING", 0, 1, 100000)                               \
	X(backtrace, "MAXBACKTRACE", 127, 1, 16384)                          \
	X(errors, "MAXERRORS", 0, 0, INT64_MAX)                              \
	X(memory, "STP_MAXMEMORY", 0, 0, INT64_MAX >> 10)                    \
	X(skipped, "MAXSKIPPED", 100, 0, INT64_MAX)

#define AS_LIMIT_FIELD(field, name, initial, least, most) int64_t field;
struct limits {
	LIMITS(AS_LIMIT_FIELD)
	int64_t text_size; /* of strings inside a handler; string_size is that of stored ones */
};

enum folder_role {
	FOLDER_BUILT_IN, /* searched to any depth */
	FOLDER_SYSTEM,   /* may hold SystemTap's own library, so built-in names hide its names */
	FOLDER_GIVEN,    /* -I */
	FOLDER_ROLE_COUNT
};

/* Which of SystemTap's runtimes the script was written for. */
enum runtime {
	RUNTIME_UNNAMED,
	RUNTIME_KERNEL,
	RUNTIME_BPF
};

struct settings {
	struct string_list tapset_folders[FOLDER_ROLE_COUNT]; /* in search order */
	const char *tapset_index; /* the stored index of the built-in folders, or NULL */
	const char *cache_folder; /* for the indexes of other large folders, or NULL */
	const char *script_path;  /* NULL unless the script is a file */

	enum runtime runtime;
	struct limits limits;
	struct string_list arguments;   /* $1 and on */
	struct string_list assignments; /* -G name=value, which the runtime carries out */
	struct string_list definitions; /* each -D that is no limit, for embedded C */
	const char *module_name;

	const char *command; /* the program that -c runs, as typed; or NULL */
	bool command_needs_shell;
	bool shows_local_ids; /* the script runs here, in a pid namespace */
	int target_pid;       /* -x, or 0 */
	bool has_cgroup;      /* --cgroup */
	int namespace_pid;    /* --target-namespaces, or 0 */

	int remote_id;          /* this host's place among the --remote options, or -1 */
	const char *remote_uri; /* that option, or "" */

	const char *kernel_release; /* of the kernel to translate for */
	const char *kernel_tree;    /* its build tree, from -r /DIR; or NULL */
	bool for_other_kernel;      /* it is not the running one, so nothing may be probed for */
	const char *sysroot;        /* "" by default */
	struct string_list target_environment; /* --sysenv NAME=VALUE */
	const char *compatible;                /* the language level: systemtap_v */

	unsigned verbosity; /* of the current pass */
	bool guru;
	bool stores_module; /* whoever runs it later may set its globals to anything */
	bool unoptimized;   /* -u: unused code is checked too, before it is removed */
	bool listing;       /* -l or -L */
	bool skip_bad_variables;
	bool suppress_handler_errors;
	bool suppress_time_limits;
	bool hide_unread_globals;
	bool search_prologues;
	bool timing; /* -t */
};

/* What --sysenv gives NAME, or NULL. */
const char *target_variable(const struct settings *settings, const char *name);

/* Whether --compatible asks for the language as it was before VERSION. */
bool is_before(const struct settings *settings, const char *version);
#endif
