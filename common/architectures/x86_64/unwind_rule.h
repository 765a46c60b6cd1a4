/* unwind_rule.h - how a frame leads to its caller on x86-64.  Compiled for BPF too. */
#ifndef BPFTAP_CPU_UNWIND_RULE_H
#define BPFTAP_CPU_UNWIND_RULE_H
#include <stdint.h>

/* In the order of a signal's saved context. */
enum unwind_register {
	UNWIND_R8,
	UNWIND_RDI = 8,
	UNWIND_RSI,
	UNWIND_RBP,
	UNWIND_RBX,
	UNWIND_RDX,
	UNWIND_RAX,
	UNWIND_RCX,
	UNWIND_SP,
	UNWIND_PC,
	UNWIND_REGISTERS,
	UNWIND_FRAME = UNWIND_RBP,
	UNWIND_HINT = UNWIND_RAX,
};

/* Each says where the frame ends, which is the caller's stack pointer; the return address lies just
 * below. */
enum rule_kind {
	RULE_NONE,
	RULE_OUTERMOST,
	RULE_REGISTER,       /* base + offset */
	RULE_LOADED,         /* the word at base + offset: a realigned stack */
	RULE_LOADED_PLUS_8,  /* that word plus 8: OpenSSL's assembly */
	RULE_LINKAGE,        /* rsp + 8, and 8 more from byte `offset` of each 16: the PLT */
	RULE_SIGNAL,         /* every register is saved at rsp + offset */
	RULE_RETURN_IN_BASE, /* rsp + offset, with the return address in `base`: vfork */
	RULE_CLONE,          /* as RULE_REGISTER, but outermost in the child, whose rax is 0 */
	RULE_FRAME_POINTER,  /* as RULE_REGISTER, but a guess */
};

/* Where the caller's value of a register is: so many words from the frame's end, or one of these.
 */
enum {
	SLOT_UNCHANGED = 0,
	SLOT_LOWEST = -126,
	SLOT_LOST = -127,
	SLOT_AT_RBP = -128,
};

/* The two registers that calls preserve and that compilers base frames on. */
struct unwind_rule {
	int32_t offset;
	uint8_t kind : 4, duty : 4, base;
	int8_t rbp_slot, rbx_slot;
};

#define FRAME_POINTER_RULE \
	((struct unwind_rule){ 16, RULE_FRAME_POINTER, 0, UNWIND_RBP, -2, SLOT_LOST })
#define IS_ORDINARY_RULE(rule) ((rule).kind == RULE_REGISTER)

enum {
	SIGNAL_CONTEXT_OFFSET = 40, /* of the registers in a ucontext_t */
	RED_ZONE = 128,             /* what a function may use below the stack pointer */
	RETURN_ADDRESS_SIZE = 8,    /* that a call pushes */
};
#endif
