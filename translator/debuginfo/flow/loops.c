/* What a loop in the code is in terms of the source. */
#include "common/base/text.h"
#include "translator/debuginfo/flow/flow.h"

/* An optimizer moves a few of the caller's instructions into a loop, but none of its decisions. */
bool loop_is_inside(const struct loop *loop, const struct dwarf_function *function)
{
	size_t own = 0, foreign = 0, decisions = 0;
	VECTOR_EACH (block, loop->blocks)
		for (const struct step *step = (*block)->first; step < (*block)->end; step++) {
			struct position position;
			bool is_own = step_position(step, function, &position);
			if (step->is_nop || (!is_own && !position.line))
				continue;
			if (!is_own && (step->is_branch || step->is_call))
				return false;
			own += is_own;
			foreign += !is_own;
			decisions += step->is_branch;
		}
	return decisions && foreign * 3 < own;
}

bool loop_is_in_callee(const struct loop *loop, const struct dwarf_function *function)
{
	struct dwarf_function *called = NULL;
	for (const struct step *step = loop->header->first; !called && step < loop->header->end;
	     step++)
		for (struct dwarf_function *copy = step->owner; copy; copy = copy->parent)
			called = copy->parent == function ? copy : called;
	return called && loop_is_inside(loop, called);
}

void pass_over_rounds(struct flow *flow, const struct loop *loop, struct line_start *start)
{
	VECTOR_EACH (from, loop->header->predecessors)
		if (loop_holds(loop, *from))
			VECTOR_PUSH(flow->arena, start->bypasses, (*from)->end[-1].address);
}

/* The programmer wrote these, as calls of _mm_add_ps() and the like. */
static bool is_intrinsic(const struct step *step)
{
	const char *name = die_text(&step->owner->die, DW_AT_name);
	return name && starts_with(name, "_mm");
}

/* Compilers also pack the like operations of one round, so a few prove nothing by themselves.  A
 * vectorized loop has little else, or comes with a plain twin for the rounds that are left over. */
bool loop_is_vectorized(const struct loop *loop, bool has_twin)
{
	size_t packed = 0, total = 0;
	if (!loop || loop->has_inner_loop)
		return false;
	VECTOR_EACH (block, loop->blocks)
		for (const struct step *step = (*block)->first; step < (*block)->end; step++) {
			if (step->is_call || (step->is_packed && is_intrinsic(step)))
				return false;
			packed += step->is_packed;
			total += !step->is_nop;
		}
	return packed && (has_twin || (loop->blocks.count == 1 && packed * 8 >= total));
}
