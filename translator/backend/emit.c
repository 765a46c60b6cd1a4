/* emit.c - from allocated IR to BPF instructions, using none that 6.1 lacks.
 *
 * A function's stack, from the top:  [words for helpers] [the frame, unless scratch] [spills] */
#include "translator/backend/assembler.h"

#include <assert.h>

enum {
	FRAME_REGISTER = BPF_REG_9,
	LABEL_SPACING = 1024, /* islands can only go before a label */
	LONGEST_REARRANGED = 1000,
};

struct emitter {
	struct assembler assembler;
	const struct ir *ir;
	const struct ir_function *function;
	const struct location *location;
	int frame_start, spill_start; /* as offsets from the top of the stack */
};

static void put(struct emitter *emitter, unsigned code, int destination, int source, int offset,
		int64_t immediate)
{
	VECTOR_PUSH(emitter->assembler.arena, emitter->assembler.items,
		    (struct assembled){ .instruction = { code, destination, source, (int16_t)offset,
							 (int32_t)immediate },
					.location = emitter->location });
}

static struct assembled *latest(struct emitter *emitter)
{
	return &VECTOR_LAST(emitter->assembler.items);
}

static void put_label(struct emitter *emitter, uint32_t label)
{
	put(emitter, 0, 0, 0, 0, 0);
	latest(emitter)->label = label;
}

static void put_wide(struct emitter *emitter, int destination, int kind, int64_t low, int64_t high)
{
	put(emitter, BPF_LD | BPF_IMM | BPF_DW, destination, kind, 0, low);
	put(emitter, 0, 0, 0, 0, high);
}

static void put_move(struct emitter *emitter, int destination, int source)
{
	if (destination != source)
		put(emitter, BPF_ALU64 | BPF_MOV | BPF_X, destination, source, 0, 0);
}

static void put_addition(struct emitter *emitter, int destination, int64_t number)
{
	if (number)
		put(emitter, BPF_ALU64 | BPF_ADD, destination, 0, 0, number);
}

static int spill_offset(const struct emitter *emitter, int home)
{
	return emitter->spill_start + 8 * home;
}

static struct operand settled(const struct emitter *emitter, struct operand operand)
{
	if (operand.kind == OPERAND_AREA_SIZE)
		return number_operand((int64_t)emitter->ir->areas.items[operand.index].size);
	return operand;
}

static bool is_immediate(struct operand operand)
{
	return operand.kind == OPERAND_NUMBER && operand.number == (int32_t)operand.number;
}

/* Returns a register that, with *OFFSET added, is OPERAND.  That is SPARE, if one must be loaded.
 */
static int base_of(struct emitter *emitter, struct operand operand, int spare, int64_t *offset)
{
	*offset = operand.number;
	switch (operand.kind) {
	case OPERAND_REGISTER: {
		int home = emitter->function->homes[operand.index];
		if (home > 0)
			return home;
		put(emitter, BPF_LDX | BPF_MEM | BPF_DW, spare, BPF_REG_10,
		    spill_offset(emitter, home), 0);
		return spare;
	}
	case OPERAND_FRAME:
		*offset += (int64_t)emitter->ir->areas.items[operand.index].offset;
		if (emitter->ir->needs_scratch)
			return FRAME_REGISTER;
		*offset += emitter->frame_start;
		return BPF_REG_10;
	case OPERAND_STACK:
		return BPF_REG_10;
	case OPERAND_VALUE:
		put_wide(emitter, spare, BPF_PSEUDO_MAP_IDX_VALUE, operand.index, operand.number);
		break;
	case OPERAND_MAP:
		put_wide(emitter, spare, BPF_PSEUDO_MAP_IDX, operand.index, 0);
		break;
	case OPERAND_FUNCTION:
		put_wide(emitter, spare, BPF_PSEUDO_FUNC, 0, 0);
		latest(emitter)[-1].refers = true;
		latest(emitter)[-1].reference.function = operand.index;
		break;
	default:
		operand = settled(emitter, operand);
		if (is_immediate(operand))
			put(emitter, BPF_ALU64 | BPF_MOV | BPF_K, spare, 0, 0, operand.number);
		else
			put_wide(emitter, spare, 0, operand.number, operand.number >> 32);
	}
	*offset = 0;
	return spare;
}

