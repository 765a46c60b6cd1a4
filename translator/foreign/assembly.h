/* assembly.h - function bodies in embedded BPF assembly, parsed. */
#ifndef BPFTAP_ASSEMBLY_H
#define BPFTAP_ASSEMBLY_H
#include "translator/foreign/code.h"
#include "translator/tree/intrinsics.h"

struct assembly_operand {
	enum {
		ASSEMBLY_UNUSED,   /* `-` */
		ASSEMBLY_REGISTER, /* number: 0 to 10 */
		ASSEMBLY_VARIABLE, /* text, without the `$`: a parameter, or else a temporary */
		ASSEMBLY_RESULT,   /* $$ */
		ASSEMBLY_CONTEXT,  /* $ctx */
		ASSEMBLY_NUMBER,   /* number; the named constants too */
		ASSEMBLY_STRING,   /* text */
	} kind;
	int64_t number;
	const char *text;
};

struct assembly_statement {
	enum {
		/* opcode, destination, source, offset or label, immediate.  The source is unused
		 * exactly when the opcode takes none; mnemonics have been turned into this form. */
		ASSEMBLY_INSTRUCTION,
		ASSEMBLY_LABEL,       /* label */
		ASSEMBLY_ALLOCATE,    /* destination, immediate: the size */
		ASSEMBLY_CALL_HELPER, /* destination or unused, immediate: the helper, arguments */
		ASSEMBLY_PRINT,       /* destination (unused for printf), arguments: format first */
		ASSEMBLY_EXIT,        /* call to exit */
		ASSEMBLY_JUMP_TO_CATCH,  /* source: the message */
		ASSEMBLY_REGISTER_ERROR, /* source: the message */
		ASSEMBLY_TERMINATE,
	} kind;
	const struct location *location;
	uint8_t opcode;
	struct assembly_operand destination, source;
	int16_t offset;
	int64_t immediate;
	size_t label; /* below label_count; every jump goes forward */
	VECTOR(struct assembly_operand) arguments;
};

struct assembly {
	/* An INTRINSIC_ASSEMBLY, which takes the function's parameters.  Its flags come from the
	 * tags (pure, guru, userspace) and the helpers that it calls. */
	struct intrinsic intrinsic;
	struct variable_list parameters;
	VECTOR(struct assembly_statement) statements;
	size_t label_count;
};

/* Returns NULL after setting *FAILURE. */
const struct assembly *parse_assembly(struct translation *translation,
				      const struct function *function,
				      struct foreign_failure *failure);
#endif
