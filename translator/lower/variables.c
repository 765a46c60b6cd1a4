/* variables.c - reading, writing and updating locals, globals and elements. */
#include "translator/lower/variables.h"
#include "translator/analysis/references.h"
#include "translator/analysis/values.h"
#include "translator/lower/arrays.h"
#include "translator/lower/expression.h"
#include "translator/lower/hash_maps.h"
#include "translator/lower/locks.h"
#include "translator/lower/memory.h"
#include "translator/lower/program.h"
#include "translator/lower/references.h"
#include "translator/lower/statistics.h"
#include "translator/lower/strings.h"
#include "translator/lower/text.h"

struct text key_text(const struct place *place, struct operand key, unsigned position)
{
	return text_at(displaced(key, place->global->keys[position].offset),
		       place->variable->plan->keys[position].longest);
}

static void lower_key(struct lowering *lowering, const struct place *place, unsigned position,
		      const struct expression *key)
{
	if (key->type != TYPE_STRING) {
		ir_store(lowering->ir, 8,
			 displaced(place->key, place->global->keys[position].offset),
			 lower_number(lowering, key));
		return;
	}
	struct text field = key_text(place, place->key, position);
	bool needs_form = key_needs_form(lowering, key);
	if (field.size <= SMALL_TEXT_SIZE && !needs_form) {
		if (lowering->in_kernel && reads_user_text(key) &&
		    key->intrinsic->kind != INTRINSIC_ROUTINE &&
		    text_longest(lowering->plan, key) > field.longest)
			lower_key_read(lowering, field, key);
		else
			lower_text_into(lowering, field, key);
		return;
	}
	uint64_t top = *ir_area_top(lowering->ir);
	struct text text = needs_form
				   ? key_text_of(lowering, place->variable, key, field.longest)
				   : limit_text(lowering, lower_text(lowering, key), field.longest);
	lowering->ir->needs_scratch = true;
	clear_memory(lowering, field.address, field.size);
	copy_text(lowering, field, text);
	*ir_area_top(lowering->ir) = top;
}

struct place prepare_place(struct lowering *lowering, const struct expression *expression)
{
	struct place place = { expression->variable, .location = expression->location,
			       .key = ZERO };
	if (!place.variable->is_global)
		return place;
	place.global = &lowering->generator->module->globals.items[place.variable->plan->index];
	if (expression->operands.count)
		place.key = ir_allocate(lowering->ir, place.global->key_size);
	for (unsigned position = 0; position < expression->operands.count; position++) {
		const struct expression *key = expression->operands.items[position];
		if (key->kind == EXPRESSION_WILDCARD)
			continue;
		lower_key(lowering, &place, position, key);
		place.key_mask |= 1U << position;
	}
	note_use(lowering, &place);
	return place;
}

static struct operand scalar_address(struct lowering *lowering, const struct place *place)
{
	const struct module_global *global = place->global;
	struct operand first =
		displaced(indexed_operand(OPERAND_VALUE, MAP_GLOBALS), global->offset);
	if (!lowering->in_kernel || global->generation_bit == MODULE_NONE)
		return first;
	return ir_index(lowering->ir, first, current_generation(lowering, global), 1,
			number_operand(global->value_size));
}

struct operand find_place(struct lowering *lowering, const struct place *place,
			  struct ir_block *missing)
{
	if (!place->global->key_count)
		return scalar_address(lowering, place);
	struct operand element = find_element(lowering, place);
	ir_jump_if(lowering->ir, BPF_JEQ, element, ZERO, missing);
	return element;
}

struct operand obtain_place(struct lowering *lowering, const struct place *place)
{
	struct ir *ir = lowering->ir;
	const struct module_global *global = place->global;
	note_change(lowering, place);
	if (global->key_count)
		return obtain_element(lowering, place);
	if (!lowering->in_kernel || global->sharing != SHARING_ACCUMULATED)
		return scalar_address(lowering, place);

	ir_store(ir, 8, stack_operand(STACK_WORD), current_generation(lowering, global));
	struct operand slab =
		IR_HELPER(ir, BPF_FUNC_map_lookup_elem,
			  indexed_operand(OPERAND_MAP, global->maps[0]), stack_operand(STACK_WORD));
	/* It cannot fail, but the verifier does not know. */
	ir_jump_if(ir, BPF_JEQ, slab, ZERO, lowering->abandon);
	return displaced(slab, global->slab_offset);
}

static struct value *binding(const struct lowering *lowering, const struct place *place)
{
	return table_find_pointer(&lowering->bindings, place->variable);
}

static struct value new_value(struct lowering *lowering, const struct variable *global)
{
	if (global->type == TYPE_STRING)
		return (struct value){ .text = new_text(lowering, global->plan->value.longest) };
	return (struct value){ .number = ir_register(lowering->ir) };
}

static void load_value(struct lowering *lowering, struct value into, struct operand address)
{
	if (into.text.size)
		copy_text(lowering, into.text, text_at(address, into.text.longest));
	else
		ir_move(lowering->ir, into.number, ir_load(lowering->ir, 8, address));
}

static void clear_value(struct lowering *lowering, struct value value)
{
	if (value.text.size)
		copy_text(lowering, value.text, literal_text(""));
	else
		write_cell(lowering, value.number, ZERO);
}

struct value read_stored(struct lowering *lowering, const struct variable *global,
			 struct operand address)
{
	struct value value = new_value(lowering, global);
	load_value(lowering, value, address);
	return value;
}

