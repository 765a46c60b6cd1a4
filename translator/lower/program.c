/* program.c - a whole program: the tests that turn an event away, the choice among its handlers,
 * and what starts and ends each of them. */
#include "translator/lower/program.h"
#include "translator/analysis/calls.h"
#include "translator/analysis/effects.h"
#include "translator/lower/calls.h"
#include "translator/lower/context.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/first_try.h"
#include "translator/lower/locks.h"
#include "translator/lower/splits.h"
#include "translator/lower/statement.h"
#include "translator/lower/strings.h"

/* In nodes.  Up to this, inlining everything is cheaper than a state machine for the calls. */
enum {
	LARGEST_FLAT_PROGRAM = 4000
};

enum {
	MOST_EARLY_SELECTORS = 16
};

struct operand new_cell(struct lowering *lowering)
{
	return lowering->has_machine ? ir_allocate_in(lowering->ir, AREA_FIXED, 8)
				     : ir_register(lowering->ir);
}

struct operand read_cell(struct lowering *lowering, struct operand cell)
{
	return cell.kind == OPERAND_FRAME ? ir_load(lowering->ir, 8, cell) : cell;
}

void write_cell(struct lowering *lowering, struct operand cell, struct operand value)
{
	if (cell.kind == OPERAND_FRAME)
		ir_store(lowering->ir, 8, cell, value);
	else
		ir_move(lowering->ir, cell, value);
}

static void begin_round(struct lowering *lowering)
{
	lowering->abandon = ir_new_block(lowering->ir);
	lowering->catcher =
		(struct catcher){ ir_new_cold_block(lowering->ir), .wants_report = true };
}

static void end_round(struct lowering *lowering, struct handler_list handlers)
{
	ir_jump(lowering->ir, lowering->abandon);
	ir_start(lowering->ir, lowering->catcher.block);
	report_error(lowering);
	ir_start(lowering->ir, lowering->abandon);
	if (lowering->in_kernel)
		release_lock(lowering, handlers);
}

static unsigned handler_effects(const struct lowering *lowering, const struct handler *handler)
{
	return statement_effects(lowering->generator->translation, handler->body,
				 handler->plan->side);
}

static int64_t action_budget(const struct lowering *lowering)
{
	const struct limits *limits = &lowering->generator->translation->settings->limits;
	if (!limits->is_interruptible)
		return limits->actions;
	return limits->interruptible_actions ? limits->interruptible_actions : 10 * limits->actions;
}

static void lower_handler(struct lowering *lowering, const struct handler *handler,
			  size_t first_row)
{
	struct ir *ir = lowering->ir;
	struct activation activation = { .finish = lowering->abandon, .next = lowering->abandon };
	lowering->activation = &activation;
	lowering->handler = handler;
	lowering->first_row = first_row;
	lowering->row_count = handler->plan->rows.count;
	lowering->blame = ir->location = handler->location;
	uint64_t top = *ir_area_top(ir);

	unsigned effects = handler_effects(lowering, handler);
	if (effects & EFFECT_LOOPS) {
		write_cell(lowering, lowering->budget, number_operand(action_budget(lowering)));
		write_cell(lowering, lowering->depth, ZERO);
	}
	if (effects & EFFECT_KEEPS_STATE)
		ir_store(ir, 8, work_field(lowering, offsetof(struct routine_call, kept)), ZERO);
	declare_locals(lowering, handler->locals);
	if (handler->plan->is_rest)
		receive_arguments(lowering, handler);
	lower_statement(lowering, handler->body);
	ir_jump(ir, lowering->abandon);
	*ir_area_top(ir) = top;
	lowering->activation = NULL;
}

/* Looks SELECTOR up in a table that holds, for each row of HANDLERS, the handler's place from 1 and
 * below it the program's row.  Goes to NONE if it has no entry. */
