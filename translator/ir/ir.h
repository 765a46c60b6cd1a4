/* ir.h - one program as blocks of three-address instructions over virtual registers.
 * Registers may be assigned more than once, and are always assigned before they are read.  Blocks
 * stand in an order where only loops and recursive calls go backwards.
 *
 * What does not fit a register lives in the frame.  Whether that is the BPF stack or a scratch slot
 * is decided last, by shape_program(). */
#ifndef BPFTAP_IR_H
#define BPFTAP_IR_H
#include "common/base/diagnostics.h"
#include "common/module/module.h"

/* For a register and the three kinds of address, `number` is added. */
enum operand_kind {
	OPERAND_NONE,
	OPERAND_NUMBER,
	OPERAND_REGISTER,
	OPERAND_FRAME,     /* in area `index` */
	OPERAND_STACK,     /* from the top of the function's own BPF stack */
	OPERAND_VALUE,     /* in the one value of map `index` */
	OPERAND_MAP,       /* map `index`, for a helper */
	OPERAND_FUNCTION,  /* function `index`, as a callback */
	OPERAND_AREA_SIZE, /* of area `index`, which is known only at the end */
};

struct operand {
	enum operand_kind kind;
	uint32_t index;
	int64_t number;
};

/* Each function's stack has a word for a helper to read or fill, and two to pass to a callback. */
enum {
	STACK_WORD = -8,
	STACK_LINK = -24
};

enum ir_operation {
	IR_MOVE,       /* result = a */
	IR_ARITHMETIC, /* result = a `code` b, a BPF_ALU operation */
	IR_INDEX,     /* result = a + b * c, with b held to `most`: by a mask if that is all ones */
	IR_LOAD,      /* result = `size` bytes at a */
	IR_STORE,     /* `size` bytes at a = b */
	IR_ATOMIC,    /* `code` on the word at a, with b; c is what BPF_CMPXCHG expects */
	IR_CALL,      /* result = `helper` or `routine`, with up to five operands */
	IR_PARAMETER, /* result = the function's argument a */
	IR_SET_FRAME, /* the frame is at a */
};

enum {
	IR_OPERANDS = 5,
	LARGEST_IR = 600000,
	LONGEST_LOOP = 1 << 23, /* that bpf_loop() runs */
};

struct ir_instruction {
	enum ir_operation operation;
	uint8_t code, size;
	bool narrow; /* on 32 bits */
	bool is_pure;
	uint8_t bounded; /* in a call, from 1: this register is held to `most` before it is added to
			  */
	uint32_t most;
	uint32_t result; /* 0 for none */
	int32_t helper;
	const char *routine;
	const struct location *location;
	struct operand operands[IR_OPERANDS];
};

enum ir_ending {
	IR_JUMP,
	IR_BRANCH, /* to the first successor if a `code` b, a BPF_JMP condition */
	IR_EXIT,   /* with a */
	IR_ENTER,  /* goes to the first successor; IR_RESUME will reach the second by its state */
	IR_RESUME, /* goes to the block whose state is a */
};

struct register_list {
	VECTOR_FIELDS(uint32_t);
};

struct block_list {
	VECTOR_FIELDS(struct ir_block *);
};

struct ir_block {
	VECTOR(struct ir_instruction) instructions;
	enum ir_ending ending;
	struct ir_instruction last; /* the ending's operands, code and width */
	struct ir_block *successors[2];
	uint32_t state; /* not 0 if the dispatcher leads here */
	bool is_reached;
	bool is_cold;
	bool is_landmark; /* later passes look for it, so it stays even if empty */

	/* Set by flow.h. */
	uint32_t number;
	struct block_list predecessors;
	struct register_list live_in, live_out;
};

struct ir_function {
	const char *name;
	struct block_list blocks;

	/* Set by allocate_registers(): a BPF register, or a spill slot counted from -1. */
	int16_t *homes;
	unsigned spill_count;
};

/* A part of the frame.  Each script function that is really called has its own. */
struct ir_area {
	uint64_t size;
	uint64_t top; /* temporaries are taken and given back in stack order */
	uint64_t offset;
	uint32_t copies, original; /* if `copies`, it holds that many of area `original` */
};

enum {
	AREA_FIXED, /* at the start of the frame, and never given back */
	AREA_HANDLER,
	AREA_ERROR, /* the message about the latest error */
	AREA_WORK,  /* struct routine_work, at the end of the frame */
	FIRST_FREE_AREA
};

struct ir_register {
	uint32_t area;  /* where it goes if it must live in memory */
	bool is_pinned; /* it cannot: it is a pointer, or is set before there is a frame */
};

struct ir {
	struct arena *arena;
	VECTOR(struct ir_function *) functions;
	VECTOR(struct ir_register) registers;
	VECTOR(struct ir_area) areas;
	uint32_t states;
	uint64_t size;       /* in blocks and instructions; past LARGEST_IR, no block is started */
	bool is_accepted;    /* it was small enough, so later stages may add what they need */
	bool needs_scratch;  /* the frame cannot be the stack */
	bool is_too_tangled; /* its jumps could not be emitted */
	bool has_first_try;  /* as in struct module_program */
	uint64_t frame_size;

