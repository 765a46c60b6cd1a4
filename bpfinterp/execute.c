/* execute.c - the instruction loop: version 3 of the BPF instruction set, and the long jump. */
#include "bpfinterp/machine.h"
#include "common/module/host_calls.h"

#include <endian.h>
#include <string.h>

static uint64_t call(struct interpreter *interpreter, uint32_t number, const uint64_t *arguments)
{
	if (number >= HOST_ROUTINE_BASE)
		return call_routine(interpreter, number - HOST_ROUTINE_BASE, arguments);
	if (number >= HOST_CALL_BASE)
		return call_host(interpreter, number - HOST_CALL_BASE, arguments);
	return call_helper(interpreter, number, arguments);
}

static uint64_t convert_byte_order(struct interpreter *interpreter, uint64_t value, int bits,
				   bool big)
{
	switch (bits) {
	case 16:
		return big ? htobe16((uint16_t)value) : htole16((uint16_t)value);
	case 32:
		return big ? htobe32((uint32_t)value) : htole32((uint32_t)value);
	case 64:
		return big ? htobe64(value) : htole64(value);
	default:
		return machine_fail(interpreter, "a byte swap of %d bits", bits);
	}
}

/* What an atomic operation leaves in memory.  False for an unknown one. */
static bool combine(int32_t operation, uint64_t old, uint64_t operand, uint64_t expected,
		    uint64_t *result)
{
	switch (operation) {
	case BPF_ADD:
	case BPF_ADD | BPF_FETCH:
		*result = old + operand;
		return true;
	case BPF_AND:
	case BPF_AND | BPF_FETCH:
		*result = old & operand;
		return true;
	case BPF_OR:
	case BPF_OR | BPF_FETCH:
		*result = old | operand;
		return true;
	case BPF_XOR:
	case BPF_XOR | BPF_FETCH:
		*result = old ^ operand;
		return true;
	case BPF_XCHG:
		*result = operand;
		return true;
	case BPF_CMPXCHG:
		*result = old == expected ? operand : old;
		return true;
	default:
		return false;
	}
}

/* Only the control block is shared with kernel handlers, and needs the processor's help. */
static bool replace(void *place, bool wide, bool shared, uint64_t old, uint64_t new)
{
	if (shared)
		return wide ? __sync_bool_compare_and_swap((uint64_t *)place, old, new)
			    : __sync_bool_compare_and_swap((uint32_t *)place, old, new);
	if (wide)
		*(uint64_t *)place = new;
	else
		*(uint32_t *)place = (uint32_t) new;
	return true;
}

static void execute_atomic(struct interpreter *interpreter, const struct bpf_insn *instruction,
			   uint64_t *registers)
{
	bool wide = BPF_SIZE(instruction->code) == BPF_DW;
	uint64_t size = wide ? 8 : 4, address = registers[instruction->dst_reg] + instruction->off;
	void *place = machine_writable(interpreter, address, size);
	if (!place || address % size) {
		machine_fail(interpreter, "a misaligned atomic operation");
		return;
	}
	uint64_t expected = wide ? registers[0] : (uint32_t)registers[0];
	uint64_t old, new;
	do {
		old = wide ? *(volatile uint64_t *)place : *(volatile uint32_t *)place;
		if (!combine(instruction->imm, old, registers[instruction->src_reg], expected,
			     &new)) {
			machine_fail(interpreter, "an unknown atomic operation");
			return;
		}
	} while (!replace(place, wide, address_region(address) == REGION_CONTROL, old, new));
	if (instruction->imm & BPF_FETCH)
		registers[instruction->imm == BPF_CMPXCHG ? 0 : instruction->src_reg] = old;
}

#define DESTINATION registers[instruction->dst_reg]
#define SOURCE registers[instruction->src_reg]
#define IMMEDIATE ((uint64_t)(int64_t)instruction->imm)

/* Each operation comes in four forms.  Its expression sees `left` and `right` in the form's width,
 * with `signed_type` and `shift_mask` to match. */
#define FORM(opcode, bits, operand, statement)                                             \
	case opcode: {                                                                     \
		typedef int##bits##_t signed_type __attribute__((unused));                 \
		const unsigned shift_mask __attribute__((unused)) = (bits)-1;              \
		uint##bits##_t left __attribute__((unused)) = (uint##bits##_t)DESTINATION; \
		uint##bits##_t right = (uint##bits##_t)(operand);                          \
		statement;                                                                 \
		continue;                                                                  \
	}

#define FORMS(wide_class, narrow_class, operation, statement)          \
	FORM(wide_class | operation | BPF_X, 64, SOURCE, statement)    \
	FORM(wide_class | operation | BPF_K, 64, IMMEDIATE, statement) \
	FORM(narrow_class | operation | BPF_X, 32, SOURCE, statement)  \
	FORM(narrow_class | operation | BPF_K, 32, IMMEDIATE, statement)

#define ARITHMETIC(operation, expression) \
	FORMS(BPF_ALU64, BPF_ALU, operation, DESTINATION = (__typeof__(right))(expression))

#define JUMP(distance)                              \
	do {                                        \
		if ((distance) < 0 && *interrupted) \
			return RUN_INTERRUPTED;     \
		instruction += (distance);          \
	} while (0)

#define BRANCH(operation, condition) \
	FORMS(BPF_JMP, BPF_JMP32, operation, if (condition) JUMP(instruction->off))

