/* Preparing the libraries of a program before it runs.  A wrong guess costs only time: frames find
 * their tables by the identity of the file. */
#include "common/elf/libraries.h"
#include "runtime/symbols/binaries.h"

enum {
	MOST_PRELOADED = 64
};

struct preload {
	struct binaries *binaries;
	VECTOR(struct binary *) queue;
};

static struct elf_file *enqueue(const struct library_search *search, const char *path)
{
	struct preload *preload = search->data;
	struct binary *binary = binaries_open_path(preload->binaries, path);
	if (!binary || !binary->elf)
		return NULL;
	binary->is_lasting = true;
	if (VECTOR_ANY(queued, preload->queue, *queued == binary))
		return binary->elf;
	if (!binary->is_prepared && preload->queue.count < MOST_PRELOADED)
		VECTOR_PUSH(search->arena, preload->queue, binary);
	return binary->elf;
}

void binaries_preload(struct binaries *binaries, const char *path)
{
	struct preload preload = { .binaries = binaries };
	struct library_search search = { arena_create(), "", enqueue, &preload, NULL };
	const struct elf_file *program = enqueue(&search, path);
	for (size_t index = 0; index < preload.queue.count; index++) {
		struct binary *binary = preload.queue.items[index];
		binaries_prepare(binaries, binary);
		struct string_list needed = dynamic_strings(binary->elf, DT_NEEDED);
		for (size_t next = 0; next < needed.count && next < MOST_PRELOADED; next++)
			find_library(&search, program, binary->elf, needed.items[next]);
		/* Java's launcher loads the JVM only once it runs. */
		const char *name = last_path_component(binary->name);
		if (strcmp(name, "libjli.so") == 0)
			enqueue(&search, arena_printf(search.arena, "%.*sserver/libjvm.so",
						      (int)(name - binary->name), binary->name));
	}
	arena_destroy(search.arena);
}
