/* Linux 6.18 lets a uprobe's program write the registers, and leaves the instruction out if the
 * program counter has moved.  Earlier verifiers refuse this program, and so may a hardened one.
 *
 * It steps in only where nobody can tell it from the instruction.  In any other case, and if a read
 * fails, it changes nothing and the kernel takes its single step. */
#include "runtime/attach/return_shortcut.h"

#include "common/kernel/kernel_members.h"
#include "cpu/saved_registers.h"
#include "runtime/attach/kinds.h"
#include "runtime/kernel/instructions.h"
#include "runtime/kernel/links.h"

#include <errno.h>

enum {
	PLAIN_RETURN = 0xc3,
	LONG_MODE_SEGMENT = 0x33,
	TRAP_FLAG = 0x100,
	SHADOW_STACK_FEATURE = 1,
	USER_ADDRESS_BITS = 47,
	PAGE_OFFSET_MASK = 0xfff,
	MOST_CONSUMERS = 8,
	/* On the stack. */
	WORD = -8,
	OWN_HANDLER = -16,
};

enum member {
	RUN_CONTEXT,
	CONTEXT_PROBE,
	PROBE_UPROBE,
	PROBE_OFFSET,
	PROBE_NODE,
	UPROBE_INSTRUCTION,
	UPROBE_CONSUMERS,
	CONSUMER_NODE,
	CONSUMER_HANDLER,
	CONSUMER_RETURN_HANDLER,
	FEATURES, /* only in a kernel with shadow stacks */
	MEMBER_COUNT
};

static const struct member_path members[MEMBER_COUNT] = {
	[RUN_CONTEXT] = { "task_struct", "bpf_ctx" },
	[CONTEXT_PROBE] = { "bpf_uprobe_multi_run_ctx", "uprobe" },
	[PROBE_UPROBE] = { "bpf_uprobe", "uprobe" },
	[PROBE_OFFSET] = { "bpf_uprobe", "offset" },
	[PROBE_NODE] = { "bpf_uprobe", "consumer.cons_node" },
	[UPROBE_INSTRUCTION] = { "uprobe", "arch.insn" },
	[UPROBE_CONSUMERS] = { "uprobe", "consumers" },
	[CONSUMER_NODE] = { "uprobe_consumer", "cons_node" },
	[CONSUMER_HANDLER] = { "uprobe_consumer", "handler" },
	[CONSUMER_RETURN_HANDLER] = { "uprobe_consumer", "ret_handler" },
	[FEATURES] = { "task_struct", "thread.features" },
};

struct draft {
	struct arena *arena;
	int32_t offsets[MEMBER_COUNT];
	VECTOR(struct bpf_insn) code;
};

#define EMIT(draft, ...)                                                          \
	do {                                                                      \
		const struct bpf_insn listed[] = { __VA_ARGS__ };                 \
		for (size_t each = 0; each < ARRAY_LENGTH(listed); each++)        \
			VECTOR_PUSH((draft)->arena, (draft)->code, listed[each]); \
	} while (0)

#define REGISTERS BPF_REG_6
#define SAVED(name) (8 * SAVED_##name)
#define SKIP_IF_BOTH(test, left, right, count) \
	INSTRUCTION(BPF_JMP | (test) | BPF_X, left, right, count, 0)
#define REQUIRE(test, left, value) SKIP_IF(test, left, value, 2), RETURN_ZERO
#define REQUIRE_BOTH(test, left, right) SKIP_IF_BOTH(test, left, right, 2), RETURN_ZERO
#define READ(helper, to, base, offset)                                               \
	MOVE(BPF_REG_3, base), COMPUTE(BPF_ADD, BPF_REG_3, offset),                  \
		SET_STACK_ADDRESS(BPF_REG_1, WORD), SET(BPF_REG_2, 8), CALL(helper), \
		REQUIRE(BPF_JEQ, BPF_REG_0, 0), LOAD(to, BPF_REG_10, WORD)
