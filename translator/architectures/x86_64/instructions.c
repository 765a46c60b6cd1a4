/* What x86-64 instructions mean to a breakpoint and to the flow of control.  Zydis decodes them; it
 * is loaded on first use, so that scripts without probes on code do not wait for it. */
#include "translator/architectures/architecture.h"
#include "translator/architectures/machine_code.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <stdio.h>

#define ZYDIS_FUNCTIONS(X)               \
	X(ZydisDecoderInit)              \
	X(ZydisDecoderDecodeInstruction) \
	X(ZydisDecoderDecodeOperands)    \
	X(ZydisRegisterGetClass)         \
	X(ZydisRegisterGetId)

struct zydis {
#define AS_POINTER(name) __typeof__(name) *name;
	ZYDIS_FUNCTIONS(AS_POINTER)
	ZydisDecoder wide, narrow;
	void *library;
	bool is_sought, is_loaded;
};

struct decoded {
	const struct zydis *zydis;
	const ZydisDecoder *decoder;
	ZydisDecoderContext context;
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; /* see decode_operands() */
};

static struct zydis loaded;

/* NULL if it is not installed. */
static const struct zydis *load_zydis(void)
{
	if (loaded.is_sought)
		return loaded.is_loaded ? &loaded : NULL;
	char name[32];
	snprintf(name, sizeof(name), "libZydis.so.%d.%d", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
		 ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
	void *library = loaded.library = dlopen(name, RTLD_LAZY);
	loaded.is_sought = true;
#define AS_LOOKUP(name) &&(loaded.name = dlsym(library, #name))
	loaded.is_loaded = library ZYDIS_FUNCTIONS(AS_LOOKUP);
	if (!loaded.is_loaded)
		return NULL;
	loaded.ZydisDecoderInit(&loaded.wide, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	loaded.ZydisDecoderInit(&loaded.narrow, ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
				ZYDIS_STACK_WIDTH_32);
	return &loaded;
}

const char *decoder_failure(void)
{
	return load_zydis() ? NULL
			    : "the library Zydis, which decodes instructions, is not installed";
}

void decoder_release(void)
{
	if (loaded.library)
		dlclose(loaded.library);
	loaded = (struct zydis){ 0 };
}

static bool decode(struct code code, uint64_t offset, struct decoded *decoded)
{
	const struct zydis *zydis = decoded->zydis = load_zydis();
	if (!zydis || offset >= code.size)
		return false;
	decoded->decoder = code.is_32_bit ? &zydis->narrow : &zydis->wide;
	return ZYAN_SUCCESS(zydis->ZydisDecoderDecodeInstruction(
		decoded->decoder, &decoded->context, code.bytes + offset, code.size - offset,
		&decoded->instruction));
}

static bool decode_operands(struct decoded *decoded)
{
	return decoded->instruction.operand_count &&
	       ZYAN_SUCCESS(decoded->zydis->ZydisDecoderDecodeOperands(
		       decoded->decoder, &decoded->context, &decoded->instruction,
		       decoded->operands, decoded->instruction.operand_count));
}

static bool is_plain(const ZydisDecodedInstruction *instruction)
{
	return instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
}

static bool is_privileged(const ZydisDecodedInstruction *instruction)
{
	ZydisInstructionCategory category = instruction->meta.category;
	return category == ZYDIS_CATEGORY_IO || category == ZYDIS_CATEGORY_IOSTRINGOP ||
	       instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
	       (instruction->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED &&
		instruction->mnemonic != ZYDIS_MNEMONIC_HLT);
}

/* Linux looks up a vector instruction's opcode among the plain ones.  So it takes vpbroadcastb
 * (0x7a) for a conditional jump, emulates that, and never runs the instruction.  The others it
 * refuses, but only when a process maps them, and then tells nobody. */
static bool is_unprobeable(const ZydisDecodedInstruction *instruction)
{
	static const uint8_t refused_prefixes[] = { 0x26, 0x2e, 0x36, 0x3e, 0xf0 };
	static const uint8_t refused_opcodes[] = { 0x8e, 0xcc, 0xcd, 0xce, 0xcf,
						   0xf1, 0xf4, 0xfa, 0xfb };
	for (unsigned index = 0; index < instruction->raw.prefix_count; index++) {
		uint8_t prefix = instruction->raw.prefixes[index].value;
		if (memchr(refused_prefixes, prefix, sizeof(refused_prefixes)) ||
		    (prefix == 0x66 && instruction->raw.imm[0].is_relative))
			return true;
	}
	return !is_plain(instruction) || is_privileged(instruction) ||
	       (instruction->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
		memchr(refused_opcodes, instruction->opcode, sizeof(refused_opcodes)));
}

static bool writes_only_vectors(struct decoded *decoded)
{
	if (is_plain(&decoded->instruction))
		return false;
	if (!decode_operands(decoded))
		return !decoded->instruction.operand_count;
	for (unsigned index = 0; index < decoded->instruction.operand_count; index++) {
		const ZydisDecodedOperand *operand = &decoded->operands[index];
		if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;
		if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
			return false;
		ZydisRegisterClass class =
			decoded->zydis->ZydisRegisterGetClass(operand->reg.value);
		if (class >= ZYDIS_REGCLASS_GPR8 && class <= ZYDIS_REGCLASS_GPR64)
			return false;
	}
	return true;
}

static bool stores(struct decoded *decoded)
{
	const ZydisDecodedInstruction *instruction = &decoded->instruction;
	if (!(instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM) ||
	    instruction->raw.modrm.mod == 3 || instruction->mnemonic == ZYDIS_MNEMONIC_LEA ||
	    !decode_operands(decoded))
		return false;
	const ZydisDecodedOperand *target = decoded->operands;
	return target->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       target->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
	       target->mem.segment != ZYDIS_REGISTER_SS;
}

/* Sums, products, shifts and the like; not the moves and masks that scalar code uses too. */
static bool is_packed(const ZydisDecodedInstruction *instruction)
{
	static const uint8_t arithmetic[] = { 0x58, 0x59, 0x5c, 0x5d, 0x5e, 0x5f, 0x64, 0x65,
					      0x66, 0x71, 0x72, 0x73, 0x74, 0x75, 0x76, 0xd4,
					      0xd5, 0xda, 0xde, 0xea, 0xee, 0xf4, 0xf5, 0xf6,
					      0xf8, 0xf9, 0xfa, 0xfb, 0xfc, 0xfd, 0xfe };
	if (instruction->opcode_map == ZYDIS_OPCODE_MAP_0F38)
		return instruction->opcode >= 0x37 && instruction->opcode <= 0x40;
	ZydisExceptionClass class = instruction->meta.exception_class;
	bool is_scalar = class == ZYDIS_EXCEPTION_CLASS_SSE3 ||
			 class == ZYDIS_EXCEPTION_CLASS_AVX3 || class == ZYDIS_EXCEPTION_CLASS_E3;
	return instruction->opcode_map == ZYDIS_OPCODE_MAP_0F && !is_scalar &&
	       memchr(arithmetic, instruction->opcode, sizeof(arithmetic));
}

static struct jump_condition condition_of(const ZydisDecodedInstruction *instruction)
{
	enum {
		CARRY = 0x1,
		PARITY = 0x4,
		ZERO = 0x40,
		SIGN = 0x80,
		OVERFLOW = 0x800
	};
	/* For jo, jb, je, jbe, js, jp, jl and jle.  The opcode after each is its opposite. */
	static const uint16_t any_of[] = { OVERFLOW, CARRY,  ZERO, CARRY | ZERO,
					   SIGN,     PARITY, 0,    ZERO };
	if (instruction->meta.category != ZYDIS_CATEGORY_COND_BR)
		return (struct jump_condition){ .is_negated = true };
	unsigned row = instruction->opcode >> 4, test = instruction->opcode >> 1 & 7;
	return (struct jump_condition){ .any_of = any_of[test],
					.one_of = test >= 6 ? SIGN | OVERFLOW : 0,
					.is_negated = instruction->opcode & 1,
					.is_unknown = row != 0x7 && row != 0x8 };
}

static bool is_trap(ZydisMnemonic mnemonic)
{
	return mnemonic == ZYDIS_MNEMONIC_INT3 || mnemonic == ZYDIS_MNEMONIC_HLT ||
	       mnemonic == ZYDIS_MNEMONIC_UD1 || mnemonic == ZYDIS_MNEMONIC_UD2;
}

/* END is the address after the instruction. */
static void find_addresses(const ZydisDecodedInstruction *instruction, uint64_t end,
			   struct instruction *result)
{
	const ZydisDecodedInstructionRaw *raw = &instruction->raw;
	if (raw->imm[0].is_relative)
		*(result->is_call ? &result->call_target : &result->jump_target) =
			end + raw->imm[0].value.s;
	else if (instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE)
		result->relative_address = end + raw->disp.value;
	else if (raw->disp.size >= 32)
		result->constant = raw->disp.value;
	if (!raw->imm[0].is_relative && raw->imm[0].size >= 32)
		result->constant = raw->imm[0].value.u;
}

struct instruction instruction_at(struct code code, uint64_t offset)
{
	struct decoded decoded;
	if (!decode(code, offset, &decoded))
		return (struct instruction){ 0 };
	const ZydisDecodedInstruction *instruction = &decoded.instruction;
	ZydisMnemonic mnemonic = instruction->mnemonic;
	bool is_branch = instruction->meta.category == ZYDIS_CATEGORY_COND_BR &&
			 instruction->raw.imm[0].is_relative;
	struct instruction result = {
		.size = instruction->length,
		.operation = is_branch ? ZYDIS_MNEMONIC_JZ : mnemonic,
		.is_marker = mnemonic == ZYDIS_MNEMONIC_NOP,
		.stores = stores(&decoded),
		.is_packed = is_packed(instruction),
		.is_system_call = mnemonic == ZYDIS_MNEMONIC_SYSCALL ||
				  mnemonic == ZYDIS_MNEMONIC_INT ||
				  mnemonic == ZYDIS_MNEMONIC_SYSENTER,
		.is_privileged = is_privileged(instruction),
		.is_unprobeable = is_unprobeable(instruction),
		.is_jump = is_branch || mnemonic == ZYDIS_MNEMONIC_JMP,
		.is_call = mnemonic == ZYDIS_MNEMONIC_CALL,
		.is_return = mnemonic == ZYDIS_MNEMONIC_RET,
		.falls_through = mnemonic != ZYDIS_MNEMONIC_JMP && mnemonic != ZYDIS_MNEMONIC_RET &&
				 !is_trap(mnemonic),
		.condition = condition_of(instruction),
	};
	result.ends_block = result.is_jump || result.is_call || result.is_return;
	result.is_invisible =
		result.is_unprobeable && (result.is_marker || writes_only_vectors(&decoded));
	find_addresses(instruction, code.address + offset + result.size, &result);
	return result;
}

/* Position-independent code has the address of its table of slots in a register. */
static uint64_t narrow_slot_at(struct code code, uint64_t offset)
{
	struct jump_operand operand = jump_operand_at(code, offset);
	GElf_Shdr table = { 0 };
	if (!operand.is_known || !operand.is_in_memory ||
	    (operand.base != NO_REGISTER &&
	     !(code.file && (elf_file_section(code.file, ".got.plt", &table) ||
			     elf_file_section(code.file, ".got", &table)))))
		return 0;
	return (uint32_t)(table.sh_addr + operand.displacement);
}

uint64_t linkage_slot_at(struct code code, uint64_t offset)
{
	/* A landing pad may come first, and with mold the entry's number. */
	for (unsigned passed = 0; passed < 3; passed++) {
		struct instruction each = instruction_at(code, offset);
		if (each.is_jump && !each.jump_target)
			return code.is_32_bit ? narrow_slot_at(code, offset)
					      : each.relative_address;
		if (each.operation != ZYDIS_MNEMONIC_ENDBR64 &&
		    each.operation != ZYDIS_MNEMONIC_ENDBR32 &&
		    each.operation != ZYDIS_MNEMONIC_MOV)
			break;
		offset += each.size;
	}
	return 0;
}

static int word_of_register(const struct decoded *decoded, ZydisRegister name)
{
	/* DWARF's numbers, in the order of the machine's. */
	static const uint8_t numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15 };
	if (name == ZYDIS_REGISTER_NONE)
		return NO_REGISTER;
	if (name == ZYDIS_REGISTER_RIP)
		return (int)architecture.program_counter;
	return (int)architecture
		.dwarf_registers[numbers[decoded->zydis->ZydisRegisterGetId(name) & 15]];
}

struct jump_operand jump_operand_at(struct code code, uint64_t offset)
{
	struct decoded decoded;
	if (!decode(code, offset, &decoded) || !decode_operands(&decoded))
		return (struct jump_operand){ 0 };
	const ZydisDecodedOperand *operand = decoded.operands;
	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
		return (struct jump_operand){
			true,        false, word_of_register(&decoded, operand->reg.value),
			NO_REGISTER, 0,     0
		};
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
	    operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS)
		return (struct jump_operand){ 0 };
	bool is_relative = operand->mem.base == ZYDIS_REGISTER_RIP;
	return (struct jump_operand){
		.is_known = true,
		.is_in_memory = true,
		.base = word_of_register(&decoded, operand->mem.base),
		.index = word_of_register(&decoded, operand->mem.index),
		.scale = operand->mem.scale,
		.displacement =
			operand->mem.disp.value + (is_relative ? decoded.instruction.length : 0),
	};
}

