/* tree.h - the script as a tree, from the parser through to the code generator.
 * Nodes live in the translation's arena.  The parser fills in the syntax; fields marked
 * "elaborated" or "placed" are set by those passes.  No node has two parents. */
#ifndef BPFTAP_TREE_H
#define BPFTAP_TREE_H
#include "common/base/diagnostics.h"
#include "common/module/module.h"

enum value_type {
	TYPE_UNKNOWN,
	TYPE_VOID,
	TYPE_LONG,
	TYPE_STRING,
	TYPE_STATISTIC
};

#define OPERATORS(X)                  \
	X(NONE, "")                   \
	X(ADD, "+")                   \
	X(SUBTRACT, "-")              \
	X(MULTIPLY, "*")              \
	X(DIVIDE, "/")                \
	X(MODULO, "%")                \
	X(SHIFT_LEFT, "<<")           \
	X(SHIFT_RIGHT, ">>")          \
	X(SHIFT_RIGHT_LOGICAL, ">>>") \
	X(BIT_AND, "&")               \
	X(BIT_OR, "|")                \
	X(BIT_XOR, "^")               \
	X(AND, "&&")                  \
	X(OR, "||")                   \
	X(EQUAL, "==")                \
	X(NOT_EQUAL, "!=")            \
	X(LESS, "<")                  \
	X(LESS_EQUAL, "<=")           \
	X(GREATER, ">")               \
	X(GREATER_EQUAL, ">=")        \
	X(CONCATENATE, ".")           \
	X(NOT, "!")                   \
	X(COMPLEMENT, "~")            \
	X(ACCUMULATE, "<<<")

#define AS_OPERATOR(tag, spelling) OPERATOR_##tag,
enum operation {
	OPERATORS(AS_OPERATOR)
};

#define EXTRACTORS(X)            \
	X(COUNT, "@count")       \
	X(SUM, "@sum")           \
	X(MINIMUM, "@min")       \
	X(MAXIMUM, "@max")       \
	X(AVERAGE, "@avg")       \
	X(VARIANCE, "@variance") \
	X(PERCENTILE, "@percentile") /* elaboration replaces it */

#define AS_EXTRACTOR(tag, spelling) EXTRACT_##tag,
enum extractor {
	EXTRACTORS(AS_EXTRACTOR)
};

/* Each comment lists the fields in use; [a, b] are the operands. */
enum expression_kind {
	EXPRESSION_NUMBER,      /* number */
	EXPRESSION_STRING,      /* text, with escapes decoded */
	EXPRESSION_VARIABLE,    /* text, variable */
	EXPRESSION_ELEMENT,     /* text, variable, [keys...] */
	EXPRESSION_IN,          /* text, variable, [keys...] */
	EXPRESSION_WILDCARD,    /* `*` as a key of `in`, delete or a slice */
	EXPRESSION_UNARY,       /* operation, [value] */
	EXPRESSION_BINARY,      /* operation, [left, right] */
	EXPRESSION_CONDITIONAL, /* [condition, then, else] */
	EXPRESSION_ASSIGN,      /* operation (NONE for `=`, ACCUMULATE for `<<<`), [place, value] */
	EXPRESSION_PRE_INCREMENT,  /* operation (ADD or SUBTRACT), [place] */
	EXPRESSION_POST_INCREMENT, /* likewise */
	EXPRESSION_MATCH,     /* operation (EQUAL or NOT_EQUAL), text: the pattern, [subject] */
	EXPRESSION_CALL,      /* text, function, [arguments...] */
	EXPRESSION_PRINT,     /* print, text: the format, [arguments...] or [histogram] */
	EXPRESSION_EXTRACT,   /* extractor, number: the shift or -1,
			       * [variable or element, and for a percentile its part and perhaps the
			       * whole] */
	EXPRESSION_HISTOGRAM, /* shape, [variable or element] */
	EXPRESSION_BUCKET,    /* [histogram, index] */

	/* Elaboration replaces all of these. */
	EXPRESSION_TARGET,  /* text: "$name" or "$$name", without any pretty-printing suffix */
	EXPRESSION_MEMBER,  /* text, [value]: value->text */
	EXPRESSION_INDEX,   /* [value, index], where the value is no plain array name */
	EXPRESSION_ADDRESS, /* [value] */
	EXPRESSION_PRETTY,  /* number: how many `$` followed, or 0 for @enumname, [value] */
	EXPRESSION_CAST,    /* text: the type, where, [value] */
	EXPRESSION_TARGET_GLOBAL, /* @var: text, where */
	EXPRESSION_DEFINED,       /* [value] */
	EXPRESSION_ENTRY,         /* [value] */
	EXPRESSION_PERF,          /* text: the counter */
	EXPRESSION_PROBEWRITE,    /* text: the variable */
	EXPRESSION_CONSTANT,      /* @const and @enum: text */
	EXPRESSION_EMBEDDED,      /* %{ text %} */
	EXPRESSION_RAW_ACCESS,    /* text: "@kderef", "@uderef", "@kregister" or "@uregister";
				   * number: the size or DWARF register; [address] or [] */

	/* Only later passes make these. */
	EXPRESSION_INTRINSIC,  /* intrinsic, number: placement's own, [arguments...] */
	EXPRESSION_SITE_VALUE, /* placed: [one literal for each row of the program's site table] */

	/* Elaboration's own: an error that is reported only if the code around it is in use. */
	EXPRESSION_UNRESOLVED, /* text: the message, where: a hint or NULL, number: flags */
};

/* The flags of an EXPRESSION_UNRESOLVED. */
enum {
	UNRESOLVED_ACTS = 1,     /* it would have had an effect, so it is never dead */
	UNRESOLVED_VARIABLE = 2, /* --skip-badvars makes it 0 or "" */
	UNRESOLVED_UNREACHED =
		4, /* no error: the dead arm of a `?:`, which awaits the other's type */
};

