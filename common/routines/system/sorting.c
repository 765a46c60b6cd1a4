/* sorting.c - a bottom-up merge sort that moves one item at each step, and for many numbers a radix
 * sort; see sorting.h. */
#include "common/routines/routine.h"

extern char map_sorting[];

enum {
	CHUNK_WORDS = 4,
	DIGITS = 256,
	FEWEST_BY_DIGITS = 128,
};

/* Runs of `width` items are merged in pairs.  All positions count from `from` or `into`. */
struct merge {
	uint64_t count, flags;
	uint64_t from, into, width;
	uint64_t left, left_end, right, right_end, done;
	uint64_t takes_right;

	/* Two strings that are being compared, a piece of each, and the outcome. */
	uint64_t texts[2], chunks[2][CHUNK_WORDS + 1];
	int64_t order;
};

/* The items go between `from` and `into` once for each byte in which their ranks differ. */
struct radix {
	uint64_t count, from, into, done;
	uint64_t first_rank, varying, flip, shift;
	uint32_t places[DIGITS]; /* where the next item of each digit goes */
};

INLINE struct sort_item *item_at(uint32_t index)
{
	return bpf_map_lookup_elem(map_sorting, &index);
}

/* Past the string's end, CHUNK is zeros. */
INLINE void read_chunk(uint64_t *chunk, uint64_t address)
{
	for (int word = 0; word < CHUNK_WORDS; word++)
		chunk[word] = 0;
	copy_text((char *)chunk, (const char *)address, 8 * CHUNK_WORDS + 1);
}

/* A string ranks by its first eight characters. */
INLINE long rank_next_text(struct merge *merge)
{
	struct sort_item *item = item_at(merge->from + merge->done);
	if (!item || merge->done++ == merge->count)
		return LOOP_DONE;
	read_chunk(merge->chunks[0], item->text);
	item->rank = (int64_t)(__builtin_bswap64(merge->chunks[0][0]) ^ 1ULL << 63);
	return LOOP_AGAIN;
}

LOOP_STEP(compare_chunks)
{
	struct merge *merge = TEMPORARY(frame->work, struct merge);
	for (int side = 0; side < 2; side++) {
		read_chunk(merge->chunks[side], merge->texts[side]);
		merge->texts[side] += 8 * CHUNK_WORDS;
	}
	for (int word = 0; word < CHUNK_WORDS; word++) {
		uint64_t first = merge->chunks[0][word], second = merge->chunks[1][word];
		if (first != second) {
			merge->order =
				__builtin_bswap64(first) < __builtin_bswap64(second) ? -1 : 1;
			return LOOP_DONE;
		}
	}
	return merge->chunks[0][CHUNK_WORDS - 1] >> 56 ? LOOP_AGAIN : LOOP_DONE;
}

INLINE int64_t compare_items(const struct routine_frame *frame, const struct sort_item *first,
			     const struct sort_item *second)
{
	struct merge *merge = TEMPORARY(frame->work, struct merge);
	if (first->rank != second->rank)
		return first->rank < second->rank ? -1 : 1;
	if (!(merge->flags & SORTING_TEXTS) || !(first->rank & 0xff))
		return 0;
	merge->texts[0] = first->text;
	merge->texts[1] = second->text;
	merge->order = 0;
	routine_loop(LOOP_LONGEST, compare_chunks, frame);
	return merge->order;
}

INLINE void start_next_pair(struct merge *merge)
{
	if (merge->done == merge->count) {
		uint64_t merged = merge->into;
		merge->into = merge->from;
		merge->from = merged;
		merge->width *= 2;
		merge->done = 0;
	}
	uint64_t middle = merge->done + merge->width, end = middle + merge->width;
	merge->left = merge->done;
	merge->left_end = merge->right = middle < merge->count ? middle : merge->count;
	merge->right_end = end < merge->count ? end : merge->count;
}

INLINE long move_next_item(const struct routine_frame *frame)
{
	struct merge *merge = TEMPORARY(frame->work, struct merge);
	if (merge->done == merge->right_end)
		start_next_pair(merge);
	forget_values();
	if (merge->width >= merge->count)
		return LOOP_DONE;
	struct sort_item *left = item_at(merge->from + merge->left);
	struct sort_item *right = item_at(merge->from + merge->right);
	if (!left || !right)
		return LOOP_DONE;
	merge->takes_right = merge->left == merge->left_end;
	if (!merge->takes_right && merge->right < merge->right_end) {
		int64_t order = compare_items(frame, right, left);
		merge->takes_right = merge->flags & SORTING_DOWN ? order > 0 : order < 0;
	}
	forget_values();
	struct sort_item *into = item_at(merge->into + merge->done++);
	if (!into)
		return LOOP_DONE;
	*into = *(merge->takes_right ? right : left);
	merge->right += merge->takes_right;
	merge->left += 1 - merge->takes_right;
	return LOOP_AGAIN;
}

