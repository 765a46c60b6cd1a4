#include "translator/providers/contexts.h"

const struct probe_context interpreted_context = { .program_type = BPF_PROG_TYPE_UNSPEC };

const struct probe_context sample_context = {
	.program_type = BPF_PROG_TYPE_PERF_EVENT,
	.registers = REGISTERS_IN_CONTEXT,
	.has_cookie = true,
};

#define SYSCALL_CONTEXT                                                                         \
	.program_type = BPF_PROG_TYPE_RAW_TRACEPOINT, .registers = REGISTERS_BEHIND_FIRST_WORD, \
	.arguments = ARGUMENTS_OF_SYSCALL, .is_synchronous = true

const struct probe_context syscall_entry_context = { SYSCALL_CONTEXT, .can_sleep = true };
const struct probe_context syscall_return_context = { SYSCALL_CONTEXT,
						      .result = RESULT_IN_LAST_WORD };
