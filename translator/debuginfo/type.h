/* type.h - the traced program's types and values, whether BTF or DWARF describes them. */
#ifndef BPFTAP_DEBUGINFO_TYPE_H
#define BPFTAP_DEBUGINFO_TYPE_H
#include "translator/tree/build.h"
#include "translator/tree/translation.h"

enum debug_kind {
	DEBUG_VOID,
	DEBUG_INTEGER,
	DEBUG_ENUM,
	DEBUG_FLOAT,
	DEBUG_POINTER, /* and C++ references */
	DEBUG_ARRAY,
	DEBUG_STRUCT, /* and classes */
	DEBUG_UNION,
	DEBUG_FUNCTION,
};

/* A nameless member is an anonymous struct or union, or a base class: its members count as the
 * container's own. */
struct debug_member {
	const char *name; /* or NULL */
	struct debug_type *type;
	uint64_t bit_offset;
	unsigned bit_size; /* 0 unless a bit field */
};

struct debug_enumerator {
	const char *name;
	int64_t value;
};

/* Its distance from an object is the word at `table_offset` in the object's virtual table. */
struct virtual_base {
	struct debug_type *type;
	int64_t table_offset;
	unsigned word_size;
};

/* Typedefs and qualifiers show only in the name.  A module hands out one object for each of its
 * types, and fills in the parts that lead to other types on first use. */
struct debug_type {
	enum debug_kind kind;
	const char *name; /* as -L prints it: "struct file*", "size_t" */
	uint64_t size;
	bool is_signed, is_character;
	bool has_run_time_size; /* as a variable-length array has; `size` is then 0 */
	bool is_incomplete;     /* declared, and defined nowhere; valid after debug_type_expand() */
	const char *absence;    /* of an incomplete type: why it is not known; or NULL */
	struct debug_module *module;
	const void *identity; /* equal for types that differ only by typedefs and qualifiers */

	/* Valid after debug_type_expand(). */
	struct debug_type *target; /* what a pointer points to, or an array holds */
	uint64_t element_count;
	VECTOR(struct debug_member) members;
	VECTOR(struct virtual_base) virtual_bases;
	VECTOR(struct debug_enumerator) enumerators;

	void (*expand)(struct debug_type *type); /* NULL once done */
};

static inline struct debug_type *debug_type_expand(struct debug_type *type)
{
	void (*expand)(struct debug_type *) = type->expand;
	type->expand = NULL;
	if (expand)
		expand(type);
	return type;
}

enum address_space {
	SPACE_KERNEL,
	SPACE_USER
};

/* Part of a value that an optimizer or calling convention has spread over several places. */
struct target_piece {
	uint64_t bit_offset, bit_size; /* at most 64 bits */
	struct expression *value;      /* NULL if that part is gone */
};

struct run_time_size {
	const struct debug_type *type;
	const struct expression *bytes;
	const struct run_time_size *next;
};

/* Something in the traced program, and how a handler gets at it. */
struct target_value {
	enum target_form {
		TARGET_IN_MEMORY, /* `expression` is its address */
		TARGET_COMPUTED,  /* `expression` is the value; bits above the type's size are junk
				   */
		TARGET_IN_PIECES,
	} form;
	/* NULL for a computed number or string that is just what its expression says. */
	struct debug_type *type;
	struct expression *expression;
	VECTOR(struct target_piece) pieces;
	enum address_space space;          /* of its address, and of the addresses in it */
	const struct run_time_size *sizes; /* of the types that it leads to, as far as known */
	/* If set, all the above describe an object, and what is meant is this member of it. */
	const char *member;
};

/* The kernel, a kernel module, a program, a shared library, or a set of user headers. */
struct debug_module {
	const char *name;
	enum address_space space;

	/* NAME is as in @cast: with or without `struct`, `union` or `enum`, or a typedef.  NULL if
	 * there is none. */
	struct debug_type *(*find_type)(struct debug_module *module, const char *name);

	/* NAME is "name" or "name@file", read from a handler at SITE.  On failure, *WHY says why.
	 */
	bool (*find_global)(struct debug_module *module, struct builder builder,
			    const struct site *site, const char *name, struct target_value *value,
			    const char **why);

	/* May be NULL. */
	bool (*find_enumerator)(struct debug_module *module, const char *name, int64_t *value);

	const char *absence; /* why it has only symbols, and no types; or NULL */
};

/* WHERE is one entry of the list that @cast and @var take: "kernel", a kernel module, a path,
 * "kernel<header>" or "<header>".  Each is opened once.  On failure, returns NULL and sets *WHY. */
struct debug_module *debug_module_open(struct translation *translation, const char *where,
				       const char **why);
#endif
