/* CPython's frames.  Each run of the interpreter's loop leaves a mark on the C stack, so the frames
 * that it runs are shown in place of the native frame which holds that mark, and nowhere else. */
#include "common/routines/stacks/language.h"

/* Offsets that all known versions share. */
enum {
	OBJECT_TYPE = 8,
	OBJECT_LENGTH = 16,
	OBJECT_CONTENT = 32, /* the bytes of a `bytes`, and the state of a string */
	THREAD_EARLIER = 0,
	THREAD_NEXT = 8,
	THREAD_INTERPRETER = 16,
	CODE_FILE = 112,
	CODE_NAME = 128,
	CODE_LINES = 136,

	STRING_IS_COMPACT = 0x20,
	STRING_IS_ASCII = 0x40,
};

enum {
	FRAME_SIZE = 80,
	MOST_THREADS = 4096,
	MOST_FRAMES_OF_A_RUN = 4096,
	LONGEST_LINE_TABLE = 1 << 16,
	LARGEST_THREAD_BLOCK = 4096, /* from pthread_self() up to the thread pointer */
};

/* The member at OFFSET of the object in `words`, in the low bytes. */
INLINE uint64_t member_at(const struct python_walk *python, uint64_t offset)
{
	return python->words[masked(offset / 8, 32)] >> offset % 8 * 8;
}

INLINE bool is_own_thread(struct stack_work *stack, uint64_t thread)
{
	uint64_t id = user_word(stack, thread + stack->language.table.python.thread_id);
	return stack->language.python.sought - id < LARGEST_THREAD_BLOCK;
}

/* A state that has been freed keeps its id. */
INLINE bool is_listed(struct stack_work *stack, uint64_t thread)
{
	uint64_t earlier = user_word(stack, thread + THREAD_EARLIER);
	uint64_t link = earlier ? earlier + THREAD_NEXT
				: user_word(stack, thread + THREAD_INTERPRETER) +
					  stack->language.table.python.first_thread;
	return user_word(stack, link) == thread;
}

/* Sets `frame` and `c_frame`; false if the thread runs nothing. */
INLINE bool start_at(struct stack_work *stack, uint64_t thread)
{
	const struct python_layout *layout = &stack->language.table.python;
	struct python_walk *python = &stack->language.python;
	python->c_frame = layout->c_frame ? user_word(stack, thread + layout->c_frame) : thread;
	python->frame = user_word(stack, python->c_frame + layout->current_frame);
	return python->frame;
}

LOOP_STEP(try_thread)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	const struct python_layout *layout = &stack->language.table.python;
	struct python_walk *python = &stack->language.python;
	if (python->thread) {
		if (is_own_thread(stack, python->thread) && start_at(stack, python->thread))
			return LOOP_DONE;
		python->thread = user_word(stack, python->thread + THREAD_NEXT);
		return LOOP_AGAIN;
	}
	if (!python->interpreter)
		return LOOP_DONE;
	python->thread = user_word(stack, python->interpreter + layout->first_thread);
	python->interpreter = user_word(stack, python->interpreter + layout->next_interpreter);
	return LOOP_AGAIN;
}

INLINE void find_thread(struct routine_work *work)
{
	struct stack_work *stack = STACK_WORK(work);
	struct python_walk *python = &stack->language.python;
	python->sought = thread_pointer(stack);
	uint64_t key = stack_hash_word(stack_hash_word(LANGUAGE_PYTHON, stack->memory),
				       python->sought),
		 thread, unused;
	if (recall_words(key, &thread, &unused) && is_own_thread(stack, thread) &&
	    is_listed(stack, thread) && start_at(stack, thread))
		return;
	python->frame = python->thread = 0;
	python->interpreter =
		user_word(stack, python->bias + stack->language.table.python.interpreters);
	routine_loop(MOST_THREADS, try_thread, &(struct routine_frame){ .work = work });
	if (python->frame)
		remember_words(key, python->thread, 0);
}

/* Copies it to `words`, and returns whether it is an entry frame. */
INLINE bool read_python_frame(struct stack_work *stack, uint64_t frame)
{
	const struct python_layout *layout = &stack->language.table.python;
	bpf_probe_read_user(stack->language.python.words, FRAME_SIZE, (const void *)frame);
	return (uint8_t)member_at(&stack->language.python, layout->entry) >= layout->least_entry;
}

LOOP_STEP(pass_python_frame)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	struct python_walk *python = &stack->language.python;
	if (!python->mark || read_python_frame(stack, python->mark))
		return LOOP_DONE;
	python->mark = member_at(python, stack->language.table.python.previous);
	return LOOP_AGAIN;
}

/* Sets `mark` for the run that `frame` belongs to. */
INLINE void find_mark(struct routine_work *work)
{
	struct stack_work *stack = STACK_WORK(work);
	struct python_walk *python = &stack->language.python;
	python->mark = python->frame;
	if (stack->language.table.python.outer_c_frame)
		python->mark = python->frame ? python->c_frame : 0;
	else
		routine_loop(MOST_FRAMES_OF_A_RUN, pass_python_frame,
			     &(struct routine_frame){ .work = work });
}

