#include "common/base/memory.h"
#include "translator/architectures/architecture.h"

#include <elf.h>

/* clang-format off */
#define GENERAL_REGISTERS(X) \
	X(x0) X(x1) X(x2) X(x3) X(x4) X(x5) X(x6) X(x7) X(x8) X(x9) X(x10) X(x11) X(x12) X(x13) \
	X(x14) X(x15) X(x16) X(x17) X(x18) X(x19) X(x20) X(x21) X(x22) X(x23) X(x24) X(x25) X(x26) \
	X(x27) X(x28) X(x29) X(x30) X(sp) X(pc)
/* clang-format on */
#define REGISTERS(X) GENERAL_REGISTERS(X) X(pstate) X(orig_x0) X(syscallno)
#define AS_NUMBER(name) name,
#define AS_NAME(name) #name,

enum {
	REGISTERS(AS_NUMBER)
};
static const char *const names[] = { REGISTERS(AS_NAME) };
static const unsigned call_arguments[] = { x0, x1, x2, x3, x4, x5, x6, x7 };
static const unsigned dwarf_registers[] = { GENERAL_REGISTERS(AS_NUMBER) };

const struct architecture architecture = {
	.elf_machine = EM_AARCH64,
	.register_count = ARRAY_LENGTH(names),
	.register_names = names,
	.program_counter = pc,
	.stack_pointer = sp,
	.frame_pointer = x29,
	.flags = pstate,
	.result = x0,
	.second_result = x1,
	.signature_bits = 16,
	.syscall_number = syscallno,
	.has_narrow_syscall_number = true,
	.call_argument_count = ARRAY_LENGTH(call_arguments),
	.call_arguments = call_arguments,
	.syscall_arguments = { orig_x0, x1, x2, x3, x4, x5 },
	.syscall_prefixes = { { "__arm64_sys_" }, { "__arm64_compat_sys_" } },
	.compat_status_offset = 0,    /* thread_info.flags */
	.compat_status_bit = 1 << 22, /* TIF_32BIT */
	.compat_syscall_arguments = { orig_x0, x1, x2, x3, x4, x5 },
	.patched_entry_size = 8,
	.link_register = x30,
	.goroutine_register = x28,
	.dwarf_register_count = ARRAY_LENGTH(dwarf_registers),
	.dwarf_registers = dwarf_registers,
};

/* The kernel cannot probe the code of 32-bit programs, so no file is taken for one. */
const struct architecture narrow_architecture = { .elf_machine = UINT16_MAX + 1 };
