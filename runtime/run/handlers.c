#include "runtime/run/handlers.h"

#include "bpfinterp/statistic.h"
#include "runtime/globals/snapshot.h"
#include "runtime/stacks/references.h"
#include "runtime/system/machine.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
	MOST_ATTEMPTS = 100
};

static void stop_kernel_handlers(struct handlers *handlers)
{
	__atomic_store_n(&handlers->maps->control->running, 0, __ATOMIC_SEQ_CST);
}

bool handlers_have_failed(const struct handlers *handlers)
{
	return handlers->is_broken ||
	       __atomic_load_n(&handlers->maps->control->counters[COUNTER_ERRORS],
			       __ATOMIC_RELAXED) > handlers->maps->module->limits.errors;
}

static void break_run(struct handlers *handlers, const char *why)
{
	stop_kernel_handlers(handlers);
	output_flush(handlers->output);
	if (!handlers->is_broken)
		log_error(handlers->log, "%s", why);
	handlers->is_broken = handlers->drops_resumes = true;
}

/* Each entry is a size, and then the message, padded to 8 bytes. */
static void defer(struct handlers *handlers, const void *message, uint64_t size)
{
	buffer_append(&handlers->deferred, &size, sizeof(size));
	memcpy(buffer_extend(&handlers->deferred, round_up(size, 8)), message, size);
}

static void host_send(void *data, const void *message, size_t size)
{
	struct handlers *handlers = data;
	const struct module *module = handlers->maps->module;
	struct message_header header;
	if (size < sizeof(header))
		return;
	memcpy(&header, message, sizeof(header));
	if (header.format < module->formats.count &&
	    module->formats.items[header.format].action == ACTION_RESUME)
		break_run(handlers, "the module is damaged: it splits a handler twice");
	else if (handlers->defers)
		defer(handlers, message, size);
	else
		handlers_receive(handlers, message, size);
}

/* They come after the messages of the kernel handlers that ran before the cut, and before those of
 * the others. */
static void send_deferred(struct handlers *handlers)
{
	struct buffer deferred = handlers->deferred;
	handlers->deferred = (struct buffer){ 0 };
	if (handlers->rings && deferred.length && !handlers->is_resuming)
		rings_deliver_to_cut(
			handlers->rings,
			(struct message_cut){ handlers->shared.cut_time,
					      handlers->maps->control->generation & 1 });
	for (size_t done = 0; done < deferred.length;) {
		const uint64_t *size = (const void *)(deferred.bytes + done);
		handlers_receive(handlers, size + 1, *size);
		done += sizeof(*size) + round_up(*size, 8);
	}
	buffer_release(&deferred);
}

static void host_fetch(void *data, uint32_t global, const void *key)
{
	struct handlers *handlers = data;
	snapshot_element(&handlers->shared, global, key);
}

static void explain_missing_agent(struct handlers *handlers)
{
	if (handlers->agent->error)
		log_warning(handlers->log,
			    "cannot read kernel memory (%s): that needs sudo, or the capabilities "
			    "CAP_BPF and CAP_PERFMON",
			    describe_error(handlers->agent->error));
}

static size_t host_read_kernel(void *data, void *into, uint64_t address, size_t size)
{
	struct handlers *handlers = data;
	/* The kernel has the upper half, so a stray small number needs no privilege to fail. */
	if ((int64_t)address >= 0)
		return 0;
	size_t done = agent_read_kernel(handlers->agent, into, address, size);
	explain_missing_agent(handlers);
	return done;
}

static bool host_ask_kernel(void *data, enum bpf_func_id helper, uint64_t *result)
{
	struct handlers *handlers = data;
	return agent_call(handlers->agent, helper, result);
}

static size_t read_process(int pid, void *into, uint64_t address, size_t size)
{
	struct iovec local = { into, size }, remote = { (void *)(uintptr_t)address, size };
	ssize_t done = process_vm_readv(pid, &local, 1, &remote, 1, 0);
	return done < 0 ? 0 : (size_t)done;
}

/* A split handler means the process of its event.  Others mean the target, or else ourselves. */
static size_t host_read_user(void *data, const struct event *event, void *into, uint64_t address,
			     size_t size)
{
	struct handlers *handlers = data;
	const int64_t *values = handlers->maps->control->values;
	int pid = (int)(event->pid_tgid >> 32);
	bool is_own = pid == values[RUN_VALUE_OWN_PID];
	size_t done = 0;
	if (handlers->target_pid && (is_own || pid == values[RUN_VALUE_TARGET]))
		done = read_process(handlers->target_pid, into, address, size);
	else if (!is_own && !own_pid_namespace())
		done = read_process(pid, into, address, size);
	return done || !is_own ? done : read_process(getpid(), into, address, size);
}

