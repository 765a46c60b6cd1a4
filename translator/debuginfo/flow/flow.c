#include "translator/debuginfo/flow/flow.h"

enum {
	SMALLEST_ALIGNMENT = 8 /* that a compiler pads code to */
};

/* What is needed of an instruction only until the blocks are linked. */
struct transfer_out {
	uint64_t next, target;
	bool is_indirect, ends_block, is_leader;
};

struct building {
	struct flow *flow;
	VECTOR(struct transfer_out) transfers; /* one for each step */
	struct block_list blocks;              /* by address */
	size_t visits;
};

struct step *flow_step_from(const struct flow *flow, uint64_t address)
{
	size_t low =
		COUNT_BEFORE(index, flow->steps.count, flow->steps.items[index].address < address);
	return low ? flow->steps.items + low : flow->steps.items;
}

static struct step *step_at(const struct flow *flow, uint64_t address)
{
	struct step *step = flow_step_from(flow, address);
	return step < flow->steps.items + flow->steps.count && step->address == address ? step
											: NULL;
}

/* False if the range is not all code. */
static bool decode(struct building *building, const struct address_range *range, size_t *row)
{
	struct flow *flow = building->flow;
	struct code code = elf_file_code(flow->function->unit->view.module->file, range->start,
					 range->end - range->start);
	for (uint64_t offset = 0; offset < code.size;) {
		struct instruction each = instruction_at(code, offset);
		uint64_t address = code.address + offset;
		if (!each.size)
			return false;
		while (*row < flow->rows.count && flow->rows.items[*row].address <= address)
			++*row;
		offset += each.size;
		VECTOR_PUSH(
			flow->arena, flow->steps,
			(struct step){
				.address = address,
				.row = *row ? &flow->rows.items[*row - 1] : NULL,
				.owner = flow->function,
				.operation = each.operation,
				.is_jump = each.is_jump && !each.falls_through && each.jump_target,
				.is_call = each.is_call,
				.stores = each.stores,
				.is_branch =
					each.is_jump && (each.falls_through || !each.jump_target),
				.is_packed = each.is_packed,
				.is_nop = each.is_marker,
			});
		VECTOR_PUSH(flow->arena, building->transfers,
			    (struct transfer_out){
				    .next = each.falls_through ? code.address + offset : 0,
				    .target = each.is_jump ? each.jump_target : 0,
				    .is_indirect = each.is_jump && !each.jump_target,
				    .ends_block = each.is_jump || !each.falls_through ||
						  offset == code.size,
			    });
	}
	return code.size;
}

static void assign_owners(struct flow *flow, struct dwarf_function *function)
{
	struct step *end = flow->steps.items + flow->steps.count;
	VECTOR_EACH (copy, function->inlined) {
		Dwarf_Addr base, start, stop;
		for (ptrdiff_t next = 0;
		     (next = dwarf_ranges(&(*copy)->die, next, &base, &start, &stop)) > 0;)
			for (struct step *step = flow_step_from(flow, start);
			     step < end && step->address < stop; step++)
				step->owner = *copy;
		assign_owners(flow, *copy);
	}
}

static void cut_blocks(struct building *building)
{
	struct flow *flow = building->flow;
	struct transfer_out *transfers = building->transfers.items;
	struct step *leader = step_at(flow, flow->function->entry);
	if (leader)
		transfers[leader - flow->steps.items].is_leader = true;
	VECTOR_EACH (transfer, building->transfers)
		if (transfer->target && (leader = step_at(flow, transfer->target)))
			transfers[leader - flow->steps.items].is_leader = true;
	for (size_t index = 0; index < flow->steps.count; index++) {
		struct step *step = &flow->steps.items[index];
		if (!index || transfers[index].is_leader || transfers[index - 1].ends_block) {
			VECTOR_PUSH(flow->arena, building->blocks,
				    ARENA_NEW(flow->arena, struct block));
			VECTOR_LAST(building->blocks)->first = step;
		}
		step->block = VECTOR_LAST(building->blocks);
		step->block->end = step + 1;
	}
}

static void link_blocks(struct flow *flow, struct block *from, struct block *to)
{
	VECTOR_PUSH(flow->arena, from->successors, to);
	VECTOR_PUSH(flow->arena, to->predecessors, from);
}

/* Returns whether BLOCK is nothing but padding that never runs. */
static bool mark_padding(struct block *block, const struct transfer_out *out, bool is_entered)
{
	struct step *step = block->end;
	if (is_entered && (!out->next || out->next % SMALLEST_ALIGNMENT))
		return false;
	while (step > block->first && step[-1].is_nop)
		(--step)->is_padding = true;
	return !is_entered && step == block->first;
}

static void link_directly(struct building *building)
{
	struct flow *flow = building->flow;
	bool is_fallen_into = false;
	VECTOR_EACH (each, building->blocks) {
		struct block *block = *each;
		const struct transfer_out *in =
			&building->transfers.items[block->first - flow->steps.items];
		const struct transfer_out *out = in + (block->end - block->first - 1);
		bool is_dead = mark_padding(block, out, is_fallen_into || in->is_leader);
		struct step *next = is_dead ? NULL : step_at(flow, out->next);
		/* A jump to the entry is a new call, or in Go the same one on a larger stack. */
		struct step *target = out->target == flow->function->entry && !out->next
					      ? NULL
					      : step_at(flow, out->target);
		is_fallen_into = next;
		if (next)
			link_blocks(flow, block, next->block);
		if (target)
			link_blocks(flow, block, target->block);
		block->is_indirect = out->is_indirect;
		block->leaves =
			!is_dead && !target && (out->target || !out->next) && !out->is_indirect;
	}
}

