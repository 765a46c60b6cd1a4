/* syscall_table.c - reads the table that the build makes from tapsets/syscalls/calls.table.
 * It is one string, so that it needs no relocation when stap starts.  A line is like
 * "write| 2 9|-$fd int|T$buf char const*": the name, the selectors, and each parameter's role, name
 * and type. */
#include "translator/providers/kernel/providers.h"
#include "translator/providers/kernel/syscall.h"

#include <fnmatch.h>
#include <stdlib.h>

static const char table[] =
#include "translator/providers/kernel/syscall_rows.h"
	;

static struct syscall *parse_line(struct arena *arena, const char *start)
{
	char *line = arena_copy(arena, start, strcspn(start, "\n"));
	struct syscall *call = ARENA_NEW(arena, struct syscall);
	call->name = strsep(&line, "|");
	for (char *selectors = strsep(&line, "|"); *selectors;)
		VECTOR_PUSH(arena, call->selectors, (int)strtol(selectors, &selectors, 10));
	for (char *field; (field = strsep(&line, "|"));) {
		const char *name = strsep(&field, " ");
		VECTOR_PUSH(arena, call->parameters,
			    (struct syscall_parameter){ name + 1, field, name[0] });
	}
	return call;
}

struct syscall_list syscalls_matching(struct arena *arena, const char *pattern)
{
	const char *start = has_wildcard(pattern) ? "\n" : arena_printf(arena, "\n%s|", pattern);
	struct syscall_list calls = { 0 };
	for (const char *line = table; (line = strstr(line, start));) {
		struct syscall *call = parse_line(arena, ++line);
		if (fnmatch(pattern, call->name, 0) == 0)
			VECTOR_PUSH(arena, calls, call);
	}
	return calls;
}