static void raise_overflow(void *data, const struct module_global *global)
{
	struct handlers *handlers = data;
	__atomic_add_fetch(&handlers->maps->control->counters[COUNTER_ERRORS], 1, __ATOMIC_RELAXED);
	if (handlers_have_failed(handlers))
		stop_kernel_handlers(handlers);
	struct message_header message = { .format = global->overflow_format };
	handlers_receive(handlers, &message, sizeof(message));
}

void handlers_open(struct handlers *handlers)
{
	struct maps *maps = handlers->maps;
	handlers->reference_service =
		(struct reference_service){ handlers->references, references_expand,
					    references_intern, references_make_canonical,
					    references_expand_as_names };
	handlers->host = (struct interpreter_host){
		.data = handlers,
		.control = maps->control,
		.references = handlers->references ? &handlers->reference_service : NULL,
		.interrupted = &handlers->signals->interrupted,
		.send = host_send,
		.fetch = host_fetch,
		.read_kernel = host_read_kernel,
		.read_user = host_read_user,
		.ask_kernel = host_ask_kernel,
	};
	handlers->interpreter = interpreter_create(maps->module, maps->constants, &handlers->host);
	handlers->shared = (struct shared_globals){
		.maps = maps,
		.interpreter = handlers->interpreter,
		.programs = handlers->programs,
		.host = &handlers->host,
		.log = handlers->log,
		.overflow = raise_overflow,
		.data = handlers,
	};
	uint64_t pid = (uint64_t)maps->control->values[RUN_VALUE_OWN_PID];
	handlers->own_event.pid_tgid = pid << 32 | pid;
	handlers->own_event.uid_gid = (uint64_t)getgid() << 32 | getuid();
	prctl(PR_GET_NAME, handlers->own_event.command_name);
}

void handlers_close(struct handlers *handlers)
{
	if (handlers->interpreter)
		interpreter_destroy(handlers->interpreter);
	buffer_release(&handlers->text);
	buffer_release(&handlers->commands.waiting);
}

static bool assign_number(struct handlers *handlers, const char *name, const char *text,
			  uint8_t *value)
{
	char *end;
	errno = 0;
	uint64_t number = strtoull(text, &end, 0);
	if (errno || end == text || *end)
		return log_error(handlers->log, "global '%s' takes a number, not '%s'", name, text);
	memcpy(value, &number, sizeof(number));
	return true;
}

bool handlers_assign(struct handlers *handlers, const char *assignment)
{
	const struct module *module = handlers->maps->module;
	const char *equals = strchr(assignment, '=');
	if (!equals)
		return log_error(handlers->log, "'%s' does not have the form name=value",
				 assignment);
	const char *name =
		arena_copy(handlers->maps->arena, assignment, (size_t)(equals - assignment));
	const char *text = equals + 1;
	VECTOR_EACH (global, module->globals) {
		if (!global->settable || strcmp(global->name, name) != 0)
			continue;
		uint8_t *value = interpreter_globals(handlers->interpreter) + global->offset;
		if (global->type == MODULE_LONG)
			return assign_number(handlers, name, text, value);
		if (strlen(text) >= global->value_size ||
		    strlen(text) >= module->limits.string_size)
			return log_error(handlers->log,
					 "the value for global '%s' is too long: raise "
					 "-DMAXSTRINGLEN above %zu",
					 name, strlen(text));
		strncpy((char *)value, text, global->value_size);
		return true;
	}
	return log_error(handlers->log, "cannot set '%s': the script has no such scalar global",
			 name);
}

/* A run that kernel handlers have come in the way of leaves no trace, and is made again. */
static enum run_outcome run_until_it_stands(struct handlers *handlers, uint32_t index,
					    const void *event, size_t size,
					    struct exchange *exchange)
{
	const struct module_program *program = &handlers->maps->module->programs.items[index];
	struct buffer *reply = exchange ? &exchange->reply : &handlers->text;
	struct buffer first_reply = { 0 };
	buffer_append(&first_reply, buffer_text(reply), exchange ? reply->length : 0);
	enum run_outcome outcome = RUN_FINISHED;
	bool stands = false;
	for (unsigned attempt = 0; !stands && outcome == RUN_FINISHED && attempt < MOST_ATTEMPTS &&
				   !(attempt && handlers->signals->insisted);
	     attempt++) {
		sharing_enter(&handlers->shared, program, attempt);
		signals_enter_handler(handlers->signals);
		outcome = interpreter_run(handlers->interpreter, index, event, size, exchange);
		signals_leave_handler(handlers->signals);
		stands = sharing_leave(&handlers->shared, program);
		if (stands)
			break;
		buffer_truncate(&handlers->deferred, 0);
		buffer_truncate(reply, 0);
		buffer_append(reply, buffer_text(&first_reply), first_reply.length);
	}
	buffer_release(&first_reply);
	if (!stands)
		__atomic_add_fetch(&handlers->maps->control->counters[COUNTER_SKIPPED_INTERPRETER],
				   1, __ATOMIC_RELAXED);
	return outcome;
}

