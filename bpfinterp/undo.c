/* undo.c - takes back what a program has done to the globals. */
#include "bpfinterp/machine.h"
#include "bpfinterp/store_layout.h"

#include <stdlib.h>
#include <string.h>

size_t interpreter_scalars_size(const struct interpreter *interpreter)
{
	size_t size = 0;
	VECTOR_EACH (global, interpreter->module->globals)
		if (!global->key_count && size < global->offset + global->value_size)
			size = global->offset + global->value_size;
	return size;
}

void interpreter_mark(struct interpreter *interpreter)
{
	buffer_truncate(&interpreter->marked_scalars, 0);
	buffer_append(&interpreter->marked_scalars, interpreter_globals(interpreter),
		      interpreter_scalars_size(interpreter));
	interpreter->marked_arrays =
		memory_array(interpreter->module->globals.count + 1, sizeof(struct store *));
}

void machine_before_sort(struct interpreter *interpreter, uint32_t global)
{
	const struct store *store = interpreter_array(interpreter, global);
	if (interpreter->marked_arrays && store && !interpreter->marked_arrays[global])
		interpreter->marked_arrays[global] = store_copy(store);
}

/* The elements of a resident array are fetched again in any case. */
void machine_before_change(struct interpreter *interpreter, uint32_t global)
{
	const struct store *store = interpreter_array(interpreter, global);
	if (store && store->global->sharing != SHARING_RESIDENT)
		machine_before_sort(interpreter, global);
}

void interpreter_unmark(struct interpreter *interpreter, bool goes_back)
{
	if (goes_back && interpreter->marked_scalars.length)
		memcpy(interpreter_globals(interpreter), interpreter->marked_scalars.bytes,
		       interpreter->marked_scalars.length);
	for (size_t index = 0; index < interpreter->module->globals.count; index++) {
		struct store *unwanted = interpreter->marked_arrays[index];
		if (unwanted && goes_back) {
			unwanted = interpreter->arrays[index];
			interpreter->arrays[index] = interpreter->marked_arrays[index];
		}
		store_destroy(unwanted);
	}
	free(interpreter->marked_arrays);
	interpreter->marked_arrays = NULL;
}
