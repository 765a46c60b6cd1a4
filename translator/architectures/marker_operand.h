/* marker_operand.h - the arguments of a USDT marker, which its note gives in the assembler's
 * syntax:
 * "-4@%eax 8@16(%rbp,%rcx,8) 1@$5", or "-4@x0 8@[sp, 16]". */
#ifndef BPFTAP_MARKER_OPERAND_H
#define BPFTAP_MARKER_OPERAND_H
#include "common/base/vector.h"
#include "translator/architectures/machine_code.h"

/* Its value, or else its address, is symbol + displacement + base + index * scale. */
struct marker_operand {
	const char *text;
	const char *fault; /* why it cannot be read, or NULL */
	unsigned size;     /* 1, 2, 4 or 8 */
	bool is_signed;

	bool is_in_memory;
	bool is_from_thread_pointer; /* the address counts from there */
	const char *symbol;          /* or NULL */
	int64_t displacement;
	int base, index; /* words of struct pt_regs, or NO_REGISTER */
	unsigned scale, index_size;
	bool is_index_signed;
	unsigned shift;         /* of a value in a register: how many low bits are not part of it */
	unsigned register_size; /* how many bytes of the registers count */
};

struct marker_operand_list {
	VECTOR_FIELDS(struct marker_operand);
};

struct marker_operand_list marker_operands_parse(struct arena *arena, const char *text);

/* Returns OPERAND with the place that TEXT, which follows its size, gives.  Each architecture
 * defines it. */
struct marker_operand marker_place_parse(struct arena *arena, struct marker_operand operand,
					 const char *text);
#endif
