/* assembly.c - functions in embedded BPF assembly.
 * Its registers and variables all become virtual registers, and a string is the address of its
 * first character.  Any of them may hold a pointer. */
#include "translator/foreign/assembly.h"

#include "translator/lower/assembly.h"
#include "translator/lower/calls.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/messages.h"
#include "translator/lower/strings.h"
#include "translator/lower/text.h"

enum {
	OWN_STACK_SIZE = 512
};

struct assembling {
	struct lowering *lowering;
	struct ir *ir;
	struct operand registers[MAX_BPF_REG], result;
	struct table variables;
	struct ir_block **labels, *finish;
};

static struct operand new_variable(struct ir *ir, struct operand initial)
{
	struct operand variable = ir_pointer(ir);
	ir_move(ir, variable, initial);
	return variable;
}

static void declare(struct assembling *assembling, const char *name, struct operand initial)
{
	struct arena *arena = assembling->ir->arena;
	void **place = table_insert_name(arena, &assembling->variables, name);
	if (*place)
		return;
	struct operand variable = new_variable(assembling->ir, initial);
	*place = arena_copy(arena, &variable, sizeof(variable));
}

static void declare_operand(struct assembling *assembling, const struct assembly_operand *operand)
{
	struct ir *ir = assembling->ir;
	if (operand->kind == ASSEMBLY_VARIABLE)
		declare(assembling, operand->text, ZERO);
	if (operand->kind != ASSEMBLY_REGISTER || operand->number != BPF_REG_10 ||
	    assembling->registers[BPF_REG_10].kind)
		return;
	ir->needs_scratch = true;
	assembling->registers[BPF_REG_10] =
		new_variable(ir, displaced(ir_allocate(ir, OWN_STACK_SIZE), OWN_STACK_SIZE));
}

/* FALLBACK stands for an unused operand. */
static struct operand operand_of(struct assembling *assembling,
				 const struct assembly_operand *operand, int64_t fallback)
{
	switch (operand->kind) {
	case ASSEMBLY_REGISTER:
		return assembling->registers[operand->number];
	case ASSEMBLY_VARIABLE:
		return *(struct operand *)table_find_name(&assembling->variables, operand->text);
	case ASSEMBLY_RESULT:
		return assembling->result;
	case ASSEMBLY_CONTEXT:
		return assembling->lowering->context;
	case ASSEMBLY_NUMBER:
		return number_operand(operand->number);
	case ASSEMBLY_STRING:
		return text_address(assembling->lowering, literal_text(operand->text));
	default:
		return number_operand(fallback);
	}
}

static void assign(struct assembling *assembling, const struct assembly_statement *statement,
		   struct operand value)
{
	struct operand target = operand_of(assembling, &statement->destination, 0);
	if (target.kind == OPERAND_REGISTER && statement->destination.kind != ASSEMBLY_CONTEXT)
		ir_move(assembling->ir, target, value);
}

static struct operand reorder_bytes(struct ir *ir, struct operand value, int64_t bits, bool swaps)
{
	struct operand result = ZERO;
	for (int64_t bit = 0; bit < bits; bit += 8) {
		struct operand byte = ir_with(ir, BPF_AND, ir_with(ir, BPF_RSH, value, bit), 0xff);
		result = ir_arithmetic(ir, BPF_OR, result,
				       ir_with(ir, BPF_LSH, byte, swaps ? bits - 8 - bit : bit));
	}
	return result;
}

static struct operand calculate(struct ir *ir, const struct assembly_statement *statement,
				struct operand first, struct operand second)
{
	uint8_t code = BPF_OP(statement->opcode);
	bool narrow = BPF_CLASS(statement->opcode) == BPF_ALU;
	if (code == BPF_END)
		return reorder_bytes(ir, first, statement->immediate,
				     BPF_SRC(statement->opcode) == BPF_TO_BE);
	if (code == BPF_MOV)
		return narrow ? ir_with(ir, BPF_AND, second, UINT32_MAX) : second;
	struct operand result = ir_pointer(ir);
	bool negates = code == BPF_NEG;
	ir_add(ir, (struct ir_instruction){
			   IR_ARITHMETIC, negates ? BPF_SUB : code, .narrow = narrow,
			   .is_pure = true, .result = result.index,
			   .operands = { negates ? ZERO : first, negates ? first : second } });
	return result;
}

