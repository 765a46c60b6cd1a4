/* programs.h - loads a module's kernel programs.  One may be loaded several times, since the kernel
 * ties a program to the way it will be attached. */
#ifndef BPFTAP_PROGRAMS_H
#define BPFTAP_PROGRAMS_H
#include "runtime/kernel/maps.h"
#include "runtime/kernel/preemption.h"

#include <signal.h>

struct program_use {
	uint32_t attach_type; /* enum bpf_attach_type, or 0 */
	uint32_t target_type; /* for a trampoline, the function's BTF id */
	int target_object;    /* the descriptor of a module's BTF, or 0 */
	bool gets_record;     /* as a classic tracepoint, if it `fits_record` */
	bool is_private;      /* no other attachment may share the copy */
};

struct loaded_program {
	uint32_t program;
	struct program_use use;
	int descriptor;
	bool has_companion; /* joined to it */
};

/* Everything but `kernel_types` is released with the arena. */
struct programs {
	struct maps *maps;
	struct log *log;
	const volatile sig_atomic_t *cancelled; /* once set, loading fails with ECANCELED */
	VECTOR(struct loaded_program) loaded;
	struct preemption preemption;
	struct running_types kernel_types;
	struct btf *btf;         /* describes the functions of every program */
	uint32_t **function_ids; /* by program, then function */
};

/* Returns a descriptor, or a negative errno value.  A rejection by the verifier is reported, and
 * sets log.has_failed; other failures are left to the caller. */
int programs_load(struct programs *programs, uint32_t program, struct program_use use);

/* Whether PROGRAM is a companion that has become part of its handler, as loaded for ATTACH_TYPE. */
bool programs_have_joined(const struct programs *programs, uint32_t program, uint32_t attach_type);

/* Loads one of the runtime's own.  Returns a descriptor to close, or a negative errno value. */
int load_own_program(enum bpf_prog_type type, const char *name, struct program_use use,
		     const struct bpf_insn *code, size_t count);

/* Zeroed if the kernel does not answer. */
struct bpf_prog_info program_information(int descriptor);

/* Runs of handlers that the kernel left out because the program was already running on that CPU. */
uint64_t programs_missed_runs(const struct programs *programs);
#endif
