/* Finding the separate file that holds a program's DWARF. */
#include "common/base/clock.h"
#include "common/base/progress.h"
#include "common/elf/debug_file.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug"

/* What a candidate must be: of this build, or for a file without a build id, of this checksum. */
struct search {
	const struct elf_file *owner;
	const char *build_id;
	uint32_t checksum;
	struct elf_file *found;
	const char *refusal; /* why the first file that was there would not do */
};

static bool has_dwarf(const struct elf_file *file)
{
	return elf_file_section(file, ".debug_info", NULL) ||
	       elf_file_section(file, ".zdebug_info", NULL);
}

static bool belongs(const struct search *search, const struct elf_file *candidate)
{
	if (*search->build_id)
		return strcmp(search->build_id, candidate->build_id) == 0;
	size_t size = 0;
	const char *image = elf_rawfile(candidate->elf, &size);
	return lzma_crc32((const uint8_t *)image, size, 0) == search->checksum;
}

static void consider(struct search *search, struct elf_file *candidate, const char *why)
{
	if (candidate && strcmp(candidate->path, search->owner->path) == 0)
		return;
	if (candidate && belongs(search, candidate)) {
		/* What dwz shares may be strings alone. */
		if (has_dwarf(candidate) || elf_file_section(candidate, ".debug_str", NULL))
			search->found = candidate;
		return;
	}
	if (candidate)
		why = arena_printf(
			candidate->arena,
			"the debug file '%s' does not match '%s': it is of another build",
			candidate->name, search->owner->name);
	if (!search->refusal)
		search->refusal = why;
}

/* A container's debug files may be installed in it, or on the host. */
static void try_path(struct search *search, const char *path)
{
	struct arena *arena = search->owner->arena;
	const char *roots[] = { search->owner->root, "" };
	for (size_t index = 0; index < (*roots[0] ? 2 : 1) && !search->found; index++) {
		const char *why = NULL;
		if (!path_in_root(arena, roots[index], path))
			continue;
		struct elf_file *candidate = elf_file_open(arena, roots[index], path, &why);
		consider(search, candidate, why);
	}
}

static const char *folder_of(const struct elf_file *file)
{
	const char *slash = strrchr(file->name, '/');
	return slash ? arena_copy(file->arena, file->name, slash - file->name) : ".";
}

static void try_build_id(struct search *search)
{
	if (strlen(search->build_id) > 2)
		try_path(search,
			 arena_printf(search->owner->arena, DEBUG_FOLDER "/.build-id/%.2s/%s.debug",
				      search->build_id, search->build_id + 2));
}

static void try_debug_link(struct search *search)
{
	struct arena *arena = search->owner->arena;
	const char *link = dwelf_elf_gnu_debuglink(search->owner->elf, &search->checksum);
	if (!link)
		return;
	const char *folder = folder_of(search->owner);
	try_path(search, arena_printf(arena, "%s/%s", folder, link));
	try_path(search, arena_printf(arena, "%s/.debug/%s", folder, link));
	try_path(search, arena_printf(arena, DEBUG_FOLDER "%s/%s", folder, link));
}

#define CLIENT_LIBRARY "libdebuginfod.so.1"

/* How long the servers may send nothing, unless DEBUGINFOD_TIMEOUT says. */
enum {
	SILENT_SECONDS = 3
};

struct download {
	struct progress progress;
	long done;
	uint64_t last_news;
	bool is_abandoned;
};

/* Servers that have not answered once are not waited for again, whatever file is wanted. */
static bool servers_are_silent;

/* Until a server answers, the client counts its own rounds in DONE, and gives no TOTAL. */
static int follow_download(void *client, long done, long total)
{
	void *library = dlopen(CLIENT_LIBRARY, RTLD_NOW | RTLD_NOLOAD);
	void *(*data_of)(void *) = dlsym(library, "debuginfod_get_user_data");
	struct download *download = data_of(client);
	dlclose(library);
	progress_update(&download->progress, done, MAX(total, 0));
	if (done > download->done + (total <= 0))
		download->last_news = read_clock(CLOCK_MONOTONIC);
	download->done = done;
	download->is_abandoned = !getenv("DEBUGINFOD_TIMEOUT") &&
				 read_clock(CLOCK_MONOTONIC) - download->last_news >=
					 SILENT_SECONDS * UINT64_C(1000000000);
	return download->is_abandoned;
}

static void watch_download(void *library, void *client, struct download *download)
{
	void (*set_data)(void *, void *) = dlsym(library, "debuginfod_set_user_data");
	void (*set_watcher)(void *, int (*)(void *, long, long)) =
		dlsym(library, "debuginfod_set_progressfn");
	if (!set_data || !set_watcher)
		return;
	set_data(client, download);
	set_watcher(client, follow_download);
}

/* The client notes an abandoned download as a file that no server has, for every tool to believe.
 */
static void forget_absence(struct arena *arena, const char *build_id)
{
	static const char *const caches[][2] = { { "DEBUGINFOD_CACHE_PATH", "" },
						 { "HOME", "/.debuginfod_client_cache" },
						 { "XDG_CACHE_HOME", "/debuginfod_client" },
						 { "HOME", "/.cache/debuginfod_client" } };
	for (size_t index = 0; index < ARRAY_LENGTH(caches); index++) {
		const char *start = getenv(caches[index][0]);
		const char *path = arena_printf(arena, "%s%s/%s/debuginfo", start ? start : "",
						caches[index][1], build_id);
		struct stat status;
		if (start && stat(path, &status) == 0 && status.st_size == 0)
			unlink(path);
	}
}

