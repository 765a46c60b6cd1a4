/* code.h - what the foreign languages share: the tags in their comments, and their failures. */
#ifndef BPFTAP_FOREIGN_CODE_H
#define BPFTAP_FOREIGN_CODE_H
#include "translator/tree/translation.h"

struct foreign_failure {
	const struct location *location;
	const char *message;
	const char *hint; /* or NULL */
};

/* Whether CODE has a comment that holds just TAG, such as "pure". */
bool has_tag(const char *code, const char *tag);

/* The failure as an EXPRESSION_UNRESOLVED.  Unless it IS_PURE, it is never dead code. */
struct expression *build_failure(struct arena *arena, struct foreign_failure failure, bool is_pure);
#endif
