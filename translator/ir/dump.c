/* dump.c - the IR and the finished instructions as text, for -p3. */
#include "common/module/host_calls.h"
#include "translator/ir/flow.h"

#include <inttypes.h>

static const char *const arithmetic_signs[16] = {
	[BPF_ADD >> 4] = "+",    [BPF_SUB >> 4] = "-",    [BPF_MUL >> 4] = "*",
	[BPF_DIV >> 4] = "/",    [BPF_OR >> 4] = "|",     [BPF_AND >> 4] = "&",
	[BPF_LSH >> 4] = "<<",   [BPF_RSH >> 4] = ">>",   [BPF_NEG >> 4] = "neg",
	[BPF_MOD >> 4] = "%",    [BPF_XOR >> 4] = "^",    [BPF_MOV >> 4] = "",
	[BPF_ARSH >> 4] = "s>>", [BPF_END >> 4] = "swap",
};

static const char *const condition_signs[16] = {
	[BPF_JEQ >> 4] = "==",   [BPF_JGT >> 4] = ">",    [BPF_JGE >> 4] = ">=",
	[BPF_JSET >> 4] = "&",   [BPF_JNE >> 4] = "!=",   [BPF_JSGT >> 4] = "s>",
	[BPF_JSGE >> 4] = "s>=", [BPF_JLT >> 4] = "<",    [BPF_JLE >> 4] = "<=",
	[BPF_JSLT >> 4] = "s<",  [BPF_JSLE >> 4] = "s<=",
};

static void print_helper(int32_t helper, FILE *stream)
{
#define AS_HELPER_NAME(name) #name
#define AS_HOST_CALL_NAME(tag, name) #name,
	static const char *const helpers[] = { __BPF_FUNC_MAPPER(AS_HELPER_NAME) };
	static const char *const host_calls[] = { HOST_CALLS(AS_HOST_CALL_NAME) };
	if (helper == CALL_DISABLE_PREEMPTION || helper == CALL_ENABLE_PREEMPTION)
		fputs(helper == CALL_ENABLE_PREEMPTION ? "enable_preemption" : "disable_preemption",
		      stream);
	else if (helper >= HOST_ROUTINE_BASE)
		fprintf(stream, "host_routine_%#x", helper - HOST_ROUTINE_BASE);
	else if (helper >= HOST_CALL_BASE)
		fprintf(stream, "host_%s", host_calls[helper - HOST_CALL_BASE]);
	else if ((size_t)helper < ARRAY_LENGTH(helpers))
		fputs(helpers[helper], stream);
	else
		fprintf(stream, "helper_%d", helper);
}

static void print_operands(const struct ir_instruction *instruction, const char *separator,
			   FILE *stream)
{
	static const char *const prefixes[] = {
		[OPERAND_REGISTER] = "v",
		[OPERAND_FRAME] = "frame",
		[OPERAND_STACK] = "stack",
		[OPERAND_VALUE] = "value",
		[OPERAND_MAP] = "map",
		[OPERAND_FUNCTION] = "function",
		[OPERAND_AREA_SIZE] = "size_of_frame",
	};
	for (size_t index = 0; index < IR_OPERANDS && instruction->operands[index].kind; index++) {
		struct operand operand = instruction->operands[index];
		if (index)
			fprintf(stream, "%s%s ", *separator == ',' ? "" : " ", separator);
		if (operand.kind == OPERAND_NUMBER) {
			fprintf(stream, "%" PRId64, operand.number);
			continue;
		}
		fprintf(stream, "%s%u", prefixes[operand.kind], operand.index);
		if (operand.number)
			fprintf(stream, "%+" PRId64, operand.number);
	}
}

static void print_instruction(const struct ir_instruction *instruction, FILE *stream)
{
	static const char *const names[] = {
		[IR_MOVE] = "",      [IR_ARITHMETIC] = "",          [IR_INDEX] = "index ",
		[IR_LOAD] = "load",  [IR_STORE] = "store",          [IR_ATOMIC] = "atomic ",
		[IR_CALL] = "call ", [IR_PARAMETER] = "parameter ", [IR_SET_FRAME] = "frame at ",
	};
	fputs("\t", stream);
	if (instruction->result)
		fprintf(stream, "v%u = ", instruction->result);
	fputs(names[instruction->operation], stream);
	if (instruction->size)
		fprintf(stream, "%u ", 8 * instruction->size);
	if (instruction->operation == IR_ATOMIC)
		fputs(instruction->code == BPF_CMPXCHG ? "exchange " : "add ", stream);
	if (instruction->operation == IR_CALL) {
		if (instruction->routine)
			fputs(instruction->routine, stream);
		else
			print_helper(instruction->helper, stream);
		fputs(" ", stream);
	}
	print_operands(instruction,
		       instruction->operation == IR_ARITHMETIC
			       ? arithmetic_signs[instruction->code >> 4]
			       : ",",
		       stream);
	fputs("\n", stream);
}

