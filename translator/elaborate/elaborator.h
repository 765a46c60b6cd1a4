/* elaborator.h - what the steps of elaboration share.
 *
 *   points     probe points become sites, through aliases and wildcards
 *   handlers   each site gets its own copy of the prologues, body and epilogues
 *   expand     names are bound, constants folded, target expressions lowered
 *   prune      what has no effect is removed
 *   infer      types
 *   check      the remaining rules; types and formats are written into the tree
 *
 * The first three repeat while they pull in library files.  Expansion reports next to nothing: what
 * it cannot resolve becomes an EXPRESSION_UNRESOLVED, which is an error if it survives pruning. */
#ifndef BPFTAP_ELABORATOR_H
#define BPFTAP_ELABORATOR_H
#include "translator/analysis/plan.h"
#include "translator/providers/provider.h"

/* A class of things that must have one type: a union-find node. */
struct type_slot {
	struct type_slot *same;
	enum value_type type;
	const struct location *origin; /* where the type was first inferred */
};

/* What a number points to in the traced program, as far as its sources agree. */
struct pointee {
	struct debug_type *type; /* NULL while unknown */
	enum address_space space;
	const char
		*headers; /* those that a @cast named, which may each define a type their own way */
	bool conflicts;
	/* A variable or result may be given other types further on, so one that it has learnt in a
	 * round of expansion counts only from the next. */
	bool is_stored;
	unsigned round;
	VECTOR(struct pointee *) followers;
};

struct unit_list {
	VECTOR_FIELDS(struct unit *);
};

/* A script file, as the names in it see the others. */
struct scope {
	const struct script_file *file;
	bool is_included; /* its own probes are part of the script */
	bool has_aliases_entered;
	struct table globals;   /* its own, by name */
	struct table functions; /* its own, by name: struct function_list */
	struct table calls;     /* the meaning of each name and arity called from it */
};

struct variable_facts {
	struct scope *scope; /* of a global that a file declares */
	struct pointee pointee;
	/* As the script is written, before any code is removed.  `x++;` only writes. */
	bool is_read, is_written;

	bool is_needed;
	struct unit_list writers; /* of a global that is not needed yet */
	bool is_listed;           /* in `globals` or its unit's `locals` */

	struct type_slot value, *keys;
	const struct location *first_use; /* that showed how many keys it has */
	bool is_untyped;                  /* nothing showed its type, so it is taken for a number */

	struct saved_value *saved; /* it stands for an @entry */
};

struct function_facts {
	struct unit *unit;
	struct scope *scope;
	struct pointee pointee;
	struct type_slot result;
};

/* A handler or a function, with a body of its own. */
struct unit {
	struct handler *handler;
	struct function *function;
	struct statement *body;
	/* The place in the user's script that first led here, if any. */
	const struct location *origin;
	struct table names; /* its parameters and locals */
	struct variable_list locals;
	struct statement_list
		unreached; /* of the script's own, as written: they still give types */

	/* The handler whose site it sees: itself, or the caller of a function that mentions target
	 * variables, which is copied for each handler.  NULL for other functions. */
	struct unit *host;
	struct debug_module *module; /* of a function that is copied for each probed module */
	const struct probe *probe;
	struct statement *guard; /* the provider's, or NULL */
	struct unit *entry;      /* the handler that evaluates its @entry expressions */
	VECTOR(struct saved_value *) saved;

	struct unit_list callers;
	bool has_effects; /* on something that is needed */
	bool is_live, is_queued;
	const void *visitor; /* the last search of the call graph that came by */
};

/* One step on the way from a probe down to a site. */
struct alias_use {
	const struct probe *alias;       /* NULL for the probe itself */
	const struct probe_point *point; /* the one of its points that was followed */
	const struct alias_use *outer;
};

struct point_match {
	struct site *site;
	const char *written; /* the name under which the script reached it */
	const struct alias_use *innermost;
};

struct match_list {
	VECTOR_FIELDS(struct point_match);
};

struct elaborator {
	struct translation *translation;
	struct arena *arena;
	struct diagnostics *diagnostics;
	const struct settings *settings;

	struct table scopes;           /* by source */
	VECTOR(struct scope *) files;  /* those included, the user's first */
	struct table script_globals;   /* the user's, unless private */
	struct table *indexed_names;   /* what the user indexes; NULL until it is asked for */
	struct table library_globals;  /* answers so far */
	struct table overloads;        /* by their definitions */
	struct table instances;        /* by overloads, host and module */
	struct table pointees;         /* of the expressions that `->` is waiting on */
	struct point_node *point_tree; /* of patterns and alias names */
	struct table alias_heads;      /* first components that the library has been asked for */

	struct unit_list units, handlers;
	struct unit_list unexpanded, unmarked;
	size_t files_resolved, units_scanned;
	unsigned round;
	bool is_hasty;   /* after many rounds, a pointee counts as soon as it is learnt */
	bool has_learnt; /* a pointee, in this round */

	size_t expansion_steps, site_count, node_count; /* held against the limits */
	bool is_too_large;
	bool checks_unused_code; /* which need not show its types, nor name whole probe points */
	unsigned suggestions;
};

static inline struct builder builder_at(const struct elaborator *elaborator,
					const struct location *location)
{
	return (struct builder){ elaborator->arena, location };
}

static inline struct expression *operand(const struct expression *expression, size_t index)
{
	return expression->operands.items[index];
}

static inline bool names_variable(const struct expression *expression)
{
	return expression->kind == EXPRESSION_VARIABLE || expression->kind == EXPRESSION_ELEMENT ||
	       expression->kind == EXPRESSION_IN;
}

static inline bool is_comparison(enum operation operation)
{
	return operation >= OPERATOR_EQUAL && operation <= OPERATOR_GREATER_EQUAL;
}

/* Whether it changes its first operand. */
static inline bool is_update(const struct expression *expression)
{
	return expression->kind == EXPRESSION_ASSIGN ||
	       expression->kind == EXPRESSION_PRE_INCREMENT ||
	       expression->kind == EXPRESSION_POST_INCREMENT;
}

/* A search for similar names goes through all names, so only the first few mistakes get one. */
static inline bool may_suggest(struct elaborator *elaborator)
{
	return elaborator->suggestions++ < 200;
}

void elaborator_start(struct elaborator *elaborator, struct translation *translation);
/* Whether -G gives the global NAME a value. */
bool is_set_by_option(const struct settings *settings, const char *name);
#endif
