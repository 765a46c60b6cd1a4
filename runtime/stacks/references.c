/* Reading and writing references. */
#include "runtime/stacks/state.h"

#include <stdlib.h>

enum {
	PREFIX_SIZE = 7,
	HIGH_BIT = 0x80,
};

bool reference_read(const struct references *references, const char *text, size_t length,
		    struct reference *reference)
{
	if (length < REFERENCE_SIZE ||
	    memcmp(text, &references->host.control->reference_prefix, PREFIX_SIZE) != 0)
		return false;
	uint64_t words[2];
	memcpy(words, text, REFERENCE_SIZE);
	*reference = (struct reference){ reference_kind_of(words), reference_payload_of(words) };
	return true;
}

static void write_reference(const struct references *references, struct reference reference,
			    char bytes[REFERENCE_SIZE])
{
	uint64_t words[2];
	reference_words(references->host.control->reference_prefix, reference.kind,
			reference.payload, words);
	memcpy(bytes, words, REFERENCE_SIZE);
}

static void note_listed(struct references *references, const struct stack *stack)
{
	if (references->last_listed == stack)
		return;
	references->last_listed = stack;
	for (const struct stack_frame *frame = stack->frames;
	     frame && frame < stack->frames + stack->count; frame++)
		if (frame->file != FILE_KERNEL)
			*table_insert(references->store.items.arena, &references->listed_frames,
				      &frame->address, sizeof(frame->address)) = (void *)frame;
}

static void append_reference(struct references *references, struct reference reference,
			     enum address_form form, struct buffer *out)
{
	if (reference.kind == REFERENCE_TEXT) {
		const struct text_record *text =
			stack_store_find_text(&references->store, reference.payload);
		if (text) {
			references_rewrite(references, text->bytes, text->size, form, out);
			return;
		}
		__sync_fetch_and_add(&references->host.control->counters[COUNTER_LOST_STACKS], 1);
		buffer_append_text(out, "[lost]");
		return;
	}
	if (reference.kind == REFERENCE_LATE) {
		late_text_append(references, reference.payload, out);
		return;
	}
	if (reference.kind == REFERENCE_ADDRESSES && form == ADDRESSES_UNCHANGED) {
		write_reference(references, reference, buffer_extend(out, REFERENCE_SIZE));
		return;
	}
	if (reference.kind & REFERENCE_OF_KERNEL_ADDRESS) {
		struct stack_frame frame = { .address = (int64_t)(reference.payload << 8) >> 8,
					     .file = FILE_KERNEL };
		struct stack stack = { .frames = &frame, .count = 1, .ending = ENDING_WHOLE };
		stack_text_append(&references->names, &stack,
				  reference.kind & ~REFERENCE_OF_KERNEL_ADDRESS, out);
		return;
	}
	const struct stack *stack = stack_store_find(&references->store, reference.payload);
	if (reference.kind == REFERENCE_ADDRESSES && form == ADDRESSES_FINISHED && stack->id) {
		reference.payload = stack->id;
		write_reference(references, reference, buffer_extend(out, REFERENCE_SIZE));
		return;
	}
	if (reference.kind == REFERENCE_ADDRESSES && form == ADDRESSES_FOLDED) {
		stack_text_append(&references->names, stack, REFERENCE_FOLDED, out);
		buffer_append_text(out, ";");
		return;
	}
	if (reference.kind == REFERENCE_ADDRESSES)
		note_listed(references, stack);
	stack_text_append(&references->names, stack, reference.kind, out);
}

/* How long the start of a reference is that a cut has left at TEXT.  It must not be shown. */
static size_t measure_stump(const struct references *references, const char *text, size_t length)
{
	size_t size = 0;
	while (size < length && size < REFERENCE_SIZE && text[size] & HIGH_BIT)
		size++;
	const void *prefix = &references->host.control->reference_prefix;
	bool is_stump = size < REFERENCE_SIZE && size > 3 &&
			memcmp(text, prefix, MIN(size, PREFIX_SIZE)) == 0;
	return is_stump ? size : 0;
}

void references_rewrite(struct references *references, const char *text, size_t length,
			enum address_form form, struct buffer *out)
{
	const char *end = text + length;
	for (const char *mark; (mark = memchr(text, 0xff, end - text));) {
		struct reference reference;
		size_t stump = measure_stump(references, mark, end - mark);
		buffer_append(out, text, mark - text);
		if (stump) {
			text = mark + stump;
		} else if (reference_read(references, mark, end - mark, &reference)) {
			append_reference(references, reference, form, out);
			text = mark + REFERENCE_SIZE;
		} else {
			buffer_append(out, mark, 1);
			text = mark + 1;
		}
	}
	buffer_append(out, text, end - text);
}

void references_expand(struct references *references, const char *text, size_t length,
		       struct buffer *out)
{
	if (!memchr(text, 0xff, length)) {
		buffer_append(out, text, length);
		return;
	}
	references_lock(references);
	references_rewrite(references, text, length, ADDRESSES_SPELLED, out);
	references_unlock(references);
}

void references_expand_as_names(struct references *references, const char *text, size_t length,
				struct buffer *out)
{
	references_lock(references);
	references_rewrite(references, text, length, ADDRESSES_FOLDED, out);
	references_unlock(references);
}

/* Hashes as the routine `settle` does.  TEXT refers to nothing but addresses. */
static void intern(struct references *references, const struct buffer *text,
		   char bytes[REFERENCE_SIZE])
{
	struct text_record *record = memory_array(1, sizeof(*record) + text->length);
	char *copy = memcpy((char *)record + offsetof(struct text_record, bytes), buffer_text(text),
			    text->length);
	uint64_t hash = text_hash_start(references->host.control->reference_prefix), word;
	for (size_t done = 0; done <= text->length; done += sizeof(word)) {
		memcpy(&word, copy + done, sizeof(word));
		hash = stack_hash_word(hash, word);
	}
	record->type = RECORD_TEXT;
	record->size = text->length;
	record->id = text_id(hash);
	stack_store_add_text(&references->store, record);
	write_reference(references, (struct reference){ REFERENCE_TEXT, record->id }, bytes);
	free(record);
}

void references_intern(struct references *references, const char *text, size_t length,
		       char reference[REFERENCE_SIZE])
{
	struct buffer flat = { 0 };
	references_lock(references);
	references_rewrite(references, text, length, ADDRESSES_UNCHANGED, &flat);
	intern(references, &flat, reference);
	references_unlock(references);
	buffer_release(&flat);
}

void references_make_canonical(struct references *references, char *field, size_t size,
			       bool finishes)
{
	if (size <= REFERENCE_SIZE || !memchr(field, 0xff, size))
		return;
	struct buffer flat = { 0 };
	references_lock(references);
	references_rewrite(references, field, strnlen(field, size),
			   finishes ? ADDRESSES_FINISHED : ADDRESSES_UNCHANGED, &flat);
	memset(field, 0, size);
	if (flat.length < size && flat.length < references->module->limits.string_size)
		memcpy(field, buffer_text(&flat), flat.length);
	else
		intern(references, &flat, field);
	references_unlock(references);
	buffer_release(&flat);
}

void references_set_process(struct references *references, uint32_t pid, uint64_t time)
{
	references->process = (int)pid;
	references->time = time;
	references->last_listed = NULL;
}
