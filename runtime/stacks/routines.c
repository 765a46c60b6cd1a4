/* The stack routines as the interpreter runs them. */
#include "common/kernel/kernel_files.h"
#include "runtime/stacks/state.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>

/* A handler that starts in the interpreter has interrupted nothing, so it has no stack; and one
 * that is split has had these answered in the kernel. */
ROUTINE(store_kernel_stack)
{
	return 0;
}

ROUTINE(user_stack)
{
	return 0;
}

ROUTINE(user_address)
{
	return 0;
}

/* A number does not say whose address it is, so this goes from the likeliest to the least. */
static struct stack_frame find_user_frame(struct references *references, uint64_t address)
{
	struct stack_frame frame = { .address = address };
	const struct stack *listed = references->last_listed;
	for (size_t index = 0; listed && index < listed->count; index++)
		if (listed->frames[index].address == address)
			return listed->frames[index];
	if (references->process && address_spaces_find(references->spaces, references->process,
						       references->time, address, &frame))
		return frame;
	const struct stack_frame *earlier =
		table_find(&references->listed_frames, &address, sizeof(address));
	if (earlier)
		return *earlier;
	int target = references->host.target_pid;
	if (!target || !address_spaces_find(references->spaces, target, 0, address, &frame))
		address_spaces_find(references->spaces, 0, 0, address, &frame);
	return frame;
}

ROUTINE(user_frame)
{
	struct references *references = work->references;
	if (!references)
		return 0;
	references_lock(references);
	struct stack_frame frame = find_user_frame(references, work->call.arguments[0]);
	uint64_t id = 0;
	if (!work->call.arguments[1] || frame.file >= FILE_VDSO)
		id = stack_store_add(&references->store, &frame, 1, ENDING_WHOLE)->id;
	references_unlock(references);
	return (int64_t)id;
}

struct listing {
	struct references *references;
	struct arena *arena;
	bool is_user;
	struct frame_list frames;
	enum stack_ending ending;
};

/* Takes the reference, word or space at TEXT, and returns its length. */
static size_t take_token(struct listing *listing, const char *text)
{
	struct reference reference;
	if (reference_read(listing->references, text, strnlen(text, REFERENCE_SIZE), &reference)) {
		const struct stack *stack =
			stack_store_find(&listing->references->store, reference.payload);
		for (size_t index = 0; index < stack->count; index++)
			VECTOR_PUSH(listing->arena, listing->frames, stack->frames[index]);
		if (stack->ending != ENDING_WHOLE)
			listing->ending = stack->ending;
		return REFERENCE_SIZE;
	}
	size_t length = 0;
	while ((uint8_t)text[length] > ' ' && (uint8_t)text[length] != 0xff)
		length++;
	char *end = NULL;
	uint64_t address = isxdigit((uint8_t)*text) ? strtoull(text, &end, 16) : 0;
	if (end == text + length)
		VECTOR_PUSH(listing->arena, listing->frames,
			    listing->is_user ? find_user_frame(listing->references, address)
					     : (struct stack_frame){ .address = address,
								     .file = FILE_KERNEL });
	return length ? length : 1;
}

static int64_t stack_of_text(struct routine_work *work, const char *text, bool is_user)
{
	struct references *references = work->references;
	if (!references)
		return 0;
	struct listing listing = { references, arena_create(), is_user, .ending = ENDING_WHOLE };
	struct buffer flat = { 0 };
	references_lock(references);
	references_rewrite(references, text, strlen(text), ADDRESSES_UNCHANGED, &flat);
	for (size_t done = 0; done < flat.length;)
		done += take_token(&listing, flat.bytes + done);
	if (listing.frames.count >= (uint64_t)work->call.arguments[0]) {
		listing.frames.count = work->call.arguments[0];
		listing.ending = ENDING_WHOLE;
	}
	uint64_t id = stack_store_add(&references->store, listing.frames.items,
				      listing.frames.count, listing.ending)
			      ->id;
	references_unlock(references);
	buffer_release(&flat);
	arena_destroy(listing.arena);
	return (int64_t)id;
}

ROUTINE(kernel_stack_of_text)
{
	return stack_of_text(work, first->bytes, false);
}

ROUTINE(user_stack_of_text)
{
	return stack_of_text(work, first->bytes, true);
}

/* Each line is "[<0>] name+0x10/0x80", innermost first. */
ROUTINE(wait_path)
{
	struct arena *arena = arena_create();
	char *lines = read_whole_file(
		arena, AT_FDCWD,
		arena_printf(arena, "/proc/%d/stack", (int)work->call.arguments[0]), NULL);
	for (char *line; lines && (line = strrchr(lines, '<')); *line = 0) {
		const char *name = line + strcspn(line, " ");
		name += strspn(name, " ");
		if (work->call.length)
			append_byte(work, out, ';');
		append_bytes(work, out, name, strcspn(name, "+\n"));
	}
	arena_destroy(arena);
	return finish_text(work, out);
}
