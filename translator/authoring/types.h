/* types.h - showing the traced program's types to those who write scripts. */
#ifndef BPFTAP_AUTHORING_TYPES_H
#define BPFTAP_AUTHORING_TYPES_H
#include "translator/debuginfo/type.h"

/* NAME is "TYPE", or "TYPE@WHERE" with a place as in @cast.  The first is sought in the program of
 * -c or -x, if there is one, and then in the kernel.  Returns NULL after setting *WHY. */
struct debug_type *find_named_type(struct translation *translation, const char *name,
				   const char **why);

/* Prints it much as C declares it, with the offset and size of each member. */
void print_type(struct debug_type *type, FILE *stream);
#endif
