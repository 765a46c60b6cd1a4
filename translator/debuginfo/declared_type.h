/* declared_type.h - types that are known by how C spells them, where no debug information says. */
#ifndef BPFTAP_DECLARED_TYPE_H
#define BPFTAP_DECLARED_TYPE_H
#include "translator/debuginfo/type.h"

/* One of C's integer types, or a name such as u32 or uint8_t.  NULL for any other. */
struct debug_type *declared_integer(struct translation *translation, const char *name);

/* SPELLING is like "unsigned long[3]", "char const*" or "struct page*".  Names other than those of
 * integers are the kernel's, whose BTF is not read until a pointer is followed.  NULL if such a
 * name is unknown, unless it is only pointed to. */
struct debug_type *declared_type(struct translation *translation, const char *spelling);

/* A type of which nothing is known: the address of such a value is all that can be had. */
struct debug_type *declared_opaque(struct translation *translation, const char *name);
#endif
