#include "common/kernel/process_maps.h"

#include "common/kernel/kernel_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct mapping_list read_mappings(struct arena *arena, int pid)
{
	struct mapping_list mappings = { 0 };
	char *text =
		read_whole_file(arena, AT_FDCWD, arena_printf(arena, "/proc/%d/maps", pid), NULL);
	for (const char *line; (line = strsep(&text, "\n"));) {
		struct mapping mapping;
		char access[5];
		int length = 0;
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
			   &mapping.start, &mapping.end, access, &mapping.offset, &mapping.inode,
			   &length) != 5)
			continue;
		mapping.is_code = strchr(access, 'x');
		mapping.is_writable = strchr(access, 'w');
		mapping.path = line + length;
		VECTOR_PUSH(arena, mappings, mapping);
	}
	return mappings;
}
