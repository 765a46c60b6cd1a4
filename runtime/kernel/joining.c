#include "runtime/kernel/joining.h"

#include "runtime/kernel/instructions.h"

#include <string.h>

#define LOCK "bpf_rcu_read_lock"
#define UNLOCK "bpf_rcu_read_unlock"

/* The kernel refuses the maps of the first two in a sleepable program, and gives it a form of the
 * third that may sleep. */
static bool needs_own_program(const struct bpf_insn *instruction)
{
	return is_helper_call(instruction, BPF_FUNC_perf_event_output) ||
	       is_helper_call(instruction, BPF_FUNC_get_stackid) ||
	       is_helper_call(instruction, BPF_FUNC_get_stack);
}

const struct module_program *joinable_companion(struct running_types *types,
						const struct module *module, uint32_t program)
{
	const struct module_program *handler = &module->programs.items[program];
	const struct module_program *companion = program ? handler - 1 : NULL;
	if (!companion || !companion->sleepable || companion->functions.count > 1 ||
	    VECTOR_ANY(instruction, handler->code, needs_own_program(instruction)))
		return NULL;
	bool has_lock = running_function_id(types, LOCK) && running_function_id(types, UNLOCK);
	return has_lock ? companion : NULL;
}

/* Calls the handler at START with the arguments in R6 and R7, and keeps its result. */
#define RUN_HANDLER(types, start)                                                          \
	KERNEL_CALL(running_function_id(types, LOCK)), MOVE(BPF_REG_1, BPF_REG_6),         \
		MOVE(BPF_REG_2, BPF_REG_7), CALL_AHEAD(start), MOVE(BPF_REG_7, BPF_REG_0), \
		KERNEL_CALL(running_function_id(types, UNLOCK)), MOVE(BPF_REG_0, BPF_REG_7)

#define GAVE_UP (-8)

size_t write_joining_entry(struct running_types *types, const struct module_program *companion,
			   const struct module_program *handler,
			   struct bpf_insn entry[LONGEST_JOINING_ENTRY])
{
	/* Calls are written as distances from the entry's end. */
	int32_t companion_start = 0, handler_start = (int32_t)companion->code.count;
	const struct bpf_insn first_try[] = {
		MOVE(BPF_REG_6, BPF_REG_1),
		SET(BPF_REG_0, 0),
		STORE(BPF_REG_10, GAVE_UP, BPF_REG_0),
		SET_STACK_ADDRESS(BPF_REG_7, GAVE_UP),
		RUN_HANDLER(types, handler_start),
		LOAD(BPF_REG_1, BPF_REG_10, GAVE_UP),
		SKIP_IF(BPF_JNE, BPF_REG_1, 0, 1),
		EXIT,
		MOVE(BPF_REG_1, BPF_REG_6),
	};
	const struct bpf_insn whole_run[] = {
		MOVE(BPF_REG_6, BPF_REG_1),
		CALL_AHEAD(companion_start),
		SET(BPF_REG_7, 0),
		RUN_HANDLER(types, handler_start),
		EXIT,
	};
	_Static_assert(ARRAY_LENGTH(first_try) + ARRAY_LENGTH(whole_run) <= LONGEST_JOINING_ENTRY,
		       "both fit");
	size_t length = handler->has_first_try ? ARRAY_LENGTH(first_try) : 0;
	memcpy(entry, first_try, length * sizeof(*entry));
	memcpy(entry + length, whole_run, sizeof(whole_run));
	length += ARRAY_LENGTH(whole_run);
	for (size_t index = 0; index < length; index++)
		if (entry[index].code == (BPF_JMP | BPF_CALL) &&
		    entry[index].src_reg == BPF_PSEUDO_CALL)
			entry[index].imm += (int32_t)(length - index - 1);
	return length;
}
