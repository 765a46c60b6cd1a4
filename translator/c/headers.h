/* headers.h - the types and enumerators of user headers. */
#ifndef BPFTAP_C_HEADERS_H
#define BPFTAP_C_HEADERS_H
#include "translator/debuginfo/type.h"

/* WHERE is like "<sys/socket.h><sys/un.h>".  The module has no find_global.  On failure, returns
 * NULL and sets *WHY. */
struct debug_module *c_read_headers(struct translation *translation, const char *where,
				    const char **why);
#endif
