/* matching.c - `=~`, matched() and ngroups().
 *
 * All paths through the automaton advance together, as threads in order of preference, at most one
 * for each state; so the time is linear in the text, whatever the pattern.  There is room for only
 * one group's bounds in a thread.  The first pass finds the leftmost longest match, and each
 * further pass goes over just that stretch to follow one group. */
#include "common/module/regex_program.h"
#include "common/routines/routine.h"

_Static_assert((int)REGEX_GROUPS == MATCH_GROUPS, "the bounds of every group are kept");
_Static_assert(REGEX_CELLS * sizeof(union regex_cell) <= ROUTINE_TABLE_SIZE, "it fits a window");

/* For all passes together.  In the kernel, that is some milliseconds. */
#define MOST_STEPS (256 * TEXT_LIMIT)

enum {
	/* A thread is one word: its state, and where its group opened and closed. */
	POSITION_BITS = 24,
	NOWHERE = (1 << POSITION_BITS) - 1,
};

struct matcher {
	uint64_t group;       /* the one that this pass follows */
	uint64_t position;    /* in the text */
	uint64_t edge;        /* the next to try */
	uint64_t open, close; /* of the thread that it belongs to */
	uint64_t taken,
		count; /* how many of this position's threads have had a turn, of how many */
	uint64_t next_count;
	uint64_t may_start; /* a thread from the start state is yet to have its turn */
	uint64_t steps_left;
	uint64_t found, finished;
	uint64_t
		occupied[REGEX_CELLS / 64]; /* the states that have a thread at the next position */
	uint64_t threads[2][REGEX_STATES];  /* by the parity of the position */
};

INLINE const union regex_cell *cell_at(const struct routine_frame *frame, uint64_t index)
{
	return (const union regex_cell *)frame->second + masked(index, REGEX_CELLS);
}

INLINE uint64_t *thread_at(struct matcher *matcher, uint64_t position, uint64_t index)
{
	return &matcher->threads[masked(position, 2)][at_most(index, REGEX_STATES - 1)];
}

INLINE int32_t *bounds_of(struct routine_work *work, uint64_t group)
{
	return &work->kept.group_bounds[2 * masked(group, MATCH_GROUPS)];
}

INLINE void vacate_states(struct matcher *matcher)
{
	for (size_t index = 0; index < REGEX_CELLS / 64; index++)
		matcher->occupied[index] = 0;
}

INLINE void accept(struct routine_work *work, uint64_t open, uint64_t close)
{
	struct matcher *matcher = TEMPORARY(work, struct matcher);
	int32_t *whole = bounds_of(work, 0);
	if (!matcher->group) {
		/* Threads are in order of their start, and later ones were dropped. */
		whole[0] = (int32_t)open;
		whole[1] = (int32_t)matcher->position;
		matcher->found = true;
	} else if (matcher->position == (uint64_t)whole[1]) {
		int32_t *bounds = bounds_of(work, matcher->group);
		bounds[0] = close == NOWHERE ? -1 : (int32_t)open;
		bounds[1] = close == NOWHERE ? -1 : (int32_t)close;
		matcher->finished = true;
	}
}

INLINE bool takes_byte(const struct routine_frame *frame, const struct regex_edge *edge,
		       uint8_t byte)
{
	if (edge->flags & EDGE_TAKES_SET)
		return cell_at(frame, edge->takes + byte / 64U)->set >> byte % 64 & 1;
	return byte == edge->takes;
}

INLINE void follow_edge(const struct routine_frame *frame, const struct regex_edge *edge)
{
	struct matcher *matcher = TEMPORARY(frame->work, struct matcher);
	uint8_t byte = *TEXT_AT(frame->first, matcher->position);
	if (((edge->flags & EDGE_AT_START) && matcher->position) ||
	    ((edge->flags & EDGE_AT_END) && byte))
		return;
	if (!(edge->flags & EDGE_ACCEPTS) && (!byte || !takes_byte(frame, edge, byte)))
		return;

	uint64_t open = matcher->open, close = matcher->close;
	if (edge->tags) {
		const struct regex_tags *tags = &cell_at(frame, edge->tags)->tags;
		if (tags->opened >> matcher->group & 1)
			open = matcher->position;
		if (tags->closed >> matcher->group & 1)
			close = matcher->position;
	}
	if (edge->flags & EDGE_ACCEPTS) {
		accept(frame->work, open, close);
		return;
	}
	uint64_t target = edge->target, bit = 1ULL << target % 64;
	uint64_t *occupied = &matcher->occupied[masked(target / 64, REGEX_CELLS / 64)];
	if (*occupied & bit)
		return;
	*occupied |= bit;
	*thread_at(matcher, matcher->position + 1, matcher->next_count++) =
		(target << POSITION_BITS | open) << POSITION_BITS | close;
}

