/* check.c - what is checked once for a program, so that executing it need not. */
#include "bpfinterp/machine.h"

#include <stdlib.h>
#include <string.h>

enum {
	LOAD_WIDE = BPF_LD | BPF_IMM | BPF_DW
};

static bool is_jump(const struct bpf_insn *instruction)
{
	unsigned class = BPF_CLASS(instruction->code), operation = BPF_OP(instruction->code);
	return (class == BPF_JMP || class == BPF_JMP32) && operation != BPF_CALL &&
	       operation != BPF_EXIT;
}

static bool changes_frame_pointer(const struct bpf_insn *instruction)
{
	switch (BPF_CLASS(instruction->code)) {
	case BPF_ALU:
	case BPF_ALU64:
	case BPF_LD:
	case BPF_LDX:
		return instruction->dst_reg == BPF_REG_10;
	case BPF_STX:
		return BPF_MODE(instruction->code) == BPF_ATOMIC &&
		       (instruction->imm & BPF_FETCH) && instruction->src_reg == BPF_REG_10;
	default:
		return false;
	}
}

static int region_of_map(int32_t map)
{
	switch (map) {
	case MAP_CONTROL:
		return REGION_CONTROL;
	case MAP_GLOBALS:
		return REGION_GLOBALS;
	case MAP_CONSTANTS:
		return REGION_CONSTANTS;
	case MAP_SCRATCH:
		return REGION_SCRATCH;
	default:
		return MODULE_NONE;
	}
}

/* The second half becomes an invalid opcode, so a jump into it stops the program. */
static const char *resolve_wide_load(struct bpf_insn halves[2])
{
	if (halves[1].code || halves[1].dst_reg || halves[1].src_reg)
		return "a malformed 64-bit load";
	if (!halves[0].src_reg)
		return NULL;
	int region = region_of_map(halves[0].imm);
	if (halves[0].src_reg != BPF_PSEUDO_MAP_IDX_VALUE || region == MODULE_NONE)
		return "a map that only the kernel has";
	uint64_t address = region_address(region, (uint32_t)halves[1].imm);
	halves[0].src_reg = 0;
	halves[0].imm = (int32_t)address;
	halves[1].imm = (int32_t)(address >> 32);
	return NULL;
}

static const char *check_instruction(struct bpf_insn *code, size_t count, size_t index)
{
	struct bpf_insn *instruction = &code[index];
	unsigned class = BPF_CLASS(instruction->code);
	if (instruction->dst_reg > BPF_REG_10 || instruction->src_reg > BPF_REG_10)
		return "an unknown register";
	if (changes_frame_pointer(instruction))
		return "a change to r10";
	/* Later versions of the instruction set give this field meanings that we would miss. */
	if ((class == BPF_ALU || class == BPF_ALU64) && instruction->off)
		return "an unknown instruction";
	if (instruction->code == (BPF_JMP | BPF_CALL) && instruction->src_reg)
		return "a call to another function";
	if (instruction->code == LOAD_WIDE)
		return index + 1 < count ? resolve_wide_load(instruction) : "half a 64-bit load";
	if (is_jump(instruction)) {
		int64_t distance = instruction->code == (BPF_JMP32 | BPF_JA) ? instruction->imm
									     : instruction->off;
		if ((uint64_t)((int64_t)index + 1 + distance) >= count)
			return "a jump out of the program";
	}
	return NULL;
}

struct bpf_insn *machine_check(struct interpreter *interpreter,
			       const struct module_program *program)
{
	/* The zeros after the last instruction are an invalid opcode too. */
	size_t count = program->code.count;
	struct bpf_insn *code = memory_array(count + 1, sizeof(*code));
	if (count)
		memcpy(code, program->code.items, count * sizeof(*code));

	for (size_t index = 0; index < count; index++) {
		const char *fault = check_instruction(code, count, index);
		if (fault) {
			machine_fail(interpreter, "%s at instruction %zu of %s", fault, index,
				     program->name);
			free(code);
			return NULL;
		}
	}
	return code;
}
