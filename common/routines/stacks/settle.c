/* Making a reference of a text that is too long for its place, as references_intern() does; and
 * telling the runtime which references a handler relies on. */
#include "common/routines/stacks/shelf.h"
#include "common/routines/stacks/stack_work.h"

extern uint8_t value_stack_marks[STACK_MARKS];

struct settling {
	uint64_t hash, words[2], position;
	struct text_record record;
};

LOOP_STEP(hash_word)
{
	struct settling *settling = TEMPORARY(frame->work, struct settling);
	const uint64_t *words = (const uint64_t *)(const void *)settling->record.bytes;
	settling->hash =
		stack_hash_word(settling->hash, words[masked(index, RECORD_TEXT_SIZE / 8)]);
	return LOOP_AGAIN;
}

ROUTINE(settle)
{
	if (!work || !out || !first)
		return 0;
	struct settling *settling = TEMPORARY(work, struct settling);
	struct text_record *record = &settling->record;
	uint64_t length =
		masked(copy_text(record->bytes, first->bytes, RECORD_TEXT_SIZE), RECORD_TEXT_SIZE);
	if (length <= (uint64_t)work->call.arguments[0]) {
		append_bytes(work, out, record->bytes, length);
		return finish_text(work, out);
	}
	if (*TEXT_AT(first, length))
		mark_cut(work);
	settling->hash = 0;
	copy_bytes(record->bytes + length, &settling->hash, sizeof(settling->hash));
	record->type = RECORD_TEXT;
	record->state = TEXT_READ;
	record->size = length;
	settling->hash = text_hash_start(value_control.reference_prefix);
	routine_loop(length / 8 + 1, hash_word, &(struct routine_frame){ .work = work });
	record->id = text_id(settling->hash);

	shelve(work, record->id, record, text_record_size(record), false);
	uint64_t *set = seen_set(settling->hash);
	if (set && !is_seen(set, settling->hash) &&
	    send_record(record, text_record_size(record), false))
		remember(set, settling->hash);
	forget_values();
	write_reference(REFERENCE_TEXT, record->id, settling->words);
	append_bytes(work, out, settling->words, REFERENCE_SIZE);
	return finish_text(work, out);
}

/* Returns false at the end.  *ID is that of the reference which was passed, or else 0. */
INLINE bool pass_next(const struct routine_frame *frame, uint64_t *id)
{
	struct settling *settling = TEMPORARY(frame->work, struct settling);
	const char *next = TEXT_AT(frame->first, settling->position);
	*id = starts_reference(next, settling->words)
		      ? referenced_id(reference_kind_of(settling->words),
				      reference_payload_of(settling->words))
		      : 0;
	settling->position += *id ? REFERENCE_SIZE : 1;
	return *next;
}

LOOP_STEP(mark_next)
{
	uint64_t id;
	bool goes_on = pass_next(frame, &id);
	if (id)
		value_stack_marks[masked(id, STACK_MARKS)] = true;
	return goes_on ? LOOP_AGAIN : LOOP_DONE;
}

LOOP_STEP(check_next)
{
	uint64_t id;
	bool goes_on = pass_next(frame, &id);
	if (frame->work->call.arguments[0] ? !id : !is_unfinished_stack(id))
		return goes_on ? LOOP_AGAIN : LOOP_DONE;
	count_event(frame->work, COUNTER_UNKNOWN_NAMES);
	return LOOP_DONE;
}

ROUTINE(mark_references)
{
	if (!work || !first)
		return 0;
	TEMPORARY(work, struct settling)->position = 0;
	routine_loop(TEXT_LIMIT, mark_next,
		     &(struct routine_frame){ .work = work, .first = first });
	return 0;
}

ROUTINE(check_stacks)
{
	if (!work || !first)
		return 0;
	TEMPORARY(work, struct settling)->position = 0;
	routine_loop(TEXT_LIMIT, check_next,
		     &(struct routine_frame){ .work = work, .first = first });
	return 0;
}
