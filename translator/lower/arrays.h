/* arrays.h - elements: host calls in the interpreter, hash maps in the kernel. */
#ifndef BPFTAP_LOWER_ARRAYS_H
#define BPFTAP_LOWER_ARRAYS_H
#include "translator/lower/lowering.h"
#include "translator/lower/variables.h"

struct operand find_element(struct lowering *lowering, const struct place *place);
struct operand obtain_element(struct lowering *lowering, const struct place *place);
void store_element(struct lowering *lowering, const struct place *place, struct value value);
void delete_elements(struct lowering *lowering, const struct place *place);
/* Not 0 if an element matches. */
struct operand has_element(struct lowering *lowering, const struct place *place);
#endif