/* What nothing else leads to is taken for a case of the nearest jump through a table. */
static void link_tables(struct building *building)
{
	struct flow *flow = building->flow;
	struct block *jump = NULL;
	for (unsigned pass = 0; pass < 2; pass++)
		VECTOR_EACH (each, building->blocks) {
			struct block *block = *each;
			if (jump && !block->predecessors.count && !block->first->is_padding &&
			    block->first->address != flow->function->entry)
				link_blocks(flow, jump, block);
			if (block->is_indirect)
				jump = block;
		}
}

/* Searches depth first, and adds each block after all that it leads to. */
static void search_from(struct building *building, struct block *root, bool is_stray,
			struct block_list *finished)
{
	struct flow *flow = building->flow;
	struct block_list path = { 0 };
	for (struct block *next = root; next || path.count;) {
		if (next && !next->visit) {
			next->visit = ++building->visits;
			next->is_stray = is_stray;
			VECTOR_PUSH(flow->arena, path, next);
		}
		if (!path.count)
			return;
		struct block *top = VECTOR_LAST(path);
		next = top->order < top->successors.count ? top->successors.items[top->order++]
							  : NULL;
		if (next)
			continue;
		top->last_visit_inside = building->visits;
		VECTOR_PUSH(flow->arena, *finished, top);
		path.count--;
	}
}

static bool descends_from(const struct block *block, const struct block *ancestor)
{
	return ancestor->visit <= block->visit && block->visit <= ancestor->last_visit_inside;
}

static void add_to_loop(struct flow *flow, struct loop *loop, struct block *block)
{
	if (block->stamp == flow->stamp || !descends_from(block, loop->header))
		return;
	block->stamp = flow->stamp;
	block->loop = loop;
	VECTOR_PUSH(flow->arena, loop->blocks, block);
}

/* Outer loops come first, so that each block is left with its innermost. */
static void find_loop(struct flow *flow, struct block *header)
{
	bool is_header = false;
	VECTOR_EACH (from, header->predecessors)
		is_header |= descends_from(*from, header);
	if (!is_header)
		return;
	struct loop *loop = ARENA_NEW(flow->arena, struct loop);
	*loop = (struct loop){ .header = header, .parent = header->loop };
	if (loop->parent)
		loop->parent->has_inner_loop = true;
	flow->stamp++;
	add_to_loop(flow, loop, header);
	for (size_t index = 0; index < loop->blocks.count; index++) {
		struct block *block = loop->blocks.items[index];
		VECTOR_EACH (from, block->predecessors)
			add_to_loop(flow, loop, *from);
	}
}

static void order_blocks(struct building *building)
{
	struct flow *flow = building->flow;
	struct block_list finished = { 0 };
	struct step *entry = step_at(flow, flow->function->entry);
	if (entry)
		search_from(building, entry->block, false, &finished);
	VECTOR_EACH (block, building->blocks)
		search_from(building, *block, true, &finished);
	while (finished.count) {
		struct block *block = finished.items[--finished.count];
		block->order = flow->blocks.count;
		VECTOR_PUSH(flow->arena, flow->blocks, block);
	}
	VECTOR_EACH (block, flow->blocks)
		find_loop(flow, *block);
}

struct flow *flow_of(struct dwarf_function *function)
{
	function = dwarf_outermost(function);
	if (function->flow)
		return function->flow;
	struct arena *arena = function->unit->view.module->arena;
	struct flow *flow = function->flow = ARENA_NEW(arena, struct flow);
	*flow = (struct flow){ .arena = arena, .function = function };
	struct range_list ranges = { 0 };
	ranges_add(arena, &ranges, &function->die, function);
	ranges_sort(&ranges);
	VECTOR_EACH (range, ranges)
		dwarf_add_rows(function->unit, range->start, range->end, &flow->rows);
	/* A mark is a row of its own, with no code. */
	for (size_t index = 1; index < flow->rows.count && !flow->has_marks; index++)
		flow->has_marks =
			flow->rows.items[index].address == flow->rows.items[index - 1].address;
	flow->has_marks &= dwarf_is_optimized_by_gcc(function->unit);

	struct building building = { .flow = flow };
	size_t row = 0;
	VECTOR_EACH (range, ranges)
		if ((range > ranges.items && range->start < range[-1].end) ||
		    !decode(&building, range, &row)) {
			flow->steps.count = 0;
			return flow;
		}
	assign_owners(flow, function);
	cut_blocks(&building);
	link_directly(&building);
	link_tables(&building);
	order_blocks(&building);
	return flow;
}

bool loop_holds(const struct loop *loop, const struct block *block)
{
	const struct loop *around = block->loop;
	while (around && around != loop)
		around = around->parent;
	return around == loop;
}

bool step_position(const struct step *step, const struct dwarf_function *function,
		   struct position *position)
{
	struct dwarf_function *copy = step->owner, *called = NULL;
	for (; copy && copy != function; copy = copy->parent)
		called = copy;
	if (copy && called)
		*position = dwarf_call_position(called);
	else
		*position = step->row ? step->row->position : (struct position){ 0 };
	return copy;
}
