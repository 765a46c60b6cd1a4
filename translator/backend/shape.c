/* shape.c - gives a program a form that every supported kernel's verifier accepts, and quickly.
 *
 * A short program without loops keeps its frame on the stack.  Any other claims a scratch slot,
 * since handlers can interrupt each other on one CPU.
 *
 * The verifier walks every path, except where it meets a state that it has seen.  When paths are
 * many, values therefore cross joins in scratch, whose contents it does not track: all paths then
 * look alike, and its work is linear.
 *
 * Loops and calls become one state machine, in a callback of bpf_loop().  A backward edge stores
 * the state to go on with and returns.  Nothing is carried on the stack, which 6.1 miscompiles. */
#include "translator/architectures/architecture.h"
#include "translator/backend/backend.h"

#include <stdlib.h>

enum {
	LARGEST_STACK = 384, /* of the 512 bytes, the rest is for the library's word functions */
	MOST_SPILLS = 9,     /* so that two frames leave routines their 352 bytes */
	MOST_PATH_WORK = 20000,
	DEEPEST_BRANCHING = 1500, /* the verifier keeps at most 8192 branches pending */
};

static bool goes_back(const struct ir_block *block, size_t successor)
{
	return block->successors[successor] &&
	       block->successors[successor]->number <= block->number;
}

static bool has_pinned_values(const struct ir *ir, const struct ir_block *block,
			      struct operand context)
{
	return VECTOR_ANY(live, block->live_in,
			  *live != context.index && ir->registers.items[*live].is_pinned);
}

struct survey {
	uint64_t path_work; /* instructions on all paths together */
	bool needs_machine;
	bool *is_cut; /* by block: even forward edges must reach it through the dispatcher */
};

static struct survey survey_paths(struct ir *ir, struct ir_function *function,
				  const struct landmarks *landmarks)
{
	struct survey survey = { .is_cut = arena_array(ir->arena, function->blocks.count, 1) };
	struct {
		uint64_t paths, depth;
	} *before = arena_array(ir->arena, function->blocks.count, sizeof(*before));
	before[0].paths = 1;
	VECTOR_EACH (item, function->blocks) {
		struct ir_block *block = *item;
		uint64_t paths = before[block->number].paths, depth = before[block->number].depth;
		if (depth > DEEPEST_BRANCHING && !block->is_landmark &&
		    !has_pinned_values(ir, block, landmarks->context)) {
			survey.is_cut[block->number] = survey.needs_machine = true;
			depth = 0;
		}
		paths = MIN(paths, MOST_PATH_WORK);
		survey.path_work += paths * (block->instructions.count + 1);
		survey.needs_machine |= block->ending == IR_ENTER;
		for (size_t index = 0; index < 2 && block->successors[index]; index++) {
			uint32_t next = block->successors[index]->number;
			survey.needs_machine |= goes_back(block, index);
			before[next].paths += paths;
			if (before[next].depth < depth + (block->ending == IR_BRANCH))
				before[next].depth = depth + (block->ending == IR_BRANCH);
		}
	}
	return survey;
}

static void demote_across(struct ir *ir, struct ir_function *function, bool joins_too)
{
	bool *chosen = memory_array(ir->registers.count, sizeof(*chosen));
	VECTOR_EACH (block, function->blocks)
		if ((*block)->state || (joins_too && (*block)->predecessors.count > 1))
			VECTOR_EACH (live, (*block)->live_in)
				chosen[*live] = true;
	demote_registers(ir, function, chosen);
	free(chosen);
}

static void push_blocks(struct ir *ir, struct block_list blocks, size_t first, size_t end)
{
	for (size_t index = first; index < end; index++)
		VECTOR_PUSH(ir->arena, ir->function->blocks, blocks.items[index]);
}

static int by_value(const void *first, const void *second)
{
	const struct ir_case *a = first, *b = second;
	return COMPARE(a->value, b->value);
}

static void dispatch(struct ir *ir, struct block_list blocks, struct operand state)
{
	VECTOR(struct ir_case) cases = { 0 };
	VECTOR_EACH (block, blocks)
		if ((*block)->state)
			VECTOR_PUSH(ir->arena, cases, (struct ir_case){ (*block)->state, *block });
	VECTOR_SORT(cases, by_value);
	ir_switch(ir, ir_load(ir, 8, state), cases.items, cases.count, NULL);
}

/* Turns BLOCK's IR_ENTER or IR_RESUME into a plain jump; the latter goes to DISPATCHER. */
static void resolve_ending(struct ir *ir, struct ir_block *block, struct operand state,
			   struct ir_block *dispatcher)
{
	ir->block = block;
	if (block->ending == IR_RESUME) {
		ir_store(ir, 8, state, block->last.operands[0]);
		ir_jump(ir, dispatcher);
	} else if (block->ending == IR_ENTER) {
		ir_jump(ir, block->successors[0]);
	}
	ir->block = NULL;
}

