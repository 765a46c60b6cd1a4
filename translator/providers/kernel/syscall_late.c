/* syscall_late.c - entry handlers that wait for their strings.
 *
 * A handler cannot fault a page in, and the page of a file name is often not resident when a call
 * starts: a literal that nothing has touched yet, or any literal just after fork().  The kernel
 * itself faults it in a moment later.  So a handler that reads user memory, at a call with a string
 * that cannot be read, leaves a mark and ends.  Two copies of it look for that mark:
 *
 *   - one at mmap_lock_released, which ends every fault that the kernel takes on a user page;
 *   - one at sys_exit, ahead of the return probes, in case the kernel never read the string.
 *
 * Whichever finds the mark removes it and runs the body, which thus runs exactly once. */
#include "translator/providers/kernel/providers.h"
#include "translator/providers/kernel/syscall.h"

enum {
	MOST_WAITING = 8192
};

static const struct probe_context after_fault_context = {
	.program_type = BPF_PROG_TYPE_RAW_TRACEPOINT,
	.registers = REGISTERS_OF_TASK,
	.arguments = ARGUMENTS_OF_SYSCALL,
	.is_synchronous = true,
};

struct waiting {
	struct translation *translation;
	struct variable *marks; /* [thread, which of the call's handlers] */
	struct table functions; /* those whose reads are known, to their `struct reads` */
	struct table counts;    /* by selector, of the handlers so far */
	VECTOR(struct handler *) late;
};

struct reads {
	struct waiting *waiting;
	bool user_memory, tracepoint_context;
};

static bool reads_user_memory(const struct intrinsic *intrinsic)
{
	return (intrinsic->flags & ROUTINE_READS_MEMORY) && !strstr(intrinsic->name, "kernel");
}

static bool note_reads(struct expression *expression, void *data);

static const struct reads *reads_of_function(struct waiting *waiting, struct function *function)
{
	struct reads *reads = table_find_pointer(&waiting->functions, function);
	if (reads)
		return reads;
	reads = ARENA_NEW(waiting->translation->arena, struct reads);
	reads->waiting = waiting;
	*table_insert_pointer(waiting->translation->arena, &waiting->functions, function) = reads;
	for (; function; function = function->next_overload)
		visit_statement(function->body, &(struct visitor){ note_reads, NULL, reads });
	return reads;
}

static bool note_reads(struct expression *expression, void *data)
{
	struct reads *reads = data;
	if (expression->kind == EXPRESSION_INTRINSIC) {
		reads->user_memory |= reads_user_memory(expression->intrinsic);
		reads->tracepoint_context |= expression->intrinsic->kind == INTRINSIC_CONTEXT_WORD;
	} else if (expression->kind == EXPRESSION_CALL) {
		const struct reads *callee =
			reads_of_function(reads->waiting, expression->function);
		reads->user_memory |= callee->user_memory;
		reads->tracepoint_context |= callee->tracepoint_context;
	}
	return true;
}

/* One handler's wait.  A call with a single string has the same register twice, so that handlers
 * which could merge before still can. */
struct wait {
	struct builder builder;
	struct variable *marks;
	int64_t ordinal;
	unsigned first, second; /* the registers of its first two strings */
};

static bool find_strings(const struct syscall_site *site, struct wait *wait)
{
	for (size_t index = 0; index < site->call->parameters.count; index++) {
		if (site->call->parameters.items[index].role != PARAMETER_TEXT)
			continue;
		/* Of the four that mount() has, the first two are the paths. */
		if (!wait->first || wait->second == wait->first)
			wait->second = syscall_position(site, index);
		if (!wait->first)
			wait->first = wait->second;
	}
	return wait->first;
}

static struct expression *build_absent(struct builder builder, unsigned position)
{
	struct expression *address =
		build_intrinsic(builder, "argument", build_number(builder, position), NULL);
	struct expression *byte =
		build_intrinsic(builder, "peek_user", copy_expression(builder.arena, address),
				build_number(builder, 1), build_number(builder, -1), NULL);
	return build_binary(builder, OPERATOR_AND, address,
			    build_binary(builder, OPERATOR_LESS, byte, build_number(builder, 0)));
}

static struct expression *build_any_absent(const struct wait *wait)
{
	return build_binary(wait->builder, OPERATOR_OR, build_absent(wait->builder, wait->first),
			    build_absent(wait->builder, wait->second));
}

static struct expression *build_mark(const struct wait *wait, enum expression_kind kind)
{
	struct expression *mark = build_expression(
		wait->builder, kind, TYPE_LONG, build_intrinsic(wait->builder, "thread_id", NULL),
		build_number(wait->builder, wait->ordinal), NULL);
	mark->text = wait->marks->name;
	mark->variable = wait->marks;
	return mark;
}