struct value read_place(struct lowering *lowering, const struct place *place)
{
	struct ir *ir = lowering->ir;
	if (!place->global) {
		struct value local = *binding(lowering, place);
		local.number = read_cell(lowering, local.number);
		return local;
	}
	struct ir_block *missing = ir_new_block(ir), *after = ir_new_block(ir);
	struct operand address = find_place(lowering, place, missing);
	struct value value = read_stored(lowering, place->variable, address);
	ir_jump(ir, after);
	ir_start(ir, missing);
	clear_value(lowering, value);
	ir_start(ir, after);
	return value;
}

void write_place(struct lowering *lowering, const struct place *place, struct value value)
{
	unsigned longest = place->variable->plan->value.longest;
	if (value.text.size)
		value.text = limit_text(lowering, value.text, longest);
	if (lowering->in_kernel && place->variable->key_count)
		store_element(lowering, place, value);
	else if (value.text.size)
		copy_text(lowering,
			  place->global ? text_at(obtain_place(lowering, place), longest)
					: binding(lowering, place)->text,
			  value.text);
	else if (place->global)
		ir_store(lowering->ir, 8, obtain_place(lowering, place), value.number);
	else
		write_cell(lowering, binding(lowering, place)->number, value.number);
}

struct mention {
	const struct variable *variable;
	bool is_found;
};

static bool find_mention(struct expression *expression, void *data)
{
	struct mention *mention = data;
	mention->is_found |= expression->kind == EXPRESSION_VARIABLE &&
			     expression->variable == mention->variable;
	return true;
}

/* Whether nobody can see the local while VALUE is being built in it. */
static bool can_build_in_place(const struct lowering *lowering, const struct place *place,
			       struct expression *value)
{
	if (place->global || lowering->catcher.is_try)
		return false;
	struct mention mention = { place->variable, false };
	visit_expression(value, &(struct visitor){ find_mention, NULL, &mention });
	return !mention.is_found;
}

static struct value update_text(struct lowering *lowering, const struct expression *update,
				const struct place *place)
{
	struct expression *operand = update->operands.items[1];
	if (update->operation == OPERATOR_NONE && can_build_in_place(lowering, place, operand)) {
		struct value local = *binding(lowering, place);
		lower_text_into(lowering, local.text, operand);
		return local;
	}
	struct value value = { .text = lower_text(lowering, operand) };
	if (update->operation == OPERATOR_CONCATENATE) {
		struct text_builder builder = start_text(
			lowering, new_text(lowering, text_longest(lowering->plan, update)));
		append_text(lowering, &builder, read_place(lowering, place).text);
		append_text(lowering, &builder, value.text);
		value.text = builder.into;
	}
	if (place->global)
		value.text = text_to_store(lowering, place->variable, update, value.text);
	write_place(lowering, place, value);
	return value;
}

/* Returns the old value.  Only additions need to be atomic: anything else is under a lock. */
static struct operand update_number(struct lowering *lowering, const struct place *place,
				    enum operation operation, struct operand operand, bool is_read)
{
	struct ir *ir = lowering->ir;
	if (!place->global) {
		struct operand cell = binding(lowering, place)->number,
			       old = ir_copy(ir, read_cell(lowering, cell));
		write_cell(lowering, cell,
			   apply_operator(ir, operation, read_cell(lowering, cell), operand));
		return old;
	}
	struct operand address = obtain_place(lowering, place), old = ZERO;
	if (lowering->in_kernel && (operation == OPERATOR_ADD || operation == OPERATOR_SUBTRACT)) {
		struct operand change = apply_operator(ir, operation, ZERO, operand);
		if (is_read)
			old = ir_fetch_add(ir, address, change);
		else
			ir_atomic_add(ir, address, change);
	} else {
		old = ir_load(ir, 8, address);
		ir_store(ir, 8, address, apply_operator(ir, operation, old, operand));
	}
	return old;
}

struct value lower_update(struct lowering *lowering, const struct expression *update, bool is_read)
{
	struct place place = prepare_place(lowering, update->operands.items[0]);
	if (place.variable->type == TYPE_STRING)
		return update_text(lowering, update, &place);

	struct value value = { .number = number_operand(1) };
	if (update->kind == EXPRESSION_ASSIGN)
		value.number = lower_number(lowering, update->operands.items[1]);
	if (is_read)
		value = detach_value(lowering, value);
	if (update->operation == OPERATOR_NONE) {
		write_place(lowering, &place, value);
	} else if (update->operation == OPERATOR_ACCUMULATE) {
		accumulate(lowering, &place, value.number);
	} else {
		check_divisor(lowering, update, value.number);
		struct operand old =
			update_number(lowering, &place, update->operation, value.number, is_read);
		value.number = update->kind == EXPRESSION_POST_INCREMENT || !is_read
				       ? old
				       : apply_operator(lowering->ir, update->operation, old,
							value.number);
	}
	return value;
}

void lower_delete(struct lowering *lowering, const struct expression *expression)
{
	struct place place = prepare_place(lowering, expression);
	note_change(lowering, &place);
	if (!place.global)
		clear_value(lowering, *binding(lowering, &place));
	else if (place.global->key_count)
		delete_elements(lowering, &place);
	else
		clear_memory(lowering, scalar_address(lowering, &place), place.global->value_size);
}
