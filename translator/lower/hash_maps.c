/* hash_maps.c - the kernel's helpers on an array's map, and the callbacks that some of them take.
 */
#include "translator/lower/hash_maps.h"
#include "translator/lower/program.h"

struct operand current_generation(struct lowering *lowering, const struct module_global *global)
{
	if (global->generation_bit == MODULE_NONE)
		return ZERO;
	struct operand bits = read_cell(lowering, lowering->generation);
	return ir_with(lowering->ir, BPF_AND,
		       ir_with(lowering->ir, BPF_RSH, bits, global->generation_bit), 1);
}

/* Each map has a call of its own, which the kernel can then inline. */
struct operand call_on_map(struct lowering *lowering, const struct module_global *global,
			   enum bpf_func_id helper, struct operand second, struct operand third,
			   struct operand fourth)
{
	struct ir *ir = lowering->ir;
	struct ir_block *other = ir_new_block(ir), *after = ir_new_block(ir);
	other->is_cold = after->is_cold = ir->block && ir->block->is_cold;
	struct operand result =
		helper == BPF_FUNC_map_lookup_elem ? ir_pointer(ir) : ir_register(ir);
	if (global->generation_bit != MODULE_NONE)
		ir_jump_if(ir, BPF_JSET, read_cell(lowering, lowering->generation),
			   number_operand(INT64_C(1) << global->generation_bit), other);
	for (int generation = 0; generation < 2; generation++) {
		struct operand map = indexed_operand(OPERAND_MAP, global->maps[generation]);
		ir_move(ir, result, IR_HELPER(ir, helper, map, second, third, fourth));
		ir_jump(ir, after);
		ir_start(ir, generation ? after : other);
	}
	return result;
}

struct operand take_stamps(struct ir *ir, struct operand count)
{
	return ir_with(ir, BPF_ADD, ir_fetch_add(ir, CONTROL_FIELD(insertions), count), 1);
}

struct callback begin_callback(struct lowering *lowering, const char *name, const void *identity,
			       size_t size)
{
	struct ir *ir = lowering->ir;
	struct callback callback = { ir->function, ir->block, .next = ir_new_block(ir) };
	ir->needs_scratch = true;
	void **known = table_insert(ir->arena, &lowering->callbacks, identity, size);
	if (*known) {
		callback.function = *(struct operand *)*known;
		ir->block = NULL;
	} else {
		callback.function = ir_begin_function(ir, name);
		*known = arena_copy(ir->arena, &callback.function, sizeof(callback.function));
	}
	return callback;
}

struct operand end_callback(struct lowering *lowering, const struct callback *callback)
{
	struct ir *ir = lowering->ir;
	ir_start(ir, callback->next);
	ir_end(ir, IR_EXIT, ZERO, NULL, NULL);
	ir->function = callback->caller;
	ir->block = callback->call_block;
	ir_store(ir, 8, stack_operand(STACK_LINK), indexed_operand(OPERAND_FRAME, AREA_FIXED));
	return callback->function;
}

void jump_unless_matching(struct lowering *lowering, const struct place *pattern,
			  struct operand key, struct ir_block *target)
{
	struct ir *ir = lowering->ir;
	struct operand difference = ZERO;
	for (unsigned position = 0; position < pattern->global->key_count; position++) {
		const struct module_key *field = &pattern->global->keys[position];
		for (uint32_t offset = field->offset;
		     pattern->key_mask >> position & 1 && offset < field->offset + field->size;
		     offset += 8) {
			struct operand word = ir_load(ir, 8, displaced(key, offset));
			word = ir_arithmetic(ir, BPF_XOR, word,
					     ir_load(ir, 8, displaced(pattern->key, offset)));
			difference = ir_arithmetic(ir, BPF_OR, difference, word);
		}
	}
	ir_jump_if(ir, BPF_JNE, difference, ZERO, target);
}

struct scan begin_scan(struct lowering *lowering, const struct place *place, struct operand result)
{
	struct ir *ir = lowering->ir;
	const struct operand identity[] = { number_operand(place->variable->plan->index),
					    number_operand(place->key_mask),
					    place->key_mask ? place->key : ZERO, result };
	struct scan scan = { .callback =
				     begin_callback(lowering, "scan", identity, sizeof(identity)) };
	struct operand link = ir_parameter(ir, 4);
	scan.value = ir_parameter(ir, 3);
	scan.key = ir_parameter(ir, 2);
	scan.map = ir_parameter(ir, 1);
	ir_set_frame(ir, ir_load_pointer(ir, link));
	jump_unless_matching(lowering, place, scan.key, scan.callback.next);
	return scan;
}

void end_scan(struct lowering *lowering, const struct place *place, const struct scan *scan)
{
	call_on_map(lowering, place->global, BPF_FUNC_for_each_map_elem,
		    end_callback(lowering, &scan->callback), stack_operand(STACK_LINK), ZERO);
}

void delete_matching(struct lowering *lowering, const struct place *pattern)
{
	struct scan scan = begin_scan(lowering, pattern, NO_OPERAND);
	IR_HELPER(lowering->ir, BPF_FUNC_map_delete_elem, scan.map, scan.key);
	end_scan(lowering, pattern, &scan);
}
