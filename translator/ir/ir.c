/* ir.c - building the IR, with constants folded on the way. */
#include "translator/ir/ir.h"

struct ir *ir_create(struct arena *arena)
{
	struct ir *ir = ARENA_NEW(arena, struct ir);
	ir->arena = arena;
	ir_register(ir); /* 0 stands for none */
	while (ir->areas.count < FIRST_FREE_AREA)
		ir_new_area(ir);
	ir->area = AREA_HANDLER;
	return ir;
}

struct operand ir_begin_function(struct ir *ir, const char *name)
{
	ir->function = ARENA_NEW(ir->arena, struct ir_function);
	ir->function->name = name;
	VECTOR_PUSH(ir->arena, ir->functions, ir->function);
	struct ir_block *entry = ir_new_block(ir);
	entry->is_reached = true;
	ir->block = NULL;
	ir_start(ir, entry);
	return indexed_operand(OPERAND_FUNCTION, ir->functions.count - 1);
}

struct ir_block *ir_new_block(struct ir *ir)
{
	return ARENA_NEW(ir->arena, struct ir_block);
}

struct ir_block *ir_new_cold_block(struct ir *ir)
{
	struct ir_block *block = ir_new_block(ir);
	block->is_cold = true;
	return block;
}

uint32_t ir_state_of(struct ir *ir, struct ir_block *block)
{
	if (!block->state)
		block->state = ++ir->states;
	return block->state;
}

void ir_start(struct ir *ir, struct ir_block *block)
{
	ir_jump(ir, block);
	if (!block->is_reached || (++ir->size > LARGEST_IR && !ir->is_accepted))
		return;
	VECTOR_PUSH(ir->arena, ir->function->blocks, block);
	ir->block = block;
}

void ir_end(struct ir *ir, enum ir_ending ending, struct operand a, struct ir_block *first,
	    struct ir_block *second)
{
	struct ir_block *block = ir->block;
	if (!block)
		return;
	block->ending = ending;
	block->last.operands[0] = a;
	block->last.location = ir->location;
	block->successors[0] = first;
	block->successors[1] = second;
	for (size_t index = 0; index < 2 && block->successors[index]; index++)
		block->successors[index]->is_reached = true;
	ir->block = NULL;
}

void ir_jump(struct ir *ir, struct ir_block *target)
{
	ir_end(ir, IR_JUMP, NO_OPERAND, target, NULL);
}

void ir_branch(struct ir *ir, uint8_t code, struct operand a, struct operand b,
	       struct ir_block *if_true, struct ir_block *if_false)
{
	bool holds;
	if (ir_fold_condition(code, a, b, &holds)) {
		ir_jump(ir, holds ? if_true : if_false);
	} else if (ir->block) {
		ir->block->last.code = code;
		ir->block->last.operands[1] = b;
		ir_end(ir, IR_BRANCH, a, if_true, if_false);
	}
}

void ir_jump_if(struct ir *ir, uint8_t code, struct operand a, struct operand b,
		struct ir_block *target)
{
	bool holds;
	if (!ir->block || (ir_fold_condition(code, a, b, &holds) && !holds))
		return;
	struct ir_block *next = ir_new_block(ir);
	next->is_cold = ir->block->is_cold;
	ir_branch(ir, code, a, b, target, next);
	ir_start(ir, next);
}

void ir_jump_if_narrow(struct ir *ir, uint8_t code, struct operand a, struct operand b,
		       struct ir_block *target)
{
	if (ir->block)
		ir->block->last.narrow = true;
	ir_jump_if(ir, code, a.kind == OPERAND_NUMBER ? ir_copy(ir, a) : a, b, target);
}

void ir_switch(struct ir *ir, struct operand value, const struct ir_case *cases, size_t count,
	       struct ir_block *otherwise)
{
	if (count <= 1) {
		if (count && otherwise)
			ir_branch(ir, BPF_JEQ, value, number_operand(cases->value), cases->target,
				  otherwise);
		else
			ir_jump(ir, count ? cases->target : otherwise);
		return;
	}
	size_t half = count / 2;
	struct ir_block *upper = ir_new_block(ir);
	ir_jump_if(ir, BPF_JSGE, value, number_operand(cases[half].value), upper);
	ir_switch(ir, value, cases, half, otherwise);
	ir_start(ir, upper);
	ir_switch(ir, value, cases + half, count - half, otherwise);
}

