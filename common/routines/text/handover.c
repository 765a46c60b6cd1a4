/* handover.c - carries what tokenize() and `=~` keep from a split handler to its rest, as strings.
 * The bounds of a group are two positions, each spelled as two characters of six bits. */
#include "common/routines/routine.h"

enum {
	POSITION_SHIFT = 6,
	POSITION_MARK = 1 << POSITION_SHIFT,
};

_Static_assert(LEAST_TEXT_LIMIT <= 1 << 2 * POSITION_SHIFT, "two characters hold any position");

LOOP_STEP(spell_position)
{
	int32_t position = frame->work->kept.group_bounds[masked(index, 2 * MATCH_GROUPS)];
	if (position < 0)
		position = 0;
	append_byte(frame->work, frame->out, (char)(POSITION_MARK | position >> POSITION_SHIFT));
	append_byte(frame->work, frame->out,
		    (char)(POSITION_MARK | (position & (POSITION_MARK - 1))));
	return LOOP_AGAIN;
}

ROUTINE(kept_part)
{
	if (!work || !out)
		return 0;
	struct routine_frame frame = { .work = work, .out = out };
	const struct routine_kept *kept = &work->kept;
	int64_t part = work->call.arguments[0];
	if (part == KEPT_PART_TOKENS && (work->call.kept & KEPT_TOKENS))
		append_text(work, out, TOKEN_TEXT(work) + masked(kept->token_position, TEXT_LIMIT));
	else if (part == KEPT_PART_SUBJECT && (work->call.kept & KEPT_MATCH))
		append_text(work, out, MATCH_TEXT(work));
	else if (part == KEPT_PART_BOUNDS && (work->call.kept & KEPT_MATCH))
		routine_loop(2 * (uint32_t)at_most(kept->group_count, MATCH_GROUPS), spell_position,
			     &frame);
	return finish_text(work, out);
}

#ifndef __bpf__
ROUTINE(restore_kept)
{
	struct routine_kept *kept = &work->kept;
	copy_text(TOKEN_TEXT(work), first->bytes, TEXT_LIMIT);
	kept->token_position = 0;
	copy_text(MATCH_TEXT(work), second->bytes, TEXT_LIMIT);
	kept->group_count = strnlen(third->bytes, 4 * MATCH_GROUPS) / 4;
	for (size_t index = 0; index < 2 * kept->group_count; index++)
		kept->group_bounds[index] = (third->bytes[2 * index] & (POSITION_MARK - 1))
						    << POSITION_SHIFT |
					    (third->bytes[2 * index + 1] & (POSITION_MARK - 1));
	work->call.kept = KEPT_TOKENS | (kept->group_count ? KEPT_MATCH : 0);
	return 0;
}
#endif
