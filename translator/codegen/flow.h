/* flow.h - the passes between lowering and emission, and the analyses that they share. */
#ifndef BPFTAP_FLOW_H
#define BPFTAP_FLOW_H
#include "translator/codegen/ir.h"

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

void remove_dead_instructions(struct ir *ir, struct ir_function *function);
void optimize(struct ir *ir, struct ir_function *function);

/* Gives each register that CHOSEN marks a word in the frame instead. */
void demote_registers(struct ir *ir, struct ir_function *function, const bool *chosen);

/* Sets `homes` and `spill_count`.  If more than MOST_SPILLS are needed and the frame is scratch,
 * what can live there is moved there. */
void allocate_registers(struct ir *ir, struct ir_function *function, unsigned most_spills);

/* The parts of the first function, which lowering lays out in this order. */
struct landmarks {
	struct operand context;
	struct ir_block *gate;    /* empty; what comes before it needs no frame */
	struct ir_block *body;    /* between the two, values from before are put in the frame */
	struct ir_block *overrun; /* ends a run that has used up the kernel's loop; or NULL */
	struct ir_block *done;    /* empty */
	struct ir_block *quit;    /* leaves without having passed the gate */
};

/* Decides where the frame is, turns loops and calls into a state machine if the kernel is to run
 * them, allocates registers, and lays the frame out. */
void shape_program(struct ir *ir, const struct landmarks *landmarks, bool in_kernel);

/* A call or callback address that the linker has yet to fill in. */
struct code_reference {
	uint32_t instruction;
	const char *routine; /* or else: */
	uint32_t function;   /* an index into module_program.functions */
};

struct reference_list {
	VECTOR_FIELDS(struct code_reference);
};

/* Appends the functions to PROGRAM, whose vectors are in ARENA. */
struct reference_list emit_program(struct ir *ir, struct arena *arena,
				   struct module_program *program);
void print_instructions(const struct module *module, const struct module_program *program,
			FILE *stream);
#endif