/* Moves to the next position.  False if no thread is left and none can start. */
INLINE bool advance(const struct routine_frame *frame)
{
	struct matcher *matcher = TEMPORARY(frame->work, struct matcher);
	if (!*TEXT_AT(frame->first, matcher->position))
		return false;
	matcher->position++;
	matcher->taken = 0;
	matcher->count = matcher->next_count;
	matcher->next_count = 0;
	matcher->may_start =
		!(matcher->group | cell_at(frame, 0)->header.anchored | matcher->found);
	if (matcher->count)
		vacate_states(matcher);
	return matcher->count || matcher->may_start;
}

/* Gives the next thread its turn.  False if the pass is over. */
INLINE bool next_thread(const struct routine_frame *frame)
{
	struct matcher *matcher = TEMPORARY(frame->work, struct matcher);
	if (matcher->taken == matcher->count && (!matcher->may_start || matcher->found) &&
	    !advance(frame))
		return false;
	forget_values();
	if (matcher->taken == matcher->count) {
		matcher->may_start = false;
		matcher->edge = REGEX_START;
		matcher->open = matcher->position;
		matcher->close = NOWHERE;
		return true;
	}
	uint64_t thread = *thread_at(matcher, matcher->position, matcher->taken++);
	matcher->close = thread & NOWHERE;
	matcher->open = thread >> POSITION_BITS & NOWHERE;
	bool starts_too_late =
		matcher->found && matcher->open > (uint64_t)*bounds_of(frame->work, 0);
	matcher->edge = starts_too_late ? 0 : thread >> 2 * POSITION_BITS;
	return true;
}

LOOP_STEP(try_edge)
{
	struct matcher *matcher = TEMPORARY(frame->work, struct matcher);
	if (!matcher->edge && !next_thread(frame)) {
		matcher->finished = true;
		return LOOP_DONE;
	}
	forget_values();
	if (!matcher->edge)
		return LOOP_AGAIN;
	const struct regex_edge *edge = &cell_at(frame, matcher->edge)->edge;
	/* A damaged state ends with the cells. */
	matcher->edge = edge->flags & EDGE_LAST ? 0 : masked(matcher->edge + 1, REGEX_CELLS);
	follow_edge(frame, edge);
	forget_values();
	return matcher->finished ? LOOP_DONE : LOOP_AGAIN;
}

LOOP_STEP(follow_group)
{
	struct matcher *matcher = TEMPORARY(frame->work, struct matcher);
	matcher->group = index;
	matcher->position = index ? (uint64_t)*bounds_of(frame->work, 0) : 0;
	matcher->edge = matcher->taken = matcher->count = matcher->next_count = 0;
	matcher->found = matcher->finished = false;
	matcher->may_start = true;
	vacate_states(matcher);

	matcher->steps_left -=
		(uint64_t)routine_loop((uint32_t)matcher->steps_left, try_edge, frame);
	return matcher->finished && (matcher->group || matcher->found) ? LOOP_AGAIN : LOOP_DONE;
}

ROUTINE(match)
{
	if (!work || !first || !is_table(second))
		return 0;
	struct routine_frame frame = { .work = work, .first = first, .second = second };
	struct matcher *matcher = TEMPORARY(work, struct matcher);
	work->call.kept &= ~(uint64_t)KEPT_MATCH;
	work->kept.group_count = at_most(cell_at(&frame, 0)->header.group_count, MATCH_GROUPS);
	matcher->steps_left = MOST_STEPS;
	routine_loop((uint32_t)work->kept.group_count, follow_group, &frame);
	if (!matcher->finished)
		return -1;
	if (!matcher->group && !matcher->found)
		return 0;
	copy_text(MATCH_TEXT(work), first->bytes, TEXT_LIMIT);
	work->call.kept |= KEPT_MATCH;
	return 1;
}

ROUTINE(group_count)
{
	return work && (work->call.kept & KEPT_MATCH) ? (int64_t)work->kept.group_count : 0;
}

ROUTINE(group_text)
{
	if (!work || !out)
		return 0;
	uint64_t group = (uint64_t)work->call.arguments[0];
	const int32_t *bounds = bounds_of(work, group);
	if ((work->call.kept & KEPT_MATCH) && group < work->kept.group_count && bounds[0] >= 0 &&
	    bounds[1] > bounds[0])
		append_bytes(work, out, MATCH_TEXT(work) + masked(bounds[0], TEXT_LIMIT),
			     (uint64_t)(bounds[1] - bounds[0]));
	return finish_text(work, out);
}
