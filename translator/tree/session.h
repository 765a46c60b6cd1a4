/* session.h - what outlives a translation, and the private state of the translator's parts.
 * All the translations of a session are for one kernel and one sysroot. */
#ifndef BPFTAP_SESSION_H
#define BPFTAP_SESSION_H
#include "common/base/table.h"

#include <stdbool.h>

struct session {
	struct arena *arena;
	/* Only read the machine: load no BPF, mount nothing, download nothing and store nothing.
	 * What cannot be found out that way is taken to be there. */
	bool is_passive;
	struct table states; /* see SESSION_STATE */
};

/* Returns SIZE bytes, zeroed at first, that stay in place: one block for each OWNER and KEY. */
void *private_state(struct arena *arena, struct table *states, const void *owner, const char *key,
		    size_t size);

/* Each of these defines `static TYPE *NAME(struct translation *)`, which gives one file an object
 * of its own, zeroed at first.  It lasts as long as the translation, or as the session; what the
 * latter points to belongs in the session's arena.  The _BY_KEY forms take a string as well. */
#define TRANSLATION_STATE(type, name) DEFINE_STATE(type, name, translation, "")
#define TRANSLATION_STATE_BY_KEY(type, name) \
	DEFINE_STATE(type, name, translation, key, , const char *key)
#define SESSION_STATE(type, name) DEFINE_STATE(type, name, translation->session, "")
#define SESSION_STATE_BY_KEY(type, name) \
	DEFINE_STATE(type, name, translation->session, key, , const char *key)

#define DEFINE_STATE(type, name, holder, key, ...)                                      \
	static __typeof__(type) *name(struct translation *translation __VA_ARGS__)      \
	{                                                                               \
		static char owner;                                                      \
		return private_state((holder)->arena, &(holder)->states, &owner, (key), \
				     sizeof(type));                                     \
	}                                                                               \
	struct translation
#endif