static void lower_jump(struct assembling *assembling, const struct assembly_statement *statement,
		       struct operand first, struct operand second)
{
	struct ir *ir = assembling->ir;
	const struct operand *registers = assembling->registers;
	uint8_t code = BPF_OP(statement->opcode);
	if (code == BPF_CALL)
		ir_move(ir, registers[0],
			IR_HELPER(ir, (int32_t)statement->immediate, registers[1], registers[2],
				  registers[3], registers[4], registers[5]));
	else if (code == BPF_JA)
		ir_jump(ir, assembling->labels[statement->label]);
	else if (BPF_CLASS(statement->opcode) == BPF_JMP32)
		ir_jump_if_narrow(ir, code, first, second, assembling->labels[statement->label]);
	else
		ir_jump_if(ir, code, first, second, assembling->labels[statement->label]);
}

static void lower_instruction(struct assembling *assembling,
			      const struct assembly_statement *statement)
{
	static const unsigned sizes[] = { 4, 2, 1, 8 };
	struct ir *ir = assembling->ir;
	struct operand first = operand_of(assembling, &statement->destination, 0);
	struct operand second = operand_of(assembling, &statement->source, statement->immediate);
	unsigned size = sizes[BPF_SIZE(statement->opcode) >> 3];
	switch (BPF_CLASS(statement->opcode)) {
	case BPF_LD:
		assign(assembling, statement, second);
		break;
	case BPF_LDX:
		assign(assembling, statement,
		       ir_load(ir, size, displaced(second, statement->offset)));
		break;
	case BPF_ST:
	case BPF_STX:
		ir_store(ir, size, displaced(first, statement->offset), second);
		break;
	case BPF_ALU:
	case BPF_ALU64:
		assign(assembling, statement, calculate(ir, statement, first, second));
		break;
	default:
		lower_jump(assembling, statement, first, second);
	}
}

static void copy_pointed(struct lowering *lowering, struct text into, struct operand address)
{
	copy_text(lowering, into, literal_text(""));
	IR_HELPER(lowering->ir, BPF_FUNC_probe_read_kernel_str, into.address,
		  number_operand(into.longest + 1), address);
}

static struct text text_of(struct assembling *assembling, const struct assembly_operand *operand)
{
	struct lowering *lowering = assembling->lowering;
	if (operand->kind == ASSEMBLY_STRING)
		return literal_text(operand->text);
	struct text text = new_text(lowering, lowering->plan->text_size - 1);
	copy_pointed(lowering, text, operand_of(assembling, operand, 0));
	return text;
}

/* An expression for what OPERAND holds now. */
static struct expression *as_expression(struct assembling *assembling, struct builder builder,
					const struct assembly_operand *operand, bool is_text)
{
	struct variable *local = ARENA_NEW(builder.arena, struct variable);
	struct value value = { 0 };
	if (is_text)
		value.text = text_of(assembling, operand);
	else
		value.number = operand_of(assembling, operand, 0);
	local->type = is_text ? TYPE_STRING : TYPE_LONG;
	local->plan = ARENA_NEW(builder.arena, struct variable_plan);
	local->plan->value.longest = value.text.longest;
	bind_local(assembling->lowering, local, value);
	return build_variable(builder, local);
}

