#include "runtime/symbols/perf_maps.h"

#include "common/base/text.h"
#include "common/elf/debug_file.h"
#include "runtime/system/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	LARGEST_MAP = 256 << 20,
	LONGEST_LINE = 4096,
	INDEXED_PAGE_BITS = 14,
	LARGEST_SYMBOL = 1 << 20,
	MAP_OVERHEAD = 64 << 10,
};

/* The symbols that touch one page, latest first. */
struct page_entry {
	const struct jit_symbol *symbol;
	struct page_entry *earlier;
};

struct perf_map {
	struct arena *arena; /* holds it */
	int process;
	unsigned epoch;
	const char *root, *name;
	const char *folder; /* a container's /tmp, which we hold open; or NULL */
	uint32_t users[2];  /* real and effective */
	off_t read_size;
	size_t entry_count;
	struct table pages;
};

/* A process in a container names the map by its own idea of its id.  That id reads as 0 while
 * the process is being reaped. */
static void read_status(int *process, uint32_t users[2])
{
	char line[256];
	snprintf(line, sizeof(line), "/proc/%d/status", *process);
	FILE *status = fopen(line, "re");
	if (!status)
		return;
	while (fgets(line, sizeof(line), status)) {
		char *rest = line + strcspn(line, "\t");
		bool has_ids = starts_with(line, "NStgid:\t");
		int own = has_ids ? (int)strtol(strrchr(line, '\t'), NULL, 10) : 0;
		if (own)
			*process = own;
		for (int index = 0; index < 2 && starts_with(line, "Uid:"); index++)
			users[index] = strtoul(rest, &rest, 10);
	}
	fclose(status);
}

/* Its root alone would not do: what is mounted there is taken off when the container ends. */
static const char *hold_folder(struct arena *arena, const char *root)
{
	const char *path = path_in_root(arena, root, "/tmp");
	int folder = path ? open(arena_printf(arena, "%s%s", root, path),
				 O_PATH | O_DIRECTORY | O_CLOEXEC)
			  : -1;
	return close_with_arena(arena, folder) < 0
		       ? NULL
		       : arena_printf(arena, "/proc/self/fd/%d", folder);
}

static size_t size_of_map(const struct perf_map *map)
{
	return MAP_OVERHEAD + 2 * (size_t)map->read_size;
}

static void index_map(struct perf_maps *maps, struct perf_map *map)
{
	*table_insert(maps->arena, &maps->by_process, &map->process, sizeof(map->process)) = map;
	VECTOR_PUSH(maps->arena, maps->list, map);
	maps->size += size_of_map(map);
}

static struct perf_map *obtain(struct perf_maps *maps, int process, uint32_t user)
{
	struct perf_map *map = table_find(&maps->by_process, &process, sizeof(process));
	if (!map) {
		struct arena *arena = arena_create();
		map = ARENA_NEW(arena, struct perf_map);
		*map = (struct perf_map){ arena, process, .users = { user, user } };
		map->root = file_roots_of_process(maps->roots, process);
		map->folder = *map->root ? hold_folder(arena, map->root) : NULL;
		read_status(&process, map->users);
		map->name = arena_printf(arena, "/tmp/perf-%d.map", process);
		index_map(maps, map);
	}
	map->epoch = maps->epoch;
	return map;
}

void perf_maps_start(struct perf_maps *maps, struct file_roots *roots)
{
	*maps = (struct perf_maps){ .roots = roots, .arena = arena_create() };
}

void perf_maps_finish(struct perf_maps *maps)
{
	VECTOR_EACH (map, maps->list)
		arena_destroy((*map)->arena);
	arena_destroy(maps->arena);
}

void perf_maps_begin_epoch(struct perf_maps *maps)
{
	maps->epoch++;
}

void perf_maps_sweep(struct perf_maps *maps)
{
	struct perf_maps old = *maps;
	perf_maps_start(maps, old.roots);
	maps->epoch = old.epoch;
	VECTOR_EACH (map, old.list) {
		if ((*map)->epoch != old.epoch && kill((*map)->process, 0) < 0 && errno == ESRCH)
			arena_destroy((*map)->arena);
		else
			index_map(maps, *map);
	}
	arena_destroy(old.arena);
}

/* START SIZE NAME, the numbers in hexadecimal. */
static void add_line(struct arena *arena, struct perf_map *map, char *line)
{
	struct jit_symbol symbol = { .map_name = map->name };
	symbol.address = strtoull(line, &line, 16);
	symbol.size = strtoull(line, &line, 16);
	if (*line != ' ' || !symbol.size || symbol.size > LARGEST_SYMBOL ||
	    map->entry_count > LARGEST_MAP / sizeof(symbol))
		return;
	symbol.name = arena_copy(arena, line + 1, strcspn(line + 1, "\r\n"));
	const struct jit_symbol *kept = arena_copy(arena, &symbol, sizeof(symbol));
	uint64_t last = (symbol.address + symbol.size - 1) >> INDEXED_PAGE_BITS;
	for (uint64_t page = symbol.address >> INDEXED_PAGE_BITS; page <= last; page++) {
		void **place = table_insert(arena, &map->pages, &page, sizeof(page));
		*place = arena_copy(arena, &(struct page_entry){ kept, *place },
				    sizeof(struct page_entry));
		map->entry_count++;
	}
}

/* Takes the whole lines that are new.  One that is too long loses its end. */
static void read_lines(struct arena *arena, struct perf_map *map, FILE *file)
{
	char line[LONGEST_LINE];
	size_t length = 0;
	off_t position = map->read_size;
	for (int byte; position++ < LARGEST_MAP && (byte = getc_unlocked(file)) != EOF;) {
		if (length < sizeof(line) - 1)
			line[length++] = (char)byte;
		if (byte != '\n')
			continue;
		line[length] = 0;
		add_line(arena, map, line);
		length = 0;
		map->read_size = position;
	}
	if (position > LARGEST_MAP)
		map->read_size = LARGEST_MAP;
}

static void refresh(struct arena *arena, struct perf_map *map)
{
	struct stat status;
	int descriptor = map->folder ? open_regular_file(map->folder, strrchr(map->name, '/'),
							 false, &status)
				     : open_regular_file(map->root, map->name, false, &status);
	if (descriptor < 0)
		return;
	bool is_trusted =
		status.st_nlink == 1 && (!status.st_uid || status.st_uid == map->users[0] ||
					 status.st_uid == map->users[1]);
	FILE *file = is_trusted && status.st_size > map->read_size ? fdopen(descriptor, "r") : NULL;
	if (!file) {
		close(descriptor);
		return;
	}
	if (fseeko(file, map->read_size, SEEK_SET) == 0)
		read_lines(arena, map, file);
	fclose(file);
}

/* A container's files may be deleted as it ends. */
void perf_maps_note(struct perf_maps *maps, int process, uint32_t user)
{
	struct perf_map *map = obtain(maps, process, user);
	if (map->folder)
		refresh(map->arena, map);
}

const struct jit_symbol *perf_maps_find(struct perf_maps *maps, int process, uint64_t address)
{
	struct perf_map *map = obtain(maps, process, 0);
	maps->size -= size_of_map(map);
	refresh(map->arena, map);
	maps->size += size_of_map(map);
	uint64_t page = address >> INDEXED_PAGE_BITS;
	const struct page_entry *entry = table_find(&map->pages, &page, sizeof(page));
	while (entry && address - entry->symbol->address >= entry->symbol->size)
		entry = entry->earlier;
	return entry ? entry->symbol : NULL;
}
