/* references.h - what the interpreter asks of whoever keeps stacks and symbols. */
#ifndef BPFTAP_INTERPRETER_REFERENCES_H
#define BPFTAP_INTERPRETER_REFERENCES_H
#include "common/base/buffer.h"
#include "common/module/protocol.h"

#include <stdbool.h>

struct reference_service {
	struct references *references; /* also what the stack routines are given */

	/* Appends TEXT with its references expanded. */
	void (*expand)(struct references *references, const char *text, size_t length,
		       struct buffer *out);
	/* Writes a reference to TEXT; equal texts get the same one. */
	void (*intern)(struct references *references, const char *text, size_t length,
		       char reference[REFERENCE_SIZE]);
	/* Gives a zero-padded key field the one form of its text.  FINISHES is false for an array
	 * that kernel handlers look in. */
	void (*make_canonical)(struct references *references, char *field, size_t size,
			       bool finishes);
	/* As `expand`, but a list of addresses becomes a folded stack. */
	void (*expand_as_names)(struct references *references, const char *text, size_t length,
				struct buffer *out);
};
#endif