#define SILENCE "the servers in DEBUGINFOD_URLS do not answer; DEBUGINFOD_TIMEOUT waits longer"

/* The client is loaded only when it is needed: it brings in libcurl, which takes longer to load
 * than most scripts take to start. */
static void try_servers(struct search *search)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	if (search->found || !servers || !*servers || !*search->build_id)
		return;
	if (servers_are_silent) {
		consider(search, NULL, SILENCE);
		return;
	}
	void *library = dlopen(CLIENT_LIBRARY, RTLD_NOW);
	if (!library) {
		consider(search, NULL,
			 "DEBUGINFOD_URLS is set, but libdebuginfod1 is not installed");
		return;
	}
	void *(*begin)(void) = dlsym(library, "debuginfod_begin");
	int (*find)(void *, const char *, int, char **) =
		dlsym(library, "debuginfod_find_debuginfo");
	void (*end)(void *) = dlsym(library, "debuginfod_end");
	void *client = begin && find && end ? begin() : NULL;
	if (!client)
		return;
	char *path = NULL;
	struct download download = {
		.progress =
			progress_start("Downloading the debug information of", search->owner->name),
		.last_news = read_clock(CLOCK_MONOTONIC),
	};
	watch_download(library, client, &download);
	int descriptor = find(client, search->build_id, 0, &path);
	progress_finish(&download.progress);
	end(client);
	servers_are_silent = download.is_abandoned;
	if (servers_are_silent) {
		forget_absence(search->owner->arena, search->build_id);
		consider(search, NULL, SILENCE);
	}
	if (descriptor < 0)
		return;
	const char *why = NULL;
	struct elf_file *candidate =
		elf_file_adopt(search->owner->arena, descriptor, "", path, &why);
	consider(search, candidate, why);
	free(path);
}

struct elf_file *elf_file_debuginfo(struct elf_file *file, const char **why)
{
	if (!file->debuginfo && !file->debuginfo_failure) {
		struct search search = { .owner = file, .build_id = file->build_id };
		if (has_dwarf(file)) {
			search.found = file;
		} else {
			try_build_id(&search);
			try_debug_link(&search);
			try_servers(&search);
		}
		file->debuginfo = search.found;
		if (!search.found)
			file->debuginfo_failure =
				search.refusal
					? search.refusal
					: arena_printf(file->arena, "'%s' has no debug information",
						       file->name);
	}
	if (!file->debuginfo)
		*why = file->debuginfo_failure;
	return file->debuginfo;
}

struct elf_file *elf_file_by_build_id(struct arena *arena, const char *build_id)
{
	struct elf_file owner = { .arena = arena, .root = "", .name = build_id, .path = "" };
	struct search search = { .owner = &owner, .build_id = build_id };
	try_build_id(&search);
	try_servers(&search);
	return search.found;
}

static void close_dwarf(void *dwarf)
{
	dwarf_end(dwarf);
}

static Dwarf *begin_dwarf(struct elf_file *file, const char **why)
{
	if (!(file = elf_file_without_zstd(file, why)))
		return NULL;
	Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (dwarf)
		arena_defer(file->arena, close_dwarf, dwarf);
	else
		*why = arena_printf(file->arena, "the debug information in '%s' is damaged: %s",
				    file->name, dwarf_errmsg(-1));
	return dwarf;
}

/* libdw would find this file by itself, but not inside a container, and unchecked. */
static bool join_shared_part(struct elf_file *holder, const char *root, Dwarf *dwarf,
			     const char **why)
{
	struct arena *arena = holder->arena;
	const char *link;
	const void *bytes;
	ssize_t length = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &bytes);
	if (length <= 0)
		return true;
	struct elf_file owner = *holder;
	owner.root = root;
	struct search search = { .owner = &owner,
				 .build_id = spell_build_id(arena, bytes, length) };
	try_path(&search,
		 *link == '/' ? link : arena_printf(arena, "%s/%s", folder_of(holder), link));
	try_build_id(&search);
	try_servers(&search);
	if (!search.found) {
		*why = search.refusal ? search.refusal
				      : arena_printf(arena,
						     "the debug information in '%s' needs the "
						     "missing file '%s'",
						     holder->name, link);
		return false;
	}
	Dwarf *shared = begin_dwarf(search.found, why);
	if (shared)
		dwarf_setalt(dwarf, shared);
	return shared;
}

Dwarf *elf_file_dwarf(struct elf_file *file, const char **why)
{
	struct elf_file *holder = elf_file_debuginfo(file, why);
	if (holder && !file->dwarf && !file->debuginfo_failure) {
		Dwarf *dwarf = begin_dwarf(holder, &file->debuginfo_failure);
		if (dwarf && join_shared_part(holder, file->root, dwarf, &file->debuginfo_failure))
			file->dwarf = dwarf;
	}
	if (!file->dwarf)
		*why = file->debuginfo_failure;
	return file->dwarf;
}
