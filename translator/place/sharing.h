/* sharing.h - what the steps of share_globals() know of the handlers and the globals. */
#ifndef BPFTAP_PLACE_SHARING_H
#define BPFTAP_PLACE_SHARING_H
#include "translator/analysis/uses.h"

/* A handler that can run while others do. */
struct sharer {
	struct handler *handler;
	struct use_list uses; /* of what is not private to the interpreter */
	bool shows;           /* EFFECT_SHOWS */

	/* In the kernel. */
	bool is_reported;                 /* a cut concerns it */
	const struct variable *open_read; /* what it reads without that global's lock, or NULL */
};

struct sharer_list {
	VECTOR_FIELDS(struct sharer);
};

struct user {
	struct sharer *sharer;
	const struct use *use;
};

struct tally {
	VECTOR(struct user) kernel_users, interpreted_users;
	unsigned kernel_kinds, interpreted_kinds;
	unsigned thread_keys; /* as in struct use, for all kernel handlers */

	/* Which accesses to it are open: see exclusion.c. */
	bool has_open_writes, is_open;
	bool is_locked;
	size_t group; /* union-find over the globals that share a lock */
};

struct sharing_pass {
	struct translation *translation;
	struct tally *tallies; /* by global */
	struct sharer_list in_kernel, interpreted;
};

static inline struct tally *tally_of(const struct sharing_pass *pass, const struct variable *global)
{
	return &pass->tallies[global->plan->index];
}

static inline bool is_word(const struct variable *global)
{
	return !global->key_count && global->type == TYPE_LONG;
}

static inline bool is_under_lock(const struct sharer *sharer, const struct variable *global)
{
	return global->plan->lock != MODULE_NONE && global != sharer->open_read;
}

/* exclusion.c.  Returns whether the interpreter can use GLOBAL in place, without a journal. */
bool open_to_interpreter(const struct sharing_pass *pass, const struct variable *global);
/* Sets the locks of globals and kernel handlers. */
void choose_locks(const struct sharing_pass *pass);

/* locking.c: puts a STATEMENT_LOCK into every way through the handler that needs its turn. */
void insert_locks(const struct sharing_pass *pass, const struct sharer *sharer);

/* stripes.c */
void stripe_locks(const struct sharing_pass *pass);
#endif
