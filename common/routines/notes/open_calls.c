/* The unfinished calls of probed functions in user programs, so that a return can be told from any
 * other arrival at a return instruction without touching the program's stack.
 *
 * Each frame has one note, for its innermost call.  A tail call hands the frame on, and if a probed
 * function takes it, the earlier call moves to the part numbered by its depth.  A function that
 * starts in a frame which nobody has handed on shows that the calls noted there were abandoned, as
 * by an exception or longjmp(). */
#include "common/routines/notes/store.h"
#include "cpu/breakpoint.h"

enum {
	RETURN_ADDRESS = 3, /* among the arguments */
	/* An endless chain of tail calls must leave room for other calls. */
	LONGEST_CHAIN = NOTE_CAPACITY / 4,
	GOROUTINE_THREAD_OFFSET = -8,
};

INLINE union note *find_calls(const struct routine_work *work, const struct note_key *key)
{
	union note *note = find_note(key);
	return note && note->calls.return_address == (uint64_t)work->call.arguments[RETURN_ADDRESS]
		       ? note
		       : NULL;
}

ROUTINE(enter_call)
{
	if (!work)
		return 0;
	struct note_key key = given_key(work, 0);
	int64_t function = work->call.arguments[4];
	union note *earlier = find_calls(work, &key);
	union note entered = { .calls = { 1, function, work->call.arguments[RETURN_ADDRESS], 0 } };
	if (earlier && earlier->calls.is_handed_on) {
		earlier->calls.is_handed_on = false;
		if (function == NO_FUNCTION)
			return 0;
		key.part = earlier->calls.count;
		entered.calls.count += key.part;
		if (key.part < LONGEST_CHAIN && put_note(&key, earlier))
			*earlier = entered;
		else
			count_event(work, COUNTER_LOST_ENTRIES);
	} else if (function == NO_FUNCTION) {
		drop_note(&key);
	} else if (!put_note(&key, &entered)) {
		count_event(work, COUNTER_LOST_ENTRIES);
	}
	return 0;
}

/* A breakpoint makes its page the process's own, and so resident. */
INLINE code_unit code_at(struct routine_work *work, uint64_t address)
{
	code_unit unit;
	fetch_user(work, &unit, sizeof(unit), address);
	return unit;
}

/* The return will be seen if the jump leads to a followed function, or if the caller has a probe
 * after its call.  Code that was unknown before the run may have neither. */
ROUTINE(hand_frame_on)
{
	if (!work)
		return 0;
	struct note_key key = given_key(work, 0);
	union note *note = find_calls(work, &key);
	if (!note)
		return 0;
	int64_t target = work->call.arguments[4];
	if (target == FOLLOWED_JUMP || may_be_probed(code_at(work, target)) ||
	    may_be_probed(code_at(work, note->calls.return_address))) {
		note->calls.is_handed_on = true;
		return 0;
	}
	__sync_fetch_and_add(&value_control.counters[COUNTER_LOST_RETURNS], note->calls.count);
	drop_note(&key);
	return 0;
}

ROUTINE(returning_call)
{
	if (!work)
		return NO_FUNCTION;
	struct note_key key = given_key(work, 0);
	uint64_t returned = work->call.arguments[4];
	const union note *note = find_calls(work, &key);
	if (!note || returned >= note->calls.count)
		return NO_FUNCTION;
	if (returned) {
		key.part = note->calls.count - returned;
		note = find_note(&key);
	}
	return note ? (int64_t)note->calls.function : NO_FUNCTION;
}

/* The frame's own note stays as it is until the last, for the other programs on this event. */
ROUTINE(end_call)
{
	if (!work)
		return 0;
	struct note_key key = given_key(work, 0);
	uint64_t returned = work->call.arguments[3];
	const union note *note = find_note(&key);
	if (!note)
		return 0;
	uint64_t depth = note->calls.count - returned;
	if (depth == 1)
		drop_note(&key);
	key.part = depth;
	if (returned)
		drop_note(&key);
	return 0;
}

/* A goroutine's structure starts with the bounds of its stack.  Returns 0 unless FRAME is on it. */
INLINE uint64_t frame_in(struct routine_work *work, uint64_t goroutine, uint64_t frame)
{
	uint64_t bounds[2];
	fetch_user(work, bounds, sizeof(bounds), goroutine);
	return frame >= bounds[0] && frame <= bounds[1]
		       ? goroutine * 0x9e3779b97f4a7c15 + (bounds[1] - frame)
		       : 0;
}

/* Go keeps the goroutine in a register, which its assembly may borrow, and in a thread-local, which
 * the thread-locals of C code may displace. */
ROUTINE(goroutine_frame)
{
	if (!work)
		return 0;
	uint64_t frame = work->call.arguments[0], goroutine;
	uint64_t thread = task_member(bpf_get_current_task(), RUN_VALUE_THREAD_POINTER_OFFSET, 8);
	fetch_user(work, &goroutine, sizeof(goroutine), thread + GOROUTINE_THREAD_OFFSET);
	uint64_t name = frame_in(work, goroutine, frame);
	if (!name)
		name = frame_in(work, work->call.arguments[1], frame);
	return (int64_t)(name ? name : frame);
}