static void interpret(struct handlers *handlers, uint32_t index, const void *event, size_t size,
		      struct exchange *exchange)
{
	handlers->defers =
		sharing_cuts(&handlers->shared, &handlers->maps->module->programs.items[index]);
	enum run_outcome outcome = run_until_it_stands(handlers, index, event, size, exchange);
	handlers->defers = false;
	send_deferred(handlers);
	if (outcome == RUN_INVALID)
		break_run(handlers, interpreter_complaint(handlers->interpreter));
	if (outcome == RUN_INTERRUPTED) {
		output_flush(handlers->output);
		log_warning(handlers->log, "A handler was interrupted before it had finished.");
		handlers->drops_resumes = true;
	}
}

void handlers_run(struct handlers *handlers, uint32_t program, struct exchange *exchange)
{
	handlers->own_event.cpu = (uint64_t)sched_getcpu();
	interpret(handlers, program, &handlers->own_event, sizeof(handlers->own_event), exchange);
}

static void resume(struct handlers *handlers, const struct module_format *format,
		   const struct message_header *header, size_t size)
{
	const struct event *event = (const void *)(header + 1);
	if (size < sizeof(*header) + sizeof(*event)) {
		break_run(handlers, "a handler sent a message that is too short");
		return;
	}
	if (handlers->drops_resumes)
		return;
	if (handlers->signals->insisted) {
		__atomic_add_fetch(&handlers->maps->control->counters[COUNTER_SKIPPED_SPLIT], 1,
				   __ATOMIC_RELAXED);
		return;
	}
	if (handlers->references)
		references_set_process(handlers->references, (uint32_t)(event->pid_tgid >> 32),
				       header->time);
	handlers->is_resuming = true;
	interpret(handlers, format->program, event, size - sizeof(*header), NULL);
	handlers->is_resuming = false;
	if (handlers->references)
		references_set_process(handlers->references, 0, 0);
}

static void format_into(struct handlers *handlers, const void *message, size_t size,
			struct buffer *out)
{
	if (!format_message(handlers->maps->module, handlers->host.references, message, size, out,
			    NULL))
		break_run(handlers, "a handler sent a message that does not fit its format");
}

/* Also writes the output so far, which what is done with the text must follow. */
static const char *text_of(struct handlers *handlers, const void *message, size_t size)
{
	output_flush(handlers->output);
	buffer_truncate(&handlers->text, 0);
	format_into(handlers, message, size, &handlers->text);
	return buffer_text(&handlers->text);
}

/* Which string was cut is not known, so a command is run only if it cannot have been that one. */
static void run_command(struct handlers *handlers, const struct module_format *format,
			const void *message, size_t size)
{
	const struct module_limits *limits = &handlers->maps->module->limits;
	uint64_t *counters = handlers->maps->control->counters;
	buffer_truncate(&handlers->text, 0);
	format_into(handlers, message, size, &handlers->text);
	bool has_cut = format->cut_risk == CUT_ALREADY ||
		       __atomic_load_n(&counters[COUNTER_CUT_STRINGS], __ATOMIC_RELAXED);
	if (format->cut_risk == CUT_NOWHERE || !has_cut ||
	    (format->cut_risk == CUT_WITHIN && handlers->text.length + 1 < limits->string_size)) {
		commands_add(&handlers->commands, buffer_text(&handlers->text));
		return;
	}
	__atomic_add_fetch(&counters[COUNTER_ERRORS], 1, __ATOMIC_RELAXED);
	if (handlers_have_failed(handlers))
		stop_kernel_handlers(handlers);
	if (!limits->quiet_errors)
		log_error(handlers->log,
			  "system() did not run a command that may have been cut (raise "
			  "-DMAXSTRINGLEN)%s%s",
			  *format->place ? " near " : "", format->place);
}

