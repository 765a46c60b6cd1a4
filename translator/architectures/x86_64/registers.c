#include "common/base/memory.h"
#include "translator/architectures/architecture.h"

#include <elf.h>

/* clang-format off */
#define REGISTERS(X) \
	X(r15) X(r14) X(r13) X(r12) X(rbp) X(rbx) X(r11) X(r10) X(r9) X(r8) X(rax) X(rcx) X(rdx) \
	X(rsi) X(rdi) X(orig_rax) X(rip) X(cs) X(eflags) X(rsp) X(ss)
/* clang-format on */
#define AS_NUMBER(name) name,
#define AS_NAME(name) #name,

enum {
	REGISTERS(AS_NUMBER)
};
static const char *const names[] = { REGISTERS(AS_NAME) };
static const unsigned call_arguments[] = { rdi, rsi, rdx, rcx, r8, r9 };
static const unsigned dwarf_registers[] = {
	rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13, r14, r15, rip,
};

const struct architecture architecture = {
	.elf_machine = EM_X86_64,
	.keeps_stores_in_order = true,
	.register_count = ARRAY_LENGTH(names),
	.register_names = names,
	.program_counter = rip,
	.stack_pointer = rsp,
	.frame_pointer = rbp,
	.flags = eflags,
	.result = rax,
	.second_result = rdx,
	.child_leaves_syscall = true,
	.syscall_number = orig_rax,
	.call_argument_count = ARRAY_LENGTH(call_arguments),
	.call_arguments = call_arguments,
	.syscall_arguments = { rdi, rsi, rdx, r10, r8, r9 },
	.syscall_prefixes = { { "__x64_sys_" }, { "__ia32_compat_sys_", "__ia32_sys_" } },
	.compat_status_offset = 16,       /* thread_info.status, there since Linux 5.11 */
	.compat_status_bit = 2,           /* TS_COMPAT */
	.narrow_pointer_bit = 0x40000000, /* x32 */
	.compat_syscall_arguments = { rbx, rcx, rdx, rsi, rdi, rbp },
	.return_address_size = 8,
	.goroutine_register = r14,
	.dwarf_register_count = ARRAY_LENGTH(dwarf_registers),
	.dwarf_registers = dwarf_registers,
};

static const unsigned narrow_arguments[] = { rax, rdx, rcx };
static const unsigned narrow_registers[] = { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, rip };

const struct architecture narrow_architecture = {
	.elf_machine = EM_386,
	.call_argument_count = ARRAY_LENGTH(narrow_arguments),
	.call_arguments = narrow_arguments,
	.return_address_size = 4,
	.dwarf_register_count = ARRAY_LENGTH(narrow_registers),
	.dwarf_registers = narrow_registers,
};
