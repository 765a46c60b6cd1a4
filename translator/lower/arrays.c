/* arrays.c - elements: host calls in the interpreter, hash maps in the kernel.
 * A hash map has no order, so an array that is iterated or wraps stamps each element as it comes.
 */
#include "translator/lower/arrays.h"
#include "translator/lower/errors.h"
#include "translator/lower/messages.h"
#include "translator/lower/program.h"
#include "translator/lower/text.h"
#include "translator/lower/variables.h"

#include <errno.h>

/* Another CPU can take the place that an eviction has freed. */
enum {
	EVICTION_ATTEMPTS = 3
};

static struct operand global_number(const struct place *place)
{
	return number_operand(place->variable->plan->index);
}

static bool is_one_element(const struct place *place)
{
	return place->key_mask == (1U << place->global->key_count) - 1;
}

/* Calls HELPER on the current generation's map.  Each map has a call of its own, which the kernel
 * can then inline. */
static struct operand call_on_map(struct lowering *lowering, const struct place *place,
				  enum bpf_func_id helper, struct operand second,
				  struct operand third, struct operand fourth)
{
	struct ir *ir = lowering->ir;
	const struct module_global *global = place->global;
	struct ir_block *other = ir_new_block(ir), *after = ir_new_block(ir);
	other->is_cold = after->is_cold = ir->block && ir->block->is_cold;
	struct operand result =
		helper == BPF_FUNC_map_lookup_elem ? ir_pointer(ir) : ir_register(ir);
	if (global->generation_bit != MODULE_NONE)
		ir_jump_if(ir, BPF_JSET,
			   read_cell(lowering, global->generation_bit ? lowering->locked_generation
								      : lowering->generation),
			   number_operand(INT64_C(1) << global->generation_bit), other);
	for (int generation = 0; generation < 2; generation++) {
		struct operand map = indexed_operand(OPERAND_MAP, global->maps[generation]);
		ir_move(ir, result, IR_HELPER(ir, helper, map, second, third, fourth));
		ir_jump(ir, after);
		ir_start(ir, generation ? after : other);
	}
	return result;
}

struct operand find_element(struct lowering *lowering, const struct place *place)
{
	if (!lowering->in_kernel)
		return HOST_CALL(lowering, FIND, global_number(place), place->key);
	return call_on_map(lowering, place, BPF_FUNC_map_lookup_elem, place->key, NO_OPERAND,
			   NO_OPERAND);
}

/* A callback of bpf_for_each_map_elem(), which keeps what it finds in the frame. */
struct scan {
	struct ir_function *caller;
	struct ir_block *call_block;
	struct operand callback, map, key, value;
	struct ir_block *next; /* goes on to the next element */
};

/* What is lowered until end_scan() runs for each element that matches PLACE's keys.  A program has
 * few functions to spend, so scans of one array with the same places in the frame share theirs. */
static struct scan begin_scan(struct lowering *lowering, const struct place *place,
			      struct operand first, struct operand second, struct operand third)
{
	struct ir *ir = lowering->ir;
	struct scan scan = { ir->function, ir->block, .next = ir_new_block(ir) };
	ir->needs_scratch = true;
	const struct operand identity[] = { global_number(place),
					    number_operand(place->key_mask),
					    place->key_mask ? place->key : ZERO,
					    first,
					    second,
					    third };
	void **known = table_insert(ir->arena, &lowering->scans, identity, sizeof(identity));
	if (*known) {
		scan.callback = *(struct operand *)*known;
		ir->block = NULL;
		return scan;
	}
	scan.callback = ir_begin_function(ir, "scan");
	*known = arena_copy(ir->arena, &scan.callback, sizeof(scan.callback));
	struct operand link = ir_parameter(ir, 4);
	scan.value = ir_parameter(ir, 3);
	scan.key = ir_parameter(ir, 2);
	scan.map = ir_parameter(ir, 1);
	ir_set_frame(ir, ir_load_pointer(ir, link));