static void shape_interpreted(struct ir *ir, const struct landmarks *landmarks)
{
	struct ir_function *function = ir->function;
	ir->needs_scratch = true;
	ir->block = landmarks->gate;
	ir_set_frame(ir, indexed_operand(OPERAND_VALUE, MAP_SCRATCH));
	ir->block = NULL;
	bool has_calls = false;
	VECTOR_EACH (block, function->blocks)
		has_calls |= (*block)->ending == IR_ENTER;
	if (!has_calls)
		return;

	demote_across(ir, function, false);
	struct operand state = ir_allocate_in(ir, AREA_FIXED, 8);
	struct ir_block *dispatcher = ir_new_block(ir);
	struct block_list blocks = function->blocks;
	VECTOR_EACH (block, blocks)
		resolve_ending(ir, *block, state, dispatcher);
	ir_start(ir, dispatcher);
	dispatch(ir, blocks, state);
}

static struct operand find_slot(struct ir *ir, struct operand slot, struct operand index)
{
	ir_store(ir, 8, stack_operand(STACK_WORD), index);
	ir_move(ir, slot,
		IR_HELPER(ir, BPF_FUNC_map_lookup_elem, indexed_operand(OPERAND_MAP, MAP_SCRATCH),
			  stack_operand(STACK_WORD)));
	return slot;
}

/* Each CPU has a slot that it tries first.  A slot's first word says whether it is taken. */
static void claim_slot(struct ir *ir, struct ir_block *quit)
{
	struct ir_block *search = ir_new_cold_block(ir), *claimed = ir_new_block(ir);
	struct operand zero = number_operand(0), slot = ir_pointer(ir);
	find_slot(ir, slot, IR_HELPER(ir, BPF_FUNC_get_smp_processor_id, NO_OPERAND));
	ir_jump_if(ir, BPF_JEQ, slot, zero, search);
	ir_branch(ir, BPF_JNE, ir_compare_exchange(ir, slot, 0, 1), zero, search, claimed);

	ir_start(ir, search);
	find_slot(ir, slot,
		  ir_call(ir, (struct ir_instruction){ .routine = "words_claim_slot",
						       .operands = { zero, zero } }));
	ir_branch(ir, BPF_JNE, slot, zero, claimed, quit);
	ir_start(ir, claimed);
	ir_set_frame(ir, slot);
}

static void release_slot(struct ir *ir, struct ir_block *quit)
{
	struct operand taken = indexed_operand(OPERAND_FRAME, AREA_FIXED);
	if (architecture.keeps_stores_in_order)
		ir_store(ir, 8, taken, number_operand(0));
	else
		ir_compare_exchange(ir, taken, 1, 0);
	ir_jump(ir, quit);
}

static void add_states(struct ir *ir, struct block_list blocks, const struct survey *survey)
{
	VECTOR_EACH (block, blocks) {
		if (survey->is_cut[(*block)->number])
			ir_state_of(ir, *block);
		for (size_t index = 0; index < 2; index++)
			if (goes_back(*block, index))
				ir_state_of(ir, (*block)->successors[index]);
	}
}

static void route_through_dispatcher(struct ir *ir, struct ir_block *block,
				     const struct survey *survey, struct operand state)
{
	struct ir_block *again = ir_new_block(ir);
	bool resumes = block->ending == IR_RESUME;
	resolve_ending(ir, block, state, again);
	VECTOR_PUSH(ir->arena, ir->function->blocks, block);
	for (size_t index = 0; !resumes && index < 2 && block->successors[index]; index++) {
		struct ir_block *target = block->successors[index];
		if (!goes_back(block, index) && !survey->is_cut[target->number])
			continue;
		block->successors[index] = ir_new_block(ir);
		block->successors[index]->is_reached = true;
		ir_start(ir, block->successors[index]);
		ir_store(ir, 8, state, number_operand(target->state));
		ir_end(ir, IR_EXIT, number_operand(0), NULL, NULL);
	}
	ir_start(ir, again);
	ir_end(ir, IR_EXIT, number_operand(0), NULL, NULL);
}

/* Moves BODY into a callback, and returns that. */
static struct operand build_machine(struct ir *ir, struct block_list body,
				    const struct landmarks *landmarks, const struct survey *survey,
				    struct operand state)
{
	struct operand callback = ir_begin_function(ir, "machine");
	struct operand round = ir_parameter(ir, 1), link = ir_parameter(ir, 2);
	ir_set_frame(ir, ir_load_pointer(ir, link));
	ir_move(ir, landmarks->context, ir_load_pointer(ir, displaced(link, 8)));
	if (landmarks->overrun && landmarks->overrun->is_reached)
		ir_jump_if_narrow(ir, BPF_JEQ, round, number_operand(LONGEST_LOOP - 1),
				  landmarks->overrun);
	dispatch(ir, body, state);
	VECTOR_EACH (block, body) {
		if (*block == landmarks->done) {
			ir_start(ir, *block);
			ir_end(ir, IR_EXIT, number_operand(1), NULL, NULL);
		} else {
			route_through_dispatcher(ir, *block, survey, state);
		}
	}
	return callback;
}