/* Elaboration gives every print a format, delimiters and newline included, unless its one operand
 * is a histogram. */
struct print_style {
	bool to_string;
	bool newline;
	const char *delimiter;        /* NULL without `d` */
	const struct variable *shown; /* the global whose element this shows at exit, or NULL */
};

struct expression_list {
	VECTOR_FIELDS(struct expression *);
};

struct expression {
	enum expression_kind kind;
	enum value_type type; /* elaborated */
	enum operation operation;
	enum extractor extractor;
	const struct location *location;
	struct expression_list operands;
	int64_t number;
	const char *text;
	union {
		struct variable *variable; /* elaborated */
		struct function *function; /* elaborated: the first of the overload chain */
		const struct intrinsic *intrinsic;
		const struct histogram_shape *shape;
		const char *where; /* NULL if not given */
		struct print_style print;
	};
};

enum statement_kind {
	STATEMENT_BLOCK,      /* statements; `;` is an empty one */
	STATEMENT_EXPRESSION, /* expression */
	STATEMENT_IF,         /* expression, body, alternative or NULL */
	STATEMENT_LOOP,       /* for and while: initial, expression, step (each or NULL), body */
	STATEMENT_FOREACH, /* loop, expression: what is iterated, step: the limit or NULL, body */
	STATEMENT_TRY,     /* body, expression: the catch variable or NULL, alternative */
	STATEMENT_RETURN,  /* expression or NULL */
	STATEMENT_DELETE,  /* expression: a variable or element */
	STATEMENT_BREAK,
	STATEMENT_CONTINUE,
	STATEMENT_NEXT,

	/* Only passes make these, for jumps in embedded C and for inlined functions. */
	STATEMENT_SCOPE, /* body, label */
	STATEMENT_LEAVE, /* label: goes to the end of the innermost scope with that label */

	/* Placed. */
	STATEMENT_SPLIT, /* rest: ends the kernel's part of a handler */
	STATEMENT_LOCK, /* waits for the handler's turn at the globals, which lasts until it ends */
	STATEMENT_COMMIT, /* rest: makes the changes of that interpreted handler, in the kernel */
};

/* What is iterated is an EXPRESSION_VARIABLE, an EXPRESSION_ELEMENT (a slice) or a histogram. */
struct foreach_loop {
	struct expression_list keys; /* variables */
	struct expression *value;    /* a variable, or NULL */
	int sort_direction;          /* 1, -1, or 0 if unsorted */
	unsigned sort_column;        /* 0 for the value, else the key's position from 1 */
	enum extractor sort_extractor;
};

struct statement_list {
	VECTOR_FIELDS(struct statement *);
};

struct statement {
	enum statement_kind kind;
	unsigned label;
	const struct location *location;
	struct expression *initial, *expression, *step;
	struct statement *body, *alternative;
	struct statement_list statements;
	struct foreach_loop *loop;
	struct handler *rest;
};

struct variable_list {
	VECTOR_FIELDS(struct variable *);
};

struct variable {
	const char *name;
	const struct location *location;
	enum value_type type; /* declared or elaborated; of an array, that of its values */
	bool is_global, is_private;
	bool wraps;                 /* `%` */
	bool is_sparse;             /* it is unlikely to come near its size */
	int64_t declared_size;      /* `[N]`, or 0 */
	struct expression *initial; /* a literal, or NULL */

	/* Elaborated. */
	unsigned key_count; /* 0 for a scalar */
	enum value_type key_types[MAXIMUM_KEYS];
	const struct histogram_shape *histogram;
	int64_t variance_shift;
	struct variable_facts *facts; /* elaboration's own notes */

	struct variable_plan *plan; /* placed */
};

struct function {
	const char *name;
	const struct location *location;
	enum value_type type; /* declared or elaborated */
	bool is_private;
	bool has_priority;
	int64_t priority;
	struct variable_list parameters;
	struct statement *body; /* if embedded, NULL until elaborated */
	const char *embedded;   /* the text between %{ and %} */
	const struct location *embedded_location;

	/* Elaborated. */
	struct variable_list locals;    /* without the parameters */
	struct function *next_overload; /* where `next` goes */
	struct function_facts *facts;   /* elaboration's own notes */

	struct function_plan *plan; /* placed */
};

struct point_component {
	const char *name; /* may hold wildcards */
	const struct location *location;
	struct expression *argument; /* a literal, or NULL */
};

/* The parser has expanded braces. */
struct probe_point {
	const struct location *location;
	VECTOR(struct point_component) components;
	bool optional;                /* `?` or `!` */
	bool sufficient;              /* `!` */
	struct expression *condition; /* or NULL */
};

struct point_list {
	VECTOR_FIELDS(struct probe_point *);
};

/* A probe, or with `names` an alias, whose body is its prologue. */
struct probe {
	const struct location *location;
	struct point_list names, points;
	struct statement *body, *epilogue; /* an alias may lack either */
};

struct script_file {
	const struct source *source;
	struct variable_list globals;
	VECTOR(struct function *) functions;
	VECTOR(struct probe *) probes, aliases;
	struct expression_list embedded; /* the top-level %{ %} */
	const char *process_path;        /* for a file under PATH/, what a bare `process` means */
};

const char *operation_spelling(enum operation operation);
const char *extractor_spelling(enum extractor extractor);
const char *value_type_name(enum value_type type);

static inline bool is_literal(const struct expression *expression)
{
	return expression->kind == EXPRESSION_NUMBER || expression->kind == EXPRESSION_STRING;
}
#endif
