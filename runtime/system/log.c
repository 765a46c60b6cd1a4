#include "runtime/system/log.h"

#include "common/base/buffer.h"
#include "runtime/system/machine.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <syslog.h>

/* Bounds the memory of a script that warns with ever new texts. */
enum {
	MOST_REMEMBERED_WARNINGS = 10000
};

struct severity {
	const char *label, *colour;
	int priority;
};

static const struct severity error_severity = { "ERROR:", "01;31", LOG_ERR };
static const struct severity warning_severity = { "WARNING:", "00;33", LOG_WARNING };
static const struct severity note_severity = { NULL, NULL, LOG_INFO };

/* As ARENA_FORMAT, but to be freed: a run may log for months. */
#define FORMAT_TEXT(format)                                       \
	({                                                        \
		va_list arguments;                                \
		va_start(arguments, format);                      \
		char *formatted;                                  \
		if (vasprintf(&formatted, format, arguments) < 0) \
			memory_exhausted();                       \
		va_end(arguments);                                \
		formatted;                                        \
	})

static void write_line(const struct log *log, const struct severity *severity, const char *text)
{
	struct buffer line = { 0 };
	if (severity->label && log->colour && !log->to_syslog)
		buffer_printf(&line, "\033[%sm\033[K%s\033[m\033[K ", severity->colour,
			      severity->label);
	else if (severity->label)
		buffer_printf(&line, "%s ", severity->label);
	buffer_append_text(&line, text);
	if (!line.length || line.bytes[line.length - 1] != '\n')
		buffer_append_text(&line, "\n");

	if (log->to_syslog)
		syslog(severity->priority, "%s", line.bytes);
	else
		fputs(line.bytes, stderr);
	buffer_release(&line);
}

void log_listen(struct log *log, log_listener *listener, void *data)
{
	log->listener = listener;
	log->data = data;
}

static void announce(const struct log *log, const struct severity *severity, const char *text)
{
	if (!log->listener || !log->listener(log->data, severity == &error_severity, text))
		write_line(log, severity, text);
}

bool log_error(struct log *log, const char *format, ...)
{
	char *text = FORMAT_TEXT(format);
	announce(log, &error_severity, text);
	free(text);
	log->has_failed = true;
	return false;
}

static const char *explain_refusal(void)
{
	if (!has_capability(CAP_SYS_ADMIN)) {
		if (has_capability(CAP_BPF) && has_capability(CAP_PERFMON))
			return "This kernel wants CAP_SYS_ADMIN for that: run it with sudo.";
		return "This script needs privilege: run it with sudo, or with the capabilities "
		       "CAP_BPF and CAP_PERFMON.";
	}
	if (kernel_hides_its_memory())
		return "The kernel is in lockdown (confidentiality), which forbids tracing.";
	return "A container or security policy may be withholding CAP_BPF and CAP_PERFMON.";
}

bool log_kernel_error(struct log *log, int error, const char *action_format, ...)
{
	char *action = FORMAT_TEXT(action_format);
	if (error == EPERM || error == EACCES)
		log_error(log, "cannot %s: %s.  %s", action, describe_error(error),
			  explain_refusal());
	else
		log_error(log, "cannot %s: %s", action, describe_error(error));
	free(action);
	return false;
}

void log_warning(struct log *log, const char *format, ...)
{
	if (log->hide_warnings)
		return;
	char *text = FORMAT_TEXT(format);
	if (!table_find_name(&log->warned, text)) {
		if (log->warned.count < MOST_REMEMBERED_WARNINGS)
			*table_insert_name(log->arena, &log->warned, text) = log;
		announce(log, &warning_severity, text);
	}
	free(text);
}

void log_loss(struct log *log, const char *text)
{
	if (!log->hide_warnings)
		write_line(log, &warning_severity, text);
}

void log_note(struct log *log, unsigned verbosity, const char *format, ...)
{
	if (log->verbosity < verbosity)
		return;
	char *text = FORMAT_TEXT(format);
	write_line(log, &note_severity, text);
	free(text);
}
