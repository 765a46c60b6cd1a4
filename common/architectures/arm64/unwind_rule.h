/* unwind_rule.h - how a frame leads to its caller on arm64.  Compiled for BPF too. */
#ifndef BPFTAP_CPU_UNWIND_RULE_H
#define BPFTAP_CPU_UNWIND_RULE_H
#include <stdint.h>

/* From the second on, in the order of a signal's saved context. */
enum unwind_register {
	UNWIND_HINT, /* no register: whether the stack pointer is only a lower bound */
	UNWIND_FRAME,
	UNWIND_LINK,
	UNWIND_SP,
	UNWIND_PC,
	UNWIND_REGISTERS
};

enum rule_kind {
	RULE_NONE,
	RULE_OUTERMOST,
	RULE_STACK,         /* the frame ends at the stack pointer + offset */
	RULE_FRAME,         /* at x29 + offset */
	RULE_SIGNAL,        /* the registers are saved at the stack pointer + offset */
	RULE_FRAME_POINTER, /* a guess: x29 points to a record of the caller's x29 and x30 */
	RULE_FOLLOWED,      /* a duty has set the caller's registers already */
};

/* Where the caller's x29 is. */
enum frame_place {
	FRAME_UNCHANGED,
	FRAME_IN_RECORD, /* just below the return address */
	FRAME_LOST
};

struct unwind_rule {
	int32_t offset;
	uint8_t kind : 4, duty : 4, frame_place;
	uint16_t link_slot; /* the return address is so many words below the frame's end; or in x30
			     */
};

#define FRAME_POINTER_RULE ((struct unwind_rule){ .kind = RULE_FRAME_POINTER })
#define IS_ORDINARY_RULE(rule) ((rule).kind == RULE_STACK || (rule).kind == RULE_FRAME)

enum {
	SIGNAL_CONTEXT_OFFSET = 128 + 176 + 8 + 29 * 8, /* past siginfo, within ucontext_t */
	RED_ZONE = 0,
	RETURN_ADDRESS_SIZE = 0, /* that a call pushes */
};
#endif