/* Sets `place`, or leaves the switch having failed. */
#define REACH(base, type, limit, complain)                                                      \
	uint64_t address = (base) + instruction->off, region = address_region(address);         \
	if (__builtin_expect(region >= region_count || address_offset(address) + sizeof(type) > \
							       regions[region].limit,           \
			     0)) {                                                              \
		complain(interpreter, address, sizeof(type));                                   \
		break;                                                                          \
	}                                                                                       \
	uint8_t *place = regions[region].bytes + address_offset(address)

#define STORE(opcode, type, operand)                                  \
	case opcode: {                                                \
		REACH(DESTINATION, type, writable, machine_writable); \
		type value = (type)(operand);                         \
		memcpy(place, &value, sizeof(value));                 \
		continue;                                             \
	}

#define MEMORY(size, type)                                       \
	STORE(BPF_STX | BPF_MEM | size, type, SOURCE)            \
	STORE(BPF_ST | BPF_MEM | size, type, IMMEDIATE)          \
	case BPF_LDX | BPF_MEM | size: {                         \
		REACH(SOURCE, type, readable, machine_readable); \
		type value;                                      \
		memcpy(&value, place, sizeof(value));            \
		DESTINATION = value;                             \
		continue;                                        \
	}

enum run_outcome machine_execute(struct interpreter *interpreter, const struct bpf_insn *code,
				 size_t *last)
{
	static const volatile sig_atomic_t never;
	const volatile sig_atomic_t *interrupted =
		interpreter->host->interrupted ? interpreter->host->interrupted : &never;
	const struct region *regions = interpreter->regions;
	const uint64_t region_count = interpreter->region_count;
	uint64_t registers[MAX_BPF_REG] = {
		[BPF_REG_1] = region_address(REGION_EVENT, 0),
		[BPF_REG_10] = region_address(REGION_STACK, MACHINE_STACK_SIZE),
	};

	/* A case that cannot have failed continues; the others break. */
	for (const struct bpf_insn *instruction = code;; instruction++) {
		switch (instruction->code) {
			/* NOLINTBEGIN(misc-redundant-expression): several fields are 0 */
			ARITHMETIC(BPF_MOV, right)
			ARITHMETIC(BPF_ADD, left + right)
			ARITHMETIC(BPF_SUB, left - right)
			ARITHMETIC(BPF_MUL, left * right)
			ARITHMETIC(BPF_DIV, right ? left / right : 0)
			ARITHMETIC(BPF_MOD, right ? left % right : left)
			ARITHMETIC(BPF_AND, left & right)
			ARITHMETIC(BPF_OR, left | right)
			ARITHMETIC(BPF_XOR, left ^ right)
			ARITHMETIC(BPF_LSH, left << (right & shift_mask))
			ARITHMETIC(BPF_RSH, left >> (right & shift_mask))
			ARITHMETIC(BPF_ARSH, (signed_type)left >> (right & shift_mask))
			BRANCH(BPF_JEQ, left == right)
			BRANCH(BPF_JNE, left != right)
			BRANCH(BPF_JSET, left & right)
			BRANCH(BPF_JGT, left > right)
			BRANCH(BPF_JGE, left >= right)
			BRANCH(BPF_JLT, left < right)
			BRANCH(BPF_JLE, left <= right)
			BRANCH(BPF_JSGT, (signed_type)left > (signed_type)right)
			BRANCH(BPF_JSGE, (signed_type)left >= (signed_type)right)
			BRANCH(BPF_JSLT, (signed_type)left < (signed_type)right)
			BRANCH(BPF_JSLE, (signed_type)left <= (signed_type)right)
			MEMORY(BPF_B, uint8_t)
			MEMORY(BPF_H, uint16_t)
			MEMORY(BPF_W, uint32_t)
			MEMORY(BPF_DW, uint64_t)
		case BPF_ALU64 | BPF_NEG:
			DESTINATION = -DESTINATION;
			continue;
		case BPF_ALU | BPF_NEG:
			DESTINATION = (uint32_t)-DESTINATION;
			continue;
		case BPF_LD | BPF_IMM | BPF_DW:
			DESTINATION = (uint32_t)instruction[0].imm | (uint64_t)instruction[1].imm
									     << 32;
			instruction++;
			continue;
			/* NOLINTEND(misc-redundant-expression) */
		case BPF_JMP | BPF_JA:
			JUMP(instruction->off);
			continue;
		case BPF_JMP32 | BPF_JA:
			JUMP(instruction->imm);
			continue;
		case BPF_ALU | BPF_END | BPF_TO_LE:
		case BPF_ALU | BPF_END | BPF_TO_BE:
			DESTINATION = convert_byte_order(interpreter, DESTINATION, instruction->imm,
							 BPF_SRC(instruction->code) == BPF_TO_BE);
			break;
		case BPF_STX | BPF_ATOMIC | BPF_W:
		case BPF_STX | BPF_ATOMIC | BPF_DW:
			execute_atomic(interpreter, instruction, registers);
			break;
		case BPF_JMP | BPF_CALL:
			registers[0] = call(interpreter, (uint32_t)instruction->imm, registers + 1);
			break;
		case BPF_JMP | BPF_EXIT:
			return RUN_FINISHED;
		default:
			machine_fail(interpreter, "an unknown opcode 0x%02x", instruction->code);
		}
		if (interpreter->failed) {
			*last = (size_t)(instruction - code);
			return RUN_INVALID;
		}
	}
}
