/* store.h - the map of notes, for the routines of note_list.h.  They exist only as BPF. */
#ifndef BPFTAP_NOTES_STORE_H
#define BPFTAP_NOTES_STORE_H
#include "common/routines/routine.h"

extern char map_notes;

/* Slots count from 1.  What needs several notes numbers them in `part`. */
union note {
	uint64_t words[NOTE_SIZE / 8];
	/* Each owner has one under its name alone, so that one without others costs no search. */
	struct {
		int64_t count;
		uint64_t latest_call, latest_slot;
	} tally;
	struct {
		uint64_t count, function, return_address, is_handed_on;
	} calls;
};

/* The key in a routine's first three numbers. */
INLINE struct note_key given_key(const struct routine_work *work, uint32_t part)
{
	const int64_t *arguments = work->call.arguments;
	return (struct note_key){ arguments[0], arguments[1], arguments[2], part };
}

INLINE union note *find_note(const struct note_key *key)
{
	return bpf_map_lookup_elem(&map_notes, key);
}

INLINE union note *find_tally(uint64_t owner)
{
	return find_note(&(struct note_key){ .owner = owner });
}

/* Returns whether the note is there now. */
INLINE bool put_note(const struct note_key *key, const union note *value)
{
	union note *tally = find_tally(key->owner);
	if (!tally) {
		bpf_map_update_elem(&map_notes, &(struct note_key){ .owner = key->owner },
				    &(union note){ 0 }, BPF_NOEXIST);
		if (!(tally = find_tally(key->owner)))
			return false;
	}
	if ((int)bpf_map_update_elem(&map_notes, key, value, BPF_NOEXIST) == 0) {
		__sync_fetch_and_add(&tally->tally.count, 1);
		tally->tally.latest_call = key->call;
		tally->tally.latest_slot = key->slot;
		return true;
	}
	union note *old = find_note(key);
	if (old)
		*old = *value;
	return old;
}

INLINE void drop_note(const struct note_key *key)
{
	union note *tally =
		(int)bpf_map_delete_elem(&map_notes, key) == 0 ? find_tally(key->owner) : NULL;
	if (tally)
		__sync_fetch_and_add(&tally->tally.count, -1);
}

/* The member of TASK at the run value OFFSET; 0 if the kernel does not say where that is. */
INLINE uint64_t task_member(uint64_t task, enum run_value offset, uint32_t size)
{
	uint64_t value = 0;
	if (value_control.values[offset])
		bpf_probe_read_kernel(&value, size, (void *)(task + value_control.values[offset]));
	return value;
}
#endif
