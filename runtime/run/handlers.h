/* handlers.h - runs handlers in the interpreter, and acts on the messages of all handlers. */
#ifndef BPFTAP_HANDLERS_H
#define BPFTAP_HANDLERS_H
#include "runtime/globals/sharing.h"
#include "runtime/kernel/agent.h"
#include "runtime/messages/rings.h"
#include "runtime/output/commands.h"
#include "runtime/output/sink.h"
#include "runtime/system/signals.h"

/* The caller sets the first group, then calls handlers_open(). */
struct handlers {
	struct maps *maps;
	struct programs *programs;
	struct log *log;
	struct output *output;
	struct sink *sink;
	struct signals *signals;
	struct agent *agent;
	struct rings *rings;           /* NULL without kernel probes */
	struct references *references; /* may be NULL */
	int target_pid;                /* in our pid namespace, or 0 */

	struct shared_globals shared;
	struct commands commands;
	bool is_broken; /* by a fault of ours, or too many skipped probes */

	struct reference_service reference_service;
	struct interpreter_host host;
	struct interpreter *interpreter;
	struct event own_event;
	bool is_resuming;       /* the rest of a split handler is running */
	bool drops_resumes;     /* the run is broken or interrupted */
	uint64_t error_count;   /* of the messages seen */
	bool defers;            /* the running handler has made a cut */
	struct buffer deferred; /* what it has sent */
	struct buffer text;
};

void handlers_open(struct handlers *handlers);
void handlers_close(struct handlers *handlers);

/* Carries out "name=value" for a scalar global.  False after reporting an error. */
bool handlers_assign(struct handlers *handlers, const char *assignment);

/* EXCHANGE may be NULL. */
void handlers_run(struct handlers *handlers, uint32_t program, struct exchange *exchange);

/* A message_receiver; DATA is the struct handlers. */
bool handlers_receive(void *data, const void *message, size_t size);

/* Whether the run is in the state that runs `error` probes in place of `end` probes. */
bool handlers_have_failed(const struct handlers *handlers);
#endif