	struct operand difference = ZERO;
	for (unsigned position = 0; position < place->global->key_count; position++) {
		const struct module_key *field = &place->global->keys[position];
		for (uint32_t offset = field->offset;
		     place->key_mask >> position & 1 && offset < field->offset + field->size;
		     offset += 8) {
			struct operand word = ir_load(ir, 8, displaced(scan.key, offset));
			word = ir_arithmetic(ir, BPF_XOR, word,
					     ir_load(ir, 8, displaced(place->key, offset)));
			difference = ir_arithmetic(ir, BPF_OR, difference, word);
		}
	}
	ir_jump_if(ir, BPF_JNE, difference, ZERO, scan.next);
	return scan;
}

static void end_scan(struct lowering *lowering, const struct place *place, const struct scan *scan)
{
	struct ir *ir = lowering->ir;
	ir_start(ir, scan->next);
	ir_end(ir, IR_EXIT, ZERO, NULL, NULL);
	ir->function = scan->caller;
	ir->block = scan->call_block;
	ir_store(ir, 8, stack_operand(STACK_LINK), indexed_operand(OPERAND_FRAME, AREA_FIXED));
	call_on_map(lowering, place, BPF_FUNC_for_each_map_elem, scan->callback,
		    stack_operand(STACK_LINK), ZERO);
}

void find_next_element(struct lowering *lowering, const struct place *place, struct operand cursor,
		       struct operand key, struct ir_block *none)
{
	struct ir *ir = lowering->ir;
	struct operand least = ir_allocate(ir, 8);
	ir_store(ir, 8, least, number_operand(-1));
	struct scan scan = begin_scan(lowering, place, least, cursor, key);
	struct operand stamp = ir_load(ir, 8, displaced(scan.value, place->global->stamp_offset));
	ir_jump_if(ir, BPF_JLE, stamp, ir_load(ir, 8, cursor), scan.next);
	ir_jump_if(ir, BPF_JGE, stamp, ir_load(ir, 8, least), scan.next);
	ir_store(ir, 8, least, stamp);
	copy_memory(lowering, key, scan.key, place->global->key_size);
	end_scan(lowering, place, &scan);

	struct operand found = ir_load(ir, 8, least);
	ir_jump_if(ir, BPF_JEQ, found, number_operand(-1), none);
	ir_store(ir, 8, cursor, found);
}

