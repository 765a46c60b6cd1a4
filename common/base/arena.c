#include "common/base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
	CHUNK_SIZE = 64 << 10
};

struct chunk {
	struct chunk *next;
	max_align_t storage[];
};

struct deferred {
	struct deferred *next;
	void (*release)(void *);
	void *object;
};

struct arena {
	struct chunk *chunks;
	struct deferred *deferred;
	char *unused;
	size_t unused_size;
};

struct arena *arena_create(void)
{
	return MEMORY_NEW(struct arena);
}

void arena_destroy(struct arena *arena)
{
	if (!arena)
		return;
	for (struct deferred *deferred = arena->deferred; deferred; deferred = deferred->next)
		deferred->release(deferred->object);
	while (arena->chunks) {
		struct chunk *chunk = arena->chunks;
		arena->chunks = chunk->next;
		free(chunk);
	}
	free(arena);
}

void arena_defer(struct arena *arena, void (*release)(void *), void *object)
{
	struct deferred *deferred = ARENA_NEW(arena, struct deferred);
	*deferred = (struct deferred){ arena->deferred, release, object };
	arena->deferred = deferred;
}

static void close_descriptor(void *descriptor)
{
	close(*(int *)descriptor);
}

int close_with_arena(struct arena *arena, int descriptor)
{
	if (descriptor >= 0)
		arena_defer(arena, close_descriptor,
			    arena_copy(arena, &descriptor, sizeof(descriptor)));
	return descriptor;
}

static void unmap(void *mapping)
{
	munmap(((struct iovec *)mapping)->iov_base, ((struct iovec *)mapping)->iov_len);
}

void *unmap_with_arena(struct arena *arena, void *address, size_t size)
{
	arena_defer(arena, unmap,
		    arena_copy(arena, &(struct iovec){ address, size }, sizeof(struct iovec)));
	return address;
}

static char *add_chunk(struct arena *arena, struct chunk *chunk)
{
	chunk->next = arena->chunks;
	arena->chunks = chunk;
	return (char *)chunk->storage;
}

void *arena_array(struct arena *arena, size_t count, size_t element_size)
{
	size_t size;
	if (__builtin_mul_overflow(count, element_size, &size) || size > PTRDIFF_MAX / 2)
		memory_exhausted();
	size = round_up(size ? size : 1, alignof(max_align_t));
	if (size > CHUNK_SIZE / 4)
		return add_chunk(arena, memory_array(1, sizeof(struct chunk) + size));
	if (size > arena->unused_size) {
		arena->unused =
			add_chunk(arena, memory_resize(NULL, 1, sizeof(struct chunk) + CHUNK_SIZE));
		arena->unused_size = CHUNK_SIZE;
	}
	/* Zeroed only now, so that the unused rest of a chunk takes no pages. */
	void *block = memset(arena->unused, 0, size);
	arena->unused += size;
	arena->unused_size -= size;
	return block;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = arena_array(arena, size + 1, 1);
	if (size)
		memcpy(copy, bytes, size);
	return copy;
}

char *arena_string(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
	va_list again;
	va_copy(again, arguments);
	int length = vsnprintf(NULL, 0, format, again);
	va_end(again);
	if (length < 0)
		memory_exhausted();
	char *text = arena_array(arena, (size_t)length + 1, 1);
	vsnprintf(text, (size_t)length + 1, format, arguments);
	return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	return ARENA_FORMAT(arena, format);
}
