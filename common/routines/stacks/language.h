/* language.h - the routines that walk Python, Java and Go. */
#ifndef BPFTAP_LANGUAGE_H
#define BPFTAP_LANGUAGE_H
#include "common/routines/stacks/stack_work.h"

/* These three concern the native `frame`, and return whether it is to be shown.  The first two come
 * before the step to its caller, and may change `rule`, `registers`, `ending` and the mode. */
int64_t routine_stack_enter_java(ROUTINE_PARAMETERS);
int64_t routine_stack_leave_go(ROUTINE_PARAMETERS);
int64_t routine_stack_enter_python(ROUTINE_PARAMETERS);

/* A step in each mode.  They return whether they have set `frame`. */
int64_t routine_stack_take_python(ROUTINE_PARAMETERS);
int64_t routine_stack_take_java(ROUTINE_PARAMETERS);
int64_t routine_stack_seek_jvm(ROUTINE_PARAMETERS);

/* Both set `frame` from `naming`.  The first needs no line, and fails if the name is new. */
int64_t routine_stack_recall_name(ROUTINE_PARAMETERS);
int64_t routine_stack_make_name(ROUTINE_PARAMETERS);
/* Gets `naming.record` to the runtime; false if there was no room. */
int64_t routine_stack_send_name(ROUTINE_PARAMETERS);

/* That many bytes of the process as a number; 0 on a fault. */
INLINE uint64_t user_number(struct stack_work *stack, uint64_t address, uint32_t size)
{
	stack->word = 0;
	bpf_probe_read_user(&stack->word, size, (const void *)address);
	return stack->word;
}

INLINE uint64_t user_word(struct stack_work *stack, uint64_t address)
{
	return user_number(stack, address, sizeof(uint64_t));
}

INLINE uint64_t thread_pointer(struct stack_work *stack)
{
	return KERNEL_WORD(stack, bpf_get_current_task(), TASK_THREAD_POINTER);
}

INLINE struct language_table *find_language_table(uint64_t file)
{
	uint64_t key = block_key(file, LANGUAGE_LEVEL, 0);
	return bpf_map_lookup_elem(&map_unwind_blocks, &key);
}

/* Sets `table`, and returns its language. */
INLINE uint64_t load_language_table(struct language_work *language, uint64_t file)
{
	if (language->table_file != file) {
		const struct language_table *table = find_language_table(file);
		language->table_file = file;
		language->table.language = LANGUAGE_NONE;
		if (table)
			copy_bytes(&language->table, table, sizeof(*table));
	}
	forget_values();
	return language->table.language;
}
#endif