void delete_elements(struct lowering *lowering, const struct place *place)
{
	if (!lowering->in_kernel && is_one_element(place)) {
		HOST_CALL(lowering, DELETE, global_number(place), place->key);
	} else if (!lowering->in_kernel) {
		HOST_CALL(lowering, DELETE_MATCHING, global_number(place), place->key,
			  number_operand(place->key_mask));
	} else if (is_one_element(place)) {
		call_on_map(lowering, place, BPF_FUNC_map_delete_elem, place->key, NO_OPERAND,
			    NO_OPERAND);
	} else {
		struct scan scan = begin_scan(lowering, place, NO_OPERAND, NO_OPERAND, NO_OPERAND);
		IR_HELPER(lowering->ir, BPF_FUNC_map_delete_elem, scan.map, scan.key);
		end_scan(lowering, place, &scan);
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
	struct scan scan = begin_scan(lowering, place, found, NO_OPERAND, NO_OPERAND);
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

static void evict_oldest(struct lowering *lowering, const struct place *place)
{
	struct ir *ir = lowering->ir;
	struct place whole = *place;
	whole.key_mask = 0;
	uint64_t top = *ir_area_top(ir);
	struct operand cursor = ir_allocate(ir, 8), key = ir_allocate(ir, place->global->key_size);
	struct ir_block *after = ir_new_cold_block(ir);
	ir_store(ir, 8, cursor, ZERO);
	find_next_element(lowering, &whole, cursor, key, after);
	call_on_map(lowering, place, BPF_FUNC_map_delete_elem, key, NO_OPERAND, NO_OPERAND);
	if (place->variable->holds_entries)
		count_event(lowering, COUNTER_LOST_ENTRIES);
	ir_start(ir, after);
	*ir_area_top(ir) = top;
}

/* Returns the helper's outcome, which is never that the array is full unless it wraps. */
static struct operand insert(struct lowering *lowering, const struct place *place,
			     struct operand value, int64_t flags)
{
	struct ir *ir = lowering->ir;
	struct operand outcome = ir_register(ir);
	struct ir_block *after = ir_new_block(ir);
	after->is_cold = ir->block && ir->block->is_cold;
	for (int attempt = 0; attempt <= (place->global->wraps ? EVICTION_ATTEMPTS : 0);
	     attempt++) {
		if (attempt)
			evict_oldest(lowering, place);
		ir_move(ir, outcome,
			call_on_map(lowering, place, BPF_FUNC_map_update_elem, place->key, value,
				    number_operand(flags)));
		ir_jump_if_narrow(ir, BPF_JNE, outcome, number_operand(-E2BIG), after);
		ir_start(ir, ir_new_cold_block(ir));
	}
	if (!place->global->wraps)
		raise_fault(lowering, overflow(lowering, place));
	ir_start(ir, after);
	return outcome;
}

/* The kernel refuses an update that interrupts another on the same bucket. */
static void skip_handler(struct lowering *lowering)
{
	ir_start(lowering->ir, ir_new_cold_block(lowering->ir));
	count_event(lowering, COUNTER_SKIPPED_LOCK);
	ir_jump(lowering->ir, lowering->abandon);
}

static struct operand next_stamp(struct ir *ir)
{
	return ir_with(ir, BPF_ADD, ir_fetch_add(ir, CONTROL_FIELD(insertions), number_operand(1)),
		       1);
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
	struct ir_block *missing = ir_new_cold_block(ir), *present = ir_new_cold_block(ir);
	struct ir_block *after = ir_new_block(ir);
	struct operand element = find_element(lowering, place);
	ir_branch(ir, BPF_JEQ, element, ZERO, missing, after);
	ir_start(ir, missing);
	struct operand outcome =
		insert(lowering, place, constant_zeros(lowering->generator, global->value_size),
		       BPF_NOEXIST);
	ir_move(ir, element, find_element(lowering, place));
	ir_jump_if(ir, BPF_JNE, element, ZERO, present);
	skip_handler(lowering);
	ir_start(ir, present);
	if (global->stamp_offset != MODULE_NONE) {
		ir_jump_if_narrow(ir, BPF_JNE, outcome, ZERO, after);
		ir_store(ir, 8, displaced(element, global->stamp_offset), next_stamp(ir));
	}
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
	struct operand stamp = displaced(stored, global->stamp_offset);
	struct ir_block *missing = ir_new_block(ir), *replace = ir_new_block(ir),
			*after = ir_new_block(ir);
	if (is_stamped || (!value.text.size && !place->variable->plan->is_thread_keyed)) {
		struct operand element = find_place(lowering, place, missing);
		if (value.text.size)
			ir_store(ir, 8, stamp,
				 ir_load(ir, 8, displaced(element, global->stamp_offset)));
		else
			ir_store(ir, 8, element, value.number);
		ir_jump(ir, value.text.size ? replace : after);
	}
	ir_start(ir, missing);
	if (is_stamped)
		ir_store(ir, 8, stamp, next_stamp(ir));
	ir_start(ir, replace);
	if (value.text.size)
		copy_text(lowering, text_at(stored, place->variable->plan->value.longest),
			  value.text);
	else
		ir_store(ir, 8, stored, value.number);
	ir_jump_if_narrow(ir, BPF_JEQ, insert(lowering, place, stored, BPF_ANY), ZERO, after);
	skip_handler(lowering);
	ir_start(ir, after);
}
