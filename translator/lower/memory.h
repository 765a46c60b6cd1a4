/* memory.h - the kernel's memory, the current process's, and that of embedded C. */
#ifndef BPFTAP_LOWER_MEMORY_H
#define BPFTAP_LOWER_MEMORY_H
#include "translator/lower/errors.h"
#include "translator/lower/lowering.h"

struct fault read_fault(const struct location *location, struct operand address);
/* Reads SIZE bytes at ADDRESS; a negative size extends the sign.  *FAILED is then not 0. */
struct operand peek(struct lowering *lowering, bool is_user, struct operand address, int size,
		    struct operand *failed);
struct operand lower_read(struct lowering *lowering, const struct expression *call);
void lower_fault_in(struct lowering *lowering, const struct expression *call);
struct text lower_text_read(struct lowering *lowering, const struct expression *call);
/* For a small KEY and a user's string that may be longer: one that fits is not copied twice. */
void lower_key_read(struct lowering *lowering, struct text key, const struct expression *call);
/* For INTRINSIC_WRITE_USER and INTRINSIC_WRITE_REGISTER. */
struct operand lower_write(struct lowering *lowering, const struct expression *call);
/* For INTRINSIC_CONSTANT_ADDRESS and those called INTRINSIC_MEMORY_. */
struct operand lower_own_memory(struct lowering *lowering, const struct expression *call);
#endif
