/* text.c - measuring, comparing, slicing and searching strings.
 * Eight bytes are examined at a time; a string's window makes reading past its NUL safe. */
#include "common/routines/routine.h"

enum {
	WORD = sizeof(uint64_t),
	STRIDE = 4 * WORD, /* what one step of a loop covers */
};

#define EVERY_BYTE(byte) (0x0101010101010101ULL * (byte))

typedef uint64_t unaligned_word __attribute__((aligned(1), may_alias));

/* The compiler would split an unaligned BPF load into bytes, which the kernel does not ask for. */
INLINE uint64_t word_at(const char *bytes)
{
#ifdef __bpf__
	return *(const uint64_t *)bytes;
#else
	return *(const unaligned_word *)bytes;
#endif
}

/* These two set the top bit of each byte that they mark. */
INLINE uint64_t nonzero_bytes(uint64_t word)
{
	return (((word & EVERY_BYTE(0x7f)) + EVERY_BYTE(0x7f)) | word) & EVERY_BYTE(0x80);
}

INLINE uint64_t zero_bytes(uint64_t word)
{
	return nonzero_bytes(word) ^ EVERY_BYTE(0x80);
}

INLINE uint64_t first_marked(uint64_t marks)
{
	return ((marks & -marks) >> 7) * 0x0001020304050607 >> 56;
}

/* Marks where WORD ends or differs from OTHER. */
INLINE uint64_t parting_bytes(uint64_t word, uint64_t other)
{
	return zero_bytes(word) | nonzero_bytes(word ^ other);
}

struct scan {
	uint64_t position;
	uint64_t agreed; /* of a search: how many bytes are known to match at `position` */
	int64_t found;
};

ROUTINE(append)
{
	if (!work || !out || !first)
		return 0;
	append_text(work, out, first->bytes);
	return finish_text(work, out);
}

LOOP_STEP(find_end)
{
	const char *bytes = TEXT_AT(frame->first, index * STRIDE);
#pragma GCC unroll 4
	for (uint64_t offset = 0; offset < STRIDE; offset += WORD) {
		uint64_t marks = zero_bytes(word_at(bytes + offset));
		if (marks) {
			LEAF(frame->work, struct scan)->position =
				index * STRIDE + offset + first_marked(marks);
			return LOOP_DONE;
		}
	}
	return LOOP_AGAIN;
}

ROUTINE(length)
{
	if (!work || !first)
		return 0;
	struct routine_frame frame = { .work = work, .first = first };
	struct scan *scan = LEAF(work, struct scan);
	scan->position = TEXT_LIMIT - 1;
	routine_loop(TEXT_LIMIT / STRIDE, find_end, &frame);
	return (int64_t)scan->position;
}

LOOP_STEP(find_parting)
{
	const char *left = TEXT_AT(frame->first, index * STRIDE);
	const char *right = TEXT_AT(frame->second, index * STRIDE);
#pragma GCC unroll 4
	for (uint64_t offset = 0; offset < STRIDE; offset += WORD) {
		uint64_t marks = parting_bytes(word_at(left + offset), word_at(right + offset));
		if (marks) {
			LEAF(frame->work, struct scan)->position =
				index * STRIDE + offset + first_marked(marks);
			return LOOP_DONE;
		}
	}
	return LOOP_AGAIN;
}

ROUTINE(compare)
{
	if (!work || !first || !second)
		return 0;
	struct routine_frame frame = { .work = work, .first = first, .second = second };
	struct scan *scan = LEAF(work, struct scan);
	scan->position = TEXT_LIMIT - 1;
	routine_loop(TEXT_LIMIT / STRIDE, find_parting, &frame);
	if (scan->position >= (uint64_t)work->call.arguments[0])
		return 0;
	uint8_t left = *TEXT_AT(first, scan->position), right = *TEXT_AT(second, scan->position);
	return (left > right) - (left < right);
}

ROUTINE(byte_at)
{
	if (!work || !first)
		return -1;
	uint64_t position = (uint64_t)work->call.arguments[0];
	if (position >= (uint64_t)routine_length(work, NULL, first, NULL, NULL))
		return -1;
	return (uint8_t)*TEXT_AT(first, position);
}

ROUTINE(slice)
{
	if (!work || !out || !first)
		return 0;
	uint64_t length = (uint64_t)routine_length(work, NULL, first, NULL, NULL);
	uint64_t start = (uint64_t)work->call.arguments[0];
	int64_t most = work->call.arguments[1];
	if (start < length && most > 0)
		append_bytes(work, out, TEXT_AT(first, start),
			     at_most((uint64_t)most, length - start));
	return finish_text(work, out);
}

LOOP_STEP(try_position)
{
	struct scan *scan = LEAF(frame->work, struct scan);
	uint64_t text = word_at(TEXT_AT(frame->first, scan->position + scan->agreed));
	uint64_t wanted = word_at(TEXT_AT(frame->second, scan->agreed));
	uint64_t marks = parting_bytes(wanted, text);
	uint64_t parting = marks & -marks;
	if (!parting) {
		scan->agreed += WORD;
		return LOOP_AGAIN;
	}
	if (parting & zero_bytes(wanted)) {
		scan->found = (int64_t)scan->position;
		return LOOP_DONE;
	}
	if (parting & zero_bytes(text))
		return LOOP_DONE;

	/* Skip to the next byte that could start a match, or end the text. */
	text = word_at(TEXT_AT(frame->first, scan->position + 1));
	marks = zero_bytes(text) | zero_bytes(text ^ EVERY_BYTE((uint8_t)frame->second->bytes[0]));
	scan->position += 1 + (marks ? first_marked(marks) : WORD);
	scan->agreed = 0;
	return LOOP_AGAIN;
}

/* START lies within the first text, or at its end. */
INLINE int64_t search_from(const struct routine_frame *frame, uint64_t start)
{
	struct scan *scan = LEAF(frame->work, struct scan);
	*scan = (struct scan){ .position = start, .found = -1 };
	routine_loop(LOOP_LONGEST, try_position, frame);
	return scan->found;
}

ROUTINE(search)
{
	if (!work || !first || !second)
		return -1;
	struct routine_frame frame = { .work = work, .first = first, .second = second };
	return search_from(&frame, 0);
}

struct replacing {
	uint64_t done; /* how much of the text has been dealt with */
	uint64_t old_length;
};

LOOP_STEP(replace_next)
{
	struct routine_work *work = frame->work;
	struct replacing *replacing = TEMPORARY(work, struct replacing);
	int64_t found = search_from(frame, replacing->done);
	if (found < 0)
		return LOOP_DONE;
	append_bytes(work, frame->out, TEXT_AT(frame->first, replacing->done),
		     (uint64_t)found - replacing->done);
	replacing->done = (uint64_t)found + replacing->old_length;
	append_text(work, frame->out, frame->third->bytes);
	return LOOP_AGAIN;
}

ROUTINE(replace)
{
	if (!work || !out || !first || !second || !third)
		return 0;
	struct routine_frame frame = { work, out, first, second, third };
	struct replacing *replacing = TEMPORARY(work, struct replacing);
	replacing->done = 0;
	replacing->old_length = (uint64_t)routine_length(work, NULL, second, NULL, NULL);
	if (replacing->old_length)
		routine_loop(TEXT_LIMIT, replace_next, &frame);
	append_text(work, out, TEXT_AT(first, replacing->done));
	return finish_text(work, out);
}
