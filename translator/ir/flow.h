/* flow.h - the order of blocks, and the registers that are live in them. */
#ifndef BPFTAP_FLOW_H
#define BPFTAP_FLOW_H
#include "translator/ir/ir.h"

/* Declares INSTRUCTION, each of BLOCK's in turn and then its ending. */
#define EACH_INSTRUCTION(instruction, block)                                                     \
	for (struct ir_instruction *instruction = instruction_after((block), NULL); instruction; \
	     instruction = instruction_after((block), instruction))

/* Declares OPERAND, each register that INSTRUCTION reads. */
#define EACH_READ(operand, instruction)                                  \
	for (struct operand *operand = (instruction)->operands;          \
	     operand < (instruction)->operands + IR_OPERANDS; operand++) \
		if (operand->kind == OPERAND_REGISTER)

static inline struct ir_instruction *instruction_after(struct ir_block *block,
						       struct ir_instruction *previous)
{
	if (previous == &block->last)
		return NULL;
	size_t next = previous ? (size_t)(previous - block->instructions.items) + 1 : 0;
	return next < block->instructions.count ? &block->instructions.items[next] : &block->last;
}

/* Drops the blocks that cannot be reached, and sets `number` and `predecessors` in the others. */
void link_blocks(struct ir *ir, struct ir_function *function);

/* Links the blocks, and sets `live_in` and `live_out`. */
void find_live_registers(struct ir *ir, struct ir_function *function);

/* Gives each register that CHOSEN marks a word in the frame instead. */
void demote_registers(struct ir *ir, struct ir_function *function, const bool *chosen);

void print_instructions(const struct module *module, const struct module_program *program,
			FILE *stream);
#endif
