/* intrinsics.h - the operations that tapsets and providers build on, spelled __builtin_NAME(...).
 * The code generator implements those listed here; the library's routines
 * (common/routines/routines.h) are intrinsics too.  Signatures are as for routines, with L and S
 * for an argument that must be a literal by the end of elaboration, and ? for either type. */
#ifndef BPFTAP_INTRINSICS_H
#define BPFTAP_INTRINSICS_H
#include "common/routines/routines.h"
#include "translator/tree/tree.h"

#define INTRINSIC_PREFIX "__builtin_"

enum {
	ROUTINE_RAISES = 0x1000
}; /* may raise an error; still dropped if pure and unused */

#define TASK_FACT (ROUTINE_PURE | ROUTINE_READS_TASK)
#define TARGET_READ (ROUTINE_PURE | ROUTINE_READS_MEMORY | ROUTINE_RAISES)

#define INTRINSICS(X)                                                                             \
	/* The current task; in the interpreter, the one of the split handler, or else stap. */   \
	X(PROCESS_ID, process_id, "l:", 0, TASK_FACT)                                             \
	X(THREAD_ID, thread_id, "l:", 0, TASK_FACT)                                               \
	X(UID_GID, uid_gid, "l:", 0, TASK_FACT) /* the group in the high half */                  \
	X(CPU, cpu, "l:", 0, TASK_FACT)                                                           \
	X(TASK, task, "l:", 0, TASK_FACT) /* its task_struct */                                   \
	X(COMMAND_NAME, command_name, "s:", 15, TASK_FACT)                                        \
	X(IN_TARGET, in_target, "l:", 0, TASK_FACT) /* the target or a descendant */              \
	/* The event.  Registers are numbered as the words of struct pt_regs, arguments from 1;   \
	 * asking for what the probe does not have raises an error. */                            \
	X(CONTEXT_WORD, context_word, "l:L", 0, TASK_FACT)                                        \
	X(CONTEXT_ADDRESS, context_address, "l:", 0, TASK_FACT)                                   \
	X(HAS_REGISTERS, has_registers, "l:", 0, ROUTINE_PURE)                                    \
	X(REGISTER, register, "l:l", 0, TASK_FACT | ROUTINE_RAISES)                               \
	X(USER_REGISTER, user_register, "l:l", 0, TASK_FACT | ROUTINE_RAISES)                     \
	X(ARGUMENT, argument, "l:l", 0, TASK_FACT | ROUTINE_RAISES)                               \
	X(RETURN_VALUE, return_value, "l:", 0, TASK_FACT | ROUTINE_RAISES)                        \
	/* In a return probe on user code: where the caller goes on, its stack pointer, and how   \
	 * many calls have ended at this event before.  Elsewhere all are 0. */                   \
	X(RETURNED_PC, returned_pc, "l:", 0, TASK_FACT)                                           \
	X(RETURNED_SP, returned_sp, "l:", 0, TASK_FACT)                                           \
	X(EARLIER_RETURNS, earlier_returns, "l:", 0, TASK_FACT)                                   \
	/* (owner, call, slot): see note_list.h.  It needs no frame, so a selector may use it. */ \
	X(READ_NOTE, read_note, "l:lll", 0, TASK_FACT | ROUTINE_READS_MEMORY)                     \
	/* 1 during a 32-bit system call; 0 in a handler that the interpreter starts. */          \
	X(IN_COMPAT_SYSCALL, in_compat_syscall, "l:", 0, ROUTINE_PURE)                            \
	X(KERNEL_STACK, kernel_stack, "l:lll", 0, TASK_FACT) /* see store_kernel_stack */         \
	/* A property of the site (struct site_property); "" or 0 if it has none of that name. */ \
	X(SITE_TEXT, site_text, "s:S", LONGEST_UNBOUNDED, ROUTINE_PURE)                           \
	X(SITE_NUMBER, site_number, "l:S", 0, ROUTINE_PURE)                                       \
	/* The run. */                                                                            \
	X(IN_KERNEL, in_kernel, "l:", 0, ROUTINE_PURE)  /* known when the code is generated */    \
	X(RUN_VALUE, run_value, "l:S", 0, ROUTINE_PURE) /* see RUN_VALUES */                      \
	X(KERNEL_SYMBOL, kernel_symbol, "l:S", 0, ROUTINE_PURE)                                   \
	X(MONOTONIC_TIME, monotonic_time, "l:", 0, ROUTINE_PURE)                                  \
	X(BOOT_TIME, boot_time, "l:", 0, ROUTINE_PURE)                                            \
	X(WORD_SIZE, word_size, "l:", 0, ROUTINE_PURE) /* of the probed code's arguments */       \
	X(JIFFIES, jiffies, "l:", 0, ROUTINE_PURE)                                                \
	X(RANDOM, random, "l:", 0, ROUTINE_PURE) /* 32 bits */                                    \
	/* (address, size): 1, 2, 4 or 8 bytes, sign-extended if the size is negative. */         \
	X(READ_KERNEL, read_kernel, "l:lL", 0, TARGET_READ)                                       \
	X(READ_USER, read_user, "l:lL", 0, TARGET_READ)                                           \
	/* (address, size, fallback): the same, but a fault gives the fallback. */                \
	X(PEEK_KERNEL, peek_kernel, "l:lLl", 0, ROUTINE_PURE | ROUTINE_READS_MEMORY)              \
	X(PEEK_USER, peek_user, "l:lLl", 0, ROUTINE_PURE | ROUTINE_READS_MEMORY)                  \
	/* (address, most characters) */                                                          \
	X(READ_KERNEL_TEXT, read_kernel_text, "s:ll", LONGEST_UNBOUNDED, TARGET_READ)             \
	X(READ_USER_TEXT, read_user_text, "s:ll", LONGEST_UNBOUNDED, TARGET_READ)                 \
	/* (address, most characters, fallback): the same, but a fault gives the fallback. */     \
	X(PEEK_USER_TEXT, peek_user_text, "s:lls", LONGEST_UNBOUNDED,                             \
	  ROUTINE_PURE | ROUTINE_READS_MEMORY)                                                    \
	/* (is last chance): reads the strings that this thread's handlers found missing. */      \
	X(ANSWER_LATE_TEXTS, answer_late_texts, "v:l", 0, ROUTINE_READS_TASK)                     \
	/* (address, size): waits for those user pages, in a program that may sleep. */           \
	X(FAULT_IN, fault_in, "v:lL", 0, ROUTINE_GURU)                                            \
	GURU_INTRINSICS(X)                                                                        \
	FOREIGN_INTRINSICS(X)                                                                     \
	/* Strings.  `measure` is strlen(), without the routine `length` where that can be. */    \
	X(LONGEST_TEXT, longest_text, "l:", 0, ROUTINE_PURE) /* that a local can hold */          \
	X(MEASURE, measure, "l:s", 0, ROUTINE_PURE | ROUTINE_INSPECTS)                            \
	/* (value, "1=ONE 2=TWO"): the name of the value, or "". */                               \
	X(NAME_OF, name_of, "s:lS", LONGEST_UNBOUNDED, ROUTINE_PURE)                              \
	/* (value, "0/3=READ 0x40=CREATE"), rows being VALUE[/MASK]=NAME: see name_flags. */      \
	X(FLAG_NAMES, flag_names, "s:lS", LONGEST_UNBOUNDED, ROUTINE_PURE)                        \
	/* (enum reference_kind, payload) */                                                      \
	X(REFERENCE, reference, "s:Ll", 16, ROUTINE_PURE | ROUTINE_GIVES_REFERENCE)               \
	/* Effects.  Those with a message take place in order with the output. */                 \
	X(ERROR, error, "v:s", 0, ROUTINE_RAISES)                                                 \
	X(WARN, warn, "v:s", 0, ROUTINE_OUTPUT)                                                   \
	X(SYSTEM, system, "v:s", 0, ROUTINE_OUTPUT)                                               \
	X(SWITCH_FILE, switch_file, "v:", 0, ROUTINE_OUTPUT)                                      \
	X(EXIT, exit, "v:", 0, 0)                                                                 \
	X(ABORT, abort, "v:", 0, 0)

