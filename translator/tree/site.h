/* site.h - a place where a handler runs, and what the handler can see there.
 * What differs between kinds of probes is data in the site and its context. */
#ifndef BPFTAP_SITE_H
#define BPFTAP_SITE_H
#include "translator/tree/build.h"
#include "translator/tree/translation.h"

/* What a handler is called with.  Sites of a kind share one constant. */
struct probe_context {
	enum bpf_prog_type program_type; /* BPF_PROG_TYPE_UNSPEC for the interpreter */

	/* Where the struct pt_regs is. */
	enum {
		REGISTERS_NONE,
		REGISTERS_IN_CONTEXT,
		REGISTERS_BEHIND_FIRST_WORD,
		REGISTERS_OF_TASK /* those that the current task entered the kernel with */
	} registers;
	enum {
		ARGUMENTS_NONE,
		ARGUMENTS_OF_CALL,
		ARGUMENTS_OF_SYSCALL,
		ARGUMENTS_IN_WORDS
	} arguments;
	/* The word after the last argument of a trampoline; the second for sys_exit. */
	enum {
		RESULT_NONE,
		RESULT_IN_REGISTER,
		RESULT_IN_LAST_WORD
	} result;

	/* What a handler can decide, with __builtin_set_verdict(). */
	enum {
		VERDICT_NONE,
		VERDICT_ERRNO,    /* 0 allows, a negative errno denies */
		VERDICT_OVERRIDE, /* a negative errno is returned instead of running the function */
		VERDICT_PACKET,   /* NF_ACCEPT or NF_DROP */
	} verdict;

	bool has_typed_words; /* as in a trampoline: the verifier knows what they point to */
	bool has_few_helpers; /* not those for tracing: no perf ring, no stacks, little of the task
			       */
	bool words_are_arguments; /* from the second on, of the function that is probed instead */
	bool can_sleep;           /* some kernels also take a sleepable program here */
	bool has_cookie;          /* so one program can serve many sites */
	bool in_user_space;       /* the registers and stacked arguments are the user program's */
	bool is_32_bit; /* that program passes its arguments on the stack, in words of 4 bytes */
	bool is_synchronous; /* only the current task's own code sets it off, never an interrupt */
	bool has_returned;   /* see struct returns */
	bool runs_alone;     /* begin, end and error: no other handler runs meanwhile */
	bool follows_errors; /* it runs once an error has ended the run */
	/* Its handler changes nothing of the script's, and runs until detached. */
	bool outlasts_exit;
	bool is_dispensable; /* see struct module_program */
};

/* Whether the kernel may be about to fault in the user's memory that a handler finds missing. */
static inline bool precedes_faults(const struct probe_context *context)
{
	return context->program_type != BPF_PROG_TYPE_UNSPEC &&
	       context->program_type != BPF_PROG_TYPE_PERF_EVENT && !context->in_user_space &&
	       context->registers != REGISTERS_OF_TASK && context->result == RESULT_NONE;
}

/* What tapsets read with __builtin_site_text() and __builtin_site_number().  Elaboration adds
 * "point" and "written", for pp() and pn().  Providers add what applies of "function", "module",
 * "address", "type" (as probe_type() gives it), "is_return", "is_entry" (at a function's first
 * instruction), "is_syscall", "is_user" and "text_arguments" (a bit for each argument, from 1,
 * that points to a string). */
struct site_property {
	const char *name;
	const char *text;
	int64_t number;
};

enum {
	EVERY_SELECTOR = -1
};

/* An event that has many places in user code: where a function is about to return, or just has. The
 * cookie of each is the size of the return address, negated for the second kind.  Handlers see the
 * registers as they are after the return, and the selector may use routines. */
struct returns {
	VECTOR(struct module_attachment) places;
	/* Several calls may end at once: the handlers run until the selector is negative. */
	bool repeats;
};

struct site {
	const struct provider *provider;
	const struct probe_context *context;
	const char *point; /* fully resolved, as pp() and -l give it */

	/* The event: all but `program`, `cookie` and `point`; unused strings may be NULL.  Handlers
	 * at equal events become one program, and run in source order. */
	struct module_attachment event;
	struct returns *returns; /* with context->has_returned */

	/* With provider->select, the handler runs only when that gives this number, which
	 * is small and not negative; or always, for EVERY_SELECTOR. */
	int selector;
	unsigned context_words; /* how many a tracepoint or trampoline passes */
	bool confined;          /* with -c or -x, only the target and its descendants count */
	bool keeps_arguments;   /* a return site that still has the arguments of its entry */
	bool ends_run;          /* oneshot: exit() follows the body */

	/* Takes over if the handler reads the current task, which the interpreter cannot see. */
	struct site *in_kernel;
	/* Takes over if the handler asks for the registers or the kernel's stack. */
	struct site *with_registers;

	const char *why_no_injection; /* though the handler assigns $return; or NULL */

	VECTOR(struct site_property) properties;
	void *details; /* the provider's own */
};

struct site_list {
	VECTOR_FIELDS(struct site *);
};

enum lookup {
	LOOKUP_FOUND,
	LOOKUP_MISSING,  /* elaboration suggests the names from list_variables */
	LOOKUP_FAILED,   /* it exists but cannot be had; *why says why */
	LOOKUP_AT_ENTRY, /* a parameter in a return probe: read it at the entry site */
};

/* A site, for the questions that elaboration asks while it translates the handler. */
struct site_query {
	struct translation *translation;
	struct site *site;
	struct builder builder;
};

/* The copy has properties of its own, and is in no resolution. */
struct site *site_copy(struct arena *arena, const struct site *site);

/* Setting a property again replaces it. */
void site_set_text(struct arena *arena, struct site *site, const char *name, const char *text);
void site_set_number(struct arena *arena, struct site *site, const char *name, int64_t number);
const struct site_property *site_property_named(const struct site *site, const char *name);
#endif
