/* Instructions.  Every shorter form is first rewritten to the five fields of the numeric one. */
#include "common/routines/routines.h"
#include "translator/foreign/assembler.h"

#include <string.h>

enum {
	LOAD_WIDE = BPF_LD | BPF_IMM | BPF_DW,
	MOVE = BPF_ALU64 | BPF_MOV,
	CALL = BPF_JMP | BPF_CALL, /* of a helper by its number, with r1 to r5 */
};

struct instruction {
	uint8_t opcode;
	struct field destination, source, offset, immediate;
};

struct spelling {
	const char *name;
	uint8_t bits;
};

static const struct spelling arithmetic[] = {
	{ "mov", BPF_MOV }, { "add", BPF_ADD }, { "sub", BPF_SUB }, { "mul", BPF_MUL },
	{ "div", BPF_DIV }, { "mod", BPF_MOD }, { "or", BPF_OR },   { "and", BPF_AND },
	{ "xor", BPF_XOR }, { "lsh", BPF_LSH }, { "rsh", BPF_RSH }, { "arsh", BPF_ARSH },
	{ "neg", BPF_NEG }, { NULL, 0 },
};
static const struct spelling conditions[] = {
	{ "jeq", BPF_JEQ },   { "jne", BPF_JNE },   { "jgt", BPF_JGT },   { "jge", BPF_JGE },
	{ "jlt", BPF_JLT },   { "jle", BPF_JLE },   { "jset", BPF_JSET }, { "jsgt", BPF_JSGT },
	{ "jsge", BPF_JSGE }, { "jslt", BPF_JSLT }, { "jsle", BPF_JSLE }, { NULL, 0 },
};
static const struct spelling accesses[] = {
	{ "ldx", BPF_LDX | BPF_MEM },
	{ "st", BPF_ST | BPF_MEM },
	{ "stx", BPF_STX | BPF_MEM },
	{ NULL, 0 },
};
static const struct spelling others[] = { { "ja", BPF_JMP | BPF_JA },
					  { "lddw", LOAD_WIDE },
					  { NULL, 0 } };

/* A mnemonic is a stem and a suffix, and its opcode the union of their bits. */
static const struct family {
	const struct spelling *stems;
	struct spelling suffix;
} families[] = {
	{ arithmetic, { "", BPF_ALU64 } },
	{ arithmetic, { "32", BPF_ALU } },
	{ conditions, { "", BPF_JMP } },
	{ conditions, { "32", BPF_JMP32 } },
	{ accesses, { "b", BPF_B } },
	{ accesses, { "h", BPF_H } },
	{ accesses, { "w", BPF_W } },
	{ accesses, { "dw", BPF_DW } },
	{ others, { "", 0 } },
};

static bool is_arithmetic(uint8_t opcode)
{
	return BPF_CLASS(opcode) == BPF_ALU || BPF_CLASS(opcode) == BPF_ALU64;
}

static bool is_jump(uint8_t opcode)
{
	return BPF_CLASS(opcode) == BPF_JMP || BPF_CLASS(opcode) == BPF_JMP32;
}

static bool is_store(uint8_t opcode)
{
	return BPF_CLASS(opcode) == BPF_ST || BPF_CLASS(opcode) == BPF_STX;
}

/* Whether its second operand may be either a register or an immediate. */
static bool has_two_forms(uint8_t opcode)
{
	if (is_arithmetic(opcode))
		return BPF_OP(opcode) != BPF_NEG && BPF_OP(opcode) != BPF_END;
	return is_jump(opcode) && BPF_OP(opcode) != BPF_JA && opcode != CALL;
}

static bool takes_source(uint8_t opcode)
{
	return BPF_CLASS(opcode) == BPF_LDX || BPF_CLASS(opcode) == BPF_STX ||
	       (has_two_forms(opcode) && BPF_SRC(opcode) == BPF_X);
}

static bool is_byte_swap(int64_t opcode)
{
	return (opcode & ~BPF_TO_BE) == (BPF_ALU | BPF_END);
}

static bool matches(const struct field *head, const struct spelling *stem,
		    const struct spelling *suffix)
{
	uint8_t opcode = stem->bits | suffix->bits;
	if (!head->name)
		return head->operand.number == opcode ||
		       (has_two_forms(opcode) && head->operand.number == (opcode | BPF_X));
	size_t length = strlen(stem->name);
	return strncmp(head->name, stem->name, length) == 0 &&
	       strcmp(head->name + length, suffix->name) == 0;
}

