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
	const struct module *module;
	struct references_host host;
	struct binaries binaries;
	struct perf_maps perf_maps;
	struct address_spaces *spaces;
	struct stack_store store;
	struct names names;

	struct styling *styling; /* for late texts, once one has been met */

	/* After the last collection. */
	size_t kept_size;
	uint64_t shelf_end;

	/* Whose bare addresses the interpreter has in hand. */
	int process;
	uint64_t time;
	const struct stack *last_listed; /* by REFERENCE_ADDRESSES, which scripts then take apart */
	struct table listed_frames;      /* of all such stacks, by address; in the store's arena */

	pthread_mutex_t lock;
	unsigned waiting; /* for the lock, which the thread then yields */
	pthread_t thread;
	int stop_descriptor; /* -1 without the thread */
	struct sigaction earlier_bus_action;
};

/* Unlocking also passes on the warnings that have piled up. */
void references_lock(struct references *references);
void references_unlock(struct references *references);

/* The descriptor of one of the module's maps, or -1. */
int references_map(const struct references *references, const char *name);

struct reference {
	unsigned kind;
	uint64_t payload;
};

/* False unless TEXT, of at least LENGTH bytes, starts with a reference. */
bool reference_read(const struct references *references, const char *text, size_t length,
		    struct reference *reference);

/* What becomes of a reference to a stack's addresses, whose text would not say which files they
 * are in. */
enum address_form {
	ADDRESSES_SPELLED,
	ADDRESSES_FOLDED,
	ADDRESSES_FINISHED, /* a reference by the id of its frames */
	ADDRESSES_UNCHANGED
};

/* As references_expand(), under the lock. */
void references_rewrite(struct references *references, const char *text, size_t length,
			enum address_form form, struct buffer *out);

void late_text_append(struct references *references, uint64_t payload, struct buffer *out);
#endif
