#include "common/routines/stacks/late_text.h"

#include "common/routines/stacks/shelf.h"
#include "common/routines/stacks/stack_work.h"

extern char map_late_requests;

enum {
	AREA_READABLE = 1,
	ERROR_BUSY = -16,
};

struct late_request {
	uint64_t id; /* 0 once it is answered */
	uint64_t address;
	uint32_t count, is_buffer;
};

/* The value of `late_requests`, by thread. */
struct late_requests {
	uint64_t count;
	struct late_request items[MOST_LATE_REQUESTS];
};
_Static_assert(sizeof(struct late_requests) == LATE_REQUESTS_SIZE, "the map's value");

struct lateness {
	char for_styles[QUOTING_SIZE]; /* the temporary space of the routines that write them */
	struct text_record record;
	struct bpf_pidns_info ids;
	uint64_t position, is_last_chance, waiting, words[2];
};

#define LATENESS(work) TEMPORARY(work, struct lateness)

static long read_flags(MAYBE_UNUSED void *task, const char *area, uint64_t *flags)
{
	/* The verifier allows no sum of this pointer and an unknown number, but one of a copy. */
	uint64_t address;
	copy_bytes(&address, &area, sizeof(area));
	copy_bytes(flags, (const void *)(address + value_stack_state.area_flags_offset), 8);
	return 0;
}

INLINE struct late_requests *requests_of_thread(bool creates)
{
	uint64_t thread = bpf_get_current_pid_tgid();
	if (creates && (int)bpf_map_update_elem(&map_late_requests, &thread,
						&value_stack_state.blank, BPF_NOEXIST) == 0)
		__sync_fetch_and_add(&value_control.values[RUN_VALUE_LATE_THREADS], 1);
	return bpf_map_lookup_elem(&map_late_requests, &thread);
}

/* Whether the program itself could read ADDRESS.  If another thread is changing its mappings, a
 * request will tell. */
ROUTINE(is_mapped)
{
	if (!work)
		return false;
	uint64_t flags = 0;
	int outcome = (int)bpf_find_vma(bpf_get_current_task_btf(), work->call.arguments[0],
					read_flags, &flags, 0);
	if (outcome == ERROR_BUSY)
		return work->call.arguments[0] >= LOWEST_USER_ADDRESS;
	return outcome == 0 && (*(volatile uint64_t *)&flags & AREA_READABLE);
}

ROUTINE(count_absent_text)
{
	if (work && routine_is_mapped(work, NULL, NULL, NULL, NULL))
		count_event(work, COUNTER_ABSENT_STRINGS);
	return 0;
}

/* A variable and `argstr` often read the same string. */
LOOP_STEP(find_equal_request)
{
	struct text_record *record = &LATENESS(frame->work)->record;
	const struct late_requests *requests = requests_of_thread(false);
	if (!requests || index >= requests->count)
		return LOOP_DONE;
	const struct late_request *request = &requests->items[masked(index, MOST_LATE_REQUESTS)];
	if (request->address == record->address && request->count == record->count &&
	    request->is_buffer == record->is_buffer)
		record->id = request->id;
	return record->id ? LOOP_DONE : LOOP_AGAIN;
}

/* The ids below these are those of `stack_traces`. */
INLINE uint64_t next_id(void)
{
	return STACK_TRACE_BUCKETS + 1 +
	       __sync_fetch_and_add(&value_stack_state.late_texts, 1) %
		       (LATE_ID_MASK - STACK_TRACE_BUCKETS);
}

INLINE bool add_request(struct routine_work *work)
{
	struct lateness *lateness = LATENESS(work);
	struct text_record *record = &lateness->record;
	struct late_requests *requests = requests_of_thread(true);
	if (!requests || requests->count >= MOST_LATE_REQUESTS)
		return false;
	record->id = next_id();
	record->type = RECORD_TEXT;
	record->state = TEXT_AWAITED;
	record->process = current_process(&lateness->ids);
	record->process |= lateness->ids.tgid ? PROCESS_IS_LOCAL : 0;
	if (!send_record(record, text_record_size(record), false))
		return false;
	requests->items[masked(requests->count, MOST_LATE_REQUESTS)] =
		(struct late_request){ record->id, record->address, record->count,
				       record->is_buffer };
	requests->count++;
	shelve(work, record->id, record, text_record_size(record), false);
	return true;
}

ROUTINE(late_text)
{
	if (!work || !out)
		return 0;
	struct lateness *lateness = LATENESS(work);
	struct text_record *record = &lateness->record;
	int64_t *arguments = work->call.arguments;
	if (!routine_is_mapped(work, NULL, NULL, NULL, NULL))
		return finish_text(work, out);
	record->id = 0;
	record->address = arguments[0];
	record->count = at_most(arguments[1], UINT32_MAX);
	record->is_buffer = arguments[2] == LATE_BUFFER;
	if (first) {
		record->size = copy_text(record->bytes, first->bytes, RECORD_TEXT_SIZE);
	} else {
		record->size = write_address(record->bytes, record->address);
		routine_loop(MOST_LATE_REQUESTS, find_equal_request,
			     &(struct routine_frame){ .work = work });
	}
	forget_values();
	if (!record->id && !add_request(work)) {
		count_event(work, COUNTER_ABSENT_STRINGS);
		return finish_text(work, out);
	}
	forget_values();
	write_reference(REFERENCE_LATE,
			late_payload(record->id, (enum late_style)arguments[2], arguments[3]),
			lateness->words);
	append_bytes(work, out, lateness->words, REFERENCE_SIZE);
	return finish_text(work, out);
}

