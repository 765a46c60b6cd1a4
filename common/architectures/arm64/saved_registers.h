/* saved_registers.h - a task's registers, as the kernel saves them on arm64. */
#ifndef BPFTAP_CPU_SAVED_REGISTERS_H
#define BPFTAP_CPU_SAVED_REGISTERS_H
#include <stdbool.h>
#include <stdint.h>

/* The words of struct pt_regs. */
enum {
	SAVED_FRAME = 29,
	SAVED_LINK,
	SAVED_SP,
	SAVED_PC,
	SAVED_STATE,
	SAVED_WORDS
};

enum {
	EVENT_REGISTER_WORDS = 36
};

static inline bool is_in_user_mode(const uint64_t *saved)
{
	return !(saved[SAVED_STATE] & 0xf);
}

static inline bool is_in_32_bit_mode(const uint64_t *saved)
{
	return saved[SAVED_STATE] & 0x10;
}
#endif
