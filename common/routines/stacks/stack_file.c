/* Numbering mapped files, and telling the runtime of new ones.  The notice has the path, because
 * the process may be gone before the runtime reads it. */
#include "common/routines/stacks/stack_work.h"

/* The free numbers, which are taken in turn.  The runtime refills the empty places. */
extern uint32_t value_file_numbers[STACK_MOST_FILES];

enum {
	MOST_PATH_STEPS = 128
};

LOOP_STEP(climb_path)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	struct file_notice *notice = &stack->notice;
	if (stack->entry == KERNEL_WORD(stack, stack->mount, MOUNT_ROOT)) {
		uint64_t below = stack->mount;
		stack->entry = KERNEL_WORD(stack, below, MOUNT_POINT);
		stack->mount = KERNEL_WORD(stack, below, MOUNT_PARENT);
		return stack->mount == below ? LOOP_DONE : LOOP_AGAIN;
	}
	uint64_t name = KERNEL_WORD(stack, stack->entry, ENTRY_NAME);
	long size = fetch_kernel_text(frame->work,
				      notice->path + masked(notice->path_size, NOTICE_PATH_SIZE),
				      LONGEST_FILE_NAME, name);
	if (size <= 0)
		return LOOP_DONE;
	notice->path_size += size;
	uint64_t child = stack->entry;
	stack->entry = KERNEL_WORD(stack, child, ENTRY_PARENT);
	return stack->entry == child || notice->path_size >= NOTICE_PATH_SIZE ? LOOP_DONE
									      : LOOP_AGAIN;
}

/* Returns the file's new number, or FILE_NONE. */
INLINE uint64_t send_notice(struct routine_work *work)
{
	struct stack_work *stack = STACK_WORK(work);
	struct file_notice *notice = &stack->notice;
	uint64_t turn = __sync_fetch_and_add(&value_stack_state.noticed_files, 1);
	uint32_t number =
		__sync_lock_test_and_set(&value_file_numbers[masked(turn, STACK_MOST_FILES)], 0);
	if (!number) {
		count_event(work, COUNTER_LOST_STACKS);
		return FILE_NONE;
	}
	notice->type = RECORD_FILE;
	notice->number = number;
	notice->process = current_process(&stack->ids);
	notice->start = stack->mapping.start;
	notice->end = stack->mapping.start + stack->mapping.size;
	notice->path_size = 0;
	stack->entry = KERNEL_WORD(stack, stack->node, FILE_ENTRY);
	stack->mount = KERNEL_WORD(stack, stack->node, FILE_MOUNT) -
		       value_stack_state.offsets[MEMBER_MOUNT_PUBLIC];
	routine_loop(MOST_PATH_STEPS, climb_path, &(struct routine_frame){ .work = work });

	uint64_t size = offsetof(struct file_notice, path) +
			at_most(notice->path_size, sizeof(notice->path));
	if (send_record(notice, size, true))
		return notice->number;
	value_file_numbers[masked(turn, STACK_MOST_FILES)] = number;
	count_event(work, COUNTER_LOST_STACKS);
	return FILE_NONE;
}

ROUTINE(stack_find_file)
{
	if (!work)
		return 0;
	struct stack_work *stack = STACK_WORK(work);
	struct file_identity *identity = &stack->notice.identity;
	uint64_t inode = KERNEL_WORD(stack, stack->node, FILE_INODE);
	identity->inode = KERNEL_WORD(stack, inode, INODE_NUMBER);
	identity->size = KERNEL_WORD(stack, inode, INODE_SIZE);
	identity->seconds = KERNEL_WORD(stack, inode, INODE_SECONDS);
	identity->nanoseconds = (uint32_t)KERNEL_WORD(stack, inode, INODE_NANOSECONDS);

	uint64_t key = file_key(identity);
	const struct file_entry *known = bpf_map_lookup_elem(&map_stack_files, &key);
	if (known) {
		stack->mapping.file = *known;
		return 0;
	}
	/* If two CPUs do this at once the file gets two numbers, and the runtime knows both. */
	struct file_entry entry = { .number = send_notice(work) };
	if (entry.number == FILE_NONE)
		entry.is_answered = true;
	else
		bpf_map_update_elem(&map_stack_files, &key, &entry, BPF_NOEXIST);
	stack->mapping.file = entry;
	return 0;
}