LOOP_STEP(take_step)
{
	struct merge *merge = TEMPORARY(frame->work, struct merge);
	if (merge->width)
		return move_next_item(frame);
	if (!(merge->flags & SORTING_TEXTS) || rank_next_text(merge) == LOOP_DONE) {
		merge->width = 1;
		merge->done = 0;
	}
	return LOOP_AGAIN;
}

/* A large sort has more steps than one loop may take. */
LOOP_STEP(take_many_steps)
{
	return routine_loop(LOOP_LONGEST, take_step, frame) < LOOP_LONGEST ? LOOP_DONE : LOOP_AGAIN;
}

LOOP_STEP(survey_item)
{
	struct radix *radix = TEMPORARY(frame->work, struct radix);
	const struct sort_item *item = item_at(radix->from + index);
	if (!item)
		return LOOP_DONE;
	if (!index)
		radix->first_rank = item->rank;
	radix->varying |= item->rank ^ radix->first_rank;
	return LOOP_AGAIN;
}

INLINE uint32_t *place_of(struct radix *radix, const struct sort_item *item)
{
	return &radix->places[masked((item->rank ^ radix->flip) >> (radix->shift & 63), DIGITS)];
}

LOOP_STEP(clear_digit)
{
	TEMPORARY(frame->work, struct radix)->places[masked(index, DIGITS)] = 0;
	return LOOP_AGAIN;
}

LOOP_STEP(count_item)
{
	struct radix *radix = TEMPORARY(frame->work, struct radix);
	const struct sort_item *item = item_at(radix->from + index);
	if (item)
		++*place_of(radix, item);
	return LOOP_AGAIN;
}

LOOP_STEP(place_digit)
{
	struct radix *radix = TEMPORARY(frame->work, struct radix);
	uint32_t *place = &radix->places[masked(index, DIGITS)], count = *place;
	*place = radix->done;
	radix->done += count;
	return LOOP_AGAIN;
}

LOOP_STEP(place_item)
{
	struct radix *radix = TEMPORARY(frame->work, struct radix);
	const struct sort_item *item = item_at(radix->from + index);
	struct sort_item *into = item ? item_at(radix->into + (*place_of(radix, item))++) : NULL;
	if (into)
		*into = *item;
	return LOOP_AGAIN;
}

LOOP_STEP(sort_by_byte)
{
	struct radix *radix = TEMPORARY(frame->work, struct radix);
	radix->shift = 8 * index;
	radix->done = 0;
	if (!(radix->varying >> (radix->shift & 63) & (DIGITS - 1)))
		return LOOP_AGAIN;
	routine_loop(DIGITS, clear_digit, frame);
	routine_loop(radix->count, count_item, frame);
	routine_loop(DIGITS, place_digit, frame);
	routine_loop(radix->count, place_item, frame);
	uint64_t sorted = radix->into;
	radix->into = radix->from;
	radix->from = sorted;
	return LOOP_AGAIN;
}

/* These two return where the sorted items start. */
INLINE uint64_t sort_by_merging(const struct routine_frame *frame, uint64_t start, uint64_t count,
				uint64_t flags)
{
	struct merge *merge = TEMPORARY(frame->work, struct merge);
	merge->from = start;
	merge->into = start + count;
	merge->count = count;
	merge->flags = flags;
	merge->width = merge->done = merge->right_end = 0;
	routine_loop(LOOP_LONGEST, take_many_steps, frame);
	return merge->from;
}

INLINE uint64_t sort_by_digits(const struct routine_frame *frame, uint64_t start, uint64_t count,
			       uint64_t flags)
{
	struct radix *radix = TEMPORARY(frame->work, struct radix);
	radix->from = start;
	radix->into = start + count;
	radix->count = count;
	radix->varying = 0;
	radix->flip = flags & SORTING_DOWN ? INT64_MAX : (uint64_t)INT64_MIN;
	routine_loop(count, survey_item, frame);
	routine_loop(sizeof(uint64_t), sort_by_byte, frame);
	return radix->from;
}

ROUTINE(sort)
{
	if (!work)
		return 0;
	uint64_t start = (uint64_t)work->call.arguments[0];
	uint64_t count = (uint64_t)work->call.arguments[1];
	uint64_t flags = (uint64_t)work->call.arguments[2];
	const struct routine_frame frame = { .work = work };
	if (count < 2)
		return (int64_t)start;
	if (flags & SORTING_TEXTS || count < FEWEST_BY_DIGITS || count > LOOP_LONGEST)
		return (int64_t)sort_by_merging(&frame, start, count, flags);
	return (int64_t)sort_by_digits(&frame, start, count, flags);
}
