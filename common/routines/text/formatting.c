/* formatting.c - the conversions of sprintf, and the names of flags. */
#include "common/routines/conversions.h"

enum {
	FILL_SIZE = 32,
	LONGEST_DUMP = 4096, /* what %m and %M may read */
};

struct formatting {
	struct spelling spelling;
	uint64_t fill[FILL_SIZE / 8];
	uint64_t unfilled;
};

LOOP_STEP(append_fill)
{
	struct formatting *formatting = LEAF(frame->work, struct formatting);
	uint64_t size = at_most(formatting->unfilled, FILL_SIZE);
	formatting->unfilled -= size;
	append_bytes(frame->work, frame->out, formatting->fill, size);
	return formatting->unfilled && !frame->work->call.cut ? LOOP_AGAIN : LOOP_DONE;
}

INLINE void append_repeated(const struct routine_frame *frame, char byte, uint64_t count)
{
	if (!count)
		return;
	struct formatting *formatting = LEAF(frame->work, struct formatting);
	for (size_t index = 0; index < FILL_SIZE / 8; index++)
		formatting->fill[index] = 0x0101010101010101ULL * (uint8_t)byte;
	formatting->unfilled = count;
	routine_loop(FORMAT_WIDEST / FILL_SIZE + 1, append_fill, frame);
}

ROUTINE(format_number)
{
	if (!work || !out)
		return 0;
	struct routine_frame frame = { .work = work, .out = out };
	struct spelling *spelling = &LEAF(work, struct formatting)->spelling;
	const int64_t *arguments = work->call.arguments;
	spell_number(spelling, (uint64_t)arguments[0], (char)arguments[1], (unsigned)arguments[2],
		     arguments[3], arguments[4]);
	forget_values();

	append_repeated(&frame, spelling->filler, spelling->before);
	if (spelling->prefix_length)
		append_bytes(work, out, spelling->prefix, spelling->prefix_length);
	append_repeated(&frame, '0', spelling->zeros);
	append_bytes(work, out, spelling->body + masked(LONGEST_BODY - spelling->body_length, 32),
		     spelling->body_length);
	append_repeated(&frame, spelling->filler, spelling->after);
	return finish_text(work, out);
}

ROUTINE(format_text)
{
	if (!work || !out || !first)
		return 0;
	struct routine_frame frame = { .work = work, .out = out };
	const int64_t *arguments = work->call.arguments;
	/* FORMAT_ABSENT is the largest unsigned precision. */
	uint64_t length = at_most((uint64_t)routine_length(work, NULL, first, NULL, NULL),
				  (uint64_t)arguments[2]);
	if (!(arguments[0] & FORMAT_LEFT))
		append_repeated(&frame, ' ', excess(arguments[1], length));
	append_bytes(work, out, first->bytes, length);
	if (arguments[0] & FORMAT_LEFT)
		append_repeated(&frame, ' ', excess(arguments[1], length));
	if (arguments[0] & FORMAT_ZERO)
		append_byte(work, out, '\0');
	return finish_text(work, out);
}

struct dump {
	uint64_t size, padding;
	uint8_t bytes[LONGEST_DUMP];
};

LOOP_STEP(append_hexadecimal)
{
	uint8_t byte = TEMPORARY(frame->work, struct dump)->bytes[masked(index, LONGEST_DUMP)];
	append_byte(frame->work, frame->out, digit_character(byte >> 4, 'a'));
	append_byte(frame->work, frame->out, digit_character(byte & 0xf, 'a'));
	return frame->work->call.cut ? LOOP_DONE : LOOP_AGAIN;
}

ROUTINE(format_memory)
{
	if (!work || !out)
		return -1;
	struct routine_frame frame = { .work = work, .out = out };
	const int64_t *arguments = work->call.arguments;
	struct dump *dump = TEMPORARY(work, struct dump);
	dump->size = arguments[4] == FORMAT_ABSENT ? 1 : (uint64_t)arguments[4];
	forget_values();
	uint64_t size = at_most(dump->size, LONGEST_DUMP), address = (uint64_t)arguments[0];
	dump->size = size;
	if (!(arguments[2] & FORMAT_ALTERNATE ? fetch_user(work, dump->bytes, size, address)
					      : fetch_kernel(work, dump->bytes, size, address)))
		return -1;

	dump->padding = excess(arguments[3], dump->size << (arguments[1] == 'M'));
	if (!(arguments[2] & FORMAT_LEFT))
		append_repeated(&frame, ' ', dump->padding);
	if (arguments[1] == 'M')
		routine_loop((uint32_t)dump->size, append_hexadecimal, &frame);
	else
		append_bytes(work, out, dump->bytes, dump->size);
	if (arguments[2] & FORMAT_LEFT)
		append_repeated(&frame, ' ', dump->padding);
	return finish_text(work, out);
}

enum {
	MOST_FLAG_ROWS = ROUTINE_TABLE_SIZE / sizeof(struct flag_row)
};

struct naming {
	uint64_t unnamed; /* the bits that no row has claimed */
	uint64_t names;
};

LOOP_STEP(name_row)
{
	struct routine_work *work = frame->work;
	struct naming *naming = TEMPORARY(work, struct naming);
	const struct flag_row *row =
		(const struct flag_row *)frame->first + at_most(index, MOST_FLAG_ROWS - 1);
	if (((uint64_t)work->call.arguments[0] & row->mask) != row->value)
		return LOOP_AGAIN;
	naming->unnamed &= ~row->mask;
	if (naming->names++)
		append_byte(work, frame->out, '|');
	append_text(work, frame->out, row->name);
	return LOOP_AGAIN;
}

ROUTINE(name_flags)
{
	if (!work || !out || !is_table(first))
		return 0;
	struct routine_frame frame = { .work = work, .out = out, .first = first };
	int64_t *arguments = work->call.arguments;
	struct naming *naming = TEMPORARY(work, struct naming);
	*naming = (struct naming){ .unnamed = (uint64_t)arguments[0] };
	routine_loop((uint32_t)at_most((uint64_t)arguments[1], MOST_FLAG_ROWS), name_row, &frame);
	if (naming->names && !naming->unnamed)
		return finish_text(work, out);

	if (naming->names)
		append_byte(work, out, '|');
	arguments[0] = (int64_t)naming->unnamed;
	arguments[1] = naming->unnamed ? 'p' : 'd';
	arguments[2] = 0;
	arguments[3] = arguments[4] = FORMAT_ABSENT;
	return routine_format_number(work, out, NULL, NULL, NULL);
}