static void load_into(struct emitter *emitter, int destination, struct operand operand)
{
	int64_t offset;
	put_move(emitter, destination, base_of(emitter, operand, destination, &offset));
	put_addition(emitter, destination, offset);
}

/* Returns a register that holds OPERAND, and must not be changed unless it is SPARE. */
static int in_register(struct emitter *emitter, struct operand operand, int spare)
{
	int64_t offset;
	int base = base_of(emitter, operand, spare, &offset);
	if (!offset)
		return base;
	put_move(emitter, spare, base);
	put_addition(emitter, spare, offset);
	return spare;
}

/* Like base_of(), with an offset that fits an instruction.  It may use r1. */
static int address_of(struct emitter *emitter, struct operand operand, int *offset)
{
	int64_t distance;
	int base = base_of(emitter, operand, BPF_REG_1, &distance);
	*offset = 0;
	if (distance == (int16_t)distance) {
		*offset = (int)distance;
		return base;
	}
	put_move(emitter, BPF_REG_1, base);
	put_addition(emitter, BPF_REG_1, distance);
	return BPF_REG_1;
}

/* The register to work out INSTRUCTION's result in. */
static int working_register(const struct emitter *emitter, const struct ir_instruction *instruction)
{
	int home = instruction->result ? emitter->function->homes[instruction->result] : 0;
	return home > 0 ? home : BPF_REG_0;
}

static void keep_result(struct emitter *emitter, const struct ir_instruction *instruction,
			int source)
{
	if (!instruction->result)
		return;
	int home = emitter->function->homes[instruction->result];
	if (home > 0)
		put_move(emitter, home, source);
	else
		put(emitter, BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, source,
		    spill_offset(emitter, home), 0);
}

/* An arithmetic or jump instruction on DESTINATION and OPERAND.  It may use r2. */
static void put_binary(struct emitter *emitter, unsigned code, int destination,
		       struct operand operand)
{
	operand = settled(emitter, operand);
	if (is_immediate(operand))
		put(emitter, code | BPF_K, destination, 0, 0, operand.number);
	else
		put(emitter, code | BPF_X, destination, in_register(emitter, operand, BPF_REG_2), 0,
		    0);
}

static bool is_at_home(const struct emitter *emitter, struct operand operand, int home)
{
	return operand.kind == OPERAND_REGISTER && emitter->function->homes[operand.index] == home;
}

static bool commutes(unsigned operation)
{
	return operation == BPF_OR || operation == BPF_AND || operation == BPF_XOR ||
	       operation == BPF_MUL || operation == BPF_ADD;
}

static void emit_arithmetic(struct emitter *emitter, const struct ir_instruction *instruction)
{
	int working = working_register(emitter, instruction);
	const struct operand *operands = instruction->operands;
	bool swaps = commutes(instruction->code) && is_at_home(emitter, operands[1], working);
	struct operand right = operands[!swaps];
	if (is_at_home(emitter, right, working))
		working = BPF_REG_0;
	load_into(emitter, working, operands[swaps]);

	/* The verifier refuses these two even where they cannot be reached. */
	unsigned code = instruction->code | (instruction->narrow ? BPF_ALU : BPF_ALU64);
	unsigned operation = instruction->code;
	bool shifts = operation == BPF_LSH || operation == BPF_RSH || operation == BPF_ARSH;
	if (shifts && right.kind == OPERAND_NUMBER)
		right.number &= instruction->narrow ? 31 : 63;
	if ((operation == BPF_DIV || operation == BPF_MOD) && is_number(right, 0))
		put(emitter, code | BPF_X, working, in_register(emitter, right, BPF_REG_2), 0, 0);
	else
		put_binary(emitter, code, working, right);
	keep_result(emitter, instruction, working);
}

static void put_bound(struct emitter *emitter, int bounded, uint32_t most)
{
	if (most & (most + 1)) {
		put(emitter, BPF_JMP | BPF_JLE | BPF_K, bounded, 0, 1, most);
		put(emitter, BPF_ALU64 | BPF_MOV | BPF_K, bounded, 0, 0, most);
	} else {
		put(emitter, BPF_ALU64 | BPF_AND | BPF_K, bounded, 0, 0, most);
	}
}

