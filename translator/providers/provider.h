/* provider.h - a family of probe points.
 * A provider turns a probe point into sites, and says what a handler can see at each.  No other
 * code asks what kind a probe is: what differs between kinds is data in the site and its context.
 */
#ifndef BPFTAP_PROVIDER_H
#define BPFTAP_PROVIDER_H
#include "translator/debuginfo/type.h"

/* What a handler is called with.  Sites of a kind share one constant. */
struct probe_context {
	enum bpf_prog_type program_type; /* BPF_PROG_TYPE_UNSPEC for the interpreter */

	/* Where the struct pt_regs is. */
	enum {
		REGISTERS_NONE,
		REGISTERS_IN_CONTEXT,
		REGISTERS_BEHIND_FIRST_WORD,
		REGISTERS_OF_TASK /* those that the current task entered the kernel with */
	} registers;
	enum {
		ARGUMENTS_NONE,
		ARGUMENTS_OF_CALL,
		ARGUMENTS_OF_SYSCALL,
		ARGUMENTS_IN_WORDS
	} arguments;
	/* The word after the last argument of a trampoline; the second for sys_exit. */
	enum {
		RESULT_NONE,
		RESULT_IN_REGISTER,
		RESULT_IN_LAST_WORD
	} result;

	bool can_sleep;      /* the kernel also takes a sleepable program here */
	bool has_cookie;     /* so one program can serve many sites */
	bool in_user_space;  /* the registers and stacked arguments are the user program's */
	bool is_synchronous; /* only the current task's own code sets it off, never an interrupt */
	bool runs_alone;     /* begin, end and error: no other handler runs meanwhile */
};

/* What tapsets read with __builtin_site_text() and __builtin_site_number().  Elaboration adds
 * "point" and "written", for pp() and pn().  Providers add what applies of "function", "module",
 * "address", "type" (as probe_type() gives it), "is_return", "is_entry" (at a function's first
 * instruction), "is_syscall" and "is_user". */
struct site_property {
	const char *name;
	const char *text;
	int64_t number;
};

enum {
	EVERY_SELECTOR = -1
};

struct site {
	const struct provider *provider;
	const struct probe_context *context;
	const char *point; /* fully resolved, as pp() and -l give it */

	/* The event: all but `program`, `cookie` and `point`; unused strings may be NULL.  Handlers
	 * at equal events become one program, and run in source order. */
	struct module_attachment event;

	/* With provider->select, the handler runs only when that gives this number, from 0 to 4095;
	 * or always, for EVERY_SELECTOR. */
	int selector;
	unsigned context_words; /* how many a tracepoint or trampoline passes */
	bool confined;          /* with -c or -x, only the target and its descendants count */
	bool keeps_arguments;   /* a return site that still has the arguments of its entry */
	bool ends_run;          /* oneshot: exit() follows the body */

	/* Takes over if the handler reads the current task, which the interpreter cannot see. */
	struct site *in_kernel;
	/* Takes over if the handler asks for the registers or the kernel's stack. */
	struct site *with_registers;

	VECTOR(struct site_property) properties;
	void *details; /* the provider's own */
};

struct site_list {
	VECTOR_FIELDS(struct site *);
};

struct resolution {
	struct translation *translation;
	/* Its component names are exactly those of `pattern`: elaboration has matched wildcards. */
	const struct probe_point *point;
	const char *pattern;
	struct site_list sites;

	/* With no sites: why, and what to do instead.  Elaboration reports them, unless the point
	 * is optional and not `malformed`. */
	const char *why, *hint;
	bool malformed;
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

enum lookup {
	LOOKUP_FOUND,
	LOOKUP_MISSING,  /* elaboration suggests the names from list_variables */
	LOOKUP_FAILED,   /* it exists but cannot be had; *why says why */
	LOOKUP_AT_ENTRY, /* a parameter in a return probe: read it at the entry site */
};

/* A site, for the questions that elaboration asks while it translates the handler. */
struct site_query {
	struct translation *translation;
	struct site *site;
	struct builder builder;
};

/* All but `patterns` and `resolve` may be NULL.  Expressions that a provider builds may call tapset
 * functions by name; elaboration resolves and types them like the rest of the handler. */
struct provider {
	/* Such as "kernel.function(string).return.maxactive(number)"; the list ends with NULL. */
	const char *const *patterns;
	void (*resolve)(struct resolution *resolution);

	/* NAME has its `$`.  Elaboration builds $$vars, $$parms, $$locals and $$return from
	 * list_variables if they are missing here. */
	enum lookup (*find_variable)(struct site_query query, const char *name,
				     struct target_value *value, const char **why);
	struct visible_list (*list_variables)(struct site_query query);

	/* Returns what `NAME operation= VALUE` does, or NULL if NAME cannot be written so. */
	struct expression *(*assign_variable)(struct site_query query, const char *name,
					      enum operation operation, struct expression *value);

	/* The default for @cast and @var.  Without it, that is the kernel. */
	struct debug_module *(*module_of)(struct site_query query, const char **why);

	/* Returns a condition for the handler to run at all, or NULL. */
	struct expression *(*guard)(struct site_query query);

	/* Returns the number to compare site->selector with.  Intrinsics and operators only. */
	struct expression *(*select)(struct site_query query);

	/* For @entry: the matching entry site, or NULL if this is no return site. */
	struct site *(*entry_site)(struct site_query query);

	/* Returns a number that is the same at a call's entry and return, and differs between the
	 * unfinished calls of one thread.  Without it, those cannot nest. */
	struct expression *(*call_identity)(struct site_query query);

	/* Runs once, last in elaboration.  It may add handlers and globals, fully typed. */
	void (*finish)(struct translation *translation);
};

/* Ends with NULL. */
extern const struct provider *const providers[];

/* Adds a site to the resolution, with EVERY_SELECTOR and nothing else set. */
struct site *resolution_add_site(struct resolution *resolution, const struct provider *provider,
				 const struct probe_context *context, const char *point);

/* Returns the component called NAME, or NULL. */
const struct point_component *point_component_named(const struct probe_point *point,
						    const char *name);

/* The argument of the component called NAME, or FALLBACK if there is no such argument. */
int64_t point_number(const struct probe_point *point, const char *name, int64_t fallback);
const char *point_text(const struct probe_point *point, const char *name, const char *fallback);

/* The components as a script spells them. */
const char *point_spelling(struct arena *arena, const struct probe_point *point);

/* Both set `why`; refusing also marks the point as malformed. */
void resolution_explain(struct resolution *resolution, const char *format, ...) PRINTF_LIKE(2, 3);
void resolution_refuse(struct resolution *resolution, const char *format, ...) PRINTF_LIKE(2, 3);

/* The copy has properties of its own, and is in no resolution. */
struct site *site_copy(struct arena *arena, const struct site *site);

/* Setting a property again replaces it. */
void site_set_text(struct arena *arena, struct site *site, const char *name, const char *text);
void site_set_number(struct arena *arena, struct site *site, const char *name, int64_t number);
const struct site_property *site_property_named(const struct site *site, const char *name);
#endif
