/* escaping.c - text_str() and its kin: a string as C source would spell it. */
#include "runtime/bpf/conversions.h"

enum {
	LONGEST_ESCAPE = 10, /* \U and eight digits */
	ELLIPSIS_LENGTH = 3,
};

struct escaping {
	uint64_t position; /* in the text */
	uint64_t written;  /* characters so far, whether or not they fitted in the result */
	uint64_t most;     /* how many it may be */
	uint64_t length;   /* of `escape` */
	uint64_t code_point;
	char escape[LONGEST_ESCAPE];
};

/* The length of the well-formed UTF-8 sequence at BYTES if it is of two or more, or else 0. */
INLINE uint64_t decode_utf8(const uint8_t *bytes, uint64_t *code_point)
{
	if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || (bytes[1] & 0xc0) != 0x80)
		return 0;
	uint64_t bits = (uint64_t)bytes[0] << 6 | (bytes[1] & 0x3f);
	*code_point = bits & 0x7ff;
	if (bytes[0] < 0xe0)
		return 2;
	if ((bytes[2] & 0xc0) != 0x80)
		return 0;
	bits = bits << 6 | (bytes[2] & 0x3f);
	*code_point = bits & 0xffff;
	if (bytes[0] < 0xf0)
		return *code_point >= 0x800 && *code_point >> 11 != 0xd800 >> 11 ? 3 : 0;
	*code_point = (bits << 6 | (bytes[3] & 0x3f)) & 0x1fffff;
	return (bytes[3] & 0xc0) == 0x80 && *code_point - 0x10000 < 0x100000 ? 4 : 0;
}

INLINE void spell_code_point(struct escaping *escaping)
{
	bool is_wide = escaping->code_point > 0xffff;
	uint64_t digits = escaping->code_point << (is_wide ? 0 : 16);
	escaping->escape[1] = is_wide ? 'U' : 'u';
	escaping->length = is_wide ? 10 : 6;
	for (int index = 0; index < 8; index++)
		escaping->escape[2 + index] =
			digit_character(digits >> (28 - 4 * index) & 0xf, 'A');
}

/* Spells the next character in `escape`, and moves past it.  False at the end of the text. */
INLINE bool spell_next(struct escaping *escaping, const struct routine_text *text)
{
	const uint8_t *bytes = (const uint8_t *)TEXT_AT(text, escaping->position);
	uint8_t byte = bytes[0];
	if (!byte)
		return false;
	uint64_t sequence = decode_utf8(bytes, &escaping->code_point);
	char letter = byte == '"' || byte == '\\' ? (char)byte : escape_letter(byte);
	escaping->position += sequence ? sequence : 1;
	escaping->escape[0] = '\\';
	forget_values();
	if (sequence) {
		spell_code_point(escaping);
	} else if (letter) {
		escaping->escape[1] = letter;
		escaping->length = 2;
	} else if (byte < ' ' || byte > '~') {
		spell_octal_escape(escaping->escape, byte);
		escaping->length = 4;
	} else {
		escaping->escape[0] = (char)byte;
		escaping->length = 1;
	}
	forget_values();
	return true;
}

LOOP_STEP(measure_next)
{
	struct escaping *escaping = TEMPORARY(frame->work, struct escaping);
	if (!spell_next(escaping, frame->first))
		return LOOP_DONE;
	escaping->written += escaping->length;
	return escaping->written > escaping->most ? LOOP_DONE : LOOP_AGAIN;
}

LOOP_STEP(append_next)
{
	struct escaping *escaping = TEMPORARY(frame->work, struct escaping);
	if (!spell_next(escaping, frame->first))
		return LOOP_DONE;
	escaping->written += escaping->length;
	if (escaping->written > escaping->most)
		return LOOP_DONE;
	if (escaping->length == 1)
		append_byte(frame->work, frame->out, escaping->escape[0]);
	else
		append_bytes(frame->work, frame->out, escaping->escape, escaping->length);
	return frame->work->cut ? LOOP_DONE : LOOP_AGAIN;
}

/* An escape is never split.  Quoted text that is too long ends in `"...`, within the limit. */
ROUTINE(escape)
{
	if (!work || !out || !first)
		return 0;
	struct routine_frame frame = { .work = work, .out = out, .first = first };
	struct escaping *escaping = TEMPORARY(work, struct escaping);
	int64_t most = work->call.arguments[0];
	escaping->position = escaping->written = 0;
	escaping->most = most > 0 ? (uint64_t)most : INT64_MAX;
	if (!work->call.arguments[1]) {
		routine_loop(TEXT_LIMIT, append_next, &frame);
		return finish_text(work, out);
	}

	escaping->most = excess((int64_t)escaping->most, 2);
	if (most > 0)
		routine_loop(TEXT_LIMIT, measure_next, &frame);
	bool too_long = escaping->written > escaping->most;
	if (too_long)
		escaping->most = excess((int64_t)escaping->most, ELLIPSIS_LENGTH);
	escaping->position = escaping->written = 0;
	append_byte(work, out, '"');
	routine_loop(TEXT_LIMIT, append_next, &frame);
	append_byte(work, out, '"');
	if (too_long)
		APPEND_LITERAL(work, out, "...");
	return finish_text(work, out);
}