static struct operand look_up_selector(struct lowering *lowering, struct handler_list handlers,
				       size_t row, struct operand selector, struct ir_block *none)
{
	struct ir *ir = lowering->ir;
	uint32_t count = 0, highest = 0;
	VECTOR_EACH (handler, handlers)
		VECTOR_EACH (site, (*handler)->plan->rows)
			highest = (uint32_t)(*site)->selector > highest
					  ? (uint32_t)(*site)->selector
					  : highest;
	uint64_t *entries = arena_array(ir->arena, 2 * (size_t)highest + 1, sizeof(*entries));
	for (size_t index = 0; index < handlers.count; index++) {
		VECTOR_EACH (site, handlers.items[index]->plan->rows) {
			uint32_t value = (uint32_t)(*site)->selector;
			count += !entries[value];
			entries[value] = (index + 1) << 32 | row++;
		}
	}
	if (count == 1) {
		ir_jump_if(ir, BPF_JNE, selector, number_operand(highest), none);
		return number_operand((int64_t)entries[highest]);
	}
	uint32_t most = (2U << (31 - __builtin_clz(highest))) - 1;
	ir_jump_if(ir, BPF_JGT, selector, number_operand(highest), none);
	struct operand table = constant_bytes(lowering->generator, entries, 8 * (most + 1));
	struct operand entry =
		ir_load(ir, 8, ir_index(ir, table, selector, most, number_operand(8)));
	ir_jump_if(ir, BPF_JEQ, entry, ZERO, none);
	return entry;
}

static bool is_selective(const struct handler *handler)
{
	return handler->site->selector != EVERY_SELECTOR;
}

static void skip_unless_running(struct lowering *lowering, struct ir_block *skip)
{
	ir_jump_if(lowering->ir, BPF_JEQ, ir_load(lowering->ir, 8, CONTROL_FIELD(running)), ZERO,
		   skip);
}

struct outline {
	const struct program_plan *program;
	struct handler_list handlers;
	bool is_confined;        /* every handler is */
	bool takes_turns;        /* any does */
	struct operand selector; /* a cell */
	size_t next_row;
};

static void start_kernel_round(struct lowering *lowering)
{
	write_cell(lowering, lowering->generation,
		   lowering->plan->has_cuts ? ir_load(lowering->ir, 8, CONTROL_FIELD(generation))
					    : ZERO);
	write_cell(lowering, lowering->held_lock, ZERO);
	write_cell(lowering, lowering->ending, ZERO);
	write_cell(lowering, lowering->time, ZERO);
	lowering->has_stamped = false;
}

static void lower_round(struct lowering *lowering, struct outline *outline,
			struct handler_list round)
{
	struct ir *ir = lowering->ir;
	begin_round(lowering);
	if (lowering->in_kernel)
		start_kernel_round(lowering);

	struct operand entry = number_operand((int64_t)(UINT64_C(1) << 32 | outline->next_row));
	if (is_selective(round.items[0]) && outline->program->rounds.count == 1 &&
	    !lowering->site->returns)
		entry = read_cell(lowering, outline->selector);
	else if (is_selective(round.items[0]))
		entry = look_up_selector(lowering, round, outline->next_row,
					 read_cell(lowering, outline->selector), lowering->abandon);
	else if (outline->program->events.count > 1)
		entry = ir_arithmetic(
			ir, BPF_ADD, entry,
			PURE_HELPER(lowering, BPF_FUNC_get_attach_cookie, lowering->context));
	write_cell(lowering, lowering->row, ir_with(ir, BPF_AND, entry, INT32_MAX));

	struct ir_case *cases = arena_array(ir->arena, round.count, sizeof(*cases));
	for (size_t index = 0; index < round.count; index++)
		cases[index] = (struct ir_case){ (int64_t)index + 1, ir_new_block(ir) };
	ir_switch(ir, ir_with(ir, BPF_RSH, entry, 32), cases, round.count, NULL);
	for (size_t index = 0; index < round.count; index++) {
		const struct handler *handler = round.items[index];
		ir_start(ir, cases[index].target);
		if (lowering->in_kernel && handler->site->confined && !outline->is_confined)
			skip_unless_target(lowering, lowering->abandon);
		lower_handler(lowering, handler, outline->next_row);
		outline->next_row += handler->plan->rows.count;
	}
	end_round(lowering, round);
}

/* Goes to QUIT unless one of HANDLERS is for the selector EVEN or the next.  Does nothing where
 * that takes more comparisons than it is likely to save. */
