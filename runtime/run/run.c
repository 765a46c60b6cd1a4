/* run.c - the life cycle: prepare, begin, serve events, stop, end.
 * One thread runs the script.  Probes are attached before the `begin` handlers run, but do nothing
 * until control.running is set after them. */
#include "common/module/run.h"

#include "common/kernel/features.h"
#include "runtime/attach/attachments.h"
#include "runtime/attach/descendants.h"
#include "runtime/attach/missed_hits.h"
#include "runtime/events/text_probes.h"
#include "runtime/events/timers.h"
#include "runtime/globals/commit.h"
#include "runtime/kernel/cgroup.h"
#include "runtime/messages/rings.h"
#include "runtime/output/summary.h"
#include "runtime/run/background.h"
#include "runtime/run/handlers.h"
#include "runtime/run/roots.h"
#include "runtime/run/run_values.h"
#include "runtime/run/target.h"
#include "runtime/stacks/references.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

struct run {
	struct arena *arena;
	const struct module *module;
	const struct run_options *options;
	struct log log;
	struct signals signals;
	struct output output;
	struct sink sink;
	struct summary summary;
	uint64_t next_summary, summary_interval; /* of a logger */
	struct maps maps;
	struct agent agent;
	struct target target;
	struct programs programs;
	struct attachments attachments;
	struct handlers handlers;
	struct timers timers;
	struct rings *rings; /* NULL without kernel probes */
	struct procfs *procfs;
	struct input *input;
	int background; /* see background_fork(), or -1 */
	uint64_t missed_before_start;
};

/* A logger may run for months, so it tells of losses as they come, but ever more rarely while they
 * keep coming. */
#define FIRST_SUMMARY_INTERVAL UINT64_C(1000000000)
#define LONGEST_SUMMARY_INTERVAL (64 * FIRST_SUMMARY_INTERVAL)

enum watch {
	WATCH_SIGNALS,
	WATCH_OUTPUT,
	WATCH_INPUT,
	WATCH_CPUS,
	WATCH_RINGS,
	WATCH_PROCFS = WATCH_RINGS + RING_WATCHES,
};

static void check_skipped(struct run *run)
{
	if (run->handlers.is_broken ||
	    count_skipped(run->maps.control) <= run->module->limits.skipped)
		return;
	__atomic_store_n(&run->maps.control->running, 0, __ATOMIC_SEQ_CST);
	run->handlers.is_broken = true;
	output_flush(&run->output);
	log_error(&run->log, "Skipped too many probes, check MAXSKIPPED or try again with stap -t "
			     "for more details.");
}

static bool should_stop(const struct run *run)
{
	return run->signals.stop || run->output.is_closed || run->target.has_ended ||
	       __atomic_load_n(&run->maps.control->exit_requested, __ATOMIC_RELAXED) ||
	       handlers_have_failed(&run->handlers);
}

/* What kernel handlers have printed so far comes first.  A cut says exactly what that is. */
static void run_event(void *data, const struct module_attachment *attachment,
		      struct exchange *exchange)
{
	struct run *run = data;
	const struct module_program *program = &run->module->programs.items[attachment->program];
	if (run->rings && !should_stop(run) && !sharing_cuts(&run->handlers.shared, program))
		rings_deliver(run->rings, DELIVER_TO_NOW);
	if (!should_stop(run))
		handlers_run(&run->handlers, attachment->program, exchange);
}

static int compare_order(const void *left, const void *right)
{
	const struct module_attachment *first = *(const struct module_attachment *const *)left;
	const struct module_attachment *second = *(const struct module_attachment *const *)right;
	return COMPARE(first->order, second->order) ?: COMPARE(first, second);
}

static void run_in_order(struct run *run, enum attachment_kind kind)
{
	VECTOR(const struct module_attachment *) probes = { 0 };
	VECTOR_EACH (attachment, run->module->attachments)
		if (attachment->kind == kind)
			VECTOR_PUSH(run->arena, probes, attachment);
	VECTOR_SORT(probes, compare_order);
	VECTOR_EACH (probe, probes) {
		if (kind == ATTACH_ERROR && probe == probes.items)
			run->maps.control->exit_requested = 0;
		if ((kind == ATTACH_BEGIN && probe > probes.items && should_stop(run)) ||
		    (kind == ATTACH_ERROR && run->maps.control->exit_requested) ||
		    (kind == ATTACH_END && handlers_have_failed(&run->handlers)))
			return;
		handlers_run(&run->handlers, (*probe)->program, NULL);
	}
}

