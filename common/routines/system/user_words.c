/* user_words.c - a process's command line and environment, which are C strings laid end to end. */
#include "common/routines/routine.h"

enum {
	PIECE_SIZE = 4096, /* a longer word is read in pieces */
	MOST_PIECES = 1 << 16,
};

enum {
	START,
	END,
	FIRST_WORD,
	LAST_WORD
};

struct reading {
	uint64_t address; /* of the next piece */
	int64_t word;     /* the number of the word that the piece belongs to */
	uint64_t begins_word, ends_word;
	uint64_t name_length, found;
	char piece[2 * PIECE_SIZE];
};

INLINE struct reading *start_reading(struct routine_work *work)
{
	struct reading *reading = TEMPORARY(work, struct reading);
	reading->address = work->call.arguments[START];
	reading->word = -1;
	reading->ends_word = true;
	return reading;
}

/* False at the end, and on a fault. */
INLINE bool read_piece(struct routine_work *work, struct reading *reading)
{
	uint64_t end = work->call.arguments[END];
	if (reading->address >= end)
		return false;
	uint64_t size = at_most(end - reading->address + 1, PIECE_SIZE);
	long length = fetch_user_text(work, reading->piece, size, reading->address) - 1;
	if (length < 0)
		return false;
	reading->begins_word = reading->ends_word;
	reading->word += (int64_t)reading->begins_word;
	reading->ends_word = length < PIECE_SIZE - 1;
	reading->address += length + reading->ends_word;
	return true;
}

LOOP_STEP(join_piece)
{
	struct routine_work *work = frame->work;
	struct reading *reading = TEMPORARY(work, struct reading);
	if (!read_piece(work, reading) || reading->word > work->call.arguments[LAST_WORD])
		return LOOP_DONE;
	if (reading->word < work->call.arguments[FIRST_WORD])
		return LOOP_AGAIN;
	if (reading->begins_word && reading->word > work->call.arguments[FIRST_WORD])
		append_text(work, frame->out, frame->first->bytes);
	append_text(work, frame->out, reading->piece);
	return work->call.cut ? LOOP_DONE : LOOP_AGAIN;
}

ROUTINE(user_words)
{
	if (!work || !out || !first)
		return 0;
	struct routine_frame frame = { .work = work, .out = out, .first = first };
	start_reading(work);
	routine_loop(MOST_PIECES, join_piece, &frame);
	return finish_text(work, out);
}

LOOP_STEP(match_name)
{
	struct reading *reading = TEMPORARY(frame->work, struct reading);
	char wanted = *TEXT_AT(frame->first, index);
	char seen = reading->piece[masked(index, PIECE_SIZE)];
	reading->name_length = index;
	reading->found = !wanted && seen == '=';
	return wanted && wanted == seen ? LOOP_AGAIN : LOOP_DONE;
}

LOOP_STEP(find_setting)
{
	struct routine_work *work = frame->work;
	struct reading *reading = TEMPORARY(work, struct reading);
	if (!read_piece(work, reading))
		return LOOP_DONE;
	uint64_t value = 0;
	if (reading->begins_word) {
		routine_loop(PIECE_SIZE, match_name, frame);
		value = reading->name_length + 1;
	}
	if (!reading->found)
		return LOOP_AGAIN;
	append_text(work, frame->out, reading->piece + masked(value, PIECE_SIZE));
	return reading->ends_word || work->call.cut ? LOOP_DONE : LOOP_AGAIN;
}

ROUTINE(user_setting)
{
	if (!work || !out || !first)
		return 0;
	struct routine_frame frame = { .work = work, .out = out, .first = first };
	start_reading(work);
	routine_loop(MOST_PIECES, find_setting, &frame);
	return finish_text(work, out);
}