static void emit_index(struct emitter *emitter, const struct ir_instruction *instruction)
{
	load_into(emitter, BPF_REG_1, instruction->operands[1]);
	put_bound(emitter, BPF_REG_1, instruction->most);
	if (!is_number(instruction->operands[2], 1))
		put_binary(emitter, BPF_ALU64 | BPF_MUL, BPF_REG_1, instruction->operands[2]);
	int working = working_register(emitter, instruction);
	load_into(emitter, working, instruction->operands[0]);
	put(emitter, BPF_ALU64 | BPF_ADD | BPF_X, working, BPF_REG_1, 0, 0);
	keep_result(emitter, instruction, working);
}

static unsigned size_code(unsigned size)
{
	return size == 1 ? BPF_B : size == 2 ? BPF_H : size == 4 ? BPF_W : BPF_DW;
}

static void emit_access(struct emitter *emitter, const struct ir_instruction *instruction)
{
	int offset, base = address_of(emitter, instruction->operands[0], &offset);
	unsigned memory = BPF_MEM | size_code(instruction->size);
	struct operand value = settled(emitter, instruction->operands[1]);
	if (instruction->operation == IR_LOAD) {
		int working = working_register(emitter, instruction);
		put(emitter, BPF_LDX | memory, working, base, offset, 0);
		keep_result(emitter, instruction, working);
	} else if (instruction->operation == IR_STORE) {
		/* Of a negative immediate on the stack, 6.1's verifier remembers only 32 bits. */
		if (is_immediate(value) && (value.number >= 0 || base != BPF_REG_10))
			put(emitter, BPF_ST | memory, base, 0, offset, value.number);
		else
			put(emitter, BPF_STX | memory, base, in_register(emitter, value, BPF_REG_2),
			    offset, 0);
	} else {
		bool exchanges = instruction->code == BPF_CMPXCHG;
		load_into(emitter, BPF_REG_2, value);
		if (exchanges)
			load_into(emitter, BPF_REG_0, instruction->operands[2]);
		put(emitter, BPF_STX | BPF_ATOMIC | BPF_DW, base, BPF_REG_2, offset,
		    instruction->result || exchanges ? instruction->code : BPF_ADD);
		keep_result(emitter, instruction, exchanges ? BPF_REG_0 : BPF_REG_2);
	}
}

static void emit_call(struct emitter *emitter, const struct ir_instruction *call)
{
	for (int position = 1; position <= IR_OPERANDS; position++) {
		struct operand argument = call->operands[position - 1];
		if (argument.kind == OPERAND_REGISTER && position == call->bounded) {
			load_into(emitter, position,
				  indexed_operand(argument.kind, argument.index));
			put_bound(emitter, position, call->most);
			put_addition(emitter, position, argument.number);
		} else if (argument.kind) {
			load_into(emitter, position, argument);
		}
	}
	put(emitter, BPF_JMP | BPF_CALL, 0, call->routine ? BPF_PSEUDO_CALL : 0, 0, call->helper);
	latest(emitter)->refers = call->routine;
	latest(emitter)->reference.routine = call->routine;
	keep_result(emitter, call, BPF_REG_0);
}

static void emit_instruction(struct emitter *emitter, const struct ir_instruction *instruction)
{
	emitter->location = instruction->location;
	switch (instruction->operation) {
	case IR_MOVE:
		keep_result(emitter, instruction,
			    in_register(emitter, instruction->operands[0],
					working_register(emitter, instruction)));
		break;
	case IR_ARITHMETIC:
		emit_arithmetic(emitter, instruction);
		break;
	case IR_INDEX:
		emit_index(emitter, instruction);
		break;
	case IR_LOAD:
	case IR_STORE:
	case IR_ATOMIC:
		emit_access(emitter, instruction);
		break;
	case IR_CALL:
		emit_call(emitter, instruction);
		break;
	case IR_PARAMETER:
		keep_result(emitter, instruction, (int)instruction->operands[0].number);
		break;
	case IR_SET_FRAME:
		load_into(emitter, FRAME_REGISTER, instruction->operands[0]);
		break;
	}
}

/* Returns 0 for a condition that has no opposite. */
static unsigned opposite(unsigned code)
{
	static const uint8_t pairs[] = { BPF_JEQ, BPF_JNE,  BPF_JGT,  BPF_JLE,  BPF_JGE,
					 BPF_JLT, BPF_JSGT, BPF_JSLE, BPF_JSGE, BPF_JSLT };
	for (size_t index = 0; index < ARRAY_LENGTH(pairs); index++)
		if (pairs[index] == code)
			return pairs[index ^ 1];
	return 0;
}

