/* The stored index: a heading, then a line "NAME<tab>SIZE SECONDS NANOSECONDS<tab>SUMMARY" for each
 * file, then a closing line, without which the index was cut short. */
#include "translator/syntax/catalogue.h"
#include "translator/syntax/source.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const char heading[] = "bpftap tapset index 1\n";
static const char closing[] = "end\n";

static bool is_unchanged(const struct tapset_file *file, const char *stamp)
{
	char *rest;
	return strtoll(stamp, &rest, 10) == file->size &&
	       strtoll(rest, &rest, 10) == file->modified.tv_sec &&
	       strtoll(rest, &rest, 10) == file->modified.tv_nsec;
}

void index_read(struct arena *arena, const char *path, struct tapset_list files)
{
	const char *why;
	const struct source *index = source_from_path(arena, path, &why);
	if (!index || index->length < strlen(heading) + strlen(closing) ||
	    strncmp(index->text, heading, strlen(heading)) != 0 ||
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

const char *index_write(struct arena *arena, const char *path, struct tapset_list files)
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
