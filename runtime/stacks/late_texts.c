/* What a REFERENCE_LATE reads as; common/routines/stacks/late_text.h says how it comes about. */
#include "bpfinterp/statistic.h"
#include "common/kernel/processes.h"
#include "common/routines/stacks/late_text.h"
#include "runtime/stacks/state.h"
#include "runtime/system/machine.h"

#include <sys/uio.h>

/* Room for the routines that give a late text its style. */
struct styling {
	struct routine_work work;
	struct text_record record;
	char window[ROUTINE_TABLE_SIZE];
	char text[LATE_LARGEST_LIMIT + ROUTINE_TABLE_SIZE];
};

/* For a system call that blocks before it has touched the string. */
static bool read_from_process(struct text_record *record)
{
	if (!(record->process & PROCESS_IS_LOCAL) && own_pid_namespace())
		return false;
	size_t size = late_size(record);
	struct iovec local = { record->bytes, size };
	struct iovec remote = { (void *)(uintptr_t)record->address, size };
	ssize_t done = process_vm_readv((int)(record->process & ~PROCESS_IS_LOCAL), &local, 1,
					&remote, 1, 0);
	if (done < 0)
		return false;
	record->size = record->is_buffer ? (size_t)done : strnlen(record->bytes, (size_t)done);
	record->state = TEXT_READ;
	return (size_t)done == size || record->size < done;
}

static const struct text_record *find_answer(struct references *references, uint64_t id,
					     struct text_record *room)
{
	struct stack_store *store = &references->store;
	const struct text_record *found = stack_store_find_text(store, id);
	if (!found || found->state != TEXT_AWAITED)
		return found;
	memcpy(room, found, offsetof(struct text_record, bytes));
	bool is_read = read_from_process(room);
	/* Once the call has ended, the memory may hold something else. */
	if (stack_store_find_text(store, id)->state == TEXT_AWAITED && is_read)
		stack_store_add_text(store, room);
	return stack_store_find_text(store, id);
}

static void append_histogram(const struct module *module, const struct text_record *record,
			     struct buffer *out)
{
	const struct module_global *global = record->address < module->globals.count
						     ? &module->globals.items[record->address]
						     : NULL;
	if (global && has_histogram(global) &&
	    record->size == global->statistic.histogram.buckets * sizeof(uint64_t))
		draw_histogram(&global->statistic.histogram, record->bytes, out);
}

void late_text_append(struct references *references, uint64_t payload, struct buffer *out)
{
	if (!references->styling)
		references->styling = memory_array(1, sizeof(struct styling));
	struct styling *styling = references->styling;
	const struct text_record *found =
		find_answer(references, payload & LATE_ID_MASK, &styling->record);
	if (found && found->state == TEXT_OF_HISTOGRAM) {
		append_histogram(references->module, found, out);
		return;
	}
	styling->work.control = references->host.control;
	if (!found || found->state != TEXT_READ)
		count_event(&styling->work, COUNTER_ABSENT_STRINGS);
	if (!found || found->size >= RECORD_TEXT_SIZE)
		return;
	memcpy(&styling->record, found, text_record_size(found));
	styling->work.call = (struct routine_call){ .capacity = LATE_LARGEST_LIMIT };
	append_late_text(&styling->work, (struct routine_text *)styling->text, payload,
			 &styling->record);
	buffer_append(out, styling->text, styling->work.call.length);
}