static void emit_ending(struct emitter *emitter, const struct ir_block *block,
			const struct ir_block *next)
{
	const struct ir_instruction *last = &block->last;
	const struct ir_block *onward = block->successors[0];
	emitter->location = last->location;
	if (block->ending == IR_EXIT) {
		load_into(emitter, BPF_REG_0, last->operands[0]);
		put(emitter, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
		return;
	}
	assert(block->ending == IR_JUMP || block->ending == IR_BRANCH);
	if (block->ending == IR_BRANCH) {
		bool inverts = block->successors[0] == next && opposite(last->code);
		put_binary(emitter,
			   (inverts ? opposite(last->code) : last->code) |
				   (last->narrow ? BPF_JMP32 : BPF_JMP),
			   in_register(emitter, last->operands[0], BPF_REG_1), last->operands[1]);
		latest(emitter)->target = block->successors[inverts]->number + 1;
		onward = block->successors[!inverts];
	}
	if (onward != next) {
		put(emitter, BPF_JMP | BPF_JA, 0, 0, 0, 0);
		latest(emitter)->target = onward->number + 1;
	}
}

static void lay_out_stack(struct emitter *emitter)
{
	int words = 0;
	VECTOR_EACH (block, emitter->function->blocks)
		EACH_INSTRUCTION (instruction, *block)
			for (size_t index = 0; index < IR_OPERANDS; index++)
				if (instruction->operands[index].kind == OPERAND_STACK &&
				    instruction->operands[index].number < words)
					words = (int)instruction->operands[index].number;
	emitter->frame_start =
		words - (int)(emitter->ir->needs_scratch ? 0 : emitter->ir->frame_size);
	emitter->spill_start = emitter->frame_start;
}

/* Rare paths go to the end, unless that is far. */
static struct block_list arrange(struct arena *arena, struct block_list blocks)
{
	struct block_list arranged = { 0 };
	for (int cold = 0; cold < 2; cold++)
		VECTOR_EACH (block, blocks)
			if (((*block)->is_cold && blocks.count < LONGEST_REARRANGED) == cold)
				VECTOR_PUSH(arena, arranged, *block);
	return arranged;
}

static void emit_function(struct emitter *emitter)
{
	struct block_list blocks = arrange(emitter->ir->arena, emitter->function->blocks);
	lay_out_stack(emitter);
	emitter->assembler.labels = blocks.count;
	for (size_t index = 0; index < blocks.count; index++) {
		const struct ir_block *block = blocks.items[index];
		put_label(emitter, block->number + 1);
		for (size_t done = 0; done < block->instructions.count; done++) {
			if (done % LABEL_SPACING == LABEL_SPACING - 1)
				put_label(emitter, ++emitter->assembler.labels);
			emit_instruction(emitter, &block->instructions.items[done]);
		}
		emit_ending(emitter, block,
			    index + 1 < blocks.count ? blocks.items[index + 1] : NULL);
	}
}

/* Emits the functions that are still referred to, and numbers those references as PROGRAM does. */
struct reference_list emit_program(struct ir *ir, struct arena *arena,
				   struct module_program *program)
{
	struct emitter emitter = { .assembler.arena = ir->arena, .ir = ir };
	emitter.assembler.has_long_jumps = program->type == BPF_PROG_TYPE_UNSPEC;
	struct reference_list references = { 0 };
	uint32_t *numbers = arena_array(ir->arena, ir->functions.count, sizeof(*numbers));
	VECTOR(uint32_t) order = { 0 };
	VECTOR_PUSH(ir->arena, order, 0);
	for (size_t emitted = 0, resolved = 0; emitted < order.count; emitted++) {
		emitter.function = ir->functions.items[order.items[emitted]];
		VECTOR_PUSH(
			arena, program->functions,
			(struct module_function){ emitter.function->name, program->code.count,
						  emitted ? PROTOTYPE_STATIC : PROTOTYPE_MAIN });
		emit_function(&emitter);
		ir->is_too_tangled |= !assemble(&emitter.assembler, arena, program, &references);
		for (; resolved < references.count; resolved++) {
			struct code_reference *reference = &references.items[resolved];
			if (reference->routine)
				continue;
			if (!numbers[reference->function]) {
				numbers[reference->function] = order.count;
				VECTOR_PUSH(ir->arena, order, reference->function);
			}
			reference->function = numbers[reference->function];
		}
	}
	return references;
}
