/* arrays.c - elements: host calls in the interpreter, hash maps in the kernel. */
#include "translator/lower/arrays.h"
#include "translator/lower/errors.h"
#include "translator/lower/hash_maps.h"
#include "translator/lower/messages.h"
#include "translator/lower/rosters.h"
#include "translator/lower/text.h"
#include "translator/lower/wrapping.h"

#include <errno.h>

static struct operand global_number(const struct place *place)
{
	return number_operand(place->variable->plan->index);
}

static bool is_one_element(const struct place *place)
{
	return place->key_mask == (1U << place->global->key_count) - 1;
}

struct operand find_element(struct lowering *lowering, const struct place *place)
{
	if (!lowering->in_kernel)
		return HOST_CALL(lowering, FIND, global_number(place), place->key);
	return call_on_map(lowering, place->global, BPF_FUNC_map_lookup_elem, place->key,
			   NO_OPERAND, NO_OPERAND);
}

/* The gate only keeps an eviction from being needless, so this goes ahead if it refuses. */
static void delete_element(struct lowering *lowering, const struct place *place)
{
	struct ir *ir = lowering->ir;
	struct ir_block *refused = ir_new_cold_block(ir), *after = ir_new_block(ir);
	enter_gate(lowering, place, refused);
	call_on_map(lowering, place->global, BPF_FUNC_map_delete_elem, place->key, NO_OPERAND,
		    NO_OPERAND);
	leave_gate(lowering, place);
	ir_jump(ir, after);
	ir_start(ir, refused);
	call_on_map(lowering, place->global, BPF_FUNC_map_delete_elem, place->key, NO_OPERAND,
		    NO_OPERAND);
	ir_start(ir, after);
}

void delete_elements(struct lowering *lowering, const struct place *place)
{
	if (!lowering->in_kernel && is_one_element(place)) {
		HOST_CALL(lowering, DELETE, global_number(place), place->key);
	} else if (!lowering->in_kernel) {
		HOST_CALL(lowering, DELETE_MATCHING, global_number(place), place->key,
			  number_operand(place->key_mask));
	} else if (!place->key_mask) {
		delete_all_elements(lowering, place);
	} else {
		(is_one_element(place) ? delete_element : delete_matching)(lowering, place);
		note_deletion(lowering, place);
	}
}

struct operand has_element(struct lowering *lowering, const struct place *place)
{
	struct ir *ir = lowering->ir;
	if (is_one_element(place))
		return find_element(lowering, place);
	if (!lowering->in_kernel)
		return HOST_CALL(lowering, CONTAINS_MATCHING, global_number(place), place->key,
				 number_operand(place->key_mask));
	struct operand found = ir_allocate(ir, 8);
	ir_store(ir, 8, found, ZERO);
	struct scan scan = begin_scan(lowering, place, found);
	ir_store(ir, 8, found, number_operand(1));
	ir_end(ir, IR_EXIT, number_operand(1), NULL, NULL);
	end_scan(lowering, place, &scan);
	return ir_load(ir, 8, found);
}

static struct fault overflow(const struct lowering *lowering, const struct place *place)
{
	const struct module *module = lowering->generator->module;
	return (struct fault){ place->location,
			       module->formats.items[place->global->overflow_format].text,
			       NO_OPERAND };
}

/* An element on its way into the kernel's map. */
struct insertion {
	const struct place *place;
	struct operand value;
	int64_t flags;
	struct operand outcome;
	struct ir_block *failed, *refused; /* inside the gate, and outside */
};

static struct insertion begin_change(struct lowering *lowering, const struct place *place)
{
	struct insertion insertion = { place, .outcome = ir_register(lowering->ir),
				       .failed = ir_new_cold_block(lowering->ir),
				       .refused = ir_new_cold_block(lowering->ir) };
	enter_gate(lowering, place, insertion.refused);
	return insertion;
}

/* The kernel refuses an update that interrupts another on the same bucket. */
static void skip_if_failed(struct lowering *lowering, const struct insertion *insertion)
{
	ir_start(lowering->ir, insertion->failed);
	leave_gate(lowering, insertion->place);
	ir_start(lowering->ir, insertion->refused);
	count_event(lowering, COUNTER_SKIPPED_LOCK);
	ir_jump(lowering->ir, lowering->abandon);
}

/* Goes on only if the array is full. */
static void try_insertion(struct lowering *lowering, const struct insertion *insertion,
			  struct ir_block *done)
{
	struct ir *ir = lowering->ir;
	const struct place *place = insertion->place;
	ir_move(ir, insertion->outcome,
		call_on_map(lowering, place->global, BPF_FUNC_map_update_elem, place->key,
			    insertion->value, number_operand(insertion->flags)));
	ir_jump_if_narrow(ir, BPF_JNE, insertion->outcome, number_operand(-E2BIG), done);
	ir_start(ir, ir_new_cold_block(ir));
}