static int find_map(void *data, const char *name)
{
	const struct run *run = data;
	return maps_descriptor_named(&run->maps, name);
}

static void warn_for_references(void *data, const char *text)
{
	struct run *run = data;
	log_warning(&run->log, "%s", text);
}

static bool is_confined(const struct module_attachment *attachment)
{
	if (attachment_is(attachment->kind, TRAIT_IN_USER_FILE))
		return !attachment->pid;
	if (attachment_is(attachment->kind, TRAIT_HAS_SCOPE))
		return attachment->scope == SCOPE_PROCESS && !attachment->pid;
	return !attachment_is(attachment->kind, TRAIT_IN_KERNEL);
}

static bool traces_only_target(const struct run *run)
{
	if (VECTOR_ANY(attachment, run->module->attachments, !is_confined(attachment)))
		return false;
	return run->options->command || run->options->target_pid ||
	       !module_runs_in_kernel(run->module);
}

static struct references *open_references(struct run *run, int target_pid)
{
	struct references_host *host = ARENA_NEW(run->arena, struct references_host);
	*host = (struct references_host){
		.data = run,
		.control = run->maps.control,
		.agent = &run->agent,
		.map_descriptor = find_map,
		.warn = warn_for_references,
		.target_pid = target_pid,
		.target_is_held = run->target.is_held,
		.target_program = run->target.program,
		.every_process = !traces_only_target(run),
	};
	return references_open(run->module, host);
}

/* Each probe takes a descriptor.  The -c command keeps the limit that it was given. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static bool attach(struct run *run, int target_pid)
{
	raise_descriptor_limit();
	/* Asked now, if the script could otherwise see us ask. */
	if (!traces_only_target(run))
		kernel_is_preemptible();
	run->programs = (struct programs){ .maps = &run->maps,
					   .log = &run->log,
					   .cancelled = &run->signals.stop };
	run->attachments = (struct attachments){
		.programs = &run->programs,
		.links.arena = run->arena,
		.target_pid = target_pid,
		.cancelled = &run->signals.stop,
	};
	run->rings = rings_open(&run->maps, &run->log, handlers_receive, &run->handlers);
	run->handlers.rings = run->rings;
	if (!run->rings)
		return false;
	bool is_attached = choose_cgroup(&run->maps, run->options->cgroup, &run->log) &&
			   commit_prepare(&run->handlers.shared) &&
			   attachments_create(&run->attachments) &&
			   follow_descendants(&run->attachments, &run->agent, run->target.pid);
	running_types_release(&run->programs.kernel_types);
	return rings_await(run->rings) && is_attached;
}

static bool open_handlers(struct run *run, int target_pid)
{
	run->handlers = (struct handlers){
		.maps = &run->maps,
		.programs = &run->programs,
		.log = &run->log,
		.output = &run->output,
		.sink = &run->sink,
		.signals = &run->signals,
		.agent = &run->agent,
		.references =
			run->module->uses_references ? open_references(run, target_pid) : NULL,
		.target_pid = target_pid,
	};
	handlers_open(&run->handlers);
	VECTOR_EACH (assignment, run->options->assignments)
		if (!handlers_assign(&run->handlers, *assignment))
			return false;
	return true;
}

static bool open_results(struct run *run)
{
	const struct run_options *options = run->options;
	if (!output_open(&run->output, options, &run->log, &run->signals.insisted))
		return false;
	run->sink = (struct sink){ .arena = run->arena,
				   .module = run->module,
				   .references = run->handlers.host.references,
				   .output = &run->output };
	sink_open(&run->sink, options);
	run->handlers.host.wants_profile = run->sink.profile;
	run->summary = (struct summary){ .maps = &run->maps,
					 .sink = &run->sink,
					 .in_detail = options->timing || options->verbosity };
	bool is_logger = options->output_path || run->sink.format->shows_warnings;
	run->summary_interval = FIRST_SUMMARY_INTERVAL;
	run->next_summary = is_logger ? now() + run->summary_interval : NO_DEADLINE;
	return true;
}

