/* snapshot.h - gives the interpreter resident globals as they were at the cut.  That is what the
 * kernel has now, unless the journal knows better. */
#ifndef BPFTAP_SNAPSHOT_H
#define BPFTAP_SNAPSHOT_H
#include "common/base/table.h"
#include "runtime/globals/sharing.h"

/* Of an array whose elements are brought in as the handler names them. */
struct fetched {
	bool is_partial;
	struct table keys; /* that have been looked for */
};

void snapshot_global(struct shared_globals *shared, const struct module_access *access);

/* Comes before the interpreter uses the element KEY of an array. */
void snapshot_element(struct shared_globals *shared, uint32_t index, const void *key);
#endif