static void skip_unless_near(struct lowering *lowering, struct handler_list handlers,
			     struct operand even, struct ir_block *quit)
{
	struct ir_case cases[MOST_EARLY_SELECTORS];
	struct ir_block *near = ir_new_block(lowering->ir);
	size_t count = 0;
	VECTOR_EACH (handler, handlers) {
		VECTOR_EACH (site, (*handler)->plan->rows) {
			size_t index = 0;
			while (index < count && cases[index].value < ((*site)->selector & ~1))
				index++;
			if (index < count && cases[index].value == ((*site)->selector & ~1))
				continue;
			if (count == MOST_EARLY_SELECTORS || !is_selective(*handler))
				return;
			memmove(cases + index + 1, cases + index,
				(count++ - index) * sizeof(*cases));
			cases[index] = (struct ir_case){ (*site)->selector & ~1, near };
		}
	}
	ir_switch(lowering->ir, even, cases, count, quit);
	ir_start(lowering->ir, near);
}

/* Most events are turned away before the costly last bit of their selector is worked out. */
static struct operand lower_selector(struct lowering *lowering, const struct outline *outline,
				     struct ir_block *quit)
{
	const struct expression *selector = outline->program->selector;
	if (selector->kind != EXPRESSION_BINARY || selector->operation != OPERATOR_BIT_OR)
		return lower_number(lowering, selector);
	struct operand even = lower_number(lowering, selector->operands.items[0]);
	skip_unless_near(lowering, outline->handlers, even, quit);
	return ir_arithmetic(lowering->ir, BPF_OR, even,
			     lower_number(lowering, selector->operands.items[1]));
}

/* Turns away the events that no handler wants, before anything is spent on a frame.  Returns the
 * selector if there is one; or its entry in the table, if that serves the only round. */
static struct operand lower_filters(struct lowering *lowering, const struct outline *outline,
				    struct ir_block *quit)
{
	struct operand selector = ZERO;
	if (outline->program->selector && !lowering->site->returns) {
		selector = lower_selector(lowering, outline, quit);
		bool wants_all = false;
		VECTOR_EACH (handler, outline->handlers)
			wants_all |= !is_selective(*handler);
		struct operand entry = wants_all ? NO_OPERAND
						 : look_up_selector(lowering, outline->handlers, 0,
								    selector, quit);
		if (outline->program->rounds.count == 1)
			selector = entry;
		else if (entry.kind == OPERAND_NUMBER)
			selector = number_operand(lowering->sites.items[0]->selector);
	}
	if (!lowering->site->context->runs_alone && !lowering->site->context->outlasts_exit)
		skip_unless_running(lowering, quit);
	if (outline->is_confined)
		skip_unless_target(lowering, quit);
	return selector;
}

static bool has_real_call(struct expression *expression, void *data)
{
	struct lowering *lowering = data;
	if (expression->kind == EXPRESSION_CALL && !is_inlined(lowering, expression->function))
		lowering->has_machine = true;
	return true;
}

static void survey(struct lowering *lowering, struct outline *outline)
{
	struct arena *arena = lowering->ir->arena;
	uint64_t size = 0;
	unsigned effects = 0;
	outline->is_confined = true;
	VECTOR_EACH (round, outline->program->rounds) {
		VECTOR_EACH (handler, *round) {
			VECTOR_PUSH(arena, outline->handlers, *handler);
			VECTOR_EACH (site, (*handler)->plan->rows)
				VECTOR_PUSH(arena, lowering->sites, *site);
			outline->is_confined &= (*handler)->site->confined;
			outline->takes_turns |= takes_turn((*handler)->plan);
			size += expanded_size((*handler)->body);
			effects |= handler_effects(lowering, *handler);
		}
	}
	lowering->site = outline->handlers.items[0]->site;
	lowering->in_kernel = outline->handlers.items[0]->plan->side == SIDE_KERNEL;
	lowering->sleeps = outline->program->sleeps;
	lowering->catches_text = effects & EFFECT_CATCHES_TEXT;
	lowering->inlines_all = size <= LARGEST_FLAT_PROGRAM;
	lowering->has_machine = effects & EFFECT_LOOPS || !lowering->inlines_all ||
				(lowering->in_kernel && lowering->site->returns &&
				 lowering->site->returns->repeats);
	VECTOR_EACH (handler, outline->handlers)
		visit_statement((*handler)->body,
				&(struct visitor){ has_real_call, NULL, lowering });
}

