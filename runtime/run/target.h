/* target.h - the command that -c starts.  It is forked early, so that the script knows its process
 * id, and waits on a pipe: if we die first, it exits without having run. */
#ifndef BPFTAP_TARGET_H
#define BPFTAP_TARGET_H
#include "common/module/module.h"
#include "common/module/protocol.h"
#include "runtime/system/log.h"

/* Zeroed without -c. */
struct target {
	int pid;
	const char *program;
	int gate; /* the socket that holds it */
	bool is_held, has_ended;
	int status; /* as from waitpid(), once it has ended */
};

/* Words are split as by a shell, which is itself run only if COMMAND needs one. */
bool target_hold(struct target *target, const char *command, struct control *control,
		 struct log *log);

/* The command sets control.running as its last act before execve(), so handlers see nothing of its
 * waiting.  False after reporting that it could not be run. */
bool target_release(struct target *target, const struct module *module, struct log *log);

/* Notes, without waiting, whether it has ended. */
bool target_has_ended(struct target *target);

/* Warns of a command that failed, which fails the run too. */
void target_report(const struct target *target, struct log *log);

/* A held command exits.  One that runs is sent SIGNAL unless that is 0, and otherwise left alone.
 */
void target_leave(struct target *target, int signal);
#endif
