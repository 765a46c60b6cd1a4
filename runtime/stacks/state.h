/* state.h - struct references, for the files of this folder.
 * A thread of its own answers the kernel while the runtime is busy or asleep.  It, and each
 * function that the runtime or the interpreter calls, holds the lock over all of this. */
#ifndef BPFTAP_STACKS_STATE_H
#define BPFTAP_STACKS_STATE_H
#include "runtime/stacks/references.h"
#include "runtime/stacks/stack_text.h"

#include <pthread.h>
#include <signal.h>

struct references {
	struct arena *arena;
	struct references_host host;
	struct binaries binaries;
	struct perf_maps perf_maps;
	struct address_spaces *spaces;
	struct stack_store store;
	struct names names;

	uint64_t string_size;     /* MAXSTRINGLEN */
	struct string_list texts; /* interned; a payload is an index */
	struct table text_numbers;
	struct table canonical; /* the canonical forms of keys */

	/* Whose bare addresses the interpreter has in hand. */
	int process;
	uint64_t time;
	const struct stack *last_listed; /* by REFERENCE_ADDRESSES, which scripts then take apart */
	struct table listed_frames;      /* of all such stacks, by address */

	pthread_mutex_t lock;
	unsigned waiting; /* for the lock, which the thread then yields */
	pthread_t thread;
	int stop_descriptor; /* -1 without the thread */
	struct sigaction earlier_bus_action;
};

/* Unlocking also passes on the warnings that have piled up. */
void references_lock(struct references *references);
void references_unlock(struct references *references);

struct reference {
	unsigned kind;
	uint64_t payload;
};

/* False unless TEXT, of at least LENGTH bytes, starts with a reference. */
bool reference_read(const struct references *references, const char *text, size_t length,
		    struct reference *reference);

/* As references_expand(), under the lock.  With KEEPS_ADDRESSES, a reference to a stack's addresses
 * stays one, in its canonical form: their text would not say which files they are in. */
void references_rewrite(struct references *references, const char *text, size_t length,
			bool keeps_addresses, struct buffer *out);
#endif
