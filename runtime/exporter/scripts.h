/* scripts.h - the scripts of the exporter's folder: starting them, asking them for their metrics,
 * and stopping them.  Nothing here blocks, but for scripts_stop(). */
#ifndef BPFTAP_SCRIPTS_H
#define BPFTAP_SCRIPTS_H
#include "common/base/buffer.h"
#include "common/base/vector.h"

#include <stdbool.h>

enum scrape {
	SCRAPE_NONE,
	SCRAPE_PENDING,
	SCRAPE_ANSWERED,
	SCRAPE_FAILED, /* the script has ended */
	SCRAPE_LATE,
};

struct script {
	const char *name;
	enum scrape scrape; /* the caller takes the outcome, and sets SCRAPE_NONE again */
	struct buffer answer;
	int fifo; /* being read, or -1 */

	/* Private. */
	int pid; /* or 0 */
	bool is_stopping;
	char module[64];
	uint64_t started, asked;
};

struct scripts {
	struct arena *arena;
	const char *folder;
	const char *translator; /* the path of stap */
	uint64_t keepalive;     /* in nanoseconds */
	VECTOR(struct script *) known;
	unsigned start_count;
};

/* The names of the folder's scripts as they are now, sorted. */
struct string_list scripts_list(const struct scripts *scripts, struct arena *arena);

/* Returns NULL unless NAME is one of those. */
struct script *scripts_find(struct scripts *scripts, const char *name);

void script_ask(struct script *script);

/* Starts, reads, stops and reaps whatever is due. */
void scripts_advance(struct scripts *scripts);

void scripts_stop(struct scripts *scripts);
#endif