static void create_cells(struct lowering *lowering)
{
	ir_allocate_in(lowering->ir, AREA_FIXED, 8); /* says that a scratch slot is taken */
	struct operand *cells[] = {
		&lowering->row,    &lowering->time,   &lowering->generation, &lowering->held_lock,
		&lowering->ending, &lowering->budget, &lowering->depth,      &lowering->status,
	};
	for (size_t index = 0; index < ARRAY_LENGTH(cells); index++)
		*cells[index] = new_cell(lowering);
}

static struct ir_block *new_landmark(struct ir *ir)
{
	struct ir_block *block = ir_new_block(ir);
	block->is_landmark = true;
	return block;
}

static void lower_rounds(struct lowering *lowering, struct outline *outline, struct ir_block *done)
{
	VECTOR_EACH (round, outline->program->rounds) {
		if (round > outline->program->rounds.items)
			skip_unless_running(lowering, done);
		lower_round(lowering, outline, *round);
	}
}

/* Runs the rounds for each call that ends at the event, innermost first. */
static void lower_returns(struct lowering *lowering, struct outline *outline, struct ir_block *done)
{
	struct ir *ir = lowering->ir;
	struct ir_block *again = ir_new_block(ir);
	lowering->earlier_returns = new_cell(lowering);
	write_cell(lowering, lowering->earlier_returns, ZERO);
	ir_start(ir, again);
	struct operand selector = lower_number(lowering, outline->program->selector);
	ir_jump_if(ir, BPF_JSLT, selector, ZERO, done);
	write_cell(lowering, outline->selector, selector);
	lower_rounds(lowering, outline, done);
	if (!lowering->site->returns->repeats)
		return;
	write_cell(lowering, lowering->earlier_returns,
		   ir_with(ir, BPF_ADD, read_cell(lowering, lowering->earlier_returns), 1));
	ir_jump(ir, again);
}

static void lower_body(struct lowering *lowering, struct outline *outline,
		       struct landmarks *landmarks)
{
	struct ir *ir = lowering->ir;
	ir_start(ir, landmarks->body);
	if (lowering->in_kernel && lowering->has_machine) {
		struct ir_block *first = ir_new_block(ir);
		landmarks->overrun = new_landmark(ir);
		ir_end(ir, IR_ENTER, NO_OPERAND, first, landmarks->overrun);
		ir_start(ir, first);
	}
	if (lowering->in_kernel && lowering->site->returns)
		lower_returns(lowering, outline, landmarks->done);
	else
		lower_rounds(lowering, outline, landmarks->done);
	ir_jump(ir, landmarks->done);
	lower_instances(lowering);
	if (landmarks->overrun) {
		ir_start(ir, landmarks->overrun);
		begin_round(lowering);
		raise_fault(lowering, (struct fault){ outline->handlers.items[0]->location,
						      "MAXACTION exceeded", NO_OPERAND });
		end_round(lowering, outline->handlers);
	}
}

/* Such a program keeps each record from every other user of perf, unless it returns 1. */
static bool sees_shared_records(const struct lowering *lowering)
{
	const struct probe_context *context = lowering->site->context;
	return lowering->in_kernel && (context->program_type == BPF_PROG_TYPE_TRACEPOINT ||
				       context->registers == REGISTERS_BEHIND_FIRST_WORD);
}

/* Ends the block `done`, and returns what the program gives in `quit`: USUAL, unless a handler has
 * changed that.  The mask shows the verifier that it is in range. */
