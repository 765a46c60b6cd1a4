/* btf_relocation.h - the BTF of a module that was built outside the kernel's tree.
 * It does not extend the kernel's own types, but the file's section .BTF.base: a list of those that
 * it needs, by name. */
#ifndef BPFTAP_BTF_RELOCATION_H
#define BPFTAP_BTF_RELOCATION_H
#include "common/kernel/btf.h"

/* MODULE extends such a list.  Returns a copy that extends KERNEL instead, or NULL if it is
 * damaged. A type that the kernel lacks becomes void. */
struct btf_file *btf_file_relocate(const struct btf_file *module, struct btf_file *kernel);
#endif