#define READ_KERNEL(to, base, offset) READ(probe_read_kernel, to, base, offset)

/* A debugger that steps wants its trap, and a shadow stack would have to be popped too.  Leaves the
 * task in register 7. */
static void require_plain_task(struct draft *draft)
{
	EMIT(draft, LOAD(BPF_REG_0, REGISTERS, SAVED(CS)), COMPUTE(BPF_AND, BPF_REG_0, 0xffff),
	     REQUIRE(BPF_JEQ, BPF_REG_0, LONG_MODE_SEGMENT));
	EMIT(draft, LOAD(BPF_REG_0, REGISTERS, SAVED(FLAGS)),
	     COMPUTE(BPF_AND, BPF_REG_0, TRAP_FLAG), REQUIRE(BPF_JEQ, BPF_REG_0, 0));
	EMIT(draft, CALL(get_current_task), MOVE(BPF_REG_7, BPF_REG_0));
	if ((uint32_t)draft->offsets[FEATURES] != NO_MEMBER)
		EMIT(draft, READ_KERNEL(BPF_REG_0, BPF_REG_7, draft->offsets[FEATURES]),
		     COMPUTE(BPF_AND, BPF_REG_0, SHADOW_STACK_FEATURE),
		     REQUIRE(BPF_JEQ, BPF_REG_0, 0));
}

/* Also that no earlier program has sent the task elsewhere.  Leaves this program's struct
 * bpf_uprobe in register 7, and the breakpoint's struct uprobe in register 8. */
static void require_plain_return(struct draft *draft)
{
	const int32_t *offsets = draft->offsets;
	EMIT(draft, READ_KERNEL(BPF_REG_7, BPF_REG_7, offsets[RUN_CONTEXT]),
	     READ_KERNEL(BPF_REG_7, BPF_REG_7, offsets[CONTEXT_PROBE]),
	     READ_KERNEL(BPF_REG_8, BPF_REG_7, offsets[PROBE_UPROBE]));
	EMIT(draft, READ_KERNEL(BPF_REG_0, BPF_REG_8, offsets[UPROBE_INSTRUCTION]),
	     COMPUTE(BPF_AND, BPF_REG_0, 0xff), REQUIRE(BPF_JEQ, BPF_REG_0, PLAIN_RETURN));
	EMIT(draft, READ_KERNEL(BPF_REG_0, BPF_REG_7, offsets[PROBE_OFFSET]),
	     LOAD(BPF_REG_1, REGISTERS, SAVED(PC)), COMPUTE(BPF_AND, BPF_REG_0, PAGE_OFFSET_MASK),
	     COMPUTE(BPF_AND, BPF_REG_1, PAGE_OFFSET_MASK),
	     REQUIRE_BOTH(BPF_JEQ, BPF_REG_0, BPF_REG_1));
}

/* Another tracer's consumer that ran later would see the caller's registers, and for one with a
 * uretprobe the kernel would replace a word of the caller's frame.  Only multi-links are known to
 * run in the order of the list.  Registers 7, 8 and 9 become our node, the head, and each in turn.
 */
