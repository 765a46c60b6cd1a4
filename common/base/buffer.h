/* buffer.h - a growable run of bytes on the heap.
 * A zeroed buffer is empty.  The bytes may include NULs, and are always followed by one. */
#ifndef BPFTAP_BUFFER_H
#define BPFTAP_BUFFER_H
#include "common/base/arena.h"

struct buffer {
	char *bytes; /* NULL until something is appended */
	size_t length;
	size_t capacity;
};

/* Makes room for more than SIZE further bytes. */
void buffer_grow(struct buffer *buffer, size_t size);

/* Adds SIZE bytes for the caller to fill, and returns the first. */
static inline char *buffer_extend(struct buffer *buffer, size_t size)
{
	if (size >= buffer->capacity - buffer->length)
		buffer_grow(buffer, size);
	char *added = buffer->bytes + buffer->length;
	buffer->length += size;
	added[size] = '\0';
	return added;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_repeat(struct buffer *buffer, char byte, size_t count);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_truncate(struct buffer *buffer, size_t length);

/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);

/* Both leave the buffer zeroed; the first returns its contents, moved into ARENA. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_release(struct buffer *buffer);
#endif