static bool prepare(struct run *run)
{
	const struct run_options *options = run->options;
	struct log *log = &run->log;
	if (options->target_pid && kill(options->target_pid, 0) != 0 && errno == ESRCH)
		log_warning(log, "there is no process %d for -x", options->target_pid);
	if (!sink_check(run->module, options, log) ||
	    !maps_create(&run->maps, run->arena, run->module, options->ring_size, log))
		return false;
	/* Forked first, so that it has the signal actions that we were started with. */
	if (options->command &&
	    !target_hold(&run->target, options->command, run->maps.control, log))
		return false;
	if (!signals_catch(&run->signals, run->maps.control))
		return log_error(log, "cannot wait for signals: %s", strerror(errno));

	int target_pid = options->command ? run->target.pid : options->target_pid;
	if (!set_run_values(&run->maps, &run->agent, target_pid, log) ||
	    !open_handlers(run, target_pid))
		return false;
	struct text_handler handler = { run_event, run };
	run->procfs = procfs_open(run->arena, run->module, log, handler);
	if (!run->procfs || (module_runs_in_kernel(run->module) && !attach(run, target_pid)))
		return false;
	run->input = input_open(run->arena, run->module, handler);
	/* Last, so that a run that cannot start leaves an earlier one's file alone. */
	return open_results(run);
}

static uint64_t count_missed(struct run *run)
{
	return programs_missed_runs(&run->programs) +
	       count_missed_hits(&run->agent, &run->attachments.kprobe_links);
}

/* Whoever waits for what `begin` prints may rely on the probes being live, so it is written after
 * they are.  The -c command is the exception: its own output must come after. */
static bool start(struct run *run)
{
	struct control *control = run->maps.control;
	sharing_publish(&run->handlers.shared);
	if (should_stop(run))
		return false;
	if (run->background >= 0)
		background_announce(run->background, &run->log);
	run->missed_before_start = count_missed(run);
	if (run->target.is_held)
		output_flush(&run->output);
	attachments_start(&run->attachments);
	if (!run->target.is_held)
		__atomic_store_n(&control->running, 1, __ATOMIC_SEQ_CST);
	else if (should_stop(run) || !target_release(&run->target, run->module, &run->log))
		return false;
	timers_start(&run->timers, run->arena, run->module, now());
	return true;
}

static uint64_t earlier(uint64_t one, uint64_t other)
{
	return MIN(one, other);
}

static void wait_for_event(struct run *run, struct pollfd *watches, size_t count)
{
	uint64_t deadline = earlier(timers_deadline(&run->timers), procfs_deadline(run->procfs));
	deadline = earlier(deadline, run->next_summary);
	watches[WATCH_SIGNALS] = (struct pollfd){ run->signals.wakeup, POLLIN, 0 };
	watches[WATCH_OUTPUT] =
		(struct pollfd){ run->output.is_pipe ? run->output.descriptor : -1, 0, 0 };
	watches[WATCH_INPUT] = input_watch(run->input);
	watches[WATCH_CPUS] = attachments_watch(&run->attachments);
	for (size_t index = WATCH_RINGS; index < WATCH_PROCFS; index++)
		watches[index] = (struct pollfd){ .fd = -1 };
	if (run->rings) {
		rings_watch(run->rings, &watches[WATCH_RINGS]);
		deadline = earlier(deadline, rings_deadline(run->rings));
	}
	procfs_watch(run->procfs, &watches[WATCH_PROCFS]);

	uint64_t time = now();
	struct timespec timeout = as_timespec(deadline > time ? deadline - time : 0);
	ppoll(watches, count, deadline == NO_DEADLINE ? NULL : &timeout, NULL);
}

static void serve_signals(struct run *run)
{
	signals_acknowledge(&run->signals);
	target_has_ended(&run->target);
	if (run->signals.switch_file) {
		run->signals.switch_file = false;
		output_switch(&run->output);
	}
}

static void report_new_losses(struct run *run)
{
	if (run->next_summary == NO_DEADLINE || now() < run->next_summary)
		return;
	run->summary.missed = count_missed(run) - run->missed_before_start;
	run->summary.dropped_commands = run->handlers.commands.dropped;
	run->summary_interval = report_losses(&run->summary)
					? MIN(2 * run->summary_interval, LONGEST_SUMMARY_INTERVAL)
					: FIRST_SUMMARY_INTERVAL;
	run->next_summary = now() + run->summary_interval;
}

