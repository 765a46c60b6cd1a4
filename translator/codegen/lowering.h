/* lowering.h - from the placed tree to the IR, for the kernel and the interpreter alike. */
#ifndef BPFTAP_LOWERING_H
#define BPFTAP_LOWERING_H
#include "common/format.h"
#include "common/host_calls.h"
#include "common/protocol.h"
#include "translator/codegen/generator.h"

/* A string in storage of SIZE bytes, a multiple of 8.  Small storage is padded with zeros, so that
 * it can be copied and compared by words, without a branch.  Other storage ends at its NUL. */
struct text {
	struct operand address;
	unsigned size;
	unsigned longest;
	const char *literal; /* then it has no address until text_address() */
};

enum {
	SMALL_TEXT_SIZE = 64
};

struct value {
	struct operand number;
	struct text text; /* if its size is not 0 */
};

/* Where an error goes, and what is wanted there: see AREA_ERROR. */
struct catcher {
	struct ir_block *block;
	bool wants_report, wants_text;
	bool is_try;
};

/* The statements that break, continue, leave or return can end, innermost first. */
struct enclosure {
	struct ir_block *exit, *again; /* AGAIN is NULL unless it is a loop */
	unsigned label;                /* of a scope */
	struct operand iteration;      /* of a foreach in the interpreter */
	const struct enclosure *outer;
};

/* The function or handler whose body is being lowered. */
struct activation {
	struct ir_block *finish, *next;
	struct value result;
	unsigned return_count;
	struct operand returned; /* by the latest return */
	const struct enclosure *enclosure;
};

struct lowering {
	struct generator *generator;
	const struct plan *plan;
	struct ir *ir;
	bool in_kernel, sleeps;
	const struct site *site; /* any of the program's: they have one kind of context */
	struct operand context;

	/* The program's sites, by row; and the rows that the code being lowered can run for. */
	struct site_list sites;
	size_t first_row, row_count;

	bool inlines_all;
	bool has_machine; /* it may loop or call */
	bool catches_text;
	bool has_stamped; /* code that sets `time` has been lowered */

	/* Cells: words that last for a run of the handler.  See new_cell(). */
	struct operand row, time, generation, locked_generation, held_lock, budget, depth, status;
	struct table snapshots; /* from a global to its cell */

	struct table bindings; /* from a local to its struct value */
	struct table scans;    /* the callbacks that are there already */
	struct table instances;
	VECTOR(struct instance *) instance_list;

	/* What is being lowered: a handler, or else a function that is really called. */
	const struct handler *handler;
	const struct instance *instance;
	struct activation *activation;
	struct catcher catcher;
	struct ir_block *abandon;     /* ends the handler at once */
	const struct location *blame; /* the user's code that led into a tapset's */
};

#define CONTROL_FIELD(field) \
	displaced(indexed_operand(OPERAND_VALUE, MAP_CONTROL), offsetof(struct control, field))
