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
	char text[BUFFER_SIZE + 8];
};
_Static_assert(sizeof(struct quoting) <= QUOTING_SIZE, "callers keep their bytes beyond it");

struct fetching {
	char for_quoting[QUOTING_SIZE];
	char input[BUFFER_SIZE];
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
		put(quoting, (char)('0' + (byte >> 6)));
		if (byte) {
			put(quoting, (char)('0' + (byte >> 3 & 7)));
			put(quoting, (char)('0' + (byte & 7)));
		}
	}
}

LOOP_STEP(quote_byte)
{
	struct quoting *quoting = TEMPORARY(frame->work, struct quoting);
	put_escaped(quoting, (uint8_t)frame->first->bytes[masked(index, BUFFER_SIZE)]);
	if (quoting->length >= quoting->longest)
		return LOOP_DONE;
	if (quoting->length + CUT_ENDING <= quoting->longest)
		quoting->cut_length = quoting->length;
	quoting->done++;
	return LOOP_AGAIN;
}

/* It is never worth reading more bytes than the result has characters. */
INLINE uint64_t longest_result(int64_t wanted)
{
	return at_most(wanted < SHORTEST_RESULT ? SHORTEST_RESULT : wanted, BUFFER_SIZE - 8);
}

ROUTINE(quote_bytes)
{
	if (!work || !out || !first)
		return 0;
	struct quoting *quoting = TEMPORARY(work, struct quoting);
	const int64_t *arguments = work->call.arguments;
	quoting->longest = longest_result(arguments[1]);
	uint64_t size = at_most(arguments[0], quoting->longest);

	struct routine_frame frame = { .work = work, .first = first };
	quoting->text[0] = '"';
	quoting->length = quoting->cut_length = 1;
	quoting->done = 0;
	routine_loop(size, quote_byte, &frame);

	bool whole = quoting->done == (uint64_t)arguments[0];
	append_bytes(work, out, quoting->text, whole ? quoting->length : quoting->cut_length);
	append_byte(work, out, '"');
	if (!whole)
		APPEND_LITERAL(work, out, "...");
	return finish_text(work, out);
}

ROUTINE(quote_memory)
{
	if (!work || !out)
		return 0;
	char *input = TEMPORARY(work, struct fetching)->input;
	int64_t *arguments = work->call.arguments;
	uint64_t size =
		masked(at_most(arguments[SIZE], longest_result(arguments[LONGEST])), BUFFER_SIZE);
	if (!(arguments[IS_USER] ? fetch_user(work, input, size, arguments[ADDRESS])
				 : fetch_kernel(work, input, size, arguments[ADDRESS])))
		return finish_text(work, out);
	arguments[0] = arguments[SIZE];
	arguments[1] = arguments[LONGEST];
	return routine_quote_bytes(work, out, (const struct routine_text *)input, NULL, NULL);
}
