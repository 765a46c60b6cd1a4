/* attachment_kinds.h - the kinds of events that run a program, and what is true of each.
 * Code that treats kinds differently asks for a trait here, never for the kind. */
#ifndef BPFTAP_ATTACHMENT_KINDS_H
#define BPFTAP_ATTACHMENT_KINDS_H

#include <stdbool.h>
#include <stdint.h>

enum attachment_trait {
	TRAIT_NO_PROGRAM = 1 << 0,
	TRAIT_IN_KERNEL = 1 << 1,
	TRAIT_IN_USER_FILE = 1 << 2,     /* `path` and `offset` are a place in a program's code */
	TRAIT_IN_KERNEL_MODULE = 1 << 3, /* `path`, unless empty, names one */
	TRAIT_HAS_SCOPE = 1 << 4,        /* `scope` says whose events count */
	TRAIT_HAS_PERIOD = 1 << 5,       /* the runtime itself times it */
	TRAIT_OWN_PROGRAM = 1 << 6,      /* the kernel ties a loaded program to one such event */
	TRAIT_DETACHES_QUICKLY = 1 << 7,
	/* The kernel runs the programs on an entry, or on a return, latest first. */
	TRAIT_ENTRY_REVERSED = 1 << 8,
	TRAIT_RETURN_REVERSED = 1 << 9,
	TRAIT_REVERSED = TRAIT_ENTRY_REVERSED | TRAIT_RETURN_REVERSED,
	/* On every kernel that preempts, the program can lose its CPU. */
	TRAIT_PREEMPTIBLE = 1 << 10,
	TRAIT_ON_TRAMPOLINE = TRAIT_OWN_PROGRAM | TRAIT_REVERSED | TRAIT_PREEMPTIBLE,
	/* A second program would not see the same events: it would get samples of its own, or miss
	 * what the first has turned away. */
	TRAIT_INDIVISIBLE = 1 << 11,
	TRAIT_RETURN_UNORDERED = 1 << 12, /* kernels differ in which program runs first there */
};

/* X(tag, traits), after the members of struct module_attachment that it uses. */
#define INTERPRETED_ATTACHMENTS(X)                                             \
	X(NEVER, TRAIT_NO_PROGRAM)                                             \
	/* These three run by rising `order`, then as listed. */               \
	X(BEGIN, 0)                                                            \
	X(END, 0)                                                              \
	X(ERROR, 0)                                                            \
	/* Every `period` ns, give or take a random `spread`. */               \
	X(TIMER, TRAIT_HAS_PERIOD)                                             \
	/* `name`, `mode` (the umask); to read, `size` (the longest reply). */ \
	X(PROCFS_READ, 0)                                                      \
	X(PROCFS_WRITE, 0)                                                     \
	X(INPUT_CHARACTER, 0)                                                  \
	X(INPUT_LINE, 0)

/* X(tag, traits, attach): the last is the runtime's function for it. */
#define KERNEL_ATTACHMENTS(X)                                                                     \
	/* `name` */                                                                              \
	X(RAW_TRACEPOINT, TRAIT_DETACHES_QUICKLY, attach_tracepoint)                              \
	/* Symbol `name` of module `path`, plus `offset`; `is_return`, with room for `size`       \
	 * unfinished calls unless that is 0. */                                                  \
	X(KPROBE, TRAIT_IN_KERNEL_MODULE | TRAIT_ENTRY_REVERSED | TRAIT_RETURN_UNORDERED,         \
	  attach_kprobe)                                                                          \
	/* A kprobe on the function `name`, which calls the users of a tracepoint. */             \
	X(TRACEPOINT_ITERATOR, TRAIT_ENTRY_REVERSED, attach_tracepoint_iterator)                  \
	/* fentry or, with `is_return`, fexit on BTF type `offset` of `path`. */                  \
	X(TRAMPOLINE, TRAIT_IN_KERNEL_MODULE | TRAIT_ON_TRAMPOLINE, attach_trampoline)            \
	/* Before BTF type `offset` of `path`, or as the security hook that it stands for. */     \
	X(OVERRIDE, TRAIT_IN_KERNEL_MODULE | TRAIT_ON_TRAMPOLINE | TRAIT_INDIVISIBLE,             \
	  attach_override)                                                                        \
	X(SECURITY_HOOK, TRAIT_ON_TRAMPOLINE | TRAIT_INDIVISIBLE, attach_security_hook)           \
	/* Netfilter's hook `offset` of the protocol family `mode`. */                            \
	X(PACKET_HOOK, TRAIT_OWN_PROGRAM | TRAIT_INDIVISIBLE, attach_packet_hook)                 \
	/* File `offset` in `path`; `semaphore`, `pid`.  At one place they run by the sign        \
	 * of `order`.  With SCOPE_PROCESS, only `pid` or else the target gets the breakpoint. */ \
	X(UPROBE, TRAIT_IN_USER_FILE | TRAIT_ENTRY_REVERSED | TRAIT_PREEMPTIBLE, attach_uprobe)   \
	/* `event_type`, `event_config`, `period`, `is_frequency`, `scope` */                     \
	X(PERF_EVENT, TRAIT_HAS_SCOPE | TRAIT_INDIVISIBLE, attach_perf_event)                     \
	/* Symbol `name` or address `offset`; `size`, `mode`, `scope`. */                         \
	X(WATCHPOINT, TRAIT_HAS_SCOPE | TRAIT_INDIVISIBLE, attach_watchpoint)                     \
	/* A raw tracepoint, and `event_type`, `event_config` as counter `offset`. */             \
	X(COUNTER, TRAIT_DETACHES_QUICKLY, attach_counter)

/* The `mode` of a uprobe whose semaphore the kernel raises in the wrong place as the file is
 * loaded. */
#define SEMAPHORE_MAPPED_TWICE 1

#define TRACEPOINT_ITERATOR_PREFIX "__traceiter_"

#define AS_ATTACHMENT_KIND(tag, ...) ATTACH_##tag,
enum attachment_kind {
	INTERPRETED_ATTACHMENTS(AS_ATTACHMENT_KIND)
	KERNEL_ATTACHMENTS(AS_ATTACHMENT_KIND) ATTACHMENT_KIND_COUNT
};

/* Whether KIND has any of TRAITS. */
static inline bool attachment_is(uint32_t kind, enum attachment_trait traits)
{
#define AS_INTERPRETED_TRAITS(tag, traits) [ATTACH_##tag] = (traits),
#define AS_KERNEL_TRAITS(tag, traits, attach) [ATTACH_##tag] = TRAIT_IN_KERNEL | (traits),
	static const unsigned table[] = { INTERPRETED_ATTACHMENTS(AS_INTERPRETED_TRAITS)
						  KERNEL_ATTACHMENTS(AS_KERNEL_TRAITS) };
	return table[kind] & traits;
}
#endif
