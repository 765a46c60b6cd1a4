/* arrays.c - elements: host calls in the interpreter, hash maps in the kernel. */
#include "translator/lower/arrays.h"
#include "translator/lower/errors.h"
#include "translator/lower/hash_maps.h"
#include "translator/lower/locks.h"
#include "translator/lower/messages.h"
#include "translator/lower/rosters.h"
#include "translator/lower/text.h"

#include <errno.h>

static struct operand global_number(const struct place *place)
{
	return number_operand(place->variable->plan->index);
}

struct operand find_element(struct lowering *lowering, const struct place *place)
{
	if (!lowering->in_kernel)
		return HOST_CALL(lowering, FIND, global_number(place), place->key);
	return call_on_map(lowering, place->global, BPF_FUNC_map_lookup_elem, place->key,
			   NO_OPERAND, NO_OPERAND);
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
		if (is_one_element(place))
			call_on_map(lowering, place->global, BPF_FUNC_map_delete_elem, place->key,
				    NO_OPERAND, NO_OPERAND);
		else
			delete_matching(lowering, place);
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

static struct operand update(struct lowering *lowering, const struct place *place,
			     struct operand value, int64_t flags)
{
	return call_on_map(lowering, place->global, BPF_FUNC_map_update_elem, place->key, value,
			   number_operand(flags));
}

/* Returns the helper's outcome.  The kernel refuses an update that interrupts another on the same
 * bucket.  An eviction is under a lock, so nobody takes the place that an eviction frees. */
static struct operand insert(struct lowering *lowering, const struct place *place,
			     struct operand value, int64_t flags)
{
	struct ir *ir = lowering->ir;
	struct ir_block *after = ir_new_block(ir);
	after->is_cold = ir->block && ir->block->is_cold;
	struct operand outcome = ir_copy(ir, update(lowering, place, value, flags));
	ir_jump_if_narrow(ir, BPF_JNE, outcome, number_operand(-E2BIG), after);
	ir_start(ir, ir_new_cold_block(ir));
	if (place->global->rosters[ROSTER_AGE].length) {
		struct ir_block *alone = ir_new_cold_block(ir);
		wake_lock(lowering, place, alone);
		ir_move(ir, outcome, update(lowering, place, value, flags));
		ir_jump_if_narrow(ir, BPF_JNE, outcome, number_operand(-E2BIG), after);
		ir_start(ir, alone);
		delete_oldest_element(lowering, place);
		ir_move(ir, outcome, update(lowering, place, value, flags));
	} else {
		raise_fault(lowering, overflow(lowering, place));
	}
	ir_start(ir, after);
	return outcome;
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
	struct ir_block *refused = ir_new_cold_block(ir);
	struct ir_block *missing = ir_new_cold_block(ir), *after = ir_new_block(ir);
	struct operand element = find_element(lowering, place);
	ir_branch(ir, BPF_JEQ, element, ZERO, missing, after);
	ir_start(ir, missing);
	struct operand outcome =
		insert(lowering, place, constant_zeros(lowering->generator, global->value_size),
		       BPF_NOEXIST);
	ir_move(ir, element, find_element(lowering, place));
	ir_jump_if(ir, BPF_JEQ, element, ZERO, refused);
	if (global->stamp_offset != MODULE_NONE) {
		ir_jump_if_narrow(ir, BPF_JNE, outcome, ZERO, after);
		struct operand stamp = take_stamps(ir, number_operand(1));
		stamp_element(lowering, place, element, stamp);
		enrol_element(lowering, place, stamp);
	}
	ir_jump(ir, after);
	ir_start(ir, refused);
	skip_handler(lowering);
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

	note_change(lowering, place);
	const struct variable_plan *plan = place->variable->plan;
	bool may_race = !value.text.size && !plan->is_thread_keyed && plan->lock == MODULE_NONE;
	struct ir_block *refused = ir_new_cold_block(ir), *too_late = ir_new_cold_block(ir);
	struct ir_block *missing = ir_new_block(ir), *after = ir_new_block(ir);
	if (is_stamped || (!value.text.size && !plan->is_thread_keyed)) {
		struct operand element = find_place(lowering, place, missing);
		if (value.text.size) {
			copy_memory(lowering, displaced(stored, global->stamp_offset),
				    displaced(element, global->stamp_offset),
				    global->value_size - global->stamp_offset);
			ir_jump_if_narrow(ir, BPF_JNE, update(lowering, place, stored, BPF_ANY),
					  ZERO, refused);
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
	ir_jump_if_narrow(ir, BPF_JNE,
			  insert(lowering, place, stored, may_race ? BPF_NOEXIST : BPF_ANY), ZERO,
			  may_race ? too_late : refused);
	if (is_stamped)
		enrol_element(lowering, place,
			      ir_load(ir, 8, displaced(stored, global->stamp_offset)));
	ir_jump(ir, after);
	ir_start(ir, too_late);
	if (ir->block)
		ir_store(ir, 8, find_place(lowering, place, refused), ir_load(ir, 8, stored));
	ir_jump(ir, after);
	ir_start(ir, refused);
	skip_handler(lowering);
	ir_start(ir, after);
}
