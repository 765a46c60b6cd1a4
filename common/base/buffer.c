#include "common/base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void buffer_grow(struct buffer *buffer, size_t size)
{
	if (size > PTRDIFF_MAX / 2 - buffer->length)
		memory_exhausted();
	buffer->capacity = (buffer->length + size) * 2 + 64;
	buffer->bytes = memory_resize(buffer->bytes, buffer->capacity, 1);
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(buffer_extend(buffer, size), bytes, size);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

void buffer_repeat(struct buffer *buffer, char byte, size_t count)
{
	memset(buffer_extend(buffer, count), byte, count);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	int length = vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	if (length < 0)
		memory_exhausted();
	va_start(arguments, format);
	vsnprintf(buffer_extend(buffer, (size_t)length), (size_t)length + 1, format, arguments);
	va_end(arguments);
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
	if (length < buffer->length) {
		buffer->length = length;
		buffer->bytes[length] = '\0';
	}
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->bytes ? buffer->bytes : "";
}

char *buffer_finish(struct buffer *buffer, struct arena *arena)
{
	char *contents = arena_copy(arena, buffer->bytes, buffer->length);
	buffer_release(buffer);
	return contents;
}

void buffer_release(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
}