	/* Where the builders add.  BLOCK is NULL in unreachable code, and they then do nothing. */
	struct ir_function *function;
	struct ir_block *block;
	uint32_t area;
	bool pins; /* new registers are pinned */
	const struct location *location;
};

#define NO_OPERAND ((struct operand){ OPERAND_NONE, 0, 0 })

static inline struct operand number_operand(int64_t number)
{
	return (struct operand){ OPERAND_NUMBER, 0, number };
}

static inline struct operand indexed_operand(enum operand_kind kind, uint32_t index)
{
	return (struct operand){ kind, index, 0 };
}

static inline struct operand stack_operand(int offset)
{
	return (struct operand){ OPERAND_STACK, 0, offset };
}

static inline struct operand displaced(struct operand operand, int64_t distance)
{
	operand.number = (int64_t)((uint64_t)operand.number + (uint64_t)distance);
	return operand;
}

static inline bool is_number(struct operand operand, int64_t number)
{
	return operand.kind == OPERAND_NUMBER && operand.number == number;
}

struct ir *ir_create(struct arena *arena);

/* Starts a function and its first block.  Returns it as a callback. */
struct operand ir_begin_function(struct ir *ir, const char *name);
struct ir_block *ir_new_block(struct ir *ir);
struct ir_block *ir_new_cold_block(struct ir *ir);
uint32_t ir_state_of(struct ir *ir, struct ir_block *block);

/* Goes on in BLOCK, into which the current block falls. */
void ir_start(struct ir *ir, struct ir_block *block);

void ir_jump(struct ir *ir, struct ir_block *target);
void ir_branch(struct ir *ir, uint8_t code, struct operand a, struct operand b,
	       struct ir_block *if_true, struct ir_block *if_false);
/* Goes to TARGET if the condition holds, and otherwise goes on. */
void ir_jump_if(struct ir *ir, uint8_t code, struct operand a, struct operand b,
		struct ir_block *target);
/* The same on 32 bits, which is all that 6.1 sets of a helper's error code. */
void ir_jump_if_narrow(struct ir *ir, uint8_t code, struct operand a, struct operand b,
		       struct ir_block *target);
void ir_end(struct ir *ir, enum ir_ending ending, struct operand a, struct ir_block *first,
	    struct ir_block *second);

/* Goes to the target of the case whose value is VALUE, by binary search.  CASES are sorted; if
 * there is no such case, it goes to OTHERWISE, or without one to any of them. */
struct ir_case {
	int64_t value;
	struct ir_block *target;
};
void ir_switch(struct ir *ir, struct operand value, const struct ir_case *cases, size_t count,
	       struct ir_block *otherwise);

struct operand ir_register(struct ir *ir);
struct operand ir_pointer(struct ir *ir);
uint32_t ir_new_area(struct ir *ir);
struct operand ir_allocate_in(struct ir *ir, uint32_t area, uint64_t size);
struct operand ir_allocate(struct ir *ir, uint64_t size);

static inline uint64_t *ir_area_top(struct ir *ir)
{
	return &ir->areas.items[ir->area].top;
}

void ir_add(struct ir *ir, struct ir_instruction instruction);
void ir_move(struct ir *ir, struct operand target, struct operand value);
struct operand ir_copy(struct ir *ir, struct operand value);
struct operand ir_arithmetic(struct ir *ir, uint8_t code, struct operand a, struct operand b);
struct operand ir_with(struct ir *ir, uint8_t code, struct operand a, int64_t b);
struct operand ir_index(struct ir *ir, struct operand base, struct operand index, uint32_t most,
			struct operand stride);
struct operand ir_load(struct ir *ir, unsigned size, struct operand address);
struct operand ir_load_pointer(struct ir *ir, struct operand address);
void ir_store(struct ir *ir, unsigned size, struct operand address, struct operand value);
void ir_atomic_add(struct ir *ir, struct operand address, struct operand value);
/* These return what was there before. */
struct operand ir_fetch_add(struct ir *ir, struct operand address, struct operand value);
struct operand ir_compare_exchange(struct ir *ir, struct operand address, int64_t expected,
				   int64_t value);
struct operand ir_parameter(struct ir *ir, unsigned position);
void ir_set_frame(struct ir *ir, struct operand address);

/* CALL has its `helper` or `routine`, its operands, and perhaps `bounded` and `most`. */
struct operand ir_call(struct ir *ir, struct ir_instruction call);
#define IR_HELPER(ir, number, ...) \
	ir_call((ir), (struct ir_instruction){ .helper = (number), .operands = { __VA_ARGS__ } })

/* Return false unless the outcome is known from the operands alone. */
bool ir_fold_arithmetic(uint8_t code, struct operand a, struct operand b, struct operand *result);
bool ir_fold_condition(uint8_t code, struct operand a, struct operand b, bool *holds);

void ir_print(const struct ir *ir, FILE *stream);
#endif
