/* flow.c - which blocks lead where, and which registers are live there. */
#include "translator/ir/flow.h"

#include <stdlib.h>

void link_blocks(struct ir *ir, struct ir_function *function)
{
	VECTOR_EACH (block, function->blocks) {
		(*block)->is_reached = false;
		(*block)->predecessors.count = 0;
	}
	struct ir_block **pending = memory_array(function->blocks.count, sizeof(*pending));
	size_t pending_count = 0;
	pending[pending_count++] = function->blocks.items[0];
	pending[0]->is_reached = true;
	while (pending_count) {
		struct ir_block *block = pending[--pending_count];
		for (size_t index = 0; index < 2 && block->successors[index]; index++) {
			struct ir_block *successor = block->successors[index];
			VECTOR_PUSH(ir->arena, successor->predecessors, block);
			if (!successor->is_reached)
				pending[pending_count++] = successor;
			successor->is_reached = true;
		}
	}
	free(pending);

	uint32_t count = 0;
	VECTOR_EACH (block, function->blocks) {
		if ((*block)->is_reached) {
			(*block)->number = count;
			function->blocks.items[count++] = *block;
		}
	}
	function->blocks.count = count;
}

/* Each register is followed backwards from the blocks that read it to those that set it, so the
 * work is in proportion to the live ranges, however many blocks and registers there are. */
struct mentions {
	struct block_list readers; /* that read it before they set it */
	struct block_list setters;
};

struct block_marks {
	uint32_t sets, live_in, live_out; /* the register being followed, if that is so of it */
};

static bool is_last_in(struct block_list list, const struct ir_block *block)
{
	return list.count && VECTOR_LAST(list) == block;
}

static void find_mentions(struct arena *arena, struct ir_block *block, struct mentions *mentions)
{
	EACH_INSTRUCTION (instruction, block) {
		EACH_READ(operand, instruction)
		{
			struct mentions *read = &mentions[operand->index];
			if (!is_last_in(read->setters, block) && !is_last_in(read->readers, block))
				VECTOR_PUSH(arena, read->readers, block);
		}
		if (instruction->result &&
		    !is_last_in(mentions[instruction->result].setters, block))
			VECTOR_PUSH(arena, mentions[instruction->result].setters, block);
	}
}

static void follow_register(struct ir *ir, struct arena *arena, uint32_t followed,
			    struct mentions *mentions, struct block_marks *marks)
{
	VECTOR_EACH (block, mentions->setters)
		marks[(*block)->number].sets = followed;
	while (mentions->readers.count) {
		struct ir_block *block = mentions->readers.items[--mentions->readers.count];
		if (marks[block->number].live_in == followed)
			continue;
		marks[block->number].live_in = followed;
		VECTOR_PUSH(ir->arena, block->live_in, followed);
		VECTOR_EACH (predecessor, block->predecessors) {
			struct block_marks *mark = &marks[(*predecessor)->number];
			if (mark->live_out == followed)
				continue;
			mark->live_out = followed;
			VECTOR_PUSH(ir->arena, (*predecessor)->live_out, followed);
			if (mark->sets != followed)
				VECTOR_PUSH(arena, mentions->readers, *predecessor);
		}
	}
}

void find_live_registers(struct ir *ir, struct ir_function *function)
{
	link_blocks(ir, function);
	struct arena *arena = arena_create();
	struct mentions *mentions = arena_array(arena, ir->registers.count, sizeof(*mentions));
	struct block_marks *marks = arena_array(arena, function->blocks.count, sizeof(*marks));
	VECTOR_EACH (block, function->blocks) {
		(*block)->live_in.count = (*block)->live_out.count = 0;
		find_mentions(arena, *block, mentions);
	}
	for (uint32_t followed = 1; followed < ir->registers.count; followed++)
		if (mentions[followed].readers.count)
			follow_register(ir, arena, followed, &mentions[followed], marks);
	arena_destroy(arena);
}

static void demote_reads(struct ir *ir, struct ir_instruction *instruction,
			 const struct operand *words)
{
	ir->location = instruction->location;
	EACH_READ(operand, instruction)
	if (words[operand->index].kind)
		operand->index = ir_load(ir, 8, words[operand->index]).index;
}

static void demote_in_block(struct ir *ir, struct ir_block *block, const struct operand *words)
{
	struct ir_block old = *block;
	memset(&block->instructions, 0, sizeof(block->instructions));
	ir->block = block;
	VECTOR_EACH (instruction, old.instructions) {
		demote_reads(ir, instruction, words);
		struct operand word = words[instruction->result];
		if (word.kind && instruction->operation == IR_MOVE) {
			ir_store(ir, 8, word, instruction->operands[0]);
		} else if (word.kind) {
			struct operand result = ir_register(ir);
			instruction->result = result.index;
			ir_add(ir, *instruction);
			ir_store(ir, 8, word, result);
		} else {
			ir_add(ir, *instruction);
		}
	}
	demote_reads(ir, &block->last, words);
	ir->block = NULL;
}

void demote_registers(struct ir *ir, struct ir_function *function, const bool *chosen)
{
	struct operand *words = memory_array(ir->registers.count, sizeof(*words));
	VECTOR_EACH (area, ir->areas)
		area->top = area->size;
	for (uint32_t index = 1; index < ir->registers.count; index++)
		if (chosen[index] && !ir->registers.items[index].is_pinned)
			words[index] = ir_allocate_in(ir, ir->registers.items[index].area, 8);
	VECTOR_EACH (block, function->blocks)
		demote_in_block(ir, *block, words);
	free(words);
}
