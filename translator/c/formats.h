/* formats.h - C's printf formats, as the script language's. */
#ifndef BPFTAP_C_FORMATS_H
#define BPFTAP_C_FORMATS_H
#include "translator/c/parser.h"

/* ARGUMENTS are a format and its values.  Returns a C_FORMAT that gives a string.  The kernel's
 * dialect and SystemTap's differ in %p, and only the latter has %b, %m and %M. */
struct c_node *c_format(struct c_parser *parser, struct c_nodes arguments, bool is_kernel);
#endif
