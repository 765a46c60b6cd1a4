/* c_body.h - embedded C, as the script language. */
#ifndef BPFTAP_FOREIGN_C_BODY_H
#define BPFTAP_FOREIGN_C_BODY_H
#include "translator/foreign/body.h"
#include "translator/foreign/code.h"

/* As foreign_body(), but returns NULL after setting *FAILURE. */
struct statement *convert_c_body(struct translation *translation, const struct function *function,
				 struct foreign_failure *failure);
#endif