static void serve_events(struct run *run)
{
	size_t count = WATCH_PROCFS + procfs_watch_count(run->procfs);
	struct pollfd *watches = arena_array(run->arena, count, sizeof(*watches));
	for (serve_signals(run);; check_skipped(run)) {
		report_new_losses(run);
		output_flush(&run->output);
		commands_advance(&run->handlers.commands, &run->log);
		if (should_stop(run))
			return;
		wait_for_event(run, watches, count);
		refresh_clock_values(run->maps.control);
		if (watches[WATCH_SIGNALS].revents)
			serve_signals(run);
		if (watches[WATCH_OUTPUT].revents)
			run->output.is_closed = true;
		if (should_stop(run))
			return;

		if (run->rings)
			rings_deliver(run->rings, DELIVER_SETTLED);
		const struct module_attachment *timer =
			timers_take_due(&run->timers, now(),
					&run->maps.control->counters[COUNTER_SKIPPED_INTERPRETER]);
		if (timer)
			run_event(run, timer, NULL);
		if (watches[WATCH_CPUS].revents)
			attachments_serve(&run->attachments);
		if (watches[WATCH_INPUT].revents)
			input_serve(run->input);
		procfs_serve(run->procfs, &watches[WATCH_PROCFS]);
		collect_references(&run->handlers);
	}
}

static void stop(struct run *run)
{
	__atomic_store_n(&run->maps.control->running, 0, __ATOMIC_SEQ_CST);
	signals_stop_after(0);
	if (!run->maps.control->exit_requested && !handlers_have_failed(&run->handlers))
		__atomic_add_fetch(&run->maps.control->counters[COUNTER_SKIPPED_INTERPRETER],
				   timers_backlog(&run->timers, now()), __ATOMIC_RELAXED);
	if (run->handlers.shared.is_live)
		run->summary.missed = count_missed(run) - run->missed_before_start;
	/* A handler runs in the task that set it off, so there is none to wait for if those are
	 * gone. */
	if (run->target.has_ended && traces_only_target(run) && !may_have_descendants(&run->maps))
		run->handlers.shared.is_quiet = true;
	sharing_quiesce(&run->handlers.shared);
	attachments_release(&run->attachments);
	if (run->rings)
		rings_deliver(run->rings, DELIVER_ALL);
	sharing_collect(&run->handlers.shared);
	check_skipped(run);
}

static void finish_commands(struct run *run)
{
	output_flush(&run->output);
	commands_finish(&run->handlers.commands, &run->log, run->signals.wakeup,
			&run->signals.insisted);
}

static void run_script(struct run *run)
{
	if (run->options->duration)
		signals_stop_after(run->options->duration);
	run_in_order(run, ATTACH_BEGIN);
	if (!should_stop(run) && start(run))
		serve_events(run);
	bool ended_by_target = run->target.has_ended && !run->signals.by_user;
	stop(run);
	finish_commands(run);

	run_in_order(run, ATTACH_END);
	if (handlers_have_failed(&run->handlers))
		run_in_order(run, ATTACH_ERROR);
	for (uint32_t global = 0; global < run->module->globals.count; global++)
		interpreter_show_elements(run->handlers.interpreter, global);
	finish_commands(run);
	if (ended_by_target && !run->signals.by_user && !run->output.is_closed)
		target_report(&run->target, &run->log);
}

static void clean_up(struct run *run, bool has_run)
{
	attachments_release(&run->attachments);
	target_leave(&run->target, run->signals.to_forward);
	output_flush(&run->output);
	handlers_close(&run->handlers);
	if (run->handlers.references)
		references_close(run->handlers.references);
	run->summary.dropped_commands = run->handlers.commands.dropped;
	if (has_run)
		report_losses(&run->summary);
	sink_close(&run->sink);
	output_close(&run->output);
	signals_restore(&run->signals);
}

/* Keeps the numbers of the standard streams from going to maps, if we were started without them. */
static void occupy_standard_streams(void)
{
	int descriptor;
	do
		descriptor = open("/dev/null", O_RDONLY);
	while (descriptor >= 0 && descriptor <= STDERR_FILENO);
	if (descriptor >= 0)
		close(descriptor);
}

int run_module(const struct module *module, const struct run_options *options)
{
	struct arena *arena = arena_create();
	struct run run = {
		.arena = arena,
		.module = module,
		.options = options,
		.log = { .arena = arena,
			 .verbosity = options->verbosity,
			 .hide_warnings = options->hide_warnings,
			 .colour = options->colour },
		.agent = { .arena = arena },
	};
	fflush(NULL);
	occupy_standard_streams();
	libbpf_set_print(NULL);
	run.background = options->detach ? background_fork(&run.log) : -1;
	if (!options->detach || run.background >= 0) {
		bool is_ready = prepare(&run);
		/* After a request to stop during the preparations, not even `begin` runs. */
		is_ready &= !run.signals.stop;
		if (is_ready)
			run_script(&run);
		clean_up(&run, is_ready);
	}
	arena_destroy(arena);
	return run.log.has_failed;
}
