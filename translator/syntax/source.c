#include "translator/syntax/source.h"

#include "common/base/buffer.h"
#include "translator/syntax/bounds.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool has_mark(const char *text, size_t length, const char *prefix)
{
	return length >= strlen(prefix) && memcmp(text, prefix, strlen(prefix)) == 0;
}

static const char *why_not_a_script(struct arena *arena, const char *text, size_t length)
{
	/* Without a mark, UTF-16 shows as a NUL in every other byte. */
	bool alternates =
		length >= 4 && !text[0] != !text[1] && !text[0] == !text[2] && !text[1] == !text[3];
	if (alternates || has_mark(text, length, "\xff\xfe") || has_mark(text, length, "\xfe\xff"))
		return "it is saved as UTF-16; convert it with: iconv -f UTF-16 -t UTF-8";
	if (has_mark(text, length, "\177ELF"))
		return "it is an ELF file, not a script (stapbpf runs compiled modules)";
	if (length > MOST_SOURCE_BYTES)
		return arena_printf(arena, "it is larger than the limit of %d MB",
				    MOST_SOURCE_BYTES >> 20);
	if (memchr(text, '\0', length))
		return "it holds NUL bytes, so it is not a text file";
	return NULL;
}

/* Returns the new length.  A lone CR ends a line only in a file that has no newlines. */
static size_t unify_line_endings(char *text, size_t length)
{
	if (!memchr(text, '\r', length))
		return length;
	bool has_newlines = memchr(text, '\n', length);
	size_t kept = 0;
	for (size_t index = 0; index < length; index++) {
		if (text[index] == '\r' && !has_newlines)
			text[kept++] = '\n';
		else if (text[index] != '\r' || text[index + 1] != '\n')
			text[kept++] = text[index];
	}
	text[kept] = '\0';
	return kept;
}

struct source *source_from_text(struct arena *arena, const char *name, const char *text,
				size_t length, const char **why)
{
	*why = why_not_a_script(arena, text, length);
	if (*why)
		return NULL;
	size_t mark = has_mark(text, length, "\xef\xbb\xbf") ? 3 : 0;
	char *copy = arena_copy(arena, text + mark, length - mark);
	struct source *source = ARENA_NEW(arena, struct source);
	source->name = arena_string(arena, name);
	source->text = copy;
	source->length = unify_line_endings(copy, length - mark);
	return source;
}

struct source *source_from_descriptor(struct arena *arena, const char *name, int descriptor,
				      const char **why)
{
	struct buffer contents = { 0 };
	char block[16384];
	ssize_t size;
	do {
		size = read(descriptor, block, sizeof(block));
		if (size > 0)
			buffer_append(&contents, block, (size_t)size);
	} while ((size > 0 || (size < 0 && errno == EINTR)) &&
		 contents.length <= MOST_SOURCE_BYTES);

	struct source *source = NULL;
	if (size < 0)
		*why = strerror(errno);
	else
		source =
			source_from_text(arena, name, buffer_text(&contents), contents.length, why);
	buffer_release(&contents);
	return source;
}

struct source *source_from_path(struct arena *arena, const char *path, const char **why)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (descriptor < 0) {
		*why = strerror(errno);
		return NULL;
	}
	struct source *source = source_from_descriptor(arena, path, descriptor, why);
	close(descriptor);
	return source;
}
