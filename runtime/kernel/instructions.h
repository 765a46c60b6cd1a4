/* instructions.h - spells the few small BPF programs that the runtime loads for itself. */
#ifndef BPFTAP_RUNTIME_INSTRUCTIONS_H
#define BPFTAP_RUNTIME_INSTRUCTIONS_H
#include <linux/bpf.h>
#include <stdbool.h>
#include <stdint.h>

#define INSTRUCTION(opcode, to, from, offset, value) \
	((struct bpf_insn){ (opcode), (to), (from), (offset), (value) })

#define MOVE(to, from) INSTRUCTION(BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0)
#define COMPUTE(operation, to, value) INSTRUCTION(BPF_ALU64 | (operation) | BPF_K, to, 0, 0, value)
#define SET(to, value) COMPUTE(BPF_MOV, to, value)
#define LOAD(to, base, offset) INSTRUCTION(BPF_LDX | BPF_MEM | BPF_DW, to, base, offset, 0)
#define STORE(base, offset, from) INSTRUCTION(BPF_STX | BPF_MEM | BPF_DW, base, from, offset, 0)
#define ATOMIC_ADD(base, from) INSTRUCTION(BPF_STX | BPF_ATOMIC | BPF_DW, base, from, 0, BPF_ADD)
#define SKIP_IF(test, left, value, count) \
	INSTRUCTION(BPF_JMP | (test) | BPF_K, left, 0, count, value)
#define CALL(helper) INSTRUCTION(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
#define CALL_AHEAD(distance) INSTRUCTION(BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0, distance)
#define KERNEL_CALL(id) INSTRUCTION(BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_KFUNC_CALL, 0, (int32_t)(id))
#define EXIT INSTRUCTION(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)

/* Each of these is two instructions. */
#define SET_MAP(to, descriptor)                                                       \
	INSTRUCTION(BPF_LD | BPF_IMM | BPF_DW, to, BPF_PSEUDO_MAP_FD, 0, descriptor), \
		INSTRUCTION(0, 0, 0, 0, 0)
#define SET_MAP_VALUE(to, descriptor, offset)                                            \
	INSTRUCTION(BPF_LD | BPF_IMM | BPF_DW, to, BPF_PSEUDO_MAP_VALUE, 0, descriptor), \
		INSTRUCTION(0, 0, 0, 0, offset)
#define SET_STACK_ADDRESS(to, offset) MOVE(to, BPF_REG_10), COMPUTE(BPF_ADD, to, offset)
#define RETURN_ZERO SET(BPF_REG_0, 0), EXIT

static inline bool is_helper_call(const struct bpf_insn *instruction, int32_t helper)
{
	return instruction->code == (BPF_JMP | BPF_CALL) && !instruction->src_reg &&
	       instruction->imm == helper;
}
#endif