struct operand ir_register(struct ir *ir)
{
	VECTOR_PUSH(ir->arena, ir->registers, (struct ir_register){ ir->area, ir->pins });
	return indexed_operand(OPERAND_REGISTER, ir->registers.count - 1);
}

static struct operand pinned(struct ir *ir, struct operand pointer)
{
	ir->registers.items[pointer.index].is_pinned = true;
	return pointer;
}

struct operand ir_pointer(struct ir *ir)
{
	return pinned(ir, ir_register(ir));
}

uint32_t ir_new_area(struct ir *ir)
{
	VECTOR_PUSH(ir->arena, ir->areas, (struct ir_area){ 0 });
	return ir->areas.count - 1;
}

struct operand ir_allocate_in(struct ir *ir, uint32_t area, uint64_t size)
{
	struct ir_area *within = &ir->areas.items[area];
	struct operand address = { OPERAND_FRAME, area, (int64_t)within->top };
	within->top += round_up(size, 8);
	within->size = MAX(within->size, within->top);
	return address;
}

struct operand ir_allocate(struct ir *ir, uint64_t size)
{
	return ir_allocate_in(ir, ir->area, size);
}

void ir_add(struct ir *ir, struct ir_instruction instruction)
{
	instruction.location = ir->location;
	if (!ir->block)
		return;
	VECTOR_PUSH(ir->arena, ir->block->instructions, instruction);
	ir->size++;
}

static struct operand add_with_result(struct ir *ir, struct ir_instruction instruction)
{
	struct operand result = ir_register(ir);
	instruction.result = result.index;
	ir_add(ir, instruction);
	return result;
}

void ir_move(struct ir *ir, struct operand target, struct operand value)
{
	ir_add(ir, (struct ir_instruction){ IR_MOVE, .is_pure = true, .result = target.index,
					    .operands = { value } });
}

struct operand ir_copy(struct ir *ir, struct operand value)
{
	struct operand copy = ir_register(ir);
	ir_move(ir, copy, value);
	return copy;
}

static uint64_t calculate(uint8_t code, uint64_t a, uint64_t b)
{
	switch (code) {
	case BPF_ADD:
		return a + b;
	case BPF_SUB:
		return a - b;
	case BPF_MUL:
		return a * b;
	case BPF_DIV:
		return b ? a / b : 0;
	case BPF_MOD:
		return b ? a % b : a;
	case BPF_AND:
		return a & b;
	case BPF_OR:
		return a | b;
	case BPF_XOR:
		return a ^ b;
	case BPF_LSH:
		return a << (b & 63);
	case BPF_RSH:
		return a >> (b & 63);
	default:
		return (uint64_t)((int64_t)a >> (b & 63));
	}
}

static bool commutes(uint8_t code)
{
	return code == BPF_ADD || code == BPF_MUL || code == BPF_AND || code == BPF_OR ||
	       code == BPF_XOR;
}

bool ir_fold_arithmetic(uint8_t code, struct operand a, struct operand b, struct operand *result)
{
	if (a.kind == OPERAND_NUMBER && b.kind != OPERAND_NUMBER && commutes(code))
		return ir_fold_arithmetic(code, b, a, result);
	if (b.kind != OPERAND_NUMBER)
		return false;
	if (a.kind == OPERAND_NUMBER) {
		*result = number_operand(
			(int64_t)calculate(code, (uint64_t)a.number, (uint64_t)b.number));
		return true;
	}
	bool annuls = b.number == 0 && (code == BPF_MUL || code == BPF_AND);
	*result = annuls ? b : a;
	if (code == BPF_MUL || code == BPF_DIV)
		return annuls || b.number == 1;
	return code == BPF_AND ? annuls || b.number == -1 : b.number == 0 && code != BPF_MOD;
}

