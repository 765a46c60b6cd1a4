/* references.h - making references, and giving a kernel handler their text where it needs that.
 * The interpreter looks behind references by itself. */
#ifndef BPFTAP_LOWER_REFERENCES_H
#define BPFTAP_LOWER_REFERENCES_H
#include "translator/lower/strings.h"
#include "translator/lower/variables.h"

struct text lower_reference(struct lowering *lowering, const struct expression *call);

/* As lower_operands(), with the text of the references that EXPRESSION needs. */
struct value *lower_spelled_operands(struct lowering *lowering,
				     const struct expression *expression);

/* Appends what CALL gives, whose ARGUMENTS are evaluated.  A long text that is made from a name
 * becomes a reference, and a late text stays one. */
void append_routine_result(struct lowering *lowering, const struct expression *call,
			   struct routine_arguments arguments, struct text_builder *out);

/* Whether KEY must go through key_text_of(), which gives the one form of its text that fits
 * LONGEST. */
bool key_needs_form(const struct lowering *lowering, const struct expression *key);
struct text key_text_of(struct lowering *lowering, const struct variable *array,
			const struct expression *key, unsigned longest);

/* Returns what to store in GLOBAL, for TEXT that UPDATE has made. */
struct text text_to_store(struct lowering *lowering, const struct variable *global,
			  const struct expression *update, struct text text);

/* For the key or value TEXT that LOOP has sorted by in the kernel, where references have no order.
 */
void check_sorted_text(struct lowering *lowering, const struct statement *loop, struct text text);

/* After READ has failed at ADDRESS: appends a late text, unless the address is bad or it cannot
 * wait.  FALLBACK, which may be NULL, is what a failed read gives; LIMIT is that of a buffer. */
void append_late_text(struct lowering *lowering, const struct expression *read,
		      struct text_builder *out, struct operand address, struct operand count,
		      const struct text *fallback, struct operand limit);
bool is_before_faults(const struct lowering *lowering);

/* Sets what the module says of its references. */
void describe_references(struct generator *generator);
#endif
