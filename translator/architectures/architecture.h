/* architecture.h - what the translator knows about the CPU.  One file defines it for each. */
#ifndef BPFTAP_ARCHITECTURE_H
#define BPFTAP_ARCHITECTURE_H
#include "common/architectures/cpu.h"

#include <stdbool.h>

/* Registers are numbered as the words of struct pt_regs. */
struct architecture {
	unsigned elf_machine;
	bool child_leaves_syscall;  /* a new task passes sys_exit */
	bool keeps_stores_in_order; /* other CPUs see a store after all earlier accesses */
	unsigned register_count;
	const char *const *register_names;

	unsigned program_counter, stack_pointer, frame_pointer, flags, result, second_result;
	unsigned syscall_number;
	bool has_narrow_syscall_number; /* it is the lower half of its word */
	unsigned call_argument_count;
	const unsigned *call_arguments;
	unsigned syscall_arguments[6];
	/* Of the functions in the kernel's table of calls, and in the one for 32-bit programs.
	 * Each list ends with NULL. */
	const char *syscall_prefixes[2][3];

	/* During a 32-bit system call, the 4 bytes at this offset in the task have this bit set.
	 * Only the low halves of its argument registers count. */
	unsigned compat_status_offset, compat_status_bit;
	unsigned compat_syscall_arguments[6];

	/* Set in the numbers of programs with 64-bit registers and 32-bit pointers; or 0. */
	unsigned narrow_pointer_bit;

	/* The bytes at a function's symbol that are kept for tracers, and that GCC's DWARF leaves
	 * out. */
	unsigned patched_entry_size;

	/* At a function's first instruction, the distance from the stack pointer to the first
	 * stacked argument; which is also how far the pointer has moved once the function has
	 * returned. */
	unsigned return_address_size;
	unsigned link_register;  /* holds the return address there, if that size is 0 */
	unsigned signature_bits; /* at the top of a saved one */
	unsigned goroutine_register;

	unsigned dwarf_register_count;
	const unsigned *dwarf_registers; /* by DWARF number */
};

extern const struct architecture architecture;

/* How it looks to a 32-bit program, where that differs: the machine, calls and DWARF's numbers. Its
 * call_arguments are those that an optimizer may use; the convention has all on the stack. */
extern const struct architecture narrow_architecture;

static inline const struct architecture *architecture_for(unsigned word_size)
{
	return word_size == 4 ? &narrow_architecture : &architecture;
}
#endif
