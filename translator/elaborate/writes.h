/* writes.h - assignments to the traced program's variables, and verdicts.  All need -g. */
#ifndef BPFTAP_ELABORATE_WRITES_H
#define BPFTAP_ELABORATE_WRITES_H
#include "translator/elaborate/object.h"

/* Returns what UPDATE does to OBJECT, its first operand; or NULL, after setting the access's `why`.
 */
struct expression *write_object(struct access *access, const struct object *object,
				struct expression *update);
#endif