/* Compilers mark such a jump `notrack`, or else have just added the table's address to the
 * distance.  The address of a function is never a sum. */
bool jump_ends_switch(struct code code, uint64_t block, uint64_t offset)
{
	struct decoded jump, each;
	if (!decode(code, offset, &jump) || !decode_operands(&jump))
		return false;
	if (jump.instruction.attributes & ZYDIS_ATTRIB_HAS_NOTRACK)
		return true;
	bool is_sum = false;
	for (; jump.operands->type == ZYDIS_OPERAND_TYPE_REGISTER && block < offset &&
	       decode(code, block, &each);
	     block += each.instruction.length) {
		const ZydisDecodedOperand *into = each.operands;
		if (!decode_operands(&each) || into->type != ZYDIS_OPERAND_TYPE_REGISTER ||
		    into->reg.value != jump.operands->reg.value ||
		    !(into->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;
		is_sum = each.instruction.mnemonic == ZYDIS_MNEMONIC_ADD ||
			 (each.instruction.mnemonic == ZYDIS_MNEMONIC_LEA &&
			  each.operands[1].mem.index != ZYDIS_REGISTER_NONE);
	}
	return is_sum;
}

int thunk_register(const char *name)
{
	static const char *const prefixes[] = { "__x86_indirect_thunk_", "__llvm_retpoline_" };
	for (size_t prefix = 0; prefix < ARRAY_LENGTH(prefixes); prefix++) {
		size_t length = strlen(prefixes[prefix]);
		if (strncmp(name, prefixes[prefix], length) != 0)
			continue;
		for (unsigned number = 0; number < architecture.register_count; number++)
			if (strcmp(name + length, architecture.register_names[number]) == 0)
				return (int)number;
	}
	return NO_REGISTER;
}