static struct operand finish_verdict(struct lowering *lowering, struct landmarks *landmarks,
				     struct ir_block *setup, struct operand usual)
{
	struct ir *ir = lowering->ir;
	if (!lowering->verdict.kind || !lowering->in_kernel || !lowering->site->context->verdict) {
		ir_start(ir, landmarks->quit);
		return usual;
	}
	landmarks->verdict = lowering->verdict;
	landmarks->result = ir_pointer(ir);
	ir_move(ir, landmarks->result, ir_load(ir, 8, lowering->verdict));
	ir_jump(ir, landmarks->quit);
	ir->block = ir->function->blocks.items[0];
	ir_move(ir, landmarks->result, ZERO);
	ir->block = setup;
	ir_store(ir, 8, lowering->verdict, ZERO);
	ir->block = NULL;
	ir_start(ir, landmarks->quit);
	return ir_arithmetic(ir, BPF_SUB, usual,
			     ir_with(ir, BPF_AND, landmarks->result, largest_verdict(lowering)));
}

static void refuse_tracing_helpers(const struct lowering *lowering, const struct location *first)
{
	VECTOR_EACH (block, lowering->ir->functions.items[0]->blocks)
		VECTOR_EACH (call, (*block)->instructions) {
			int32_t helper = call->operation == IR_CALL ? call->helper : 0;
			if (helper == BPF_FUNC_get_current_comm ||
			    helper == BPF_FUNC_get_current_uid_gid ||
			    helper == BPF_FUNC_get_stack || helper == BPF_FUNC_get_stackid ||
			    helper == BPF_FUNC_probe_write_user ||
			    (call->routine &&
			     (strstr(call->routine, "stack") || strstr(call->routine, "raise"))))
				diagnose_error(lowering->generator->translation->diagnostics,
					       is_users(call->location) ? call->location : first,
					       "a handler that gives verdicts on packets has no "
					       "stacks, and can "
					       "only read the task, as "
					       "task_execname(task_current()) does");
		}
}

struct ir *lower_program(struct generator *generator, struct arena *arena,
			 const struct program_plan *program)
{
	struct ir *ir = ir_create(arena);
	struct lowering lowering = { .generator = generator, .plan = generator->plan, .ir = ir };
	struct outline outline = { .program = program };
	survey(&lowering, &outline);
	create_cells(&lowering);
	outline.selector = new_cell(&lowering);

	ir_begin_function(ir, "handler");
	lowering.context = ir_parameter(ir, 1);
	struct landmarks landmarks = { lowering.context, new_landmark(ir),
				       new_landmark(ir), NULL,
				       new_landmark(ir), new_landmark(ir),
				       NO_OPERAND,       NO_OPERAND };
	ir->pins = true;
	if (program->companion)
		begin_first_try(&lowering);
	struct operand result = number_operand(sees_shared_records(&lowering) ||
					       lowering.site->context->verdict == VERDICT_PACKET);
	struct ir_block *unwanted = outline.takes_turns ? ir_new_block(ir) : landmarks.quit;
	struct operand selector =
		lowering.in_kernel ? lower_filters(&lowering, &outline, unwanted) : ZERO;
	if (outline.takes_turns) {
		ir_jump(ir, landmarks.gate);
		ir_start(ir, unwanted);
		ir_end(ir, IR_EXIT, result, NULL, NULL);
	}
	ir_start(ir, landmarks.gate);
	if (outline.takes_turns)
		IR_HELPER(ir, CALL_DISABLE_PREEMPTION, NO_OPERAND);
	ir->pins = false;
	struct ir_block *setup = new_landmark(ir);
	ir_start(ir, setup);
	write_cell(&lowering, outline.selector, selector);

	lower_body(&lowering, &outline, &landmarks);
	finish_first_try(&lowering, landmarks.done);
	ir_start(ir, landmarks.done);
	result = finish_verdict(&lowering, &landmarks, setup, result);
	if (outline.takes_turns)
		IR_HELPER(ir, CALL_ENABLE_PREEMPTION, NO_OPERAND);
	ir_end(ir, IR_EXIT, result, NULL, NULL);
	if (ir->size > LARGEST_IR)
		return NULL;
	ir->is_accepted = true;
	if (lowering.in_kernel && lowering.site->context->has_few_helpers)
		refuse_tracing_helpers(&lowering, outline.handlers.items[0]->location);
	if (ir->areas.items[AREA_WORK].size) {
		ir->block = setup;
		ir_store(ir, 8, work_field(&lowering, offsetof(struct routine_call, cut)), ZERO);
		ir->block = NULL;
	}
	shape_program(ir, &landmarks, lowering.in_kernel);
	return ir;
}
