/* unwind_table FILE: prepares the file's unwind table as stap does, and prints the least time of
 * several rounds in milliseconds, the number of rows, and the bytes of kernel memory. */
#include "runtime/symbols/binaries.h"
#include "runtime/unwind/unwind_rows.h"

#include <bpf/bpf.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
	ROUNDS = 10,
	BYTES_PER_BLOCK = 4096, /* with the hash's own part, as the kernel rounds it */
};

static double milliseconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int count, char **arguments)
{
	double least = 1e9;
	size_t row_count = 0, bytes = 0;
	for (int round = 0; round < ROUNDS && count == 2; round++) {
		LIBBPF_OPTS(bpf_map_create_opts, on_demand, .map_flags = BPF_F_NO_PREALLOC);
		int files = bpf_map_create(BPF_MAP_TYPE_HASH, NULL, 8, 8, STACK_MOST_FILES, NULL);
		int blocks = bpf_map_create(BPF_MAP_TYPE_HASH, NULL, 8, UNWIND_BLOCK_SIZE,
					    UNWIND_MOST_BLOCKS, &on_demand);
		struct binaries binaries = { .arena = arena_create(),
					     .files_map = files,
					     .blocks_map = blocks,
					     .state_map = -1 };
		binaries_start(&binaries);

		double start = milliseconds();
		struct binary *binary = binaries_open_path(&binaries, arguments[1]);
		if (binary)
			binaries_prepare(&binaries, binary);
		double taken = milliseconds() - start;
		least = taken < least ? taken : least;

		struct unwind_rows rows = { 0 };
		if (binary && binary->levels &&
		    unwind_rows_read(binaries.arena, binary->elf, &rows))
			row_count = rows.count;
		bytes = (size_t)binaries.block_count * BYTES_PER_BLOCK;
		binaries_finish(&binaries);
		arena_destroy(binaries.arena);
		close(blocks);
		close(files);
	}
	if (!row_count) {
		fputs("usage, as root: unwind_table ELF-FILE\n", stderr);
		return 1;
	}
	printf("%.2f %zu %zu\n", least, row_count, bytes);
	return 0;
}
