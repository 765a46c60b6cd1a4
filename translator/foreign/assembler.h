/* assembler.h - what the files of the assembly parser share.  A statement is first read as a word
 * and its fields, and only then given a meaning. */
#ifndef BPFTAP_ASSEMBLER_H
#define BPFTAP_ASSEMBLER_H
#include "translator/foreign/assembly.h"

struct field {
	const struct location *location;
	struct assembly_operand operand; /* unless it is a name */
	const char *name;                /* a bare word: a label, a function, `align` */
	bool is_address;                 /* [operand + offset] */
	int64_t offset;
};

struct assembly_line {
	struct field head;
	VECTOR(struct field) fields;
};

struct assembler {
	struct translation *translation;
	struct arena *arena;
	struct assembly *assembly;
	const char *cursor, *counted;
	struct location place; /* of `counted` */
	struct table labels;
	VECTOR(struct label *) labels_in_order;
	bool has_failed;
	struct foreign_failure *failure;
};

/* Records the first failure, and returns false. */
bool assembler_fail(struct assembler *assembler, const struct field *field, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Returns false at the end of the text, or after an error. */
bool assembler_read_line(struct assembler *assembler, struct assembly_line *line);

/* These check that a field fits its use, and return false after reporting that it does not.  A
 * source may be a string; a bare number in either names a register. */
bool assembler_destination(struct assembler *assembler, const struct field *field,
			   struct assembly_operand *operand);
bool assembler_source(struct assembler *assembler, const struct field *field,
		      struct assembly_operand *operand);
bool assembler_jump_target(struct assembler *assembler, const struct field *field, size_t *label);

/* For a line that starts with an opcode or a mnemonic. */
bool assemble_instruction(struct assembler *assembler, const struct assembly_line *line,
			  struct assembly_statement *statement);
#endif
