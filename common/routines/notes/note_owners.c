/* Notes follow their owners: they go when it does, and a forked process gets copies, since it has
 * its parent's unfinished calls too. */
#include "common/routines/notes/store.h"

enum {
	MOST_GUESSES = 16
};

struct search {
	uint64_t owner, heir;
	int64_t left;
};

#define SEARCH(work) TEMPORARY(work, struct search)

static long drop_if_owned(void *map, const struct note_key *key, MAYBE_UNUSED union note *note,
			  const struct routine_frame *frame)
{
	struct search *search = SEARCH(frame->work);
	if (key->owner != search->owner)
		return LOOP_AGAIN;
	bpf_map_delete_elem(map, key);
	return --search->left > 0 ? LOOP_AGAIN : LOOP_DONE;
}

/* Mostly all that is left are the values of the last call, such as exit(), in adjacent slots. */
INLINE void forget_owner(struct routine_work *work, uint64_t owner)
{
	const union note *tally = owner ? find_tally(owner) : NULL;
	if (!tally)
		return;
	struct search *search = SEARCH(work);
	*search = (struct search){ .owner = owner, .left = tally->tally.count };
	struct note_key key = { owner, tally->tally.latest_call, tally->tally.latest_slot, 0 };
	bpf_map_delete_elem(&map_notes, &(struct note_key){ .owner = owner });
	for (int guess = 0; guess < MOST_GUESSES && (int)bpf_map_delete_elem(&map_notes, &key) == 0;
	     guess++, key.slot--)
		search->left--;
	if (search->left > 0)
		bpf_for_each_map_elem(&map_notes, drop_if_owned,
				      &(struct routine_frame){ .work = work }, 0);
}

/* A process's first thread is the last to be freed, and no other has a process's id. */
ROUTINE(forget_notes)
{
	if (!work)
		return 0;
	forget_owner(work, work->call.arguments[0]);
	forget_owner(work, task_member(work->call.arguments[0], RUN_VALUE_THREAD_ID_OFFSET, 4));
	return 0;
}

static long copy_if_owned(MAYBE_UNUSED void *map, const struct note_key *key, union note *note,
			  const struct routine_frame *frame)
{
	struct search *search = SEARCH(frame->work);
	if (key->owner != search->owner || !key->slot)
		return LOOP_AGAIN;
	struct note_key copy = { search->heir, key->call, key->slot, key->part };
	if (!put_note(&copy, note))
		count_event(frame->work, COUNTER_LOST_ENTRIES);
	return LOOP_AGAIN;
}

ROUTINE(bequeath_notes)
{
	if (!work)
		return 0;
	/* A kernel may not have told us that an earlier owner of the same name has gone. */
	routine_forget_notes(work, NULL, NULL, NULL, NULL);
	struct search *search = SEARCH(work);
	search->owner = bpf_get_current_pid_tgid() >> 32;
	search->heir = task_member(work->call.arguments[0], RUN_VALUE_PROCESS_ID_OFFSET, 4);
	const union note *tally = find_tally(search->owner);
	if (tally && tally->tally.count > 0 && search->heir && search->heir != search->owner)
		bpf_for_each_map_elem(&map_notes, copy_if_owned,
				      &(struct routine_frame){ .work = work }, 0);
	return 0;
}