static void insert(struct lowering *lowering, const struct insertion *insertion)
{
	struct ir *ir = lowering->ir;
	const struct place *place = insertion->place;
	struct ir_block *alone = ir_new_cold_block(ir), *after = ir_new_block(ir);
	after->is_cold = ir->block && ir->block->is_cold;
	try_insertion(lowering, insertion, after);
	if (evicts(lowering, place)) {
		close_gate(lowering, place, alone, insertion->refused);
		try_insertion(lowering, insertion, after);
		ir_start(ir, alone);
		delete_oldest_element(lowering, place);
		if (place->variable->holds_entries)
			count_event(lowering, COUNTER_LOST_ENTRIES);
		try_insertion(lowering, insertion, after);
	} else {
		raise_fault(lowering, overflow(lowering, place));
	}
	ir_start(ir, after);
}

struct operand obtain_element(struct lowering *lowering, const struct place *place)
{
	struct ir *ir = lowering->ir;
	const struct module_global *global = place->global;
	if (!lowering->in_kernel) {
		struct operand element =
			HOST_CALL(lowering, OBTAIN, global_number(place), place->key);
		raise_if(lowering, BPF_JEQ, element, ZERO, overflow(lowering, place));
		return element;
	}

	/* Whoever wins the race to insert zeros, everybody then finds the same element. */
	struct insertion insertion = begin_change(lowering, place);
	insertion.value = constant_zeros(lowering->generator, global->value_size);
	insertion.flags = BPF_NOEXIST;
	struct ir_block *missing = ir_new_cold_block(ir), *after = ir_new_block(ir);
	struct operand element = find_element(lowering, place);
	ir_branch(ir, BPF_JEQ, element, ZERO, missing, after);
	ir_start(ir, missing);
	insert(lowering, &insertion);
	ir_move(ir, element, find_element(lowering, place));
	ir_jump_if(ir, BPF_JEQ, element, ZERO, insertion.failed);
	if (global->stamp_offset != MODULE_NONE) {
		ir_jump_if_narrow(ir, BPF_JNE, insertion.outcome, ZERO, after);
		struct operand stamp = take_stamps(ir, number_operand(1));
		stamp_element(lowering, place, element, stamp);
		enrol_element(lowering, place, stamp);
	}
	ir_jump(ir, after);
	skip_if_failed(lowering, &insertion);
	ir_start(ir, after);
	return element;
}

/* A number is stored in place, since others may hold a pointer to the element.  A string replaces
 * the element whole, so that two stores cannot mix. */
void store_element(struct lowering *lowering, const struct place *place, struct value value)
{
	struct ir *ir = lowering->ir;
	const struct module_global *global = place->global;
	bool is_stamped = global->stamp_offset != MODULE_NONE;
	struct operand stored = ir_allocate(ir, global->value_size);
	if (value.text.size)
		copy_text(lowering, text_at(stored, place->variable->plan->value.longest),
			  value.text);

	struct insertion insertion = begin_change(lowering, place);
	insertion.value = stored;
	insertion.flags = BPF_ANY;
	struct ir_block *missing = ir_new_block(ir), *after = ir_new_block(ir);
	if (is_stamped || (!value.text.size && !place->variable->plan->is_thread_keyed)) {
		struct operand element = find_place(lowering, place, missing);
		if (value.text.size) {
			copy_memory(lowering, displaced(stored, global->stamp_offset),
				    displaced(element, global->stamp_offset),
				    global->value_size - global->stamp_offset);
			ir_jump_if_narrow(ir, BPF_JNE,
					  call_on_map(lowering, global, BPF_FUNC_map_update_elem,
						      place->key, stored, number_operand(BPF_ANY)),
					  ZERO, insertion.failed);
		} else {
			ir_store(ir, 8, element, value.number);
		}
		ir_jump(ir, after);
	}
	ir_start(ir, missing);
	if (!value.text.size)
		ir_store(ir, 8, stored, value.number);
	if (is_stamped)
		stamp_element(lowering, place, stored, take_stamps(ir, number_operand(1)));
	insert(lowering, &insertion);
	ir_jump_if_narrow(ir, BPF_JNE, insertion.outcome, ZERO, insertion.failed);
	if (is_stamped)
		enrol_element(lowering, place,
			      ir_load(ir, 8, displaced(stored, global->stamp_offset)));
	ir_jump(ir, after);
	skip_if_failed(lowering, &insertion);
	ir_start(ir, after);
	leave_gate(lowering, place);
}
