/* object.h - things in the traced program, and the code that gets at their parts and values.
 * A failure returns false or NULL and sets the access's `why`. */
#ifndef BPFTAP_OBJECT_H
#define BPFTAP_OBJECT_H
#include "translator/elaborate/expand.h"

/* Using an object puts its expressions into the tree, so each serves once; see object_copy(). */
struct object {
	struct target_value value;
	/* Without a type of its own, it may be a number that is known to point to this. */
	struct debug_type *pointee;
	const char *headers; /* as in struct pointee */
	uint64_t bit_offset; /* from the address, or into the pieces */
	unsigned bit_size;   /* 0 unless a bit field */
	bool is_cast;        /* straight from @cast, so it also stands for its address */
};

/* The lowering of one target expression. */
struct access {
	struct walk *walk;
	struct builder builder; /* at the part that is being worked on */
	const char *why, *hint;
	bool must_wait;   /* for the type of a variable or result */
	bool is_at_entry; /* it can be had only at the function's entry */
};

bool access_fail(struct access *access, const char *format, ...) PRINTF_LIKE(2, 3);

struct object object_at(struct expression *address, struct debug_type *type,
			enum address_space space);
struct object object_copy(struct arena *arena, const struct object *object);

/* What OBJECT points to, or what it holds if it is an array; else NULL. */
struct debug_type *object_pointee(const struct object *object);
bool object_is_aggregate(const struct object *object);

/* These three replace OBJECT with a part of it, or with what it points to. */
bool object_follow(struct access *access, struct object *object);
bool object_select(struct access *access, struct object *object, const char *member);
bool object_index(struct access *access, struct object *object, struct expression *index);
void object_narrow(struct access *access, struct object *object, const struct debug_member *member);

struct expression *object_address(struct access *access, const struct object *object);
/* An array's value is its address. */
struct expression *object_value(struct access *access, const struct object *object);

/* target.c */
struct site_query query_for(const struct access *access);
/* NAME has its `$`. */
bool find_named_object(struct access *access, const char *name, struct object *object);
/* Returns " (alternatives: a, b)" for a message about NAME, or "". */
const char *list_alternatives(const struct walk *walk, const char *name,
			      const struct string_list *names);

/* pretty.c.  DEPTH is the number of `$` after the name. */
struct expression *describe_object(struct access *access, const struct object *object,
				   int64_t depth);
/* For @enumname.  An object straight from a cast is the number that was cast. */
struct expression *name_enumerator(struct access *access, const struct object *object);
/* Whether NAME is $$vars or one of its kin. */
bool is_variable_group(const char *name);
struct expression *describe_variables(struct access *access, const char *group, int64_t depth);
#endif
