/* optimize.c - clears up after lowering: dead code, constants and copies, jumps to jumps, and facts
 * about the task that are asked for twice. */
#include "translator/backend/backend.h"

#include <stdlib.h>

enum {
	MOST_ROUNDS = 4
};

/* LIVE holds the block's number plus one for the registers that are live at this point. */
static bool sweep_block(struct ir_block *block, uint32_t *live)
{
	uint32_t stamp = block->number + 1;
	VECTOR_EACH (index, block->live_out)
		live[*index] = stamp;
	EACH_READ(operand, &block->last)
	live[operand->index] = stamp;

	struct ir_instruction *instructions = block->instructions.items;
	size_t first_kept = block->instructions.count;
	for (size_t index = first_kept; index--;) {
		struct ir_instruction *instruction = &instructions[index];
		if (live[instruction->result] != stamp) {
			if (instruction->is_pure)
				continue;
			instruction->result = 0;
		}
		live[instruction->result] = 0;
		EACH_READ(operand, instruction)
		live[operand->index] = stamp;
		instructions[--first_kept] = *instruction;
	}
	if (!first_kept)
		return false;
	block->instructions.items += first_kept;
	block->instructions.count -= first_kept;
	block->instructions.capacity -= first_kept;
	return true;
}

static bool sweep(struct ir *ir, struct ir_function *function)
{
	find_live_registers(ir, function);
	uint32_t *live = memory_array(ir->registers.count, sizeof(*live));
	bool changed = false;
	VECTOR_EACH (block, function->blocks)
		changed |= sweep_block(*block, live);
	free(live);
	return changed;
}

void remove_dead_instructions(struct ir *ir, struct ir_function *function)
{
	sweep(ir, function);
}

struct definition {
	unsigned count;
	struct operand value; /* what can stand in for the register, if anything */
};

static void substitute(struct ir_instruction *instruction, const struct definition *definitions)
{
	EACH_READ(operand, instruction)
	{
		struct operand value = definitions[operand->index].value;
		if (value.kind)
			*operand = displaced(value, operand->number);
	}
}

/* A register that is set once is set before every read of it, so its value can take its place. */
static bool can_stand_in(const struct ir *ir, const struct definition *definitions, uint32_t target,
			 struct operand value)
{
	if (definitions[target].count != 1 || value.kind != OPERAND_REGISTER)
		return definitions[target].count == 1 && value.kind == OPERAND_NUMBER;
	return definitions[value.index].count == 1 && !value.number &&
	       ir->registers.items[target].is_pinned == ir->registers.items[value.index].is_pinned;
}

static bool propagate_in_block(const struct ir *ir, struct ir_block *block,
			       struct definition *definitions)
{
	bool changed = false;
	VECTOR_EACH (instruction, block->instructions) {
		substitute(instruction, definitions);
		struct operand *operands = instruction->operands, value;
		if (instruction->operation == IR_ARITHMETIC && !instruction->narrow &&
		    ir_fold_arithmetic(instruction->code, operands[0], operands[1], &value)) {
			instruction->operation = IR_MOVE;
			operands[0] = value;
			operands[1] = NO_OPERAND;
		}
		if (instruction->operation == IR_MOVE &&
		    can_stand_in(ir, definitions, instruction->result, operands[0])) {
			definitions[instruction->result].value = operands[0];
			changed = true;
		}
	}

	struct ir_instruction *last = &block->last;
	substitute(last, definitions);
	bool holds = true;
	if (block->ending != IR_BRANCH ||
	    (block->successors[0] != block->successors[1] &&
	     (last->narrow ||
	      !ir_fold_condition(last->code, last->operands[0], last->operands[1], &holds))))
		return changed;
	block->ending = IR_JUMP;
	block->successors[0] = block->successors[!holds];
	block->successors[1] = NULL;
	last->operands[0] = last->operands[1] = NO_OPERAND;
	return true;
}

static bool propagate(struct ir *ir, struct ir_function *function)
{
	struct definition *definitions = memory_array(ir->registers.count, sizeof(*definitions));
	VECTOR_EACH (block, function->blocks)
		VECTOR_EACH (instruction, (*block)->instructions)
			definitions[instruction->result].count++;
	bool changed = false;
	VECTOR_EACH (block, function->blocks)
		changed |= propagate_in_block(ir, *block, definitions);
	free(definitions);
	return changed;
}

static void skip_empty_blocks(struct ir_function *function)
{
	for (size_t number = function->blocks.count; number--;) {
		struct ir_block *block = function->blocks.items[number];
		for (size_t index = 0; index < 2 && block->successors[index]; index++) {
			const struct ir_block *next = block->successors[index];
			if (block->ending != IR_ENTER && next->number > number &&
			    next->ending == IR_JUMP && !next->instructions.count &&
			    !next->is_landmark)
				block->successors[index] = next->successors[0];
		}
	}
}

static bool is_stable(const struct ir_instruction *instruction)
{
	return instruction->operation == IR_CALL &&
	       (instruction->helper == BPF_FUNC_get_current_pid_tgid ||
		instruction->helper == BPF_FUNC_get_current_uid_gid ||
		instruction->helper == BPF_FUNC_get_current_task ||
		instruction->helper == BPF_FUNC_get_smp_processor_id);
}

/* A list, shared between blocks, of the calls that have been made on every way to a block. */
struct known_call {
	int32_t helper;
	uint32_t result;
	unsigned length;
	const struct known_call *earlier;
};

static const struct known_call *common_tail(const struct known_call *a, const struct known_call *b)
{
	while (a && b && a != b) {
		if (a->length >= b->length)
			a = a->earlier;
		else
			b = b->earlier;
	}
	return a == b ? a : NULL;
}

static const struct known_call *reuse_call(struct ir *ir, struct ir_instruction *call,
					   const struct known_call *known)
{
	const struct ir_register *own = &ir->registers.items[call->result];
	for (const struct known_call *made = known; made; made = made->earlier) {
		const struct ir_register *other = &ir->registers.items[made->result];
		if (made->helper == call->helper && own->is_pinned == other->is_pinned &&
		    own->area == other->area) {
			call->operation = IR_MOVE;
			call->operands[0] = indexed_operand(OPERAND_REGISTER, made->result);
			return known;
		}
	}
	struct known_call *made = ARENA_NEW(ir->arena, struct known_call);
	*made = (struct known_call){ call->helper, call->result, known ? known->length + 1 : 1,
				     known };
	return made;
}

static void reuse_calls(struct ir *ir, struct ir_function *function)
{
	const struct known_call **at_end = memory_array(function->blocks.count, sizeof(*at_end));
	VECTOR_EACH (item, function->blocks) {
		struct ir_block *block = *item;
		const struct known_call *known = NULL;
		bool is_first = true;
		VECTOR_EACH (predecessor, block->predecessors) {
			uint32_t number = (*predecessor)->number;
			if (number >= block->number)
				continue;
			known = is_first ? at_end[number] : common_tail(known, at_end[number]);
			is_first = false;
		}
		VECTOR_EACH (instruction, block->instructions)
			if (is_stable(instruction) && instruction->is_pure)
				known = reuse_call(ir, instruction, known);
		at_end[block->number] = known;
	}
	free(at_end);
}

void optimize(struct ir *ir, struct ir_function *function)
{
	sweep(ir, function);
	reuse_calls(ir, function);
	bool changed = true;
	for (unsigned round = 0; changed && round < MOST_ROUNDS; round++) {
		changed = propagate(ir, function);
		skip_empty_blocks(function);
		changed |= sweep(ir, function);
	}
}
