/* quote_memory.c - a buffer, which may hold any bytes, as a C string literal. */
#include "common/routines/conversions.h"

enum {
	ADDRESS,
	SIZE,
	LONGEST,
	IS_USER
};

enum {
	BUFFER_SIZE = 4096,
	SHORTEST_RESULT = sizeof "\"\"..." - 1,
	CUT_ENDING = sizeof "\"..." - 1,
};

struct quoting {
	uint64_t longest, length;
	uint64_t cut_length; /* where the text ends if it cannot all be shown */
	uint64_t done;       /* bytes of input */
	uint8_t input[BUFFER_SIZE];
	char text[BUFFER_SIZE + 8];
};

INLINE void put(struct quoting *quoting, char character)
{
	quoting->text[masked(quoting->length++, BUFFER_SIZE)] = character;
}

INLINE void put_escaped(struct quoting *quoting, uint8_t byte)
{
	bool printable = byte >= ' ' && byte <= '~';
	if (!printable || byte == '"' || byte == '\\')
		put(quoting, '\\');
	if (printable) {
		put(quoting, (char)byte);
	} else if (escape_letter(byte)) {
		put(quoting, escape_letter(byte));
	} else {
		put(quoting, 'x');
		put(quoting, digit_character(byte >> 4, 'a'));
		put(quoting, digit_character(byte & 15, 'a'));
	}
}

LOOP_STEP(quote_byte)
{
	struct quoting *quoting = TEMPORARY(frame->work, struct quoting);
	put_escaped(quoting, quoting->input[masked(index, BUFFER_SIZE)]);
	if (quoting->length >= quoting->longest)
		return LOOP_DONE;
	if (quoting->length + CUT_ENDING <= quoting->longest)
		quoting->cut_length = quoting->length;
	quoting->done++;
	return LOOP_AGAIN;
}

ROUTINE(quote_memory)
{
	if (!work || !out)
		return 0;
	struct quoting *quoting = TEMPORARY(work, struct quoting);
	const int64_t *arguments = work->call.arguments;
	int64_t longest =
		arguments[LONGEST] < SHORTEST_RESULT ? SHORTEST_RESULT : arguments[LONGEST];
	quoting->longest = at_most(longest, BUFFER_SIZE - 8);

	uint64_t size = masked(at_most(arguments[SIZE], quoting->longest), BUFFER_SIZE);
	if (!(arguments[IS_USER] ? fetch_user(work, quoting->input, size, arguments[ADDRESS])
				 : fetch_kernel(work, quoting->input, size, arguments[ADDRESS])))
		return finish_text(work, out);

	struct routine_frame frame = { .work = work };
	quoting->text[0] = '"';
	quoting->length = quoting->cut_length = 1;
	quoting->done = 0;
	routine_loop(size, quote_byte, &frame);

	bool whole = quoting->done == (uint64_t)arguments[SIZE];
	append_bytes(work, out, quoting->text, whole ? quoting->length : quoting->cut_length);
	append_byte(work, out, '"');
	if (!whole)
		APPEND_LITERAL(work, out, "...");
	return finish_text(work, out);
}
