/* kernel_members.h - offsets into the running kernel's structures, from its BTF.  What the runtime
 * looks up here is not among a module's assumptions. */
#ifndef BPFTAP_KERNEL_MEMBERS_H
#define BPFTAP_KERNEL_MEMBERS_H
#include "common/kernel/btf.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_MEMBER UINT32_MAX

struct member_path {
	const char *type;  /* a struct */
	const char *paths; /* such as "a.b|c": a member that was renamed has several */
};

/* Returns NO_MEMBER if it is missing, or TYPES is NULL. */
uint32_t kernel_member_offset(struct btf_file *types, struct member_path member);

/* Sets one of OFFSETS for each of MEMBERS, or NO_MEMBER.  False if the kernel has no BTF.
 * A call takes some milliseconds, however many members it is for. */
bool find_kernel_members(const struct member_path *members, size_t count, uint32_t *offsets);
#endif
