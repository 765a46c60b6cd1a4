/* parsing.c - strtol() and tokenize(). */
#include "common/routines/routine.h"

enum {
	NOT_A_DIGIT = 36
};

struct numeral {
	uint64_t start, base, value;
};

INLINE uint64_t digit_value(uint8_t character)
{
	uint8_t digit = character - '0', letter = (character | 0x20) - 'a';
	return digit < 10 ? digit : letter < 26 ? letter + 10U : NOT_A_DIGIT;
}

LOOP_STEP(add_digit)
{
	struct numeral *numeral = TEMPORARY(frame->work, struct numeral);
	uint64_t digit = digit_value(*TEXT_AT(frame->first, numeral->start + index));
	if (digit == NOT_A_DIGIT || digit >= numeral->base)
		return LOOP_DONE;
	numeral->value = numeral->value * numeral->base + digit;
	return LOOP_AGAIN;
}

/* As the kernel's simple_strtol(), which SystemTap calls: no blanks, no plus sign, and it wraps. */
ROUTINE(parse_number)
{
	if (!work || !first)
		return 0;
	struct numeral *numeral = TEMPORARY(work, struct numeral);
	numeral->start = first->bytes[0] == '-';
	numeral->base = (uint64_t)work->call.arguments[0];
	numeral->value = 0;
	forget_values();

	const char *digits = TEXT_AT(first, numeral->start);
	bool has_prefix = digits[0] == '0' && (digits[1] | 0x20) == 'x';
	if (!numeral->base)
		numeral->base = has_prefix ? 16 : digits[0] == '0' ? 8 : 10;
	if (has_prefix && numeral->base == 16)
		numeral->start += 2;

	struct routine_frame frame = { .work = work, .first = first };
	routine_loop(TEXT_LIMIT, add_digit, &frame);
	return (int64_t)(first->bytes[0] == '-' ? -numeral->value : numeral->value);
}

struct tokenizing {
	uint64_t delimiters[4]; /* a bit for each byte */
	uint64_t start, length;
};

LOOP_STEP(note_delimiter)
{
	uint8_t byte = *TEXT_AT(frame->second, index);
	if (!byte)
		return LOOP_DONE;
	TEMPORARY(frame->work, struct tokenizing)->delimiters[masked(byte / 64, 4)] |= 1ULL
										       << byte % 64;
	return LOOP_AGAIN;
}

LOOP_STEP(extend_token)
{
	struct tokenizing *tokenizing = TEMPORARY(frame->work, struct tokenizing);
	struct routine_kept *kept = &frame->work->kept;
	uint8_t byte = TOKEN_TEXT(frame->work)[masked(kept->token_position, TEXT_LIMIT)];
	if (!byte)
		return LOOP_DONE;
	kept->token_position++;
	if (!(tokenizing->delimiters[masked(byte / 64, 4)] >> byte % 64 & 1))
		tokenizing->length++;
	else if (!tokenizing->length)
		tokenizing->start++;
	else
		return LOOP_DONE;
	return LOOP_AGAIN;
}

ROUTINE(next_token)
{
	if (!work || !out || !first || !second)
		return 0;
	struct routine_kept *kept = &work->kept;
	if (first->bytes[0]) {
		copy_text(TOKEN_TEXT(work), first->bytes, TEXT_LIMIT);
		kept->token_position = 0;
		work->call.kept |= KEPT_TOKENS;
	}
	if (!(work->call.kept & KEPT_TOKENS))
		return finish_text(work, out);

	struct routine_frame frame = { .work = work, .second = second };
	struct tokenizing *tokenizing = TEMPORARY(work, struct tokenizing);
	*tokenizing = (struct tokenizing){ .start = kept->token_position };
	routine_loop(TEXT_LIMIT, note_delimiter, &frame);
	routine_loop(TEXT_LIMIT, extend_token, &frame);
	append_bytes(work, out, TOKEN_TEXT(work) + masked(tokenizing->start, TEXT_LIMIT),
		     tokenizing->length);
	return finish_text(work, out);
}