/* The optimizer drops the parameter of a program that never uses it. */
static bool has_context(const struct ir_function *function)
{
	return VECTOR_ANY(instruction, function->blocks.items[0]->instructions,
			  instruction->operation == IR_PARAMETER);
}

static void run_machine(struct ir *ir, struct block_list body, const struct landmarks *landmarks,
			const struct survey *survey)
{
	struct ir_function *entry = ir->function;
	struct ir_block *start = VECTOR_LAST(entry->blocks);
	struct operand state = ir_allocate_in(ir, AREA_FIXED, 8);
	struct operand callback = build_machine(ir, body, landmarks, survey, state);

	ir->function = entry;
	ir->block = start;
	ir_store(ir, 8, state, number_operand(landmarks->body->state));
	ir_store(ir, 8, stack_operand(STACK_LINK), indexed_operand(OPERAND_FRAME, AREA_FIXED));
	ir_store(ir, 8, stack_operand(STACK_LINK + 8),
		 has_context(entry) ? landmarks->context : number_operand(0));
	IR_HELPER(ir, BPF_FUNC_loop, number_operand(LONGEST_LOOP), callback,
		  stack_operand(STACK_LINK), number_operand(0));
	if (landmarks->verdict.kind)
		ir_move(ir, landmarks->result, ir_load(ir, 8, landmarks->verdict));
	release_slot(ir, landmarks->quit);
}

static void move_to_scratch(struct ir *ir, const struct landmarks *landmarks,
			    const struct survey *survey)
{
	struct ir_function *function = ir->function;
	struct block_list blocks = function->blocks;
	if (survey->needs_machine) {
		ir_state_of(ir, landmarks->body);
		add_states(ir, blocks, survey);
	}
	demote_across(ir, function, survey->needs_machine || survey->path_work > MOST_PATH_WORK);

	size_t gate = landmarks->gate->number, body = landmarks->body->number;
	size_t end = blocks.count - landmarks->quit->is_reached;
	function->blocks = (struct block_list){ 0 };
	push_blocks(ir, blocks, 0, gate + 1);
	ir->block = landmarks->gate;
	ir->location = NULL;
	ir->pins = true;
	struct ir_block *after_gate = landmarks->gate->successors[0];
	claim_slot(ir, landmarks->quit);
	ir_jump(ir, after_gate);
	push_blocks(ir, blocks, gate + 1, body);
	if (survey->needs_machine) {
		run_machine(ir, (struct block_list){ blocks.items + body, end - body, 0 },
			    landmarks, survey);
	} else {
		push_blocks(ir, blocks, body, end);
		ir->block = landmarks->done;
		release_slot(ir, landmarks->quit);
	}
	ir->pins = false;
	push_blocks(ir, (struct block_list){ (struct ir_block **)&landmarks->quit, 1, 1 }, 0, 1);
	VECTOR_EACH (each, ir->functions)
		remove_dead_instructions(ir, *each);
}

/* The work area comes last: it is also the slack that a routine's window on a string needs. */
static void lay_out_frame(struct ir *ir)
{
	ir->frame_size = 0;
	for (size_t index = 0; index <= ir->areas.count; index++) {
		if (index == AREA_WORK)
			continue;
		struct ir_area *area =
			&ir->areas.items[index < ir->areas.count ? index : AREA_WORK];
		if (area->copies)
			area->size = area->copies * ir->areas.items[area->original].size;
		area->offset = ir->frame_size;
		ir->frame_size += area->size;
	}
}

static bool fits_stack(struct ir *ir)
{
	allocate_registers(ir, ir->function, 0);
	lay_out_frame(ir);
	return ir->frame_size - STACK_LINK + 8 * ir->function->spill_count <= LARGEST_STACK;
}

void shape_program(struct ir *ir, const struct landmarks *landmarks, bool in_kernel)
{
	VECTOR_EACH (function, ir->functions)
		optimize(ir, *function);
	ir->function = ir->functions.items[0];
	find_live_registers(ir, ir->function);
	if (!in_kernel) {
		shape_interpreted(ir, landmarks);
	} else if (landmarks->gate->is_reached) {
		struct survey survey = survey_paths(ir, ir->function, landmarks);
		if (!ir->needs_scratch && !survey.needs_machine &&
		    survey.path_work <= MOST_PATH_WORK && fits_stack(ir))
			return;
		ir->needs_scratch = true;
		move_to_scratch(ir, landmarks, &survey);
	}
	VECTOR_EACH (function, ir->functions)
		allocate_registers(ir, *function, MOST_SPILLS);
	lay_out_frame(ir);
}
