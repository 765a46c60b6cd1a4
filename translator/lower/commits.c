/* commits.c - the kernel program that makes an interpreted handler's changes, all or none.
 * It goes through the list of changes twice: to see that no journal has any of them, and to make
 * them.  Unlike the runtime, it can be neither stopped nor preempted in between. */
#include "translator/lower/commits.h"
#include "translator/lower/arrays.h"
#include "translator/lower/errors.h"
#include "translator/lower/locks.h"
#include "translator/lower/program.h"
#include "translator/lower/rosters.h"
#include "translator/lower/text.h"

/* One entry of the list, copied into the frame. */
struct change {
	struct place place;
	struct operand kind, value;
};

struct commit {
	struct lowering *lowering;
	struct variable_list globals;
	struct ir_block *conflict;
};

static void check_change(const struct commit *commit, const struct change *change)
{
	struct lowering *lowering = commit->lowering;
	struct operand note = IR_HELPER(lowering->ir, BPF_FUNC_map_lookup_elem,
					indexed_operand(OPERAND_MAP, change->place.global->journal),
					journal_key(lowering, &change->place));
	ir_jump_if(lowering->ir, BPF_JNE, note, ZERO, commit->conflict);
	if (!change->place.variable->plan->is_iterated)
		return;

	/* An element without a stamp will come last, so none may have been added since the cut. */
	struct ir *ir = lowering->ir;
	struct ir_block *after = ir_new_block(ir);
	ir_jump_if(ir, BPF_JEQ, change->kind, number_operand(CHANGE_DELETE), after);
	ir_jump_if(ir, BPF_JNE,
		   ir_load(ir, 8, displaced(change->value, change->place.global->stamp_offset)),
		   ZERO, after);
	ir_jump_if(ir, BPF_JNE, ir_load(ir, 8, CONTROL_FIELD(has_missed)), ZERO, commit->conflict);
	ir_start(ir, after);
}

static void make_change(const struct commit *commit, const struct change *change)
{
	struct lowering *lowering = commit->lowering;
	struct ir *ir = lowering->ir;
	const struct module_global *global = change->place.global;
	if (!global->key_count) {
		copy_memory(lowering, obtain_place(lowering, &change->place), change->value,
			    global->value_size);
		return;
	}
	struct ir_block *deleting = ir_new_block(ir), *after = ir_new_block(ir);
	ir_jump_if(ir, BPF_JEQ, change->kind, number_operand(CHANGE_DELETE), deleting);
	if (global->rosters[ROSTER_ORDER].length) {
		struct ir_block *storing = ir_new_block(ir);
		ir_jump_if(ir, BPF_JEQ, change->kind, number_operand(CHANGE_STORE), storing);
		put_last(lowering, &change->place, find_place(lowering, &change->place, after));
		ir_jump(ir, after);
		ir_start(ir, storing);
	}
	copy_memory(lowering, obtain_place(lowering, &change->place), change->value,
		    (unsigned)global->stamp_offset);
	ir_jump(ir, after);
	ir_start(ir, deleting);
	delete_elements(lowering, &change->place);
	ir_start(ir, after);
}

static struct change read_change(struct lowering *lowering, struct variable *variable,
				 struct operand entry)
{
	struct ir *ir = lowering->ir;
	const struct module_global *global =
		&lowering->generator->module->globals.items[variable->plan->index];
	unsigned size = global->key_size + global->value_size;
	struct operand key = ir_allocate(ir, size);
	copy_memory(lowering, key, displaced(entry, sizeof(struct change_header)), size);
	return (struct change){
		{ variable, global, variable->location, key, (1U << global->key_count) - 1 },
		ir_load(ir, 4, displaced(entry, offsetof(struct change_header, kind))),
		displaced(key, global->key_size)
	};
}

/* An array that is full is reported, and the other changes are made all the same. */
static void for_each_change(const struct commit *commit,
			    void (*visit)(const struct commit *commit, const struct change *change))
{
	struct lowering *lowering = commit->lowering;
	struct ir *ir = lowering->ir;
	struct ir_block *again = ir_new_block(ir), *done = ir_new_block(ir);
	lowering->catcher = (struct catcher){ ir_new_cold_block(ir), .wants_report = true };
	struct operand position = ir_copy(ir, ZERO);
	ir_start(ir, again);
	ir_jump_if(ir, BPF_JGE, position, ir_load(ir, 8, CONTROL_FIELD(change_count)), done);
	ir_store(ir, 4, stack_operand(STACK_WORD), position);
	ir_move(ir, position, ir_with(ir, BPF_ADD, position, 1));
	struct operand entry = ir_pointer(ir);
	ir_move(ir, entry,
		IR_HELPER(ir, BPF_FUNC_map_lookup_elem,
			  indexed_operand(OPERAND_MAP, lowering->generator->module->changes),
			  stack_operand(STACK_WORD)));
	ir_jump_if(ir, BPF_JEQ, entry, ZERO, done);
	VECTOR_EACH (variable, commit->globals) {
		struct ir_block *other = ir_new_block(ir);
		uint64_t top = *ir_area_top(ir);
		ir_jump_if(ir, BPF_JNE,
			   ir_load(ir, 4, displaced(entry, offsetof(struct change_header, global))),
			   number_operand((*variable)->plan->index), other);
		struct change change = read_change(lowering, *variable, entry);
		visit(commit, &change);
		ir_jump(ir, again);
		*ir_area_top(ir) = top;
		ir_start(ir, other);
	}
	ir_jump(ir, again);
	ir_start(ir, lowering->catcher.block);
	report_error(lowering);
	ir_jump(ir, again);
	ir_start(ir, done);
}

static struct operand add_to_verdict(struct ir *ir, int64_t bits)
{
	return ir_call(ir, (struct ir_instruction){
				   .routine = "words_add",
				   .operands = { CONTROL_FIELD(verdict), number_operand(bits) } });
}

void lower_commit(struct lowering *lowering, const struct handler *handler)
{
	struct ir *ir = lowering->ir;
	struct commit commit = { lowering, .conflict = ir_new_block(ir) };
	uint64_t spoiled = 0;
	VECTOR_EACH (access, handler->plan->accesses) {
		spoiled |= VERDICT_SPOILED(access->global);
		struct variable *global =
			lowering->generator->translation->globals.items[access->global];
		if (access->kind == ACCESS_WRITE && global->plan->is_watched)
			VECTOR_PUSH(ir->arena, commit.globals, global);
	}

	struct catcher outer_catcher = lowering->catcher;
	struct ir_block *outer_abandon = lowering->abandon, *made = ir_new_block(ir);
	ir_jump_if(ir, BPF_JSET, add_to_verdict(ir, VERDICT_COMMITTING),
		   number_operand((int64_t)spoiled), commit.conflict);
	for_each_change(&commit, check_change);
	lowering->abandon = made;
	for_each_change(&commit, make_change);
	ir_start(ir, made);
	add_to_verdict(ir, VERDICT_COMMITTED);
	ir_start(ir, commit.conflict);
	add_to_verdict(ir, -VERDICT_COMMITTING);
	lowering->catcher = outer_catcher;
	lowering->abandon = outer_abandon;
}
