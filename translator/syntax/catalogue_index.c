/* The stored index: a heading, then a line "NAME<tab>SIZE SECONDS NANOSECONDS<tab>SUMMARY" for each
 * file, then a closing line, without which the index was cut short. */
#include "common/base/text.h"
#include "translator/syntax/catalogue.h"
#include "translator/syntax/source.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
	LEAST_CACHED_BYTES = 256 << 10, /* less than this is scanned in about a millisecond */
	SETTLING_SECONDS = 2,
};

static const char heading[] = "bpftap tapset index 1\n";
static const char closing[] = "end\n";

static bool is_unchanged(const struct tapset_file *file, const char *stamp)
{
	char *rest;
	return strtoll(stamp, &rest, 10) == file->size &&
	       strtoll(rest, &rest, 10) == file->modified.tv_sec &&
	       strtoll(rest, &rest, 10) == file->modified.tv_nsec;
}

/* Only a file whose size and time are still the same gets its summary.  A missing or damaged index
 * gives none. */
static void index_read(struct arena *arena, const char *path, struct tapset_list files)
{
	const char *why;
	const struct source *index = source_from_path(arena, path, &why);
	if (!index || index->length < strlen(heading) + strlen(closing) ||
	    !starts_with(index->text, heading) ||
	    strcmp(index->text + index->length - strlen(closing), closing) != 0)
		return;

	struct table by_name = { 0 };
	VECTOR_EACH (file, files)
		*table_insert_name(arena, &by_name, (*file)->relative_name) = *file;
	for (char *rest = (char *)index->text + strlen(heading); rest;) {
		char *line = strsep(&rest, "\n");
		struct tapset_file *file = table_find_name(&by_name, strsep(&line, "\t"));
		const char *stamp = strsep(&line, "\t");
		if (file && line && is_unchanged(file, stamp))
			file->summary = line;
	}
}

/* Returns NULL, or what went wrong. */
static const char *index_write(struct arena *arena, const char *path, struct tapset_list files)
{
	/* A run that starts meanwhile sees the old index or the new one. */
	const char *draft = arena_printf(arena, "%s.%d", path, (int)getpid());
	FILE *stream = fopen(draft, "wxe");
	if (!stream)
		return strerror(errno);
	fputs(heading, stream);
	VECTOR_EACH (each, files) {
		const struct tapset_file *file = *each;
		if (!strpbrk(file->relative_name, "\t\n"))
			fprintf(stream, "%s\t%lld %lld %ld\t%s\n", file->relative_name,
				(long long)file->size, (long long)file->modified.tv_sec,
				file->modified.tv_nsec, file->summary);
	}
	fputs(closing, stream);
	bool written = !ferror(stream);
	if (fclose(stream) == 0 && written && rename(draft, path) == 0)
		return NULL;
	const char *why = strerror(errno);
	unlink(draft);
	return why;
}

static const char *summarize_file(struct translation *translation, const struct tapset_file *file)
{
	struct arena *scratch = arena_create();
	const char *why;
	const struct source *source = source_from_path(scratch, file->path, &why);
	const char *summary = "";
	if (source)
		summary = summarize_text(translation->arena, source->text, file->holds_macros);
	else
		diagnose_warning(translation->diagnostics, NULL, "cannot read tapset \"%s\": %s",
				 file->path, why);
	arena_destroy(scratch);
	return summary;
}

const char *library_write_index(struct translation *translation, const char *path)
{
	struct table seen = { 0 };
	struct tapset_list files = find_tapset_files(translation, FOLDER_BUILT_IN, &seen);
	VECTOR_EACH (file, files)
		(*file)->summary = summarize_file(translation, *file);
	return index_write(translation->arena, path, files);
}

static bool is_worth_caching(struct tapset_list files)
{
	off_t unknown = 0;
	VECTOR_EACH (file, files)
		unknown += (*file)->summary ? 0 : (*file)->size;
	return unknown >= LEAST_CACHED_BYTES;
}

/* Makes PATH if need be.  Under sudo, the home may be somebody else's, who is to be neither trusted
 * nor left with root's files. */
static bool own_folder(struct arena *arena, const char *path, unsigned creatable)
{
	struct stat status;
	if (stat(path, &status) == 0)
		return status.st_uid == geteuid();
	const char *slash = strrchr(path, '/');
	return creatable && slash &&
	       own_folder(arena, arena_copy(arena, path, (size_t)(slash - path)), creatable - 1) &&
	       mkdir(path, 0700) == 0;
}

/* Returns NULL if there is no cache to use. */
static const char *cache_path(struct translation *translation, enum folder_role role)
{
	const struct settings *settings = translation->settings;
	if (!settings->cache_folder || !own_folder(translation->arena, settings->cache_folder, 2))
		return NULL;
	uint64_t hash = 0;
	VECTOR_EACH (folder, settings->tapset_folders[role]) {
		char resolved[PATH_MAX];
		if (realpath(*folder, resolved))
			hash = hash * 31 + hash_bytes(resolved, strlen(resolved));
	}
	return arena_printf(translation->arena, "%s/%016" PRIx64 ".index", settings->cache_folder,
			    hash);
}

/* A file that was written just now could change again without its time changing.  One that could
 * not be read must be reported again. */
static struct tapset_list cacheable_files(struct arena *arena, struct tapset_list files)
{
	struct tapset_list settled = { 0 };
	time_t latest = time(NULL) - SETTLING_SECONDS;
	VECTOR_EACH (file, files)
		if ((*file)->modified.tv_sec < latest && (*file)->summary[0])
			VECTOR_PUSH(arena, settled, *file);
	return settled;
}

void summarize_files(struct translation *translation, enum folder_role role,
		     struct tapset_list files)
{
	struct arena *arena = translation->arena;
	if (role == FOLDER_BUILT_IN && translation->settings->tapset_index)
		index_read(arena, translation->settings->tapset_index, files);
	const char *cache = is_worth_caching(files) ? cache_path(translation, role) : NULL;
	if (cache)
		index_read(arena, cache, files);
	bool should_store = cache && is_worth_caching(files);
	VECTOR_EACH (file, files)
		if (!(*file)->summary)
			(*file)->summary = summarize_file(translation, *file);
	if (should_store)
		index_write(arena, cache, cacheable_files(arena, files));
}
