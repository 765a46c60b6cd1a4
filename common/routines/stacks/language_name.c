/* Making the text of a frame that a language names: see NAMED_ADDRESS. */
#include "common/routines/stacks/language.h"

INLINE uint64_t part_size(const struct name_part *part)
{
	return part->width > 1 ? part->length * part->width : part->length;
}

/* Memory is used again, so an address alone does not stand for its characters. */
INLINE void sample_part(struct naming *naming, const struct name_part *part)
{
	uint64_t size = at_most(part_size(part), sizeof(naming->sample));
	for (int index = 0; index < 4; index++)
		naming->sample[index] = 0;
	bpf_probe_read_user(naming->sample, size,
			    (const void *)(part->address + part_size(part) - size));
	naming->key = stack_hash_word(naming->key, part->address ^ part->length << 48);
	for (int index = 0; index < 4; index++)
		naming->key = stack_hash_word(naming->key, naming->sample[index]);
}

ROUTINE(stack_recall_name)
{
	if (!work)
		return false;
	struct stack_work *stack = STACK_WORK(work);
	struct naming *naming = &stack->language.naming;
	naming->key = stack_hash_word(naming->key, stack->memory);
	sample_part(naming, &naming->parts[0]);
	sample_part(naming, &naming->parts[1]);
	uint64_t address, unused;
	bool is_known = recall_words(naming->key, &address, &unused);
	stack->frame = (struct stack_frame){ .address = address };
	return is_known;
}

INLINE void put_name_byte(struct naming *naming, uint64_t byte)
{
	naming->record.bytes[masked(naming->record.size++, RECORD_TEXT_SIZE)] = (char)byte;
	naming->hash = stack_hash_word(naming->hash, byte);
}

/* A class's name has slashes for its dots, and that of a hidden one a plus for its slash. */
INLINE uint64_t shown_character(const struct naming *naming, uint64_t character)
{
	if (character < ' ' || character == 0x7f || (character == 0xff && !naming->width) ||
	    character > 0x10ffff)
		return '?';
	if (naming->is_java && (character == '/' || character == '+'))
		return character == '/' ? '.' : '/';
	return character;
}

LOOP_STEP(put_character)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	struct naming *naming = &stack->language.naming;
	const uint8_t *bytes =
		(const uint8_t *)stack->notice.path +
		masked(naming->width ? index * naming->width : index, LONGEST_NAME_PART);
	uint64_t character = bytes[0] | (naming->width > 1 ? bytes[1] << 8 : 0) |
			     (naming->width > 2 ? bytes[2] << 16 : 0);
	stack->word = shown_character(naming, character);
	forget_values();
	character = stack->word;
	if (character < 0x80 || !naming->width) {
		put_name_byte(naming, character);
	} else {
		uint64_t following = opaque(character < 0x800 ? 1 : character < 0x10000 ? 2 : 3);
		put_name_byte(naming, (0xff80 >> following | character >> 6 * following) & 0xff);
		for (int shift = 12; shift >= 0; shift -= 6)
			if ((uint64_t)shift < 6 * following)
				put_name_byte(naming, 0x80 | (character >> shift & 0x3f));
	}
	return naming->record.size < naming->end ? LOOP_AGAIN : LOOP_DONE;
}

/* The notice is idle, and holds the characters.  False if they cannot be read. */
INLINE bool put_part(struct routine_work *work, const struct name_part *part)
{
	struct stack_work *stack = STACK_WORK(work);
	struct naming *naming = &stack->language.naming;
	uint64_t size = at_most(part_size(part), LONGEST_NAME_PART);
	if (!size ||
	    (int)bpf_probe_read_user(stack->notice.path, size, (const void *)part->address))
		return false;
	naming->width = part->width;
	naming->end = naming->record.size + LONGEST_NAME_PART;
	routine_loop(part->width > 1 ? size / part->width : size, put_character,
		     &(struct routine_frame){ .work = work });
	return true;
}

ROUTINE(stack_make_name)
{
	if (!work)
		return false;
	struct stack_work *stack = STACK_WORK(work);
	struct naming *naming = &stack->language.naming;
	struct text_record *record = &naming->record;
	record->size = 0;
	naming->hash = stack_hash_word(value_control.reference_prefix, naming->line);
	if (!put_part(work, &naming->parts[0]))
		put_name_byte(naming, '?');
	forget_values();
	if (naming->parts[1].length)
		put_name_byte(naming, naming->is_java ? '.' : 0);
	forget_values();
	put_part(work, &naming->parts[1]);
	forget_values();
	record->bytes[masked(record->size, RECORD_TEXT_SIZE)] = 0;
	record->type = RECORD_TEXT;
	record->state = TEXT_READ;
	record->count = naming->line;
	record->id = text_id(naming->hash);
	stack->frame = (struct stack_frame){ .address = NAMED_ADDRESS | record->id };
	if (STACK_CALL(send_name, work))
		remember_words(naming->key, stack->frame.address, 0);
	else
		count_event(work, COUNTER_LOST_STACKS);
	return true;
}
