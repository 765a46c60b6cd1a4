/* flow.h - the instructions of an out-of-line function, where each comes from in the source, and
 * how control passes among them.  Jump tables are not read, and every call is taken to return. */
#ifndef BPFTAP_FLOW_H
#define BPFTAP_FLOW_H
#include "translator/debuginfo/flow/lines.h"

/* An instruction. */
struct step {
	uint64_t address;
	const struct row *row;        /* or NULL */
	struct dwarf_function *owner; /* the innermost copy */
	struct block *block;
	unsigned operation;
	bool is_jump, is_branch; /* one that goes a fixed way, and one that decides */
	bool is_call, stores, is_packed, is_nop, is_padding;
	unsigned stamp; /* free for a search to use */
};

struct block_list {
	VECTOR_FIELDS(struct block *);
};

struct block {
	struct step *first, *end;
	struct block_list successors, predecessors;
	size_t order;      /* rises along every edge but those that close a loop */
	struct loop *loop; /* the innermost, or NULL */
	bool is_indirect;  /* it ends with a jump through a register or table */
	bool leaves;       /* the function may end with it */
	bool is_stray;     /* no jump leads here from the entry: an exception does, say */

	/* Private. */
	size_t visit, last_visit_inside;
	/* Free for a search to use. */
	unsigned stamp;
	bool is_fresh, is_after;
};

struct loop {
	struct block *header;
	struct loop *parent;
	struct block_list blocks; /* with those of inner loops */
	bool has_inner_loop;
	/* Free for a search to use. */
	unsigned stamp;
	bool is_own;
};

struct flow {
	struct arena *arena;
	struct dwarf_function *function;
	struct row_list rows;
	VECTOR(struct step) steps; /* by address; none if the code is not at hand */
	struct block_list blocks;  /* by order */
	unsigned stamp;            /* the last that a search has used */
	bool has_marks;            /* GCC has marked each copy of each statement; see marks.c */
};

/* flow.c */

/* That of the out-of-line function around FUNCTION. */
struct flow *flow_of(struct dwarf_function *function);

/* The first step at or after ADDRESS, which may be the end of the steps. */
struct step *flow_step_from(const struct flow *flow, uint64_t address);

/* Whether BLOCK is in LOOP.  NULL stands for the whole function. */
bool loop_holds(const struct loop *loop, const struct block *block);

/* Where STEP is in FUNCTION's source: for inlined code, that is the call.  False if it is not of
 * FUNCTION at all. */
bool step_position(const struct step *step, const struct dwarf_function *function,
		   struct position *position);

/* loops.c */

/* Whether LOOP is one that the inlined FUNCTION has in its source, and not one around the call. */
bool loop_is_inside(const struct loop *loop, const struct dwarf_function *function);

/* The same for any function that is inlined into FUNCTION. */
bool loop_is_in_callee(const struct loop *loop, const struct dwarf_function *function);

/* Notes in START that the rounds of LOOP, which it heads, are no new arrivals. */
void pass_over_rounds(struct flow *flow, const struct loop *loop, struct line_start *start);

/* Whether one round of LOOP does the work of several in the source.  HAS_TWIN says that some of its
 * source has code outside of it too. */
bool loop_is_vectorized(const struct loop *loop, bool has_twin);

#define VECTORIZED "the compiler has vectorized its loop, which now does several rounds at once"

/* marks.c, for a flow that has marks: the starts of FUNCTION's lines, and of its calls. */
struct line_list marked_lines(struct flow *flow, struct dwarf_function *function);
struct line_list marked_entries(struct flow *flow, struct dwarf_function *function);

/* arrivals.c: the same for any other flow. */
struct line_list deduced_lines(struct flow *flow, struct dwarf_function *function);
struct line_list deduced_entries(struct flow *flow, struct dwarf_function *function);

/* Those of STARTS that control can come to without having passed another. */
struct line_list first_arrivals(struct flow *flow, struct line_list starts);

/* lines.c */
int compare_lines(struct position left, struct position right); /* columns do not count */
void sort_line_starts(struct line_list *starts);
#endif