bool ir_fold_condition(uint8_t code, struct operand a, struct operand b, bool *holds)
{
	if (a.kind != OPERAND_NUMBER || b.kind != OPERAND_NUMBER)
		return false;
	bool is_signed =
		code == BPF_JSGT || code == BPF_JSGE || code == BPF_JSLT || code == BPF_JSLE;
	bool less = is_signed ? a.number < b.number : (uint64_t)a.number < (uint64_t)b.number;
	bool equal = a.number == b.number;
	if (code == BPF_JSET)
		*holds = a.number & b.number;
	else if (code == BPF_JEQ || code == BPF_JNE)
		*holds = equal == (code == BPF_JEQ);
	else if (code == BPF_JLT || code == BPF_JSLT)
		*holds = less;
	else if (code == BPF_JLE || code == BPF_JSLE)
		*holds = less || equal;
	else
		*holds = !less && (!equal || code == BPF_JGE || code == BPF_JSGE);
	return true;
}

struct operand ir_arithmetic(struct ir *ir, uint8_t code, struct operand a, struct operand b)
{
	struct operand result;
	if (ir_fold_arithmetic(code, a, b, &result))
		return result;
	bool swaps = a.kind == OPERAND_NUMBER && commutes(code);
	return add_with_result(
		ir, (struct ir_instruction){ IR_ARITHMETIC, code, .is_pure = true,
					     .operands = { swaps ? b : a, swaps ? a : b } });
}

struct operand ir_with(struct ir *ir, uint8_t code, struct operand a, int64_t b)
{
	return ir_arithmetic(ir, code, a, number_operand(b));
}

struct operand ir_index(struct ir *ir, struct operand base, struct operand index, uint32_t most,
			struct operand stride)
{
	if (index.kind == OPERAND_NUMBER && stride.kind == OPERAND_NUMBER)
		return displaced(base, ((uint64_t)index.number < most ? index.number : most) *
					       stride.number);
	if (base.kind == OPERAND_FRAME)
		ir->needs_scratch = true;
	return pinned(ir, add_with_result(ir, (struct ir_instruction){
						      IR_INDEX, .is_pure = true, .most = most,
						      .operands = { base, index, stride } }));
}

struct operand ir_load(struct ir *ir, unsigned size, struct operand address)
{
	return add_with_result(ir, (struct ir_instruction){ IR_LOAD, .size = size, .is_pure = true,
							    .operands = { address } });
}

struct operand ir_load_pointer(struct ir *ir, struct operand address)
{
	return pinned(ir, ir_load(ir, 8, address));
}

void ir_store(struct ir *ir, unsigned size, struct operand address, struct operand value)
{
	ir_add(ir,
	       (struct ir_instruction){ IR_STORE, .size = size, .operands = { address, value } });
}

void ir_atomic_add(struct ir *ir, struct operand address, struct operand value)
{
	ir_add(ir, (struct ir_instruction){ IR_ATOMIC, BPF_ADD, .operands = { address, value } });
}

struct operand ir_fetch_add(struct ir *ir, struct operand address, struct operand value)
{
	return add_with_result(ir, (struct ir_instruction){ IR_ATOMIC, BPF_ADD | BPF_FETCH,
							    .operands = { address, value } });
}

struct operand ir_compare_exchange(struct ir *ir, struct operand address, int64_t expected,
				   int64_t value)
{
	return add_with_result(
		ir, (struct ir_instruction){ IR_ATOMIC, BPF_CMPXCHG,
					     .operands = { address, number_operand(value),
							   number_operand(expected) } });
}

struct operand ir_parameter(struct ir *ir, unsigned position)
{
	return pinned(ir, add_with_result(ir, (struct ir_instruction){
						      IR_PARAMETER, .is_pure = true,
						      .operands = { number_operand(position) } }));
}

void ir_set_frame(struct ir *ir, struct operand address)
{
	ir_add(ir, (struct ir_instruction){ IR_SET_FRAME, .operands = { address } });
}

struct operand ir_call(struct ir *ir, struct ir_instruction call)
{
	call.operation = IR_CALL;
	struct operand result = add_with_result(ir, call);
	switch (call.helper) {
	case BPF_FUNC_map_lookup_elem:
	case BPF_FUNC_get_current_task_btf:
	case BPF_FUNC_task_pt_regs:
		return pinned(ir, result);
	default:
		return result;
	}
}
