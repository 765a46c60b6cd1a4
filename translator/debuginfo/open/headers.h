/* headers.h - the types in user headers. */
#ifndef BPFTAP_OPEN_HEADERS_H
#define BPFTAP_OPEN_HEADERS_H
#include "translator/debuginfo/type.h"

/* WHERE is like "<sys/socket.h><sys/un.h>".  On failure, returns NULL and sets *WHY. */
struct debug_module *open_user_headers(struct translation *translation, const char *where,
				       const char **why);
#endif
