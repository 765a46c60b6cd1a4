/* translation.h - one script on its way to a module, and the passes that take it there.
 * Each pass reports through `diagnostics` and carries on; the driver stops after one that erred. */
#ifndef BPFTAP_TRANSLATION_H
#define BPFTAP_TRANSLATION_H
#include "translator/tree/session.h"
#include "translator/tree/settings.h"
#include "translator/tree/tree.h"

/* One probe at one site: the alias prologues, body and epilogues as a single statement, which also
 * tests the probe's condition and the site's guard. */
struct handler {
	const struct location *location;
	struct site *site;
	struct statement *body;
	struct variable_list locals;
	const struct probe *probe; /* the one that it comes from, or NULL */
	struct handler_plan *plan; /* placed */
};

enum variable_role {
	ROLE_PARAMETER,
	ROLE_LOCAL,
	ROLE_RESULT,
	ROLE_OTHER
};
struct visible_variable {
	const char *name; /* with its `$` */
	enum variable_role role;
	const char *type_name;
};
struct visible_list {
	VECTOR_FIELDS(struct visible_variable);
};

struct translation {
	struct session *session;
	struct arena *arena;
	struct diagnostics *diagnostics;
	struct settings *settings;
	const struct provider *const *providers; /* ends with NULL */
	struct string_list provided_names;       /* the first components of their patterns */
	struct module *module; /* exists from the start, so that any pass may add assumptions */

	/* Parsed. */
	struct library *library;
	VECTOR(struct script_file *) scripts; /* the user's: the script, and each -E */

	/* Elaborated: only what is in use, fully typed, with every name resolved. */
	struct variable_list globals;
	VECTOR(struct function *) functions; /* every member of every overload chain */
	VECTOR(struct handler *) handlers;   /* in source order */
	bool target_is_alone;                /* it is known to have no descendants, now or later */
	bool has_late_texts; /* hidden handlers read the strings that were not resident */

	struct plan *plan; /* placed */

	struct table states; /* see TRANSLATION_STATE */
};

/* Pass 1: adds SOURCE to `scripts`.  The first call opens the library. */
void parse_script(struct translation *translation, const struct source *source);
void print_parsed(const struct translation *translation, FILE *stream);

/* Pass 2. */
void elaborate(struct translation *translation);
void print_elaborated(const struct translation *translation, FILE *stream);

/* Instead of pass 2: checks the functions and aliases too that nothing uses, and makes nothing. */
void check_unused_code(struct translation *translation);

/* Instead of pass 2, for -l and -L: what the points of the script's probes match, sorted. */
struct listed_point {
	const char *name;
	struct visible_list variables; /* those of aliases lack a `$` */
};
struct listed_points {
	VECTOR_FIELDS(struct listed_point);
};
struct listed_points list_probe_points(struct translation *translation, bool with_variables);

/* Drops from COMMON what OTHERS lacks, or has with another type. */
void keep_common_variables(struct visible_list *common, const struct visible_list *others);

/* Pass 3: decides where each handler runs and how globals are shared, then fills in `module`.
 * DUMP, unless NULL, gets the plan, the IR and the instructions. */
void place(struct translation *translation);
void print_plan(const struct translation *translation, FILE *stream);
void generate(struct translation *translation, FILE *dump);
#endif