static bool read_opcode(struct assembler *assembler, const struct field *head, uint8_t *opcode)
{
	bool is_numeric = head->operand.kind == ASSEMBLY_NUMBER;
	*opcode = (uint8_t)head->operand.number;
	if (is_numeric && (is_byte_swap(head->operand.number) || head->operand.number == CALL))
		return true;
	for (size_t index = 0; (is_numeric || head->name) && index < ARRAY_LENGTH(families);
	     index++) {
		const struct family *family = &families[index];
		for (const struct spelling *stem = family->stems; stem->name; stem++) {
			if (!matches(head, stem, &family->suffix))
				continue;
			if (!is_numeric)
				*opcode = stem->bits | family->suffix.bits;
			return true;
		}
	}
	return assembler_fail(assembler, head, "invalid bpf embeddedcode opcode");
}

static bool is_number(const struct field *field)
{
	return field->operand.kind == ASSEMBLY_NUMBER && !field->is_address;
}

/* The operand that is either.  An opcode that already asks for a register keeps it. */
static void place_value(struct instruction *instruction, struct field value)
{
	if (is_number(&value) && !takes_source(instruction->opcode)) {
		instruction->immediate = value;
		return;
	}
	instruction->source = value;
	if (has_two_forms(instruction->opcode))
		instruction->opcode |= BPF_X;
	else if (BPF_CLASS(instruction->opcode) == BPF_ST)
		instruction->opcode ^= BPF_ST ^ BPF_STX;
	else if (instruction->opcode == LOAD_WIDE)
		instruction->opcode = MOVE | BPF_X;
}

/* Returns the base, having moved the offset of [base+offset] to its own field. */
static struct field split_address(struct instruction *instruction, struct field address)
{
	instruction->offset.operand =
		(struct assembly_operand){ ASSEMBLY_NUMBER, address.offset, NULL };
	address.is_address = false;
	return address;
}

static bool spread_access(struct instruction *instruction, const struct field *fields, size_t count)
{
	bool stores = is_store(instruction->opcode);
	if (count == 2 && fields[!stores].is_address) {
		struct field base = split_address(instruction, fields[!stores]);
		instruction->destination = stores ? base : fields[0];
		place_value(instruction, stores ? fields[1] : base);
		return true;
	}
	if (count != 3)
		return false;
	bool offset_is_second = stores && is_number(&fields[1]) &&
				(!takes_source(instruction->opcode) || !is_number(&fields[2]));
	instruction->offset = fields[offset_is_second ? 1 : 2];
	place_value(instruction, fields[offset_is_second ? 2 : 1]);
	return true;
}

/* Returns false if the fields are no form of the instruction. */
static bool spread(struct instruction *instruction, const struct field *fields, size_t count)
{
	uint8_t opcode = instruction->opcode;
	if (count == 4) {
		*instruction =
			(struct instruction){ opcode, fields[0], fields[1], fields[2], fields[3] };
		return true;
	}
	if (!count)
		return false;
	if (opcode == (BPF_JMP | BPF_JA)) {
		instruction->offset = fields[0];
		return count == 1;
	}
	instruction->destination = fields[0];
	if (is_jump(opcode) && count == 3) {
		bool label_is_second = fields[1].name && !fields[2].name;
		instruction->offset = fields[label_is_second ? 1 : 2];
		place_value(instruction, fields[label_is_second ? 2 : 1]);
		return true;
	}
	if (is_arithmetic(opcode) && BPF_OP(opcode) == BPF_NEG)
		return count == 1;
	if (is_arithmetic(opcode) || opcode == LOAD_WIDE) {
		if (count == 2)
			place_value(instruction, fields[1]);
		return count == 2;
	}
	return !is_jump(opcode) && spread_access(instruction, fields, count);
}

static bool is_unused(const struct field *field)
{
	return field->operand.kind == ASSEMBLY_UNUSED && !field->name && !field->is_address;
}

static bool read_constant(struct assembler *assembler, const struct field *field, int64_t least,
			  int64_t most, int64_t *number)
{
	*number = field->operand.number;
	if (!is_unused(field) && !is_number(field))
		return assembler_fail(assembler, field, "expected a number or '-' in this field");
	if (*number >= least && *number <= most)
		return true;
	return assembler_fail(assembler, field, "this field must be from %lld to %lld",
			      (long long)least, (long long)most);
}

static bool require_unused(struct assembler *assembler, const struct field *field)
{
	return is_unused(field) || (is_number(field) && !field->operand.number) ||
	       assembler_fail(assembler, field, "this opcode does not use this field; write '-'");
}

