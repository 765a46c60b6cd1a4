/* Reading and writing references. */
#include "runtime/stacks/state.h"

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
	*reference = (struct reference){ .kind = text[PREFIX_SIZE] & 0x7f };
	for (int index = 0; index < 8; index++)
		reference->payload |= (uint64_t)(text[PREFIX_SIZE + 1 + index] & 0x7f) << 7 * index;
	return true;
}

static void write_reference(const struct references *references, struct reference reference,
			    char bytes[REFERENCE_SIZE])
{
	memcpy(bytes, &references->host.control->reference_prefix, PREFIX_SIZE);
	bytes[PREFIX_SIZE] = (char)(HIGH_BIT | reference.kind);
	for (int index = 0; index < 8; index++)
		bytes[PREFIX_SIZE + 1 + index] = (char)(HIGH_BIT | reference.payload >> 7 * index);
}

static void note_listed(struct references *references, const struct stack *stack)
{
	if (references->last_listed == stack)
		return;
	references->last_listed = stack;
	for (const struct stack_frame *frame = stack->frames;
	     frame && frame < stack->frames + stack->count; frame++)
		if (frame->file != FILE_KERNEL)
			*table_insert(references->arena, &references->listed_frames,
				      &frame->address, sizeof(frame->address)) = (void *)frame;
}

static void append_reference(struct references *references, struct reference reference,
			     bool keeps_addresses, struct buffer *out)
{
	if (reference.kind == REFERENCE_TEXT) {
		const char *text = reference.payload < references->texts.count
					   ? references->texts.items[reference.payload]
					   : "";
		references_rewrite(references, text, strlen(text), keeps_addresses, out);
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
	if (reference.kind == REFERENCE_ADDRESSES && keeps_addresses && stack->id) {
		reference.payload = stack->id;
		write_reference(references, reference, buffer_extend(out, REFERENCE_SIZE));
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
			memcmp(text, prefix, size < PREFIX_SIZE ? size : PREFIX_SIZE) == 0;
	return is_stump ? size : 0;
}

void references_rewrite(struct references *references, const char *text, size_t length,
			bool keeps_addresses, struct buffer *out)
{
	const char *end = text + length;
	for (const char *mark; (mark = memchr(text, 0xff, end - text));) {
		struct reference reference;
		size_t stump = measure_stump(references, mark, end - mark);
		buffer_append(out, text, mark - text);
		if (stump) {
			text = mark + stump;
		} else if (reference_read(references, mark, end - mark, &reference)) {
			append_reference(references, reference, keeps_addresses, out);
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
	references_rewrite(references, text, length, false, out);
	references_unlock(references);
}

/* TEXT holds no REFERENCE_TEXT, so expanding one never goes deeper than that. */
static void intern(struct references *references, const struct buffer *text,
		   char bytes[REFERENCE_SIZE])
{
	void **place = table_insert(references->arena, &references->text_numbers, buffer_text(text),
				    text->length);
	if (!*place) {
		*place = arena_copy(references->arena, &references->texts.count, sizeof(size_t));
		VECTOR_PUSH(references->arena, references->texts,
			    arena_string(references->arena, buffer_text(text)));
	}
	write_reference(references, (struct reference){ REFERENCE_TEXT, *(size_t *)*place }, bytes);
}

void references_intern(struct references *references, const char *text, size_t length,
		       char reference[REFERENCE_SIZE])
{
	struct buffer flat = { 0 };
	references_lock(references);
	references_rewrite(references, text, length, true, &flat);
	intern(references, &flat, reference);
	references_unlock(references);
	buffer_release(&flat);
}

static const char *find_canonical(struct references *references, const char *field, size_t size)
{
	struct buffer flat = { 0 };
	references_rewrite(references, field, strnlen(field, size), true, &flat);
	char *canonical = arena_array(references->arena, size, 1);
	if (flat.length < size && flat.length < references->string_size)
		memcpy(canonical, buffer_text(&flat), flat.length);
	else
		intern(references, &flat, canonical);
	buffer_release(&flat);
	return canonical;
}

void references_make_canonical(struct references *references, char *field, size_t size)
{
	if (size <= REFERENCE_SIZE || !memchr(field, 0xff, size))
		return;
	references_lock(references);
	const char *canonical = table_find(&references->canonical, field, size);
	if (!canonical) {
		canonical = find_canonical(references, field, size);
		*table_insert(references->arena, &references->canonical, field, size) =
			(void *)canonical;
	}
	memcpy(field, canonical, size);
	references_unlock(references);
}

void references_set_process(struct references *references, uint32_t pid, uint64_t time)
{
	references->process = (int)pid;
	references->time = time;
	references->last_listed = NULL;
}
