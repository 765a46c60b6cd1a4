/* text_probes.h - the probes that exchange text with the outside: procfs and input. */
#ifndef BPFTAP_TEXT_PROBES_H
#define BPFTAP_TEXT_PROBES_H
#include "bpfinterp/interpreter.h"
#include "runtime/system/log.h"

#include <poll.h>

/* Runs the handler of ATTACHMENT, unless the run is ending. */
struct text_handler {
	void (*run)(void *data, const struct module_attachment *attachment,
		    struct exchange *exchange);
	void *data;
};

/* procfs.c: a FIFO for each path, in /var/tmp/systemtap-USER/MODULE.  Opening returns NULL after
 * reporting an error.  The FIFOs are removed with the arena. */
struct procfs *procfs_open(struct arena *arena, const struct module *module, struct log *log,
			   struct text_handler handler);

/* Where this user's run of the module of that name has its files. */
const char *procfs_folder(struct arena *arena, const char *module);

size_t procfs_watch_count(const struct procfs *procfs);
void procfs_watch(const struct procfs *procfs, struct pollfd *watches);
uint64_t procfs_deadline(const struct procfs *procfs);
void procfs_serve(struct procfs *procfs, const struct pollfd *watches);

/* input.c: the standard input.  The terminal's settings are restored with the arena. */
struct input *input_open(struct arena *arena, const struct module *module,
			 struct text_handler handler);
struct pollfd input_watch(const struct input *input);
void input_serve(struct input *input);
#endif
