/* syscall.h - a system call, as the files of its provider share it. */
#ifndef BPFTAP_KERNEL_SYSCALL_H
#define BPFTAP_KERNEL_SYSCALL_H
#include "translator/providers/provider.h"

enum parameter_role {
	PARAMETER_PLAIN = '-',
	PARAMETER_TEXT = 'T',  /* points to a string or buffer that the kernel will read */
	PARAMETER_WIDE = 'W',  /* takes two registers in a 32-bit call */
	PARAMETER_SPLIT = 'S', /* the same, and leaves the second unused in a 64-bit one */
};

struct syscall_parameter {
	const char *name; /* with its `$` */
	const char *type;
	enum parameter_role role;
};

struct syscall {
	const char *name;
	VECTOR(int) selectors; /* twice each of its numbers, plus one for a 32-bit program's */
	VECTOR(struct syscall_parameter) parameters;
};

struct syscall_list {
	VECTOR_FIELDS(struct syscall *);
};

/* The details of a site. */
struct syscall_site {
	const struct syscall *call; /* NULL for every call */
	bool is_return, is_compat;
	bool is_synonym; /* gives way if the same probe names the call in another way too */
};

/* syscall.c: the kernel's events syscalls:sys_enter_NAME and sys_exit_NAME that match PATTERN. */
void add_syscall_tracepoints(struct resolution *resolution, const char *pattern);

/* syscall_table.c: the calls that match the wildcard PATTERN. */
struct syscall_list syscalls_matching(struct arena *arena, const char *pattern);

/* syscall.c: where the calls with that selector end, for a hidden handler. */
struct site syscall_return_site(struct arena *arena, int selector);

/* syscall_decoder.c: drops the code for kinds of arguments that no argstr has. */
void syscall_trim_decoder(struct translation *translation);

/* syscall.c */
struct site *hidden_syscall_site(struct translation *translation, const struct syscall *call,
				 int selector, bool is_return);

/* syscall_returns.c */
struct expression *syscall_selector(struct builder builder, struct expression *number);
struct expression *syscall_number_in_register(struct builder builder);
struct expression *returning_syscall_selector(struct site_query query);
/* Adds the handlers that this relies on, and mends what handlers on sys_exit read of that register.
 */
void note_forgetful_syscalls(struct translation *translation);
#endif
