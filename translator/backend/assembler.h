/* assembler.h - BPF instructions with labels, and jumps of any length. */
#ifndef BPFTAP_ASSEMBLER_H
#define BPFTAP_ASSEMBLER_H
#include "translator/backend/backend.h"

/* One instruction; the two halves of a 64-bit load are two. */
struct assembled {
	struct bpf_insn instruction;
	uint32_t label;  /* not 0: this is no instruction, but the place of that label */
	uint32_t target; /* not 0: it jumps to that label */
	bool refers;
	struct code_reference reference;
	const struct location *location;
};

struct assembler {
	struct arena *arena;
	VECTOR(struct assembled) items;
	bool has_long_jumps; /* the interpreter has them, and 6.1 does not */
	uint32_t labels;     /* the last one in use */
};

/* Appends the code to PROGRAM, whose vectors are in ARENA, and empties the assembler.  False if so
 * many far jumps pass one place that an island cannot hold them. */
bool assemble(struct assembler *assembler, struct arena *arena, struct module_program *program,
	      struct reference_list *references);
#endif