/* Also refuses the constants that the kernel's verifier would. */
static bool read_immediate(struct assembler *assembler, const struct instruction *instruction,
			   int64_t *number)
{
	const struct field *field = &instruction->immediate;
	uint8_t opcode = instruction->opcode;
	int operation = is_arithmetic(opcode) ? BPF_OP(opcode) : -1;
	if (takes_source(opcode) || operation == BPF_NEG || opcode == (BPF_JMP | BPF_JA))
		return read_constant(assembler, field, INT64_MIN, INT64_MAX, &(int64_t){ 0 });
	if (opcode == CALL)
		return read_constant(assembler, field, 1, __BPF_FUNC_MAX_ID - 1, number);
	if (opcode == LOAD_WIDE || opcode == MOVE)
		return read_constant(assembler, field, INT64_MIN, INT64_MAX, number);
	if (operation == BPF_LSH || operation == BPF_RSH || operation == BPF_ARSH)
		return read_constant(assembler, field, 0, BPF_CLASS(opcode) == BPF_ALU ? 31 : 63,
				     number);
	if (!read_constant(assembler, field, INT32_MIN, UINT32_MAX, number))
		return false;
	*number = (int32_t)*number; /* the instruction sign-extends it */
	if (operation == BPF_END && *number != 16 && *number != 32 && *number != 64)
		return assembler_fail(assembler, field, "a byte swap takes 16, 32 or 64 bits");
	if ((operation == BPF_DIV || operation == BPF_MOD) && !*number)
		return assembler_fail(assembler, field, "division by 0");
	return true;
}

static bool read_offset(struct assembler *assembler, const struct instruction *instruction,
			struct assembly_statement *statement)
{
	uint8_t opcode = instruction->opcode;
	if (is_jump(opcode) && opcode != CALL)
		return assembler_jump_target(assembler, &instruction->offset, &statement->label);
	if (is_arithmetic(opcode) || opcode == LOAD_WIDE || opcode == CALL)
		return require_unused(assembler, &instruction->offset);
	int64_t offset;
	bool fits = read_constant(assembler, &instruction->offset, INT16_MIN, INT16_MAX, &offset);
	statement->offset = (int16_t)offset;
	return fits;
}

static bool read_registers(struct assembler *assembler, const struct instruction *instruction,
			   struct assembly_statement *statement)
{
	uint8_t opcode = instruction->opcode;
	const struct field *first = &instruction->destination;
	bool is_valid;
	if (opcode == (BPF_JMP | BPF_JA) || opcode == CALL)
		is_valid = require_unused(assembler, first);
	else if (is_jump(opcode) || (is_store(opcode) && first->operand.kind != ASSEMBLY_STRING))
		is_valid = assembler_source(assembler, first, &statement->destination);
	else
		is_valid = assembler_destination(assembler, first, &statement->destination);
	return is_valid && (takes_source(opcode) ? assembler_source(assembler, &instruction->source,
								    &statement->source)
						 : require_unused(assembler, &instruction->source));
}

bool assemble_instruction(struct assembler *assembler, const struct assembly_line *line,
			  struct assembly_statement *statement)
{
	struct field unused = { .location = line->head.location };
	struct instruction instruction = { 0, unused, unused, unused, unused };
	if (!read_opcode(assembler, &line->head, &instruction.opcode))
		return false;
	if (!spread(&instruction, line->fields.items, line->fields.count))
		return assembler_fail(assembler, &line->head,
				      "invalid bpf embeddedcode syntax: wrong operands for this "
				      "instruction");

	/* A string is an address, which only a register can hold; and a mnemonic leaves the choice
	 * of form to its operands. */
	if (instruction.immediate.operand.kind == ASSEMBLY_STRING &&
	    is_unused(&instruction.source)) {
		place_value(&instruction, instruction.immediate);
		instruction.immediate = unused;
	} else if (line->head.name && !is_unused(&instruction.source) &&
		   has_two_forms(instruction.opcode)) {
		instruction.opcode |= BPF_X;
	}

	statement->kind = ASSEMBLY_INSTRUCTION;
	if (instruction.opcode == CALL)
		assembler->assembly->intrinsic.flags |= ROUTINE_READS_TASK | ROUTINE_READS_MEMORY;
	if (!read_registers(assembler, &instruction, statement) ||
	    !read_offset(assembler, &instruction, statement) ||
	    !read_immediate(assembler, &instruction, &statement->immediate))
		return false;
	bool is_wide = statement->immediate != (int32_t)statement->immediate;
	statement->opcode = is_wide ? LOAD_WIDE : instruction.opcode;
	return true;
}
