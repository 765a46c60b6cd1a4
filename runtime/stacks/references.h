/* references.h - turns the stack and symbol references inside strings back into text.
 * It follows what processes map, gives the in-kernel unwinder its tables, and names addresses. */
#ifndef BPFTAP_REFERENCES_H
#define BPFTAP_REFERENCES_H
#include "common/base/buffer.h"
#include "common/module/module.h"
#include "common/module/protocol.h"

struct references_host {
	void *data;
	struct control *control;
	struct agent *agent;
	/* The descriptor of the module's map of that name, or -1 if it was not created. */
	int (*map_descriptor)(void *data, const char *name);
	void (*warn)(void *data, const char *text);
	int target_pid;             /* in our own pid namespace, or 0 */
	bool target_is_held;        /* a -c command that has not been released yet */
	const char *target_program; /* the path that it will execute, or NULL */
	bool every_process;         /* some kernel handler is not confined to the target */
};

/* Called once the maps exist, before any handler runs. */
struct references *references_open(const struct module *module, const struct references_host *host);
void references_close(struct references *references);

/* Appends TEXT with its references expanded. */
void references_expand(struct references *references, const char *text, size_t length,
		       struct buffer *out);

/* The same, but a list of addresses becomes a folded stack. */
void references_expand_as_names(struct references *references, const char *text, size_t length,
				struct buffer *out);

/* Writes a reference to TEXT; equal texts get the same one. */
void references_intern(struct references *references, const char *text, size_t length,
		       char reference[REFERENCE_SIZE]);

/* Gives a zero-padded key field the form that kernel handlers give it: its text if that fits, and
 * else a reference to the text.  With FINISHES, a stack whose walk the kernel could not finish
 * becomes the finished one, which only suits an array that kernel handlers never look in. */
void references_make_canonical(struct references *references, char *field, size_t size,
			       bool finishes);

/* Says whose addresses the interpreter is about to name: 0 when no split handler is running. */
void references_set_process(struct references *references, uint32_t pid, uint64_t time);

/* Where references may be, other than in kernel handlers that are running. */
struct reference_roots {
	void *data;
	void (*wait_for_handlers)(void *data);
	/* Calls references_mark() for all that the globals hold.  False if it could not. */
	bool (*mark_globals)(void *data);
	void (*deliver_messages)(void *data); /* all that have been sent so far */
};

/* Whether enough has piled up for a collection, which forgets what ROOTS do not lead to.  No
 * interpreted handler may be running. */
bool references_should_collect(struct references *references);
void references_collect(struct references *references, const struct reference_roots *roots);
void references_mark(struct references *references, const void *bytes, size_t size);
#endif
