/* saved_registers.h - a task's registers, as the kernel saves them on x86-64. */
#ifndef BPFTAP_CPU_SAVED_REGISTERS_H
#define BPFTAP_CPU_SAVED_REGISTERS_H
#include <stdbool.h>
#include <stdint.h>

/* The words of struct pt_regs. */
enum {
	SAVED_R15,
	SAVED_R14,
	SAVED_R13,
	SAVED_R12,
	SAVED_RBP,
	SAVED_RBX,
	SAVED_R11,
	SAVED_R10,
	SAVED_R9,
	SAVED_R8,
	SAVED_RAX,
	SAVED_RCX,
	SAVED_RDX,
	SAVED_RSI,
	SAVED_RDI,
	SAVED_CALL,
	SAVED_PC,
	SAVED_CS,
	SAVED_FLAGS,
	SAVED_RSP,
	SAVED_WORDS
};

enum {
	EVENT_REGISTER_WORDS = 24
};

static inline bool is_in_user_mode(const uint64_t *saved)
{
	return (saved[SAVED_CS] & 3) == 3;
}

static inline bool is_in_32_bit_mode(const uint64_t *saved)
{
	return saved[SAVED_CS] == 0x23;
}
#endif
