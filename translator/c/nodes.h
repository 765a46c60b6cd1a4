/* nodes.h - C code once it is parsed and typed.
 * Conversions are explicit, pointer arithmetic is scaled, constants are folded, and all control
 * flow is labels and jumps.  A statement is a node of type void. */
#ifndef BPFTAP_C_NODES_H
#define BPFTAP_C_NODES_H
#include "translator/c/types.h"

/* Each comment lists the fields in use; [a, b] are the operands. */
enum c_kind {
	C_NUMBER, /* number, extended as its type is */
	/* The places.  Each is `bit_offset` into its object, and a bit-field if it has `bit_size`.
	 */
	C_OBJECT, /* symbol, [] or [what runs first] */
	C_MEMORY, /* [address]; symbol: the array that it is an element of, or NULL */
	C_GLOBAL, /* text: one of the script's, [keys...] */

	C_ADDRESS,     /* [place] */
	C_CAST,        /* [value] */
	C_UNARY,       /* operation, [value] */
	C_BINARY,      /* operation, [left, right]: the type of the left one says if it is signed */
	C_CONDITIONAL, /* [condition, then, else] */
	C_ASSIGN,      /* [place, value]; number: 1 if it gives what the place held before */
	C_PRIOR,       /* what the place of the innermost C_ASSIGN holds */
	C_CALL,        /* symbol, [arguments...] */
	C_SEQUENCE,    /* [nodes...]; the last one gives its value */

	C_LABEL,      /* label */
	C_JUMP,       /* label, [] or [condition]; number: 1 if it jumps when that holds, else 0 */
	C_INITIALIZE, /* symbol */
	C_RETURN,     /* [] or [value] */

	/* What the prelude's builtins become. */
	C_TEXT,    /* text: a literal string of the script's */
	C_SCRIPT,  /* text: a function of the tapsets, or an intrinsic; [arguments...] */
	C_FORMAT,  /* text: a script's format, [arguments...]; it prints if its type is void */
	C_COPY,    /* [destination, source, size]; number: an enum memory_source */
	C_CHECKED, /* [a C_MEMORY, what runs if it cannot be read] */
	C_TREE,    /* tree: an address */
};

struct c_nodes {
	VECTOR_FIELDS(struct c_node *);
};

struct c_label {
	const struct location *location; /* of its first use */
	const char *name;
	bool is_defined;
};

struct c_node {
	enum c_kind kind;
	enum operation operation;
	const struct location *location;
	struct debug_type *type;
	struct c_nodes operands;
	unsigned height;
	unsigned bit_size;
	uint64_t bit_offset;
	int64_t number;
	const char *text;
	/* Names a parameter, result or global whose type the script does not declare, for as long
	 * as it is taken for a number. */
	const char *guess;
	union {
		struct c_symbol *symbol;
		struct c_label *label;
		const struct expression *tree;
	};
};

struct c_symbol {
	enum c_symbol_kind {
		C_VARIABLE,
		C_FUNCTION,
		C_TYPE_NAME,
		C_VALUE, /* an enumerator, or a variable of the kernel's: it stands for `node` */
	} kind;
	const char *name; /* or NULL */
	const struct location *location;
	struct debug_type *type;
	struct c_node *node; /* of a function, its body once that is parsed */

	/* A variable.  What is known of its uses covers the code that has been parsed. */
	bool is_static, is_const;
	bool is_assigned;
	bool is_addressed;          /* so it must be in memory */
	bool is_exposed;            /* a pointer to it may go anywhere */
	struct c_nodes initializer; /* assignments to its parts; the rest is zero */
	const char *bytes;          /* or the contents of a string literal */

	/* A function. */
	const struct c_token *definition; /* its `{`, or NULL */
	bool is_being_parsed, in_prelude;
};

static inline struct c_node *c_operand(const struct c_node *node, size_t index)
{
	return node->operands.items[index];
}

static inline bool c_is_place(const struct c_node *node)
{
	return node->kind == C_OBJECT || node->kind == C_MEMORY;
}
#endif