/* Those that write give their value back. */
#define WRITING (ROUTINE_GURU | ROUTINE_READS_TASK | ROUTINE_READS_MEMORY | ROUTINE_RAISES)
#define GURU_INTRINSICS(X)                                                            \
	X(WRITE_USER, write_user, "l:llL", 0, WRITING) /* (address, value, size) */   \
	X(WRITE_REGISTER, write_register, "l:Ll", 0, WRITING)                         \
	X(SET_VERDICT, set_verdict, "l:l", 0, WRITING) /* see struct probe_context */ \
	X(VERDICT, verdict, "l:", 0, TASK_FACT | ROUTINE_READS_MEMORY)

#define FOREIGN_INTRINSICS(X)                                                                      \
	/* Embedded C.  `memory_open` gives the address of that many zeroed bytes, which last      \
	 * until it is called again.  The next three take that address and an offset.  Those that  \
	 * write return it again, so that to the analyses a write is an assignment to a local. */  \
	X(MEMORY_OPEN, memory_open, "l:L", 0, ROUTINE_PURE)                                        \
	X(MEMORY_LOAD, memory_load, "l:lLL", 0, ROUTINE_PURE) /* ..., size as for READ_KERNEL */   \
	X(MEMORY_STORE, memory_store, "l:lllL", 0,                                                 \
	  ROUTINE_PURE | ROUTINE_RAISES) /* value, size */                                         \
	/* (..., address or string, size, enum memory_source).  The memory's first word gets the   \
	 * length of a text with its NUL, or else 0; or a negative errno. */                       \
	X(MEMORY_COPY, memory_copy, "l:ll?lL", 0, TARGET_READ)                                     \
	X(CONSTANT_ADDRESS, constant_address, "l:S", 0, ROUTINE_PURE) /* of those bytes, in hex */ \
	X(DIVIDE_UNSIGNED, divide_unsigned, "l:ll", 0, ROUTINE_PURE | ROUTINE_RAISES)              \
	X(MODULO_UNSIGNED, modulo_unsigned, "l:ll", 0, ROUTINE_PURE | ROUTINE_RAISES)              \
	X(NEED_GURU, need_guru, "v:", 0, ROUTINE_GURU) /* does nothing */

