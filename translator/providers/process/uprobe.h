/* uprobe.h - what all probes on the code of user programs share. */
#ifndef BPFTAP_UPROBE_H
#define BPFTAP_UPROBE_H
#include "common/elf/go_table.h"
#include "translator/debuginfo/dwarf/user_files.h"
#include "translator/providers/code/code_points.h"
#include "translator/providers/process/providers.h"

/* The patterns that end in TAIL, for each way to name a file. */
#define IN_ANY_FILE(tail)                                                               \
	"process" tail, "process(string)" tail, "process(number)" tail,                 \
		"process.library(string)" tail, "process(string).library(string)" tail, \
		"process(number).library(string)" tail

/* What the `process` and `library` components of a point select. */
struct probed_file {
	struct elf_file *file;
	struct elf_file *program; /* with `library`: only processes that run this count */
	int pid;                  /* only this process counts; or 0 */
	const char *point;        /* those components, resolved */
};

struct probed_list {
	VECTOR_FIELDS(struct probed_file);
};

/* If there are none, the resolution says why. */
struct probed_list probed_files(struct resolution *resolution);

struct dwarf_module *uprobe_module(struct translation *translation,
				   const struct probed_file *probed);

/* Returns NULL if the point cannot be probed; the resolution then says why. */
struct site *uprobe_add_site(struct resolution *resolution, const struct provider *provider,
			     struct code_point *point);

struct expression *uprobe_guard(struct site_query query);

/* Whether the current process was started from PROGRAM. */
struct expression *runs_program(struct site_query query, const struct elf_file *program);

/* Whether it is the one that we know by PID. */
struct expression *has_pid(struct builder builder, int pid);

/* Either may be NULL, for true. */
struct expression *both_conditions(struct builder builder, struct expression *first,
				   struct expression *second);

/* Returns a number for the stack address FRAME that stays the same if Go moves the stack. */
struct expression *lasting_frame(struct site_query query, struct expression *frame);

/* breakpoints.c */

/* Explains a refusal in the resolution. */
bool breakpoint_is_safe(struct resolution *resolution, const struct code_point *point);

/* Where the breakpoint for PLACE goes: there, or just after.  0 if the kernel can handle none. */
uint64_t breakpoint_address(struct code_place place);

bool is_marker_instruction(struct code_place place);

/* The function, or the part of one, that holds PLACE. */
struct code code_around(struct code_place place);

/* neighbours.c */

/* The files that are known to be in the processes where a probe fires. */
struct neighbourhood {
	VECTOR(struct dwarf_module *) modules;
	struct dwarf_module *program; /* or NULL */
	bool is_complete;             /* there can be no others */
	bool is_private;              /* only one process gets the breakpoints */
};
const struct neighbourhood *neighbourhood_of(struct translation *translation,
					     const struct probed_file *probed);

/* Whether the kernel can keep the breakpoints to one process, and miss nothing. */
bool keeps_to_one_process(struct translation *translation, const struct probed_file *probed);

/* restarts.c */

/* Keeps a jump to a function's start from counting as a call.  It changes handlers and adds others,
 * which must stay the last. */
void pass_over_restarts(struct translation *translation);
/* Whether the instruction at JUMP is such a one. */
bool jump_restarts(struct code_place start, uint64_t jump);

/* returns.c */

/* Sets the point's route, or else explains a refusal in the resolution. */
bool route_returns(struct resolution *resolution, struct code_point *point);
void set_return_event(struct site *site, const struct code_point *point);
/* A provider's `select` and `call_identity`. */
struct expression *select_returning_call(struct site_query query);
struct expression *user_call_identity(struct site_query query);
/* Adds the handlers and the places that return probes rely on. */
void follow_returns(struct translation *translation);
#endif
