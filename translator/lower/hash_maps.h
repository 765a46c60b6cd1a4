/* hash_maps.h - the kernel's helpers on an array's map, and the callbacks that some of them take.
 */
#ifndef BPFTAP_LOWER_HASH_MAPS_H
#define BPFTAP_LOWER_HASH_MAPS_H
#include "translator/lower/lowering.h"
#include "translator/lower/variables.h"

/* The cell whose bit picks GLOBAL's generation, and that generation: 0 or 1. */
struct operand current_generation(struct lowering *lowering, const struct module_global *global);

/* Calls HELPER on the current generation's map. */
struct operand call_on_map(struct lowering *lowering, const struct module_global *global,
			   enum bpf_func_id helper, struct operand second, struct operand third,
			   struct operand fourth);

/* Returns the first of COUNT new stamps. */
struct operand take_stamps(struct ir *ir, struct operand count);

struct callback {
	struct ir_function *caller;
	struct ir_block *call_block;
	struct operand function;
	struct ir_block *next; /* returns, and asks to be called again */
};

/* What is lowered until end_callback() goes into a function, which finds the frame through its
 * context and keeps its results there.  A program has few functions to spend, so it is dropped if
 * there is one with the same IDENTITY.  end_callback() puts the context at STACK_LINK. */
struct callback begin_callback(struct lowering *lowering, const char *name, const void *identity,
			       size_t size);
struct operand end_callback(struct lowering *lowering, const struct callback *callback);

/* What is lowered until end_scan() runs for each element that matches PLACE's keys, in no order.
 * That takes as long as the array's capacity.  RESULT is what the scan writes to. */
struct scan {
	struct callback callback;
	struct operand map, key, value;
};
struct scan begin_scan(struct lowering *lowering, const struct place *place, struct operand result);
void end_scan(struct lowering *lowering, const struct place *place, const struct scan *scan);

void jump_unless_matching(struct lowering *lowering, const struct place *pattern,
			  struct operand key, struct ir_block *target);
void delete_matching(struct lowering *lowering, const struct place *pattern);
#endif
