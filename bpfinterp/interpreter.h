/* interpreter.h - runs a module's user-space programs, and holds their globals.
 * It makes no BPF system call: whatever involves the kernel goes through the host.
 *
 * A program is entered as in the kernel, with r1 pointing to a struct event and r10 to a 512-byte
 * stack.  It is one function, and may jump backwards.  Besides host calls and routines it may call
 * the kernel helpers that make sense here: clocks, random numbers, the current task's facts, and
 * probe_read in all its forms, whose source may also be the interpreter's own memory. */
#ifndef BPFTAP_INTERPRETER_H
#define BPFTAP_INTERPRETER_H
#include "bpfinterp/message.h"
#include "bpfinterp/store.h"
#include "common/base/buffer.h"
#include "common/module/protocol.h"

#include <signal.h>

struct interpreter_host {
	void *data;
	struct control *control;
	const struct reference_service *references; /* NULL unless module.uses_references */

	/* Set by a signal handler to abandon the running program at its next backward jump. */
	const volatile sig_atomic_t *interrupted;

	/* An array that is keyed by stacks is shown before all of it is deleted. */
	bool wants_profile;

	/* A message as a kernel handler would send it. */
	void (*send)(void *data, const void *message, size_t size);

	/* Comes before each use of one element of an array, which it may add.  May be NULL. */
	void (*fetch)(void *data, uint32_t global, const void *key);

	/* Each returns how many bytes it could read before a fault. */
	size_t (*read_kernel)(void *data, void *into, uint64_t address, size_t size);
	size_t (*read_user)(void *data, const struct event *event, void *into, uint64_t address,
			    size_t size);

	/* For a helper that only the kernel can answer: get_current_task when event.task is 0, and
	 * jiffies64.  False without the privilege. */
	bool (*ask_kernel)(void *data, enum bpf_func_id helper, uint64_t *result);
};

/* What a procfs or input handler is given, and what it answers. */
struct exchange {
	const char *text;
	struct buffer reply;
};

enum run_outcome {
	RUN_FINISHED, /* also after a script error, which is a message like any other */
	RUN_INTERRUPTED,
	RUN_INVALID, /* the bytecode broke a rule; interpreter_complaint() says which */
};

/* MODULE and HOST must outlive it.  CONSTANTS is the whole value of MAP_CONSTANTS. */
struct interpreter *interpreter_create(const struct module *module, const void *constants,
				       const struct interpreter_host *host);
void interpreter_destroy(struct interpreter *interpreter);

/* EVENT is SIZE bytes: a struct event, then for ACTION_RESUME the rest of the message.
 * EXCHANGE may be NULL. */
enum run_outcome interpreter_run(struct interpreter *interpreter, uint32_t program,
				 const void *event, size_t size, struct exchange *exchange);
const char *interpreter_complaint(const struct interpreter *interpreter);

/* For ACTION_ROUTINE.  False if there is no such routine with ROUTINE_OUTPUT. */
bool interpreter_call_output(struct interpreter *interpreter, uint32_t number, const char *text,
			     int64_t argument, int64_t *result);

/* Sends each element of GLOBAL, if the host wants a profile and the array is part of one. */
void interpreter_show_elements(struct interpreter *interpreter, uint32_t global);

/* Its own copy of MAP_GLOBALS, and of an array. */
uint8_t *interpreter_globals(struct interpreter *interpreter);
struct store *interpreter_array(struct interpreter *interpreter, uint32_t global);
size_t interpreter_scalars_size(const struct interpreter *interpreter);

/* The second can put the scalars, and the arrays that are not resident, back as they were at the
 * first. */
void interpreter_mark(struct interpreter *interpreter);
void interpreter_unmark(struct interpreter *interpreter, bool goes_back);
#endif