static void report_error(struct handlers *handlers, const struct module_format *format,
			 const void *message, size_t size)
{
	const struct module_limits *limits = &handlers->maps->module->limits;
	/* Several CPUs may fail before the first has stopped the others. */
	bool is_surplus = handlers->error_count++ > limits->errors && handlers->shared.is_live;
	if (limits->quiet_errors || is_surplus)
		return;
	const char *text = text_of(handlers, message, size);
	if (*format->place)
		log_error(handlers->log, "%s near %s", text, format->place);
	else
		log_error(handlers->log, "%s", text);
}

static void call_routine(struct handlers *handlers, const struct module_format *format,
			 const void *message, size_t size)
{
	const struct module_field *last =
		format->fields.count ? &VECTOR_LAST(format->fields) : NULL;
	int64_t argument = 0, result;
	if (last && last->kind == FIELD_NUMBER && last->offset + sizeof(argument) <= size)
		memcpy(&argument, (const char *)message + last->offset, sizeof(argument));
	if (!interpreter_call_output(handlers->interpreter, format->program,
				     text_of(handlers, message, size), argument, &result))
		break_run(handlers, "a handler asked for a routine that does not exist");
	else if (result < 0)
		log_warning(handlers->log, "cannot write to the kernel's log near %s: %s",
			    format->place, strerror((int)-result));
}

/* Returns whether a line has been left open. */
static bool print(struct handlers *handlers, const struct record *record)
{
	if (!sink_take(handlers->sink, record))
		break_run(handlers, "a handler sent a message that does not fit its format");
	return handlers->sink->is_within_line;
}

static bool print_histogram(struct handlers *handlers, const void *bytes, size_t size)
{
	const struct module *module = handlers->maps->module;
	struct histogram_message message = { .global = UINT32_MAX };
	if (size >= sizeof(message))
		memcpy(&message, bytes, sizeof(message));
	const struct module_global *global = message.global < module->globals.count
						     ? &module->globals.items[message.global]
						     : NULL;
	if (!global || !has_histogram(global) ||
	    size < sizeof(message) + global->statistic.histogram.buckets * sizeof(uint64_t)) {
		break_run(handlers, "a handler sent a histogram that the module does not have");
		return false;
	}
	return print(handlers, &(struct record){ RECORD_HISTOGRAM, .name = global->name,
						 .shape = &global->statistic.histogram,
						 .buckets = (const char *)bytes + sizeof(message),
						 .has_newline = message.has_newline });
}

static bool show_element(struct handlers *handlers, const char *bytes, size_t size)
{
	const struct module *module = handlers->maps->module;
	struct element_message message = { .global = UINT64_MAX };
	if (size >= sizeof(message))
		memcpy(&message, bytes, sizeof(message));
	const struct module_global *array = message.global < module->globals.count
						    ? &module->globals.items[message.global]
						    : NULL;
	if (array && size == sizeof(message) + array->key_size + array->value_size)
		sink_take(handlers->sink,
			  &(struct record){ RECORD_ELEMENT, .array = array,
					    .key = bytes + sizeof(message),
					    .value = bytes + sizeof(message) + array->key_size });
	return false;
}

bool handlers_receive(void *data, const void *message, size_t size)
{
	struct handlers *handlers = data;
	const struct module *module = handlers->maps->module;
	struct message_header header;
	memcpy(&header, message, sizeof(header));
	if (header.format == FORMAT_OF_ELEMENTS)
		return show_element(handlers, message, size);
	if (header.format == FORMAT_OF_HISTOGRAMS)
		return print_histogram(handlers, message, size);
	if (header.format >= module->formats.count) {
		break_run(handlers, "a handler sent a message of an unknown format");
		return false;
	}
	const struct module_format *format = &module->formats.items[header.format];
	switch ((enum action)format->action) {
	case ACTION_PRINT:
		return print(handlers,
			     &(struct record){ RECORD_PRINT, .message = message, .size = size });
	case ACTION_SHOW_GLOBAL:
		return print(handlers, &(struct record){ RECORD_GLOBAL, .message = message,
							 .size = size, .name = format->place,
							 .key_count = format->key_count });
	case ACTION_WARN:
		log_warning(handlers->log, "%s", text_of(handlers, message, size));
		break;
	case ACTION_ERROR:
		report_error(handlers, format, message, size);
		break;
	case ACTION_EXIT:
		break;
	case ACTION_RESUME:
		resume(handlers, format, message, size);
		break;
	case ACTION_SYSTEM:
		run_command(handlers, format, message, size);
		break;
	case ACTION_ROUTINE:
		call_routine(handlers, format, message, size);
		break;
	case ACTION_SWITCH_FILE:
		output_switch(handlers->output);
		break;
	}
	return false;
}
