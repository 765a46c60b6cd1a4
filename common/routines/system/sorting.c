/* sorting.c - a bottom-up merge sort that moves one item at each step; see sorting.h. */
#include "common/routines/routine.h"

extern char map_sorting[];

enum {
	CHUNK_WORDS = 4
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

ROUTINE(sort)
{
	if (!work)
		return 0;
	struct merge *merge = TEMPORARY(work, struct merge);
	merge->from = (uint64_t)work->call.arguments[0];
	merge->count = (uint64_t)work->call.arguments[1];
	merge->flags = (uint64_t)work->call.arguments[2];
	merge->into = merge->from + merge->count;
	merge->width = merge->done = merge->right_end = 0;
	if (merge->count > 1)
		routine_loop(LOOP_LONGEST, take_many_steps,
			     &(struct routine_frame){ .work = work });
	return (int64_t)merge->from;
}
