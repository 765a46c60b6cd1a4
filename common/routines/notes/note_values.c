/* Numbers and texts as notes.  A text takes as many parts as it needs; only its last has a NUL. */
#include "common/routines/notes/store.h"

ROUTINE(has_note)
{
	if (!work)
		return 0;
	struct note_key key = given_key(work, 0);
	return find_note(&key) ? 1 : 0;
}

ROUTINE(take_note)
{
	if (!work)
		return 0;
	struct note_key key = given_key(work, 0);
	const union note *note = find_note(&key);
	if (!note)
		return 0;
	uint64_t value = note->words[0];
	drop_note(&key);
	return (int64_t)value;
}

ROUTINE(write_note)
{
	if (!work)
		return 0;
	struct note_key key = given_key(work, 0);
	if (!put_note(&key, &(union note){ .words = { work->call.arguments[3] } }))
		count_event(work, COUNTER_LOST_ENTRIES);
	return 0;
}

LOOP_STEP(write_part)
{
	struct {
		union note note;
		uint64_t end;
	} part = { 0 };
	struct note_key key = given_key(frame->work, index);
	uint64_t length =
		copy_text((char *)&part, TEXT_AT(frame->first, index * NOTE_SIZE), NOTE_SIZE + 1);
	if (put_note(&key, &part.note))
		return length < NOTE_SIZE ? LOOP_DONE : LOOP_AGAIN;
	count_event(frame->work, COUNTER_LOST_ENTRIES);
	key.part = 0;
	drop_note(&key);
	return LOOP_DONE;
}

ROUTINE(write_text_note)
{
	if (work && first)
		routine_loop(TEXT_LIMIT / NOTE_SIZE, write_part,
			     &(struct routine_frame){ .work = work, .first = first });
	return 0;
}

/* The work's fourth number says whether to drop the part. */
LOOP_STEP(read_part)
{
	struct routine_work *work = frame->work;
	struct note_key key = given_key(work, index);
	const union note *note = find_note(&key);
	if (!note)
		return LOOP_DONE;
	char *part = (char *)work->leaf;
	uint64_t length = copy_text(part, (const char *)note, NOTE_SIZE + 1);
	append_bytes(work, frame->out, part, length);
	if (work->call.arguments[3])
		drop_note(&key);
	return length < NOTE_SIZE ? LOOP_DONE : LOOP_AGAIN;
}

INLINE int64_t read_parts(struct routine_work *work, struct routine_text *out, bool drops)
{
	if (!work || !out)
		return 0;
	work->call.arguments[3] = drops;
	routine_loop(TEXT_LIMIT / NOTE_SIZE, read_part,
		     &(struct routine_frame){ .work = work, .out = out });
	return finish_text(work, out);
}

ROUTINE(read_text_note)
{
	return read_parts(work, out, false);
}

ROUTINE(take_text_note)
{
	return read_parts(work, out, true);
}
