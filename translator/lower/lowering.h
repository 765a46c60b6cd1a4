/* lowering.h - the state of lowering one program, for the kernel or the interpreter. */
#ifndef BPFTAP_LOWERING_H
#define BPFTAP_LOWERING_H
#include "common/module/format.h"
#include "common/module/host_calls.h"
#include "common/module/protocol.h"
#include "translator/lower/generator.h"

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
	struct operand row, time, generation, held_lock, ending, budget, depth, status;
	struct operand earlier_returns; /* with context->has_returned */

	/* See first_try.h: the parameter, unless there can be no first try. */
	struct operand gave_up;
	struct block_list failed_reads;

	struct operand verdict;    /* in the frame, once a handler uses it */
	uint32_t own_memory;       /* the area of embedded C, or 0 */
	struct table bindings;     /* from a local to its struct value */
	struct table callbacks;    /* those that are there already */
	struct operand walk_words; /* see rosters.c */
	struct table instances;
	VECTOR(struct instance *) instance_list;

	/* What is being lowered: a handler, or else a function that is really called. */
	const struct handler *handler;
	const struct instance *instance;
	struct activation *activation;
	unsigned loop_depth; /* with those of the callers that it is inlined into */
	struct catcher catcher;
	struct ir_block *abandon;     /* ends the handler at once */
	const struct location *blame; /* the user's code that led into a tapset's */
};

/* How far a verdict can be from the default; all ones. */
static inline int64_t largest_verdict(const struct lowering *lowering)
{
	return lowering->site->context->verdict == VERDICT_PACKET ? 1 : 4095;
}

#define CONTROL_FIELD(field) \
	displaced(indexed_operand(OPERAND_VALUE, MAP_CONTROL), offsetof(struct control, field))
#define HOST_CALL(lowering, call, ...) \
	IR_HELPER((lowering)->ir, HOST_CALL_BASE + HOST_CALL_##call, __VA_ARGS__)
#define PURE_HELPER(lowering, number, argument)                              \
	ir_call((lowering)->ir, (struct ir_instruction){ .helper = (number), \
							 .is_pure = true,    \
							 .operands = { (argument) } })
#define ZERO number_operand(0)
#endif
