/* kernel_config.c - the options that the kernel was built with. */
#include "common/base/buffer.h"
#include "translator/debuginfo/kernel/kernel.h"

#include <zlib.h>

/* Adds the contents of PATH, compressed or not.  Returns whether there were any. */
static bool append_file(struct buffer *text, const char *path)
{
	gzFile file = path ? gzopen(path, "rbe") : NULL;
	if (!file)
		return false;
	size_t before = text->length;
	char piece[16 << 10];
	for (int count; (count = gzread(file, piece, sizeof(piece))) > 0;)
		buffer_append(text, piece, (size_t)count);
	gzclose(file);
	return text->length > before;
}

/* Every line of the result follows a newline. */
static char *read_configuration(struct translation *translation)
{
	struct arena *arena = translation->arena;
	const char *release = translation->settings->kernel_release;
	const char *const places[] = {
		arena_printf(arena, "boot/config-%s", release),
		arena_printf(arena, "lib/modules/%s/config", release),
		arena_printf(arena, "lib/modules/%s/build/.config", release),
	};
	struct buffer text = { 0 };
	buffer_append_text(&text, "\n");
	const char *tree = translation->settings->kernel_tree;
	bool found = tree && append_file(&text, arena_printf(arena, "%s/.config", tree));
	if (!found && !translation->settings->for_other_kernel)
		found = append_file(&text, "/proc/config.gz");
	for (size_t index = 0; index < ARRAY_LENGTH(places) && !found; index++)
		found = append_file(&text, kernel_file_path(translation, places[index]));
	return buffer_finish(&text, translation->session->arena);
}

SESSION_STATE(char *, configuration);

const char *kernel_config_value(struct translation *translation, const char *name)
{
	struct arena *arena = translation->arena;
	char *text = *configuration(translation);
	if (!text) {
		text = read_configuration(translation);
		*configuration(translation) = text;
	}
	const char *start = arena_printf(arena, "\n%s=", name);
	const char *value = strstr(text, start);
	if (!value)
		return "";
	value += strlen(start);
	size_t length = strcspn(value, "\n");
	if (length >= 2 && value[0] == '"')
		return arena_copy(arena, value + 1, length - 2);
	return arena_copy(arena, value, length);
}