static struct statement *build_next(const struct wait *wait)
{
	return build_statement(wait->builder, STATEMENT_NEXT, NULL);
}

static bool rename_local(struct expression *expression, void *locals)
{
	if (expression->kind == EXPRESSION_VARIABLE && !expression->variable->is_global)
		expression->variable = table_find_pointer(locals, expression->variable);
	return true;
}

static struct handler *copy_handler(struct arena *arena, const struct handler *handler)
{
	struct handler *copy = arena_copy(arena, handler, sizeof(*handler));
	struct table locals = { 0 };
	copy->site = site_copy(arena, handler->site);
	copy->locals = (struct variable_list){ 0 };
	VECTOR_EACH (local, handler->locals) {
		VECTOR_PUSH(arena, copy->locals, arena_copy(arena, *local, sizeof(**local)));
		*table_insert_pointer(arena, &locals, *local) = VECTOR_LAST(copy->locals);
	}
	copy->body = copy_statement(arena, handler->body);
	visit_statement(copy->body, &(struct visitor){ rename_local, NULL, &locals });
	return copy;
}

static struct handler *build_late_handler(const struct wait *wait, const struct handler *handler,
					  bool is_last_chance)
{
	struct builder builder = wait->builder;
	struct handler *late = copy_handler(builder.arena, handler);
	late->site->context = is_last_chance ? &syscall_return_context : &after_fault_context;
	late->site->event.name = is_last_chance ? "sys_exit" : "mmap_lock_released";

	struct expression *not_due =
		build_unary(builder, OPERATOR_NOT, build_mark(wait, EXPRESSION_IN));
	if (!is_last_chance)
		not_due = build_binary(builder, OPERATOR_OR, not_due, build_any_absent(wait));
	late->body = build_block(
		builder, build_if(builder, not_due, build_next(wait), NULL),
		build_statement(builder, STATEMENT_DELETE, build_mark(wait, EXPRESSION_ELEMENT)),
		late->body, NULL);
	return late;
}

static struct variable *make_marks(struct translation *translation, const struct location *location)
{
	struct variable *marks = ARENA_NEW(translation->arena, struct variable);
	*marks = (struct variable){
		.name = "__waiting_syscalls",
		.location = location,
		.type = TYPE_LONG,
		.is_global = true,
		.is_private = true,
		.declared_size = MOST_WAITING,
		.key_count = 2,
		.key_types = { TYPE_LONG, TYPE_LONG },
	};
	VECTOR_PUSH(translation->arena, translation->globals, marks);
	return marks;
}

static int64_t next_ordinal(struct waiting *waiting, int selector)
{
	struct arena *arena = waiting->translation->arena;
	void **place = table_insert(arena, &waiting->counts, &selector, sizeof(selector));
	if (!*place)
		*place = ARENA_NEW(arena, int64_t);
	return (*(int64_t *)*place)++;
}

static void make_wait(struct waiting *waiting, struct handler *handler)
{
	const struct syscall_site *site = handler->site->details;
	struct wait wait = { .builder = { waiting->translation->arena, handler->location } };
	if (handler->site->event.kind == ATTACH_NEVER || site->is_return || !site->call ||
	    !find_strings(site, &wait))
		return;
	struct reads reads = { .waiting = waiting };
	visit_statement(handler->body, &(struct visitor){ note_reads, NULL, &reads });
	if (!reads.user_memory || reads.tracepoint_context)
		return;

	if (!waiting->marks)
		waiting->marks = make_marks(waiting->translation, handler->location);
	wait.marks = waiting->marks;
	wait.ordinal = next_ordinal(waiting, handler->site->selector);
	struct builder builder = wait.builder;
	VECTOR_PUSH(builder.arena, waiting->late, build_late_handler(&wait, handler, false));
	VECTOR_PUSH(builder.arena, waiting->late, build_late_handler(&wait, handler, true));

	struct expression *marking = build_assignment(
		builder, build_mark(&wait, EXPRESSION_ELEMENT), build_number(builder, 1));
	struct statement *put_off =
		build_block(builder, build_statement(builder, STATEMENT_EXPRESSION, marking),
			    build_next(&wait), NULL);
	handler->body =
		build_block(builder, build_if(builder, build_any_absent(&wait), put_off, NULL),
			    handler->body, NULL);
}

void syscall_wait_for_strings(struct translation *translation)
{
	struct waiting waiting = { .translation = translation };
	VECTOR_EACH (handler, translation->handlers)
		if ((*handler)->site->provider == &syscall_provider)
			make_wait(&waiting, *handler);
	if (!waiting.late.count)
		return;
	VECTOR_EACH (handler, translation->handlers)
		VECTOR_PUSH(translation->arena, waiting.late, *handler);
	translation->handlers.count = 0;
	VECTOR_EACH (handler, waiting.late)
		VECTOR_PUSH(translation->arena, translation->handlers, *handler);
}
