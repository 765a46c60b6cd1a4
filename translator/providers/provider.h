/* provider.h - a family of probe points.
 * A provider turns a probe point into sites, and says what a handler can see at each.  No other
 * code asks what kind a probe is. */
#ifndef BPFTAP_PROVIDER_H
#define BPFTAP_PROVIDER_H
#include "translator/debuginfo/type.h"
#include "translator/tree/site.h"

/* An alias offers the script `$name` by assigning the local of this prefix and that name. */
#define OFFERED_PREFIX "__offered_"

struct resolution {
	struct translation *translation;
	/* Its component names are exactly those of `pattern`: elaboration has matched wildcards. */
	const struct probe_point *point;
	const char *pattern;
	struct site_list sites;
	struct probe *alias; /* instead of sites: the point means what this alias does */

	/* With no sites: why, and what to do instead.  Elaboration reports them, unless the point
	 * is optional and not `malformed`. */
	const char *why, *hint;
	bool malformed;
};

/* All but `patterns` and `resolve` may be NULL.  Expressions that a provider builds may call tapset
 * functions by name; elaboration resolves and types them like the rest of the handler. */
struct provider {
	/* Such as "kernel.function(string).return.maxactive(number)"; the list ends with NULL.
	 * A component `*` takes any name, wildcards included. */
	const char *const *patterns;
	void (*resolve)(struct resolution *resolution);

	/* NAME has its `$`.  Elaboration builds $$vars, $$parms, $$locals and $$return from
	 * list_variables if they are missing here. */
	enum lookup (*find_variable)(struct site_query query, const char *name,
				     struct target_value *value, const char **why);
	struct visible_list (*list_variables)(struct site_query query);
	bool shows_dollars; /* in those lists */

	/* Returns $$parms in a form that differs between sites only in its literals; or NULL. */
	struct expression *(*describe_parameters)(struct site_query query);

	/* Is shown every `$name` of the handler, before it is asked for any. */
	void (*survey_variables)(struct site_query query, struct expression_list uses);

	/* Returns what `NAME operation= VALUE` does, or NULL if NAME cannot be written so. */
	struct expression *(*assign_variable)(struct site_query query, const char *name,
					      enum operation operation, struct expression *value);

	/* For a handler that assigns $return: a site at the function's entry, with
	 * VERDICT_OVERRIDE. Returns NULL, and sets *WHY, if the kernel has none. */
	struct site *(*injecting_site)(struct site_query query, const char **why);

	/* The default for @cast and @var.  Without it, that is the kernel. */
	struct debug_module *(*module_of)(struct site_query query, const char **why);

	/* Returns a condition for the handler to run at all, or NULL. */
	struct expression *(*guard)(struct site_query query);

	/* Returns the number to compare site->selector with.  Intrinsics and operators only.  If
	 * it is `a | b`, then a is even, and b is 0 or 1 and the costlier. */
	struct expression *(*select)(struct site_query query);

	/* For @entry: the matching entry site, or NULL if this is no return site. */
	struct site *(*entry_site)(struct site_query query);

	/* Returns a number that is the same at a call's entry and return, and differs between the
	 * unfinished calls of one thread.  Without it, those cannot nest. */
	struct expression *(*call_identity)(struct site_query query);

	/* Runs once, last in elaboration.  It may add handlers and globals, fully typed. */
	void (*finish)(struct translation *translation);
};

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

#endif
