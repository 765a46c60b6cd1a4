/* machine.h - the interpreter's state, shared by the files of this folder.
 *
 * Bytecode never sees a pointer of ours.  Its addresses name a region in their top 24 bits and an
 * offset in the rest, so one comparison checks each, and they outlive the growth of an array.  The
 * regions' numbers lie where neither kernel nor user memory can be. */
#ifndef BPFTAP_MACHINE_H
#define BPFTAP_MACHINE_H
#include "bpfinterp/interpreter.h"
#include "common/routines/routines.h"

enum region_index {
	REGION_STACK,
	REGION_EVENT,
	REGION_SCRATCH,
	REGION_GLOBALS,
	REGION_CONSTANTS,
	REGION_CONTROL,
	REGION_ARRAYS, /* plus the global's index */
};

enum {
	REGION_SHIFT = 40,
	FIRST_REGION = 0x5a0000,
	MACHINE_STACK_SIZE = 512,
	/* Zeros that follow every region but the control block.  They end any string in it, and
	 * make any address in it a window for a routine. */
	REGION_PADDING = ROUTINE_TABLE_SIZE + 8,
};

struct region {
	uint8_t *bytes;
	uint64_t readable, writable;
};

/* A foreach in progress: the elements that it has yet to visit. */
struct loop {
	uint32_t global;
	uint32_t *elements;
	size_t next, count;
};

struct interpreter {
	const struct module *module;
	const struct interpreter_host *host;
	struct bpf_insn **code; /* for each program, once it has been checked */
	struct store **arrays;  /* for each global; NULL for a scalar */
	struct region *regions;
	size_t region_count;
	size_t event_capacity;

	/* Since interpreter_mark(): how things were.  An array is copied when it first changes. */
	struct buffer marked_scalars;
	struct store **marked_arrays; /* NULL without a mark */

	struct loop *loops;
	size_t loop_count, loop_capacity;

	struct routine_work *work;
	struct buffer expanded[3]; /* a routine's arguments, without references */
	char *long_result;         /* TEXT_LIMIT bytes for what it makes of them */
	bool kept_expanded;        /* what routines keep from call to call came from references */

	struct buffer text;
	uint64_t random_state;
	bool failed;
	char complaint[256];
};

static inline uint64_t region_address(uint64_t region, uint64_t offset)
{
	return ((FIRST_REGION + region) << REGION_SHIFT) + offset;
}

static inline uint64_t address_region(uint64_t address)
{
	return (address >> REGION_SHIFT) - FIRST_REGION;
}

static inline uint64_t address_offset(uint64_t address)
{
	return address & ((1ULL << REGION_SHIFT) - 1);
}

/* Ends the run with RUN_INVALID once the current instruction is done.  Returns 0. */
uint64_t machine_fail(struct interpreter *interpreter, const char *format, ...) PRINTF_LIKE(2, 3);

/* SIZE bytes at ADDRESS, or the window of a string there.  NULL after machine_fail(). */
const void *machine_readable(struct interpreter *interpreter, uint64_t address, uint64_t size);
void *machine_writable(struct interpreter *interpreter, uint64_t address, uint64_t size);
const char *machine_window(struct interpreter *interpreter, uint64_t address);

static inline const struct event *machine_event(const struct interpreter *interpreter)
{
	return (const struct event *)interpreter->regions[REGION_EVENT].bytes;
}

/* Returns a copy of PROGRAM's code, for free(), that machine_execute() can trust: its registers
 * exist, its jumps stay inside, and maps are replaced by addresses.  NULL after machine_fail(). */
struct bpf_insn *machine_check(struct interpreter *interpreter,
			       const struct module_program *program);

/* Sets *LAST to the index of the instruction where it stopped. */
enum run_outcome machine_execute(struct interpreter *interpreter, const struct bpf_insn *code,
				 size_t *last);

/* The three kinds of call.  ARGUMENTS are r1 to r5. */
uint64_t call_helper(struct interpreter *interpreter, uint32_t number, const uint64_t *arguments);
uint64_t call_host(struct interpreter *interpreter, uint32_t number, const uint64_t *arguments);
uint64_t call_routine(struct interpreter *interpreter, uint32_t number, const uint64_t *arguments);

void machine_before_sort(struct interpreter *interpreter, uint32_t global);
void machine_before_change(struct interpreter *interpreter, uint32_t global);

/* It is large, so it is made on first use. */
struct routine_work *interpreter_work(struct interpreter *interpreter);

void end_loops(struct interpreter *interpreter, size_t remaining);

/* Copies TEXT and a NUL into CAPACITY bytes, counting a cut, and returns the length.  Text that
 * came FROM_REFERENCES is not cut: past MAXSTRINGLEN it becomes a reference again. */
size_t deliver_text(struct interpreter *interpreter, const char *text, bool from_references,
		    char *into, size_t capacity, uint32_t cut_place);

/* As format_message(), also saying whether it expanded a reference. */
bool format_fields(const struct module *module, const struct reference_service *references,
		   const void *message, size_t size, struct buffer *out,
		   const struct value_receiver *values, bool *expanded);

/* Appends TEXT with its references expanded, if it has any.  REFERENCES may be NULL. */
bool expand_if_referring(const struct reference_service *references, const char *text,
			 size_t length, struct buffer *out);
#endif