/* Only the runtime can draw it. */
ROUTINE(histogram_text)
{
	if (!work || !out)
		return 0;
	struct lateness *lateness = LATENESS(work);
	struct text_record *record = &lateness->record;
	record->type = RECORD_TEXT;
	record->state = TEXT_OF_HISTOGRAM;
	record->id = next_id();
	record->address = work->call.arguments[0];
	record->size = masked(work->call.arguments[1], RECORD_TEXT_SIZE);
	if (first)
		copy_bytes(record->bytes, first->bytes, masked(record->size, RECORD_TEXT_SIZE));
	if (!send_record(record, text_record_size(record), false)) {
		count_event(work, COUNTER_LOST_MESSAGES);
		return finish_text(work, out);
	}
	write_reference(REFERENCE_LATE, record->id, lateness->words);
	append_bytes(work, out, lateness->words, REFERENCE_SIZE);
	return finish_text(work, out);
}

INLINE bool fetch_requested(struct routine_work *work, struct text_record *record)
{
	uint64_t size = late_size(record);
	if (record->is_buffer) {
		record->size = size;
		return fetch_user(work, record->bytes, size, record->address);
	}
	long length = fetch_user_text(work, record->bytes, size + 1, record->address);
	record->size = length - 1;
	return length > 0;
}

LOOP_STEP(answer_request)
{
	struct lateness *lateness = LATENESS(frame->work);
	struct text_record *record = &lateness->record;
	struct late_requests *requests = requests_of_thread(false);
	if (!requests || index >= requests->count)
		return LOOP_DONE;
	struct late_request *request = &requests->items[masked(index, MOST_LATE_REQUESTS)];
	if (!request->id)
		return LOOP_AGAIN;
	record->type = RECORD_TEXT;
	record->id = request->id;
	record->address = request->address;
	record->count = request->count;
	record->is_buffer = request->is_buffer;
	record->state = fetch_requested(frame->work, record) ? TEXT_READ : TEXT_UNTOUCHED;
	forget_values();
	if (record->state != TEXT_READ && !lateness->is_last_chance) {
		lateness->waiting++;
		return LOOP_AGAIN;
	}
	request->id = 0;
	if (record->state == TEXT_READ)
		shelve(frame->work, record->id, record, text_record_size(record), true);
	else
		record->size = 0;
	forget_values();
	send_record(record, text_record_size(record), false);
	return LOOP_AGAIN;
}

ROUTINE(answer_late_texts)
{
	if (!work || !requests_of_thread(false))
		return 0;
	struct lateness *lateness = LATENESS(work);
	lateness->is_last_chance = work->call.arguments[0];
	lateness->waiting = 0;
	routine_loop(MOST_LATE_REQUESTS, answer_request, &(struct routine_frame){ .work = work });
	uint64_t thread = bpf_get_current_pid_tgid();
	if (!lateness->waiting && (int)bpf_map_delete_elem(&map_late_requests, &thread) == 0)
		__sync_fetch_and_add(&value_control.values[RUN_VALUE_LATE_THREADS], -1);
	return 0;
}

/* Whether TEXT is a late text that has no style yet, and nothing else. */
INLINE bool is_plain_late_text(struct routine_work *work, const struct routine_text *text)
{
	uint64_t *words = LATENESS(work)->words;
	return starts_reference(text->bytes, words) && !text->bytes[REFERENCE_SIZE] &&
	       reference_kind_of(words) == REFERENCE_LATE &&
	       reference_payload_of(words) <= LATE_ID_MASK;
}

ROUTINE(escape_late_text)
{
	if (!work || !out || !first)
		return 0;
	if (!is_plain_late_text(work, first))
		return routine_escape(work, out, first, NULL, NULL);
	uint64_t *words = LATENESS(work)->words;
	write_reference(REFERENCE_LATE,
			late_payload(reference_payload_of(words),
				     work->call.arguments[1] ? LATE_QUOTED : LATE_ESCAPED,
				     work->call.arguments[0]),
			words);
	append_bytes(work, out, words, REFERENCE_SIZE);
	return finish_text(work, out);
}

LOOP_STEP(spell_late_next)
{
	struct routine_work *work = frame->work;
	struct lateness *lateness = LATENESS(work);
	const char *next = TEXT_AT(frame->first, lateness->position);
	if (!*next)
		return LOOP_DONE;
	if (!starts_reference(next, lateness->words) ||
	    reference_kind_of(lateness->words) != REFERENCE_LATE) {
		append_byte(work, frame->out, *next);
		lateness->position++;
		return LOOP_AGAIN;
	}
	lateness->position += REFERENCE_SIZE;
	lateness->words[0] = reference_payload_of(lateness->words);
	lateness->record.state = TEXT_AWAITED;
	lateness->record.bytes[0] = 0;
	unshelve(work, lateness->words[0] & LATE_ID_MASK, &lateness->record,
		 sizeof(lateness->record));
	lateness->waiting |= lateness->record.state != TEXT_READ;
	forget_values();
	append_late_text(work, frame->out, lateness->words[0], &lateness->record);
	return LOOP_AGAIN;
}

ROUTINE(spell_late_texts)
{
	if (!work || !out || !first)
		return 0;
	struct lateness *lateness = LATENESS(work);
	if (work->call.arguments[0] && is_plain_late_text(work, first))
		return routine_append(work, out, first, NULL, NULL);
	lateness->position = lateness->waiting = 0;
	routine_loop(TEXT_LIMIT, spell_late_next,
		     &(struct routine_frame){ .work = work, .out = out, .first = first });
	if (lateness->waiting)
		count_event(work, COUNTER_ABSENT_STRINGS);
	return finish_text(work, out);
}
