/* syscall.c - system calls, all served by the two raw tracepoints sys_enter and sys_exit. */
#include "translator/providers/kernel/providers.h"

const struct probe_context syscall_entry_context = {
	.program_type = BPF_PROG_TYPE_RAW_TRACEPOINT,
	.registers = REGISTERS_BEHIND_FIRST_WORD,
	.arguments = ARGUMENTS_OF_SYSCALL,
	.is_synchronous = true,
};

const struct probe_context syscall_return_context = {
	.program_type = BPF_PROG_TYPE_RAW_TRACEPOINT,
	.registers = REGISTERS_BEHIND_FIRST_WORD,
	.arguments = ARGUMENTS_OF_SYSCALL,
	.result = RESULT_IN_LAST_WORD,
	.is_synchronous = true,
};
