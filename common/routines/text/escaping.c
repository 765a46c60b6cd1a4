/* escaping.c - text_str() and its kin: a string as C source would spell it. */
#include "common/routines/conversions.h"

enum {
	LONGEST_ESCAPE = 10, /* \U and eight digits */
	ELLIPSIS_LENGTH = 3,
};

struct escaping {
	uint64_t position; /* in the text */
	uint64_t written;  /* characters so far, whether or not they fitted in the result */
	uint64_t most;     /* how many it may be */
	uint64_t length;   /* of `escape` */
	uint64_t code_point, too_long;
	uint64_t is_limited;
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

INLINE void spell_byte(struct escaping *escaping, uint8_t byte)
{
	char letter = byte == '"' || byte == '\\' ? (char)byte : escape_letter(byte);
	if (letter) {
		escaping->escape[1] = letter;
		escaping->length = 2;
	} else if (byte < ' ' || byte > '~') {
		spell_octal_escape(escaping->escape, byte);
		escaping->length = 4;
	} else {
		escaping->escape[0] = (char)byte;
		escaping->length = 1;
	}
}

/* Spells the next character in `escape`, and moves past it.  False at the end of the text. */
INLINE bool spell_next(struct escaping *escaping, const struct routine_text *text)
{
	const uint8_t *bytes = (const uint8_t *)TEXT_AT(text, escaping->position);
	if (!bytes[0])
		return false;
	escaping->escape[0] = '\\';
	escaping->length = decode_utf8(bytes, &escaping->code_point);
	forget_values();
	if (escaping->length) {
		escaping->position += escaping->length;
		spell_code_point(escaping);
	} else {
		escaping->position++;
		spell_byte(escaping, bytes[0]);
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
	return frame->work->call.cut ? LOOP_DONE : LOOP_AGAIN;
}

/* An escape is never split.  Quoted text that is too long ends in `"...`, within the limit. */
ROUTINE(escape)
{
	if (!work || !out || !first)
		return 0;
	struct routine_frame frame = { .work = work, .out = out, .first = first };
	struct escaping *escaping = TEMPORARY(work, struct escaping);
	int64_t most = work->call.arguments[0];
	uint64_t room = room_left(work);
	escaping->most = most > 0 && (uint64_t)most < room ? (uint64_t)most : room;
	escaping->is_limited = most > 0 && (uint64_t)most <= room;
	escaping->position = escaping->written = 0;
	forget_values();
	if (work->call.arguments[1]) {
		escaping->most = excess((int64_t)escaping->most, 2);
		routine_loop(TEXT_LIMIT, measure_next, &frame);
		escaping->too_long = escaping->written > escaping->most;
		escaping->most =
			excess((int64_t)escaping->most, escaping->too_long * ELLIPSIS_LENGTH);
		escaping->position = escaping->written = 0;
		append_byte(work, out, '"');
	}
	routine_loop(TEXT_LIMIT, append_next, &frame);
	/* A limit of the caller's own is no loss. */
	work->call.cut |= escaping->written > escaping->most && !escaping->is_limited;
	if (work->call.arguments[1]) {
		append_byte(work, out, '"');
		if (escaping->too_long)
			APPEND_LITERAL(work, out, "...");
	}
	return finish_text(work, out);
}