static void require_last_consumer(struct draft *draft)
{
	const int32_t *offsets = draft->offsets;
	int32_t handler = offsets[CONSUMER_HANDLER] - offsets[CONSUMER_NODE];
	int32_t return_handler = offsets[CONSUMER_RETURN_HANDLER] - offsets[CONSUMER_NODE];
	EMIT(draft, COMPUTE(BPF_ADD, BPF_REG_7, offsets[PROBE_NODE]),
	     COMPUTE(BPF_ADD, BPF_REG_8, offsets[UPROBE_CONSUMERS]), MOVE(BPF_REG_9, BPF_REG_8),
	     READ_KERNEL(BPF_REG_0, BPF_REG_7, handler), STORE(BPF_REG_10, OWN_HANDLER, BPF_REG_0));
	size_t exits[MOST_CONSUMERS];
	for (size_t round = 0; round < MOST_CONSUMERS; round++) {
		EMIT(draft, READ_KERNEL(BPF_REG_9, BPF_REG_9, 0));
		exits[round] = draft->code.count;
		EMIT(draft, SKIP_IF_BOTH(BPF_JEQ, BPF_REG_9, BPF_REG_7, 0),
		     READ_KERNEL(BPF_REG_0, BPF_REG_9, return_handler),
		     REQUIRE(BPF_JEQ, BPF_REG_0, 0));
		EMIT(draft, READ_KERNEL(BPF_REG_0, BPF_REG_9, handler),
		     LOAD(BPF_REG_1, BPF_REG_10, OWN_HANDLER),
		     REQUIRE_BOTH(BPF_JEQ, BPF_REG_0, BPF_REG_1));
	}
	EMIT(draft, RETURN_ZERO);
	for (size_t round = 0; round < MOST_CONSUMERS; round++)
		draft->code.items[exits[round]].off =
			(int16_t)(draft->code.count - exits[round] - 1);
	EMIT(draft, READ_KERNEL(BPF_REG_0, BPF_REG_7, 0),
	     REQUIRE_BOTH(BPF_JEQ, BPF_REG_0, BPF_REG_8));
}

/* A wild address must fault at the instruction.  One that leads back to it, as after a function's
 * call of itself, would not show the kernel that the work is done. */
static void pop_return_address(struct draft *draft)
{
	EMIT(draft, LOAD(BPF_REG_7, REGISTERS, SAVED(RSP)),
	     READ(probe_read_user, BPF_REG_8, BPF_REG_7, 0));
	EMIT(draft, MOVE(BPF_REG_0, BPF_REG_8), COMPUTE(BPF_RSH, BPF_REG_0, USER_ADDRESS_BITS),
	     REQUIRE(BPF_JEQ, BPF_REG_0, 0));
	EMIT(draft, LOAD(BPF_REG_0, REGISTERS, SAVED(PC)),
	     REQUIRE_BOTH(BPF_JNE, BPF_REG_0, BPF_REG_8));
	EMIT(draft, COMPUTE(BPF_ADD, BPF_REG_7, 8), STORE(REGISTERS, SAVED(RSP), BPF_REG_7),
	     STORE(REGISTERS, SAVED(PC), BPF_REG_8), RETURN_ZERO);
}

static bool find_offsets(struct btf_file *types, int32_t offsets[MEMBER_COUNT])
{
	for (size_t index = 0; index < MEMBER_COUNT; index++) {
		uint32_t offset = kernel_member_offset(types, members[index]);
		offsets[index] = (int32_t)offset;
		if (offset == NO_MEMBER)
			return index == FEATURES &&
			       !btf_file_find(types, BTF_KIND_STRUCT, "thread_shstk");
	}
	return true;
}

static int load(const struct bpf_insn *code, size_t count)
{
	return load_own_program(BPF_PROG_TYPE_KPROBE, "shortcut",
				(struct program_use){ .attach_type = ATTACH_TYPE_UPROBE_MULTI },
				code, count);
}

/* Asking is much quicker than reading the kernel's types. */
static bool may_write_registers(struct arena *arena)
{
	const struct bpf_insn code[] = { SET(BPF_REG_0, 0), STORE(BPF_REG_1, SAVED(PC), BPF_REG_0),
					 RETURN_ZERO };
	return close_with_arena(arena, load(code, ARRAY_LENGTH(code))) >= 0;
}

int load_return_shortcut(struct attachments *attachments)
{
	struct draft draft = { .arena = attachments->links.arena };
	if (!may_write_registers(draft.arena) ||
	    !find_offsets(attachments_kernel_types(attachments), draft.offsets))
		return -EOPNOTSUPP;
	EMIT(&draft, MOVE(REGISTERS, BPF_REG_1));
	require_plain_task(&draft);
	require_plain_return(&draft);
	require_last_consumer(&draft);
	pop_return_address(&draft);
	return load(draft.code.items, draft.code.count);
}
