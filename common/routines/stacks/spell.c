/* Replacing the references in a text by what they read as, in a kernel handler. */
#include "common/routines/stacks/speller.h"

enum {
	LONGEST_CHAIN = (DEEPEST_STACK + SNAPSHOT_WORDS) / PIECE_FRAMES + 2
};

/* Only the first piece is spelled: no text in the kernel has room for more frames than that. */
LOOP_STEP(recall_earlier_piece)
{
	struct speller *speller = SPELLER(frame->work);
	if (!unshelve(frame->work, speller->id, &speller->piece, sizeof(speller->piece))) {
		speller->ending = ENDING_LOST;
		speller->piece.count = 0;
		return LOOP_DONE;
	}
	if (!index)
		speller->ending = speller->piece.ending;
	else if (speller->piece.count)
		speller->is_unknown = true;
	speller->id = speller->piece.previous;
	return speller->id ? LOOP_AGAIN : LOOP_DONE;
}

LOOP_STEP(count_frame)
{
	struct speller *speller = SPELLER(frame->work);
	const struct stack_frame *counted = &speller->piece.frames[masked(index, PIECE_FRAMES)];
	if (counted->place == PLACE_SNAPSHOT || counted->file == FILE_NESTED) {
		speller->is_unknown = true;
		return LOOP_DONE;
	}
	speller->frame_count++;
	return LOOP_AGAIN;
}

INLINE void put_mark(struct routine_work *work, struct routine_text *out)
{
	const struct speller *speller = SPELLER(work);
	if (speller->ending == ENDING_TOO_DEEP) {
		APPEND_LITERAL(work, out, "[cut at ");
		APPEND_LITERAL(work, out, "MAXBACKT");
		APPEND_LITERAL(work, out, "RACE]");
	} else if (speller->ending == ENDING_LOST) {
		APPEND_LITERAL(work, out, "[lost]");
	} else {
		APPEND_LITERAL(work, out, "[cut]");
	}
}

/* Sets `piece`, `frame_count` and `ending` for the reference at hand. */
ROUTINE(recall_stack)
{
	if (!work)
		return 0;
	struct speller *speller = SPELLER(work);
	const struct routine_frame frame = { .work = work };
	speller->frame_count = speller->frames_done = speller->has_written = 0;
	speller->ending = ENDING_WHOLE;
	if (speller->kind & REFERENCE_OF_KERNEL_ADDRESS) {
		speller->kind &= ~(uint64_t)REFERENCE_OF_KERNEL_ADDRESS;
		speller->piece.frames[0] =
			(struct stack_frame){ .address = (int64_t)(speller->id << 8) >> 8,
					      .file = FILE_KERNEL };
		speller->frame_count = 1;
		return 0;
	}
	routine_loop(LONGEST_CHAIN, recall_earlier_piece, &frame);
	routine_loop(speller->piece.count, count_frame, &frame);
	speller->is_unknown |= speller->ending >= ENDING_LOST;
	return 0;
}

ROUTINE(spell_mark)
{
	if (work && out && SPELLER(work)->ending != ENDING_WHOLE)
		put_mark(work, out);
	return 0;
}

INLINE void open_stack(struct routine_work *work, struct routine_text *out)
{
	struct speller *speller = SPELLER(work);
	SPELLER_CALL(recall_stack, work, NULL);
	speller->is_in_stack = true;
	if (speller->kind == REFERENCE_FOLDED ||
	    (speller->kind > REFERENCE_FOLDED && !speller->frame_count)) {
		SPELLER_CALL(spell_mark, work, out);
		speller->has_written = speller->ending != ENDING_WHOLE;
	}
}

/* A frame is a step of the one loop, since 6.1 and 6.12 allow no deeper calls. */
INLINE void continue_stack(struct routine_work *work, struct routine_text *out)
{
	struct speller *speller = SPELLER(work);
	uint64_t done = speller->frames_done++;
	speller->is_in_stack = done < speller->frame_count;
	if (speller->is_in_stack) {
		uint64_t place =
			speller->kind == REFERENCE_FOLDED ? speller->frame_count - 1 - done : done;
		speller->frame = speller->piece.frames[masked(place, PIECE_FRAMES)];
		if (speller->kind != REFERENCE_ADDRESSES)
			SPELLER_CALL(name_frame, work, NULL);
		SPELLER_CALL(spell_frame, work, out);
	} else if (speller->kind == REFERENCE_SHORT_LINES && speller->ending != ENDING_WHOLE) {
		SPELLER_CALL(spell_mark, work, out);
		append_byte(work, out, '\n');
	}
}

/* Takes the frame, byte or reference that comes next, in the text or in the one that it has led to.
 * That one refers to nothing but addresses. */
LOOP_STEP(spell_next)
{
	struct routine_work *work = frame->work;
	struct speller *speller = SPELLER(work);
	if (speller->is_in_stack) {
		continue_stack(work, frame->out);
		return work->call.cut ? LOOP_DONE : LOOP_AGAIN;
	}
	uint64_t *position = speller->is_nested ? &speller->nested_position : &speller->position;
	const char *next = speller->is_nested
				   ? speller->nested.bytes + masked(*position, RECORD_TEXT_SIZE)
				   : TEXT_AT(frame->first, *position);
	if (!*next) {
		bool was_nested = speller->is_nested;
		speller->is_nested = false;
		return was_nested ? LOOP_AGAIN : LOOP_DONE;
	}
	if (!starts_reference(next, speller->words)) {
		append_byte(work, frame->out, *next);
		++*position;
		return LOOP_AGAIN;
	}
	*position += REFERENCE_SIZE;
	speller->kind = reference_kind_of(speller->words);
	speller->id = reference_payload_of(speller->words);
	forget_values();
	if (speller->kind == REFERENCE_ADDRESSES && speller->flags & SPELLING_KEEPS_ADDRESSES) {
		speller->is_unknown |= is_unfinished_stack(speller->id);
		append_bytes(work, frame->out, speller->words, REFERENCE_SIZE);
	} else if (speller->kind == REFERENCE_TEXT) {
		speller->nested_position = 0;
		speller->is_nested =
			unshelve(work, speller->id, &speller->nested, sizeof(speller->nested));
		speller->is_unknown |= !speller->is_nested;
	} else {
		open_stack(work, frame->out);
	}
	return work->call.cut ? LOOP_DONE : LOOP_AGAIN;
}

ROUTINE(spell)
{
	if (!work || !out || !first)
		return 0;
	struct speller *speller = SPELLER(work);
	speller->flags = work->call.arguments[0];
	speller->position = speller->is_nested = speller->is_in_stack = speller->is_unknown = 0;
	routine_loop(LOOP_LONGEST, spell_next,
		     &(struct routine_frame){ .work = work, .out = out, .first = first });
	if (speller->flags & SPELLING_IF_KNOWN && (speller->is_unknown || work->call.cut)) {
		work->call.length = work->call.cut = 0;
		append_text(work, out, first->bytes);
	} else if (speller->is_unknown) {
		count_event(work, COUNTER_UNKNOWN_NAMES);
	}
	return finish_text(work, out);
}
