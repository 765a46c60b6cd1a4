/* conversion.h - turning one function of embedded C into the script language.
 *
 * Every C value is a long, extended as its type is; a large structure is its address.  Helper
 * functions are inlined.  A variable that never has its address taken is a local of the script's.
 * Any other lies in the function's own memory (see the intrinsics), and constants among the
 * module's constants.  Both have real addresses, so a load through any pointer is the same checked
 * read.  A store must land in own memory. */
#ifndef BPFTAP_FOREIGN_CONVERSION_H
#define BPFTAP_FOREIGN_CONVERSION_H
#include "translator/c/nodes.h"
#include "translator/foreign/flow.h"

struct c_place {
	enum {
		PLACE_VARIABLE,
		PLACE_FIXED, /* `expression` is its value: a literal that a parameter is given */
		PLACE_OWN,
		PLACE_CONSTANT, /* in `bytes`, which are spelled in `expression` */
		PLACE_POINTED,  /* `expression` is its address */
	} kind;
	struct variable *variable;
	struct expression *expression;
	const uint8_t *bytes;
	struct debug_type *type;
	struct debug_type
		*whole; /* of a variable or a fixed value, of which this may be a member */
	uint64_t bit_offset;
	unsigned bit_size;
};

/* The script's function, or one call of a helper. */
struct c_frame {
	struct table places, labels; /* by symbol and by label */
	struct c_place result;
	struct flow_label *end;
	bool in_prelude;
};

struct conversion {
	struct c_unit *unit;
	struct builder builder;
	struct c_frame *frame;
	const struct c_place *prior; /* of the innermost assignment */
	size_t node_count;
	unsigned variable_count;

	struct flow *flow; /* where steps are added: one of the next three */
	struct flow prologue, body, saving;

	struct table statics; /* their places, by symbol */
	struct variable *memory;
	uint64_t memory_size;
	struct expression_list stores; /* those whose address is not known */
};

/* c_values.c: returns NULL for void, and may for a value that IS_WANTED says nobody reads. */
struct expression *convert_node(struct conversion *conversion, const struct c_node *node,
				bool is_wanted);

/* c_steps.c.  The builders fold constants. */
struct expression *c_literal(struct conversion *conversion, int64_t number);
struct expression *c_combine(struct conversion *conversion, enum operation operation,
			     struct expression *left, struct expression *right);
struct expression *c_combine_with(struct conversion *conversion, enum operation operation,
				  struct expression *left, int64_t right);
/* Keeps the low BITS, and extends them. */
struct expression *c_narrow(struct conversion *conversion, struct expression *value, unsigned bits,
			    bool is_signed);
struct variable *c_new_variable(struct conversion *conversion, const char *name,
				enum value_type type);
struct expression *c_read(struct conversion *conversion, struct variable *variable);
struct flow_step c_setting(struct conversion *conversion, struct variable *variable,
			   struct expression *value);
void c_set(struct conversion *conversion, struct variable *variable, struct expression *value);
/* Evaluates VALUE now.  The result may be copied and used any number of times. */
struct expression *c_settle(struct conversion *conversion, struct expression *value);
struct expression *c_again(struct conversion *conversion, const struct expression *settled);
/* TEXT as C must see it, even if it is a reference to a stack or a name. */
struct expression *c_plain_text(struct conversion *conversion, struct expression *text);
void c_add_step(struct conversion *conversion, struct flow_step step);
void c_evaluate(struct conversion *conversion, struct expression *expression);
void c_put_label(struct conversion *conversion, struct flow_label *label);
/* CONDITION is NULL for a jump that is always taken. */
struct flow_step c_jumping(struct conversion *conversion, struct flow_label *label,
			   struct expression *condition, bool if_holds);

/* c_places.c */
struct c_place c_new_place(struct conversion *conversion, const struct c_symbol *symbol);
struct c_place c_place_of_symbol(struct conversion *conversion, const struct c_symbol *symbol);
struct c_place c_place_of(struct conversion *conversion, const struct c_node *node);
struct expression *c_address_of(struct conversion *conversion, struct c_place place);
struct expression *c_load(struct conversion *conversion, struct c_place place);
void c_write(struct conversion *conversion, struct c_place place, struct expression *value);
void c_initialize(struct conversion *conversion, const struct c_symbol *symbol);
/* Returns what the copy gives: see MEMORY_COPY. */
struct expression *c_copy(struct conversion *conversion, struct expression *destination,
			  struct expression *source, struct expression *size,
			  enum memory_source kind);
/* Makes an error of each store that cannot possibly be to own memory. */
void c_refuse_foreign_stores(struct conversion *conversion);
#endif
