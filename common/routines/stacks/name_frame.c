/* Naming a frame in the kernel, as runtime/symbols/names.c does in user space. */
#include "common/routines/stacks/speller.h"

extern char map_unwind_blocks;

ROUTINE(find_name_row)
{
	if (!work)
		return 0;
	struct speller *speller = SPELLER(work);
	uint64_t table = at_most(speller->table, NAME_TABLE_COUNT - 1), number = 0, key;
	speller->row.record = speller->has_row = 0;
	if (!speller->is_linked || speller->sought > UINT32_MAX)
		return 0;
#pragma unroll
	for (int level = MOST_LEVELS - 1; level >= 0; level--) {
		if ((uint32_t)level >= speller->file.levels[table])
			continue;
		key = block_key(speller->frame.file, NAME_TREE_LEVEL(table, level), number);
		const struct unwind_block *block = bpf_map_lookup_elem(&map_unwind_blocks, &key);
		if (!block)
			return 0;
		uint64_t row = block_search(block, speller->sought);
		if (level == 0)
			copy_bytes(&speller->row, &block->rules[row], sizeof(speller->row));
		number = number * BLOCK_ROWS + row;
	}
	forget_values();
	key = block_key(speller->frame.file, NAME_RECORDS_LEVEL,
			speller->row.record >> RECORD_OFFSET_BITS);
	const char *records = bpf_map_lookup_elem(&map_unwind_blocks, &key);
	if (!records || !speller->row.record)
		return 0;
	const char *record = records + masked(speller->row.record, 1 << RECORD_OFFSET_BITS);
	copy_bytes(&speller->record, record, offsetof(struct name_record, text));
	copy_text(speller->record.text, record + offsetof(struct name_record, text),
		  sizeof(speller->record.text));
	speller->has_row = true;
	return 0;
}

/* The first rounds try the bytes that come from the file; the others the zeros after them. */
LOOP_STEP(try_segment)
{
	struct speller *speller = SPELLER(frame->work);
	bool wants_zeros = index >= speller->file.segment_count;
	const struct named_segment *segment = &speller->file.segments[masked(
		wants_zeros ? 2 * speller->file.segment_count - 1 - index : index,
		MOST_NAMED_SEGMENTS)];
	uint64_t distance = speller->frame.offset - segment->offset;
	if (distance >= (wants_zeros ? segment->memory_size + 1 : segment->file_size))
		return LOOP_AGAIN;
	speller->linked = segment->address + distance;
	speller->is_linked = true;
	return LOOP_DONE;
}

/* A call may end its function; but a signal handler returns to the start of one. */
INLINE void find_symbol(struct routine_work *work)
{
	struct speller *speller = SPELLER(work);
	speller->table = NAME_TABLE_SYMBOLS;
	speller->sought = speller->module_offset - (speller->frame.place == PLACE_RETURN);
	SPELLER_CALL(find_name_row, work, NULL);
	if (!speller->has_row || speller->record.use != NAME_OF_SYMBOL) {
		speller->sought = speller->module_offset;
		SPELLER_CALL(find_name_row, work, NULL);
	}
	forget_values();
	uint64_t unfit = speller->frame.place == PLACE_RETURN ? NAME_IF_EXACT : NAME_IF_RETURN;
	speller->has_symbol = speller->has_row && speller->record.use != unfit;
	speller->offset = speller->module_offset - speller->row.number;
	speller->size = speller->record.size;
}

LOOP_STEP(find_base_name)
{
	struct file_names *file = &SPELLER(frame->work)->file;
	if (file->path[masked(index, sizeof(file->path))] == '/')
		file->base_name = index + 1;
	return LOOP_AGAIN;
}

/* No text is nested while a frame is named, so its room is free. */
INLINE void name_by_text(struct routine_work *work, uint64_t id)
{
	struct speller *speller = SPELLER(work);
	const struct text_record *text = &speller->nested;
	if (!unshelve(work, id, &speller->nested, sizeof(speller->nested))) {
		speller->is_unknown = true;
		return;
	}
	uint64_t length =
		copy_text(speller->record.text, text->bytes, sizeof(speller->record.text));
	speller->has_symbol = speller->is_named = true;
	speller->has_module = length + 1 < text->size;
	speller->file.base_name = 0;
	length = copy_text(speller->file.path, text->bytes + masked(length + 1, RECORD_TEXT_SIZE),
			   sizeof(speller->file.path));
	routine_loop(length, find_base_name, &(struct routine_frame){ .work = work });
}

ROUTINE(name_frame)
{
	if (!work)
		return 0;
	struct speller *speller = SPELLER(work);
	speller->has_symbol = speller->has_module = speller->is_linked = speller->is_named = false;
	speller->linked = speller->frame.address;
	if (named_text(speller->frame.address)) {
		name_by_text(work, named_text(speller->frame.address));
		return 0;
	}
	if (speller->frame.file == FILE_KERNEL)
		return SPELLER_CALL(name_kernel_frame, work, NULL);
	uint64_t key = block_key(speller->frame.file, NAME_HEADER_LEVEL, 0);
	const struct file_names *file = bpf_map_lookup_elem(&map_unwind_blocks, &key);
	if (!file) {
		speller->is_unknown |= speller->frame.file != FILE_NONE;
		return 0;
	}
	copy_bytes(&speller->file, file, offsetof(struct file_names, path));
	copy_text(speller->file.path, file->path, sizeof(file->path));
	speller->has_module = true;
	speller->linked = speller->module_offset = speller->frame.offset;
	speller->module_size = speller->file.file_size;
	if (speller->frame.place == PLACE_LINKED)
		speller->is_linked = speller->file.segment_count;
	else
		routine_loop(2 * at_most(speller->file.segment_count, MOST_NAMED_SEGMENTS),
			     try_segment, &(struct routine_frame){ .work = work });
	forget_values();
	if (!speller->is_linked)
		return 0;
	speller->module_offset = speller->linked - speller->file.start;
	speller->module_size = speller->file.size;
	find_symbol(work);
	return 0;
}