static void lower_printing(struct assembling *assembling,
			   const struct assembly_statement *statement)
{
	struct builder builder = { assembling->ir->arena, statement->location };
	bool to_string = statement->destination.kind != ASSEMBLY_UNUSED;
	struct expression *print = build_expression(builder, EXPRESSION_PRINT,
						    to_string ? TYPE_STRING : TYPE_VOID, NULL);
	print->print.to_string = to_string;
	print->text = statement->arguments.items[0].text;
	const struct assembly_operand *argument = statement->arguments.items + 1;
	FORMAT_EACH (piece, print->text) {
		for (unsigned count = format_argument_count(piece); count--;)
			VECTOR_PUSH(builder.arena, print->operands,
				    as_expression(assembling, builder, argument++,
						  !count && piece->conversion == 's'));
	}
	if (to_string)
		assign(assembling, statement, lower_text(assembling->lowering, print).address);
	else
		lower_print(assembling->lowering, print);
}

static void lower_helper_call(struct assembling *assembling,
			      const struct assembly_statement *statement)
{
	struct ir_instruction call = { .helper = (int32_t)statement->immediate };
	for (size_t index = 0; index < statement->arguments.count && index < IR_OPERANDS; index++)
		call.operands[index] =
			operand_of(assembling, &statement->arguments.items[index], 0);
	assign(assembling, statement, ir_call(assembling->ir, call));
}

static void lower_one(struct assembling *assembling, const struct assembly_statement *statement)
{
	struct lowering *lowering = assembling->lowering;
	struct ir *ir = assembling->ir;
	ir->location = statement->location;
	switch (statement->kind) {
	case ASSEMBLY_INSTRUCTION:
		lower_instruction(assembling, statement);
		break;
	case ASSEMBLY_LABEL:
		ir_start(ir, assembling->labels[statement->label]);
		break;
	case ASSEMBLY_ALLOCATE: {
		struct operand space = ir_allocate(ir, (uint64_t)statement->immediate);
		clear_memory(lowering, space, round_up((uint64_t)statement->immediate, 8));
		assign(assembling, statement, space);
		break;
	}
	case ASSEMBLY_CALL_HELPER:
		lower_helper_call(assembling, statement);
		break;
	case ASSEMBLY_PRINT:
		lower_printing(assembling, statement);
		break;
	case ASSEMBLY_EXIT:
		lower_exit(lowering);
		break;
	case ASSEMBLY_JUMP_TO_CATCH:
	case ASSEMBLY_REGISTER_ERROR:
		raise_text(lowering, statement->location, text_of(assembling, &statement->source));
		break;
	case ASSEMBLY_TERMINATE:
		ir_jump(ir, lowering->abandon);
		break;
	}
}

struct value lower_assembly(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	const struct assembly *assembly = (const struct assembly *)call->intrinsic;
	struct value result = { 0 };
	if (call->type == TYPE_STRING)
		result.text = new_text(lowering, lowering->plan->text_size - 1);
	const struct value *arguments = lower_operands(lowering, call);
	struct assembling assembling = {
		lowering,
		ir,
		.result = new_variable(
			ir, result.text.size ? text_address(lowering, literal_text("")) : ZERO),
		.labels = arena_array(ir->arena, assembly->label_count, sizeof(struct ir_block *)),
		.finish = ir_new_block(ir),
	};
	for (size_t index = 0; index < assembly->label_count; index++)
		assembling.labels[index] = ir_new_block(ir);
	for (size_t index = 0; index < BPF_REG_10; index++)
		assembling.registers[index] = new_variable(ir, ZERO);
	for (size_t index = 0; index < assembly->parameters.count; index++) {
		struct value argument = arguments[index];
		if (argument.text.size) {
			struct text own = new_text(lowering, argument.text.longest);
			copy_text(lowering, own, argument.text);
			argument.number = own.address;
		}
		declare(&assembling, assembly->parameters.items[index]->name, argument.number);
	}
	VECTOR_EACH (statement, assembly->statements) {
		declare_operand(&assembling, &statement->destination);
		declare_operand(&assembling, &statement->source);
		VECTOR_EACH (argument, statement->arguments)
			declare_operand(&assembling, argument);
	}

	VECTOR_EACH (statement, assembly->statements)
		lower_one(&assembling, statement);
	ir_start(ir, assembling.finish);
	if (result.text.size)
		copy_pointed(lowering, result.text, assembling.result);
	else
		result.number = ir_copy(ir, assembling.result);
	return result;
}