static void print_block(const struct ir_block *block, FILE *stream)
{
	fprintf(stream, "  block%u:\n", block->number);
	VECTOR_EACH (instruction, block->instructions)
		print_instruction(instruction, stream);
	if (block->ending == IR_JUMP) {
		fprintf(stream, "\tgoto block%u\n", block->successors[0]->number);
		return;
	}
	fputs(block->ending == IR_EXIT ? "\texit " : "\tif ", stream);
	print_operands(&block->last, condition_signs[block->last.code >> 4], stream);
	if (block->ending == IR_BRANCH)
		fprintf(stream, " goto block%u else block%u", block->successors[0]->number,
			block->successors[1]->number);
	fputs("\n", stream);
}

void ir_print(const struct ir *ir, FILE *stream)
{
	fprintf(stream, "frame: %" PRIu64 " bytes of %s\n", ir->frame_size,
		ir->needs_scratch ? "scratch" : "stack");
	for (size_t index = 0; index < ir->functions.count; index++) {
		const struct ir_function *function = ir->functions.items[index];
		fprintf(stream, "function%zu %s, %u spills:\n", index, function->name,
			function->spill_count);
		VECTOR_EACH (block, function->blocks)
			print_block(*block, stream);
	}
}

static void print_source(const struct bpf_insn *instruction, char prefix, FILE *stream)
{
	if (BPF_SRC(instruction->code) == BPF_X)
		fprintf(stream, "%c%d", prefix, instruction->src_reg);
	else
		fprintf(stream, "%d", instruction->imm);
}

static void print_jump(const struct bpf_insn *instruction, size_t index, FILE *stream)
{
	char prefix = BPF_CLASS(instruction->code) == BPF_JMP32 ? 'w' : 'r';
	unsigned operation = BPF_OP(instruction->code);
	if (operation == BPF_EXIT) {
		fputs("exit", stream);
	} else if (operation == BPF_CALL && instruction->src_reg) {
		fprintf(stream, "call %zu", index + 1 + instruction->imm);
	} else if (operation == BPF_CALL) {
		fputs("call ", stream);
		print_helper(instruction->imm, stream);
	} else {
		if (operation != BPF_JA) {
			fprintf(stream, "if %c%d %s ", prefix, instruction->dst_reg,
				condition_signs[operation >> 4]);
			print_source(instruction, prefix, stream);
			fputs(" ", stream);
		}
		bool is_long = instruction->code == (BPF_JMP32 | BPF_JA);
		fprintf(stream, "goto %zu",
			index + 1 + (is_long ? instruction->imm : instruction->off));
	}
}

static void print_wide_load(const struct module *module, const struct bpf_insn *instruction,
			    size_t index, FILE *stream)
{
	fprintf(stream, "r%d = ", instruction->dst_reg);
	if (instruction->src_reg == BPF_PSEUDO_FUNC)
		fprintf(stream, "function at %zu", index + 1 + instruction->imm);
	else if (instruction->src_reg == BPF_PSEUDO_MAP_IDX)
		fprintf(stream, "map %s", module->maps.items[instruction->imm].name);
	else if (instruction->src_reg)
		fprintf(stream, "&%s[%d]", module->maps.items[instruction->imm].name,
			instruction[1].imm);
	else
		fprintf(stream, "%#" PRIx64,
			(uint64_t)(uint32_t)instruction[1].imm << 32 | (uint32_t)instruction->imm);
}

static void print_access(const struct bpf_insn *instruction, FILE *stream)
{
	static const int bits[] = { 32, 16, 8, 64 };
	int width = bits[BPF_SIZE(instruction->code) >> 3];
	if (BPF_CLASS(instruction->code) == BPF_LDX) {
		fprintf(stream, "r%d = *(u%d *)(r%d%+d)", instruction->dst_reg, width,
			instruction->src_reg, instruction->off);
		return;
	}
	const char *sign = "=";
	if (BPF_MODE(instruction->code) == BPF_ATOMIC)
		sign = BPF_OP(instruction->imm) == BPF_ADD ? "atomic +=" : "atomic exchange";
	fprintf(stream, "*(u%d *)(r%d%+d) %s ", width, instruction->dst_reg, instruction->off,
		sign);
	if (BPF_CLASS(instruction->code) == BPF_ST)
		fprintf(stream, "%d", instruction->imm);
	else
		fprintf(stream, "r%d", instruction->src_reg);
}

void print_instructions(const struct module *module, const struct module_program *program,
			FILE *stream)
{
	size_t function = 0;
	for (size_t index = 0; index < program->code.count; index++) {
		const struct bpf_insn *instruction = &program->code.items[index];
		unsigned class = BPF_CLASS(instruction->code);
		if (function < program->functions.count &&
		    program->functions.items[function].start == index)
			fprintf(stream, "%s:\n", program->functions.items[function++].name);
		fprintf(stream, "%6zu: ", index);
		if (class == BPF_LD) {
			print_wide_load(module, instruction, index++, stream);
		} else if (class == BPF_JMP || class == BPF_JMP32) {
			print_jump(instruction, index, stream);
		} else if (class == BPF_ALU || class == BPF_ALU64) {
			char prefix = class == BPF_ALU ? 'w' : 'r';
			fprintf(stream, "%c%d %s= ", prefix, instruction->dst_reg,
				arithmetic_signs[instruction->code >> 4]);
			print_source(instruction, prefix, stream);
		} else {
			print_access(instruction, stream);
		}
		fputs("\n", stream);
	}
}
