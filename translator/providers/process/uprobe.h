/* uprobe.h - what all probes on the code of user programs share. */
#ifndef BPFTAP_UPROBE_H
#define BPFTAP_UPROBE_H
#include "translator/debuginfo/dwarf/user_files.h"
#include "translator/providers/process/providers.h"

/* The patterns that end in TAIL, for each way to name a file. */
#define IN_ANY_FILE(tail)                                                               \
	"process" tail, "process(string)" tail, "process(number)" tail,                 \
		"process.library(string)" tail, "process(string).library(string)" tail, \
		"process(number).library(string)" tail

/* What the `process` and `library` components of a point select. */
struct probed_file {
	struct elf_file *file;
	struct elf_file *program; /* with `library`: only processes that run this count */
	int pid;                  /* only this process counts; or 0 */
	const char *point;        /* those components, resolved */
};

struct probed_list {
	VECTOR_FIELDS(struct probed_file);
};

/* If there are none, the resolution says why. */
struct probed_list probed_files(struct resolution *resolution);

/* Adds a site at the linked ADDRESS, or returns NULL if no code is there.  TAIL is the rest of its
 * point. */
struct site *uprobe_add_site(struct resolution *resolution, const struct provider *provider,
			     const struct probed_file *probed, uint64_t address, bool is_return,
			     const char *tail);

/* Returns a site at ADDRESS in the file of the return site SITE. */
struct site *uprobe_entry_site(struct arena *arena, const struct site *site,
			       const struct probed_file *probed, uint64_t address);

/* Returns NAME("TEXT") with a dot in front, and TEXT escaped. */
const char *spell_component(struct arena *arena, const char *name, const char *text);
#endif