#define HOST_CALL(lowering, call, ...) \
	IR_HELPER((lowering)->ir, HOST_CALL_BASE + HOST_CALL_##call, __VA_ARGS__)
#define PURE_HELPER(lowering, number, argument)                              \
	ir_call((lowering)->ir, (struct ir_instruction){ .helper = (number), \
							 .is_pure = true,    \
							 .operands = { (argument) } })
#define ZERO number_operand(0)

/* program.c.  A cell is a register, or a word of the frame if called functions must reach it. */
struct operand new_cell(struct lowering *lowering);
struct operand read_cell(struct lowering *lowering, struct operand cell);
void write_cell(struct lowering *lowering, struct operand cell, struct operand value);

/* locks.c */
void lower_lock(struct lowering *lowering);
/* Releases the lock, if it is that of one of HANDLERS and is held. */
void release_lock(struct lowering *lowering, struct handler_list handlers);

/* statement.c */
void lower_statement(struct lowering *lowering, const struct statement *statement);
/* Leaves the enclosures inside KEPT, which may be NULL. */
void leave_enclosures(struct lowering *lowering, const struct enclosure *kept);
void lower_enclosed(struct lowering *lowering, const struct statement *body,
		    struct enclosure enclosure);

/* foreach.c */
void lower_foreach(struct lowering *lowering, const struct statement *statement);

/* expression.c */
struct operand lower_number(struct lowering *lowering, const struct expression *expression);
struct value lower_value(struct lowering *lowering, const struct expression *expression);
void lower_effect(struct lowering *lowering, const struct expression *expression);
void lower_condition(struct lowering *lowering, const struct expression *expression,
		     struct ir_block *if_true, struct ir_block *if_false);
/* Evaluates the operands from left to right; a later one cannot change an earlier one's value. */
struct value *lower_operands(struct lowering *lowering, const struct expression *expression);
struct value detach_value(struct lowering *lowering, struct value value);
bool assigns_locals(const struct lowering *lowering, const struct expression *expression);
/* For a division, check_divisor() comes first. */
void check_divisor(struct lowering *lowering, const struct expression *expression,
		   struct operand divisor);
struct operand apply_operator(struct ir *ir, enum operation operation, struct operand left,
			      struct operand right);
/* Negates VALUE if SIGN is all ones, and not if it is 0. */
struct operand with_sign(struct ir *ir, struct operand value, struct operand sign);
/* 1 if IF_TRUE is reached, and 0 if IF_FALSE is.  Starts both. */
struct operand truth_of_branches(struct ir *ir, struct ir_block *if_true,
				 struct ir_block *if_false);
struct operand clamp(struct ir *ir, struct operand value, int64_t least, int64_t most);

/* calls.c.  INTO, unless NULL, takes a string result. */
struct value lower_call(struct lowering *lowering, const struct expression *call,
			const struct text *into);
void lower_return(struct lowering *lowering, const struct expression *value);
void lower_instances(struct lowering *lowering);
bool is_inlined(const struct lowering *lowering, const struct function *function);
void bind_local(struct lowering *lowering, const struct variable *local, struct value value);
/* Gives each storage of its own; for a number, that is a cell. */
void declare_locals(struct lowering *lowering, struct variable_list locals);

/* assembly.c */
void lower_assembly(struct lowering *lowering, const struct function *function,
		    const struct value *arguments);

/* variables.c: a variable, or an element whose keys have been evaluated. */
struct place {
	struct variable *variable;
	const struct module_global *global; /* NULL for a local */
	const struct location *location;
	struct operand key;
	unsigned key_mask; /* the positions that are given, and are no wildcards */
};

struct place prepare_place(struct lowering *lowering, const struct expression *expression);
struct value read_place(struct lowering *lowering, const struct place *place);
void write_place(struct lowering *lowering, const struct place *place, struct value value);
/* A long or string of GLOBAL's type that is stored at ADDRESS, copied out. */
struct value read_stored(struct lowering *lowering, const struct variable *global,
			 struct operand address);
/* Return the address of a global's value.  The first goes to MISSING if there is none. */
struct operand find_place(struct lowering *lowering, const struct place *place,
			  struct ir_block *missing);
struct operand obtain_place(struct lowering *lowering, const struct place *place);
struct value lower_update(struct lowering *lowering, const struct expression *update, bool is_read);
void lower_delete(struct lowering *lowering, const struct expression *expression);
struct text key_text(const struct place *place, struct operand key, unsigned position);

/* arrays.c */
struct operand find_element(struct lowering *lowering, const struct place *place);
struct operand obtain_element(struct lowering *lowering, const struct place *place);
void store_element(struct lowering *lowering, const struct place *place, struct value value);
void delete_elements(struct lowering *lowering, const struct place *place);
/* Not 0 if an element matches. */
struct operand has_element(struct lowering *lowering, const struct place *place);
/* In the kernel: finds the matching element that came next after the stamp in the word at CURSOR,
 * and puts its stamp there and its key at KEY.  Goes to NONE if there is none. */
void find_next_element(struct lowering *lowering, const struct place *place, struct operand cursor,
		       struct operand key, struct ir_block *none);

/* statistics.c */
void accumulate(struct lowering *lowering, const struct place *place, struct operand value);
struct operand lower_extraction(struct lowering *lowering, const struct expression *extraction);
/* Returns the address of a statistic that is not empty, or raises an error at LOCATION. */
struct operand find_filled(struct lowering *lowering, const struct place *place,
			   const struct location *location);
struct operand read_bucket(struct lowering *lowering, const struct place *place,
			   struct operand index, const struct location *location);

/* text.c: storage, copies and comparisons. */
struct text new_text(struct lowering *lowering, unsigned longest);
struct text text_at(struct operand address, unsigned longest);
struct text literal_text(const char *literal);
struct operand text_address(struct lowering *lowering, struct text text);
void clear_memory(struct lowering *lowering, struct operand address, unsigned size);
void copy_memory(struct lowering *lowering, struct operand into, struct operand from,
		 unsigned size);
/* FROM must fit, and either may be behind a pointer. */
void copy_text(struct lowering *lowering, struct text into, struct text from);
/* Returns TEXT, or if that may be longer than LONGEST a copy that is cut, and counted if so. */
struct text limit_text(struct lowering *lowering, struct text text, unsigned longest);
/* Returns a number that compares with 0 as the strings do with each other. */
struct operand compare_texts(struct lowering *lowering, const struct expression *comparison);
struct operand measure_text(struct lowering *lowering, const struct expression *argument);

/* strings.c: expressions that give a string. */
struct text lower_text(struct lowering *lowering, const struct expression *expression);
/* EXPRESSION must not read INTO, which an error may leave half written. */
void lower_text_into(struct lowering *lowering, struct text into,
		     const struct expression *expression);

struct text_builder {
	struct text into;
	struct operand length;
};
struct text_builder start_text(struct lowering *lowering, struct text into);
void append_text(struct lowering *lowering, struct text_builder *builder, struct text text);
/* FORMAT has at most one conversion, for ARGUMENT. */
void append_with_number(struct lowering *lowering, struct text_builder *builder, const char *format,
			struct operand argument);

/* Unused operands are NO_OPERAND.  OUT is NULL unless the routine gives a string. */
struct routine_arguments {
	struct operand texts[3], numbers[ROUTINE_ARGUMENTS];
};
struct operand call_library(struct lowering *lowering, const struct intrinsic *routine,
			    struct text_builder *out, struct routine_arguments arguments);
struct operand lower_routine_call(struct lowering *lowering, const struct expression *call,
				  struct text_builder *out);
struct operand work_field(struct lowering *lowering, size_t offset);

/* messages.c */
void lower_print(struct lowering *lowering, const struct expression *print);
void lower_histogram(struct lowering *lowering, const struct expression *print,
		     const struct text *into);
/* TEXT may be NULL. */
void send_request(struct lowering *lowering, enum action action, const struct expression *text);
void send_message(struct lowering *lowering, enum action action, struct operand message,
		  struct operand size, uint32_t most);
void count_event(struct lowering *lowering, enum counter counter);

/* splits.c */
void lower_split(struct lowering *lowering, const struct handler *rest);
void receive_arguments(struct lowering *lowering, const struct handler *rest);

/* errors.c.  FORMAT has one conversion for VALUE, or none. */
struct fault {
	const struct location *location;
	const char *format;
	struct operand value;
};
void raise_fault(struct lowering *lowering, struct fault fault);
void raise_if(struct lowering *lowering, uint8_t code, struct operand a, struct operand b,
	      struct fault fault);
void raise_text(struct lowering *lowering, const struct location *location, struct text text);
struct text caught_text(struct lowering *lowering);
void report_error(struct lowering *lowering);
void count_actions(struct lowering *lowering, const struct location *location, int64_t count);
void lower_exit(struct lowering *lowering);

/* intrinsics.c */
struct operand lower_number_intrinsic(struct lowering *lowering, const struct expression *call);
struct text lower_text_intrinsic(struct lowering *lowering, const struct expression *call);

/* memory.c */
struct fault read_fault(const struct location *location, struct operand address);
/* Reads SIZE bytes at ADDRESS; a negative size extends the sign.  *FAILED is then not 0. */
struct operand peek(struct lowering *lowering, bool is_user, struct operand address, int size,
		    struct operand *failed);
struct operand lower_read(struct lowering *lowering, const struct expression *call);
void lower_fault_in(struct lowering *lowering, const struct expression *call);
struct text lower_text_read(struct lowering *lowering, const struct expression *call);

/* context.c */
struct operand lower_context_intrinsic(struct lowering *lowering, const struct expression *call);
void skip_unless_target(struct lowering *lowering, struct ir_block *skip);
void fill_event(struct lowering *lowering, struct operand event, bool with_task);

/* tables.c: values that are looked up among the constants. */
struct value lower_site_value(struct lowering *lowering, const struct expression *expression);
struct value lower_site_property(struct lowering *lowering, const struct expression *call);
struct text lower_name_of(struct lowering *lowering, const struct expression *call);
void append_flag_names(struct lowering *lowering, struct text_builder *builder,
		       const struct expression *call);
#endif
