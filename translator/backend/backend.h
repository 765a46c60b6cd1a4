/* backend.h - the passes from lowered blocks to instructions. */
#ifndef BPFTAP_BACKEND_H
#define BPFTAP_BACKEND_H
#include "translator/ir/flow.h"

void remove_dead_instructions(struct ir *ir, struct ir_function *function);
void optimize(struct ir *ir, struct ir_function *function);

/* Sets `homes` and `spill_count`.  If more than MOST_SPILLS are needed and the frame is scratch,
 * what can live there is moved there. */
void allocate_registers(struct ir *ir, struct ir_function *function, unsigned most_spills);

/* The parts of the first function, which lowering lays out in this order. */
struct landmarks {
	struct operand context;
	struct ir_block *gate;    /* empty; what comes before it needs no frame */
	struct ir_block *body;    /* between the two, values from before are put in the frame */
	struct ir_block *overrun; /* ends a run that has used up the kernel's loop; or NULL */
	struct ir_block *done;    /* empty, but for the verdict */
	struct ir_block *quit;    /* leaves without having passed the gate */
	/* Unless they are NO_OPERAND, `done` loads this word of the frame into this register. */
	struct operand verdict, result;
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
#endif