enum {
	MEMORY_RESULT_SIZE = 8,
	LARGEST_OWN_MEMORY = 32 << 10,
};

/* The last three are flags.  tapsets/c/script.h repeats them. */
enum memory_source {
	MEMORY_FROM_KERNEL = 0,
	MEMORY_TEXT = 1,
	MEMORY_USER = 2,
	MEMORY_QUIETLY = 4, /* a fault is no error */
};

#define AS_INTRINSIC(tag, name, signature, longest, flags) INTRINSIC_##tag,
enum intrinsic_kind {
	INTRINSICS(AS_INTRINSIC) INTRINSIC_ASSEMBLY, /* the start of a struct assembly */
	INTRINSIC_ROUTINE
};

struct intrinsic {
	const char *name; /* without the prefix */
	const char *signature;
	enum intrinsic_kind kind;
	int longest;
	unsigned flags; /* enum routine_flag */
};

/* NAME is without the prefix.  Returns NULL if there is none. */
const struct intrinsic *intrinsic_named(const char *name);

/* The ROUTINE_NUMBER() of an INTRINSIC_ROUTINE. */
unsigned intrinsic_routine_number(const struct intrinsic *routine);

size_t intrinsic_arity(const struct intrinsic *intrinsic);
enum value_type intrinsic_result(const struct intrinsic *intrinsic);
/* TYPE_UNKNOWN for a table, which no script can pass. */
enum value_type intrinsic_parameter(const struct intrinsic *intrinsic, size_t index);
bool intrinsic_needs_literal(const struct intrinsic *intrinsic, size_t index);
#endif