/* A run links its record before it fills it in. */
INLINE void skip_unready_run(struct routine_work *work)
{
	struct stack_work *stack = STACK_WORK(work);
	const struct python_layout *layout = &stack->language.table.python;
	struct python_walk *python = &stack->language.python;
	uint64_t outer = user_word(stack, python->c_frame + layout->outer_c_frame);
	uint64_t caller = user_word(stack, outer + layout->current_frame);
	python->mark = python->frame;
	routine_loop(MOST_FRAMES_OF_A_RUN, pass_python_frame,
		     &(struct routine_frame){ .work = work });
	if (!python->mark || member_at(python, layout->previous) != caller) {
		python->c_frame = outer;
		python->frame = caller;
	}
}

ROUTINE(stack_enter_python)
{
	if (!work)
		return true;
	struct stack_work *stack = STACK_WORK(work);
	struct language_work *language = &stack->language;
	struct python_walk *python = &language->python;
	if (python->file != stack->frame.file) {
		python->file = stack->frame.file;
		python->bias = stack->frame.address - stack->frame.offset;
		load_language_table(language, python->file);
		find_thread(work);
		forget_values();
		if (language->table.python.outer_c_frame && stack->frame.place == PLACE_EXACT)
			skip_unready_run(work);
		forget_values();
		find_mark(work);
	}
	if (python->mark < language->frame_start ||
	    python->mark >= stack->registers.values[UNWIND_SP])
		return true;
	language->mode = MODE_PYTHON;
	return !stack->depth;
}

/* An entry starts with a byte that has its top bit set, a form, and how many instructions it
 * covers.
 */
LOOP_STEP(read_line_byte)
{
	struct stack_work *stack = STACK_WORK(frame->work);
	struct python_walk *python = &stack->language.python;
	uint64_t address = python->lines + index;
	read_stack(&stack->user_stack, &stack->word, 1, address & -8);
	uint64_t byte = (uint8_t)(stack->word >> address % 8 * 8), form = byte >> 3 & 15;
	if (byte & 0x80) {
		if (python->reached > python->sought)
			return LOOP_DONE;
		python->reached += (byte & 7) + 1;
		python->has_line = form != 15;
		python->line += form == 11 || form == 12 ? form - 10 : 0;
		python->shift = form == 13 || form == 14 ? 0 : 64;
		python->change = 0;
	} else if (python->shift < 64) {
		python->change |= (byte & 63) << python->shift;
		python->shift = byte & 64 ? python->shift + 6 : 64;
		if (!(byte & 64))
			python->line +=
				python->change & 1 ? -(python->change >> 1) : python->change >> 1;
	}
	return LOOP_AGAIN;
}

INLINE void describe_string(struct stack_work *stack, uint64_t string, struct name_part *part)
{
	const struct python_layout *layout = &stack->language.table.python;
	uint64_t *header = stack->language.naming.sample;
	bpf_probe_read_user(header, 3 * sizeof(*header), (const void *)(string + OBJECT_LENGTH));
	uint64_t state = header[(OBJECT_CONTENT - OBJECT_LENGTH) / 8];
	part->address =
		string + (state & STRING_IS_ASCII ? layout->ascii_size : layout->compact_size);
	part->length = state & STRING_IS_COMPACT ? header[0] : 0;
	part->width = state >> 2 & 7;
}

/* For the code object in `words`, at instruction `sought`. */
INLINE void name_python_frame(struct routine_work *work)
{
	struct stack_work *stack = STACK_WORK(work);
	struct python_walk *python = &stack->language.python;
	struct naming *naming = &stack->language.naming;
	describe_string(stack, member_at(python, CODE_NAME), &naming->parts[0]);
	describe_string(stack, member_at(python, CODE_FILE), &naming->parts[1]);
	forget_values();
	python->lines = member_at(python, CODE_LINES) + OBJECT_CONTENT;
	python->line = (uint32_t)member_at(python, stack->language.table.python.first_line);
	uint64_t size = user_word(stack, python->lines - OBJECT_CONTENT + OBJECT_LENGTH);
	naming->key =
		stack_hash_word(python->lines ^ size << 48, python->line << 32 | python->sought);
	naming->is_java = false;
	if (STACK_CALL(recall_name, work))
		return;
	python->reached = python->has_line = 0;
	python->shift = 64;
	routine_loop(at_most(size, LONGEST_LINE_TABLE), read_line_byte,
		     &(struct routine_frame){ .work = work });
	naming->line = python->has_line && python->reached > python->sought ? python->line : 0;
	STACK_CALL(make_name, work);
}

ROUTINE(stack_take_python)
{
	if (!work)
		return false;
	struct stack_work *stack = STACK_WORK(work);
	const struct python_layout *layout = &stack->language.table.python;
	struct python_walk *python = &stack->language.python;
	load_language_table(&stack->language, python->file);
	bool is_entry = read_python_frame(stack, python->frame);
	uint64_t code = member_at(python, layout->code) & -8; /* its low bits may be a tag */
	python->sought =
		(int64_t)(member_at(python, layout->instruction) - code - layout->instructions) >>
		1;
	python->frame = member_at(python, layout->previous);
	if (is_entry || !python->frame) {
		stack->language.mode = MODE_NATIVE;
		python->c_frame = user_word(stack, python->c_frame + layout->outer_c_frame);
		find_mark(work);
		if (!layout->outer_c_frame)
			return false;
	}
	/* Python's own traceback leaves out a frame that has not begun. */
	bpf_probe_read_user(python->words, masked(layout->instructions, sizeof(python->words)),
			    (const void *)code);
	if (member_at(python, OBJECT_TYPE) != python->bias + layout->code_type ||
	    (int64_t)python->sought < (int32_t)member_at(python, layout->first_traceable))
		return false;
	name_python_frame(work);
	return true;
}
