/* go_table.h - the table of functions that every Go program keeps, stripped or not.
 * It has their names, frame sizes, lines and inlined calls.  Nothing in it is trusted. */
#ifndef BPFTAP_GO_TABLE_H
#define BPFTAP_GO_TABLE_H
#include "common/elf/debug_file.h"

struct go_table;

struct go_function {
	const char *name;
	uint64_t address;
	bool is_outermost;
	bool moves_stack; /* other than by its frame sizes */
	uint64_t record;  /* its place in the table */
};

/* A value for each run of a function's instructions. */
enum go_column {
	GO_FRAME_SIZE, /* without the return address, where a call pushes that */
	GO_FILE,
	GO_LINE,
	GO_INLINED_CALL,
};

struct go_run {
	uint64_t start, end;
	int32_t value;
	uint64_t next; /* private */
};

struct go_place {
	const char *inlined; /* the function; NULL for the one that holds the instruction */
	const char *file;    /* NULL if not known */
	unsigned line;
	uint64_t call; /* with `inlined`: an instruction that has the place of the call */
};

bool file_is_go(const struct elf_file *file);

/* NULL unless FILE has one, as Go 1.18 and later write it. */
const struct go_table *elf_file_go_table(struct elf_file *file);

/* They come by rising address. */
size_t go_function_count(const struct go_table *table);
struct go_function go_function_numbered(const struct go_table *table, size_t number);
bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function);
uint64_t go_function_size(const struct go_table *table, const struct go_function *function);

/* Returns what comes before the first run; go_next_run() moves on until it returns false. */
struct go_run go_runs(const struct go_table *table, const struct go_function *function,
		      enum go_column column);
bool go_next_run(const struct go_table *table, struct go_run *run);

struct go_place go_place_at(const struct go_table *table, const struct go_function *function,
			    uint64_t address);
#endif
