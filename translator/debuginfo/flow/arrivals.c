/* Without marks, all that is known of a line or an inlined call is which instructions came from it.
 * The compiler has scattered them, moved some out of loops, and copied others.  This picks some of
 * them so that control passes exactly one each time that the source is run. */
#include "translator/debuginfo/flow/flow.h"

#include <stdlib.h>

struct part {
	struct step *step;
	struct position position; /* in the function that is asked about */
	bool may_start;
	struct loop *home; /* the innermost loop around the source, or NULL */
	struct kind *kind;
	bool starts_run;            /* other code has had an effect since the last of its kind */
	struct address_list passed; /* the ends of the ways here that have passed another choice */
};
struct part_list {
	VECTOR_FIELDS(struct part);
};

/* The instructions that do the same for the same place in the source. */
struct kind {
	struct part *first;
	size_t count;
	size_t runs;      /* how many of them start one */
	bool is_repeated; /* one may run after another in the same round */
	unsigned stamp;
};

/* The code of one line of a function, or of all of an inlined one. */
struct region {
	struct flow *flow;
	struct dwarf_function *function;
	const struct position *line; /* or NULL */
	struct part_list parts;      /* in the order of the flow */
	VECTOR(struct kind *) kinds;
	bool has_own_loop;
	unsigned stamp; /* of its steps, and of the loops that have been judged */
};

struct choice_list {
	VECTOR_FIELDS(struct part *);
};

/* What an optimizer neither invents nor reorders. */
static bool has_effect(const struct step *step)
{
	return step->is_call || step->stores || step->is_branch;
}

static bool is_optimized_by_llvm(struct dwarf_function *function)
{
	return function && !dwarf_is_by_gcc(function->unit) && !dwarf_is_by_go(function->unit) &&
	       dwarf_is_optimized(dwarf_outermost(function));
}

static int compare_parts(const void *one, const void *other)
{
	const struct step *left = ((const struct part *)one)->step;
	const struct step *right = ((const struct part *)other)->step;
	if (left->block != right->block)
		return left->block->order < right->block->order ? -1 : 1;
	return COMPARE(left, right);
}

/* A line heads a loop that it decides to leave, and that has nothing from the lines before. */
static bool heads_loop(const struct region *region, const struct loop *loop)
{
	bool decides = false;
	VECTOR_EACH (block, loop->blocks) {
		for (const struct step *step = (*block)->first; step < (*block)->end; step++) {
			struct position position;
			bool is_own = step_position(step, region->function, &position);
			if (!step->is_nop && position.line &&
			    (is_own ? position.line < region->line->line : step->is_branch))
				return false;
		}
		VECTOR_EACH (next, (*block)->successors)
			decides |= (*block)->end[-1].stamp == region->stamp &&
				   !loop_holds(loop, *next);
	}
	return decides;
}

/* The outermost loop around BLOCK that the region has in its own source, or NULL. */
static struct loop *own_loop(const struct region *region, const struct block *block)
{
	struct loop *own = NULL;
	for (struct loop *loop = block->loop; loop; loop = loop->parent) {
		if (loop->stamp != region->stamp)
			loop->is_own = !region->function ? false
				       : region->line    ? heads_loop(region, loop)
							 : loop_is_inside(loop, region->function);
		loop->stamp = region->stamp;
		own = loop->is_own ? loop : own;
	}
	return own;
}

static void classify(struct region *region)
{
	struct arena *arena = region->flow->arena;
	struct table kinds = { 0 };
	VECTOR_SORT(region->parts, compare_parts);
	region->stamp = ++region->flow->stamp;
	VECTOR_EACH (part, region->parts)
		part->step->stamp = region->stamp;
	VECTOR_EACH (part, region->parts) {
		const struct step *step = part->step;
		const struct loop *own = own_loop(region, step->block);
		region->has_own_loop |= own != NULL;
		part->home = own ? own->parent : step->block->loop;
		struct position written = step->row ? step->row->position : part->position;
		const int key[] = { written.line, written.column, part->position.line,
				    part->position.column,
				    step->stores ? -1 : (int)step->operation };
		void **entry = table_insert(arena, &kinds, key, sizeof(key));
		if (!*entry) {
			struct kind *kind = *entry = ARENA_NEW(arena, struct kind);
			kind->first = part;
			VECTOR_PUSH(arena, region->kinds, kind);
		}
		part->kind = *entry;
	}
}

static bool is_around(const struct loop *outer, const struct loop *inner)
{
	return inner && inner != outer && loop_holds(outer, inner->header);
}

/* What lies outside of the loop that has the rest was moved there, unless it is a round that has
 * been peeled off: then it repeats much of what the loop has. */
static void drop_moved(struct region *region, struct loop *inner)
{
	unsigned stamp = ++region->flow->stamp;
	size_t inside = 0;
	VECTOR_EACH (part, region->parts)
		if (part->home == inner && part->may_start && part->kind->stamp != stamp) {
			part->kind->stamp = stamp;
			inside++;
		}
	for (struct loop *outer = inner; inside && outer;) {
		outer = outer->parent;
		size_t shared = 0;
		VECTOR_EACH (part, region->parts)
			if (part->home == outer && part->kind->stamp == stamp)
				shared += has_effect(part->step) ? inside : 1;
		VECTOR_EACH (part, region->parts)
			if (part->home == outer &&
			    (shared * 2 < inside || part->kind->stamp != stamp))
				part->may_start = false;
	}
}

/* A call is made just where the source has it.  Its arguments may have been worked out before a
 * decision of other code, which is then no sign that the source was reached. */
static void drop_speculated(struct region *region)
{
	unsigned stamp = ++region->flow->stamp;
	bool has_call = false;
	VECTOR_EACH (part, region->parts) {
		has_call |= part->step->is_call && !part->step->block->is_stray;
		if (has_effect(part->step) || part->step + 1 == part->step->block->end)
			part->step->block->stamp = stamp;
	}
	VECTOR_EACH (part, region->parts)
		if (has_call && part->step->block->stamp != stamp &&
		    part->step->block->end[-1].is_branch)
			part->may_start = false;
}

/* Returns whether FROM can lead to TO within a round.  Sets *ALWAYS if it cannot get past it. */
static bool leads_to(struct flow *flow, struct block *from, struct block *to, bool *always)
{
	unsigned stamp = ++flow->stamp;
	from->stamp = stamp;
	*always = true;
	for (size_t order = from->order; order < to->order; order++) {
		const struct block *block = flow->blocks.items[order];
		if (block->stamp != stamp)
			continue;
		*always &= !block->leaves;
		VECTOR_EACH (next, block->successors) {
			(*next)->stamp = stamp;
			*always &= (*next)->order <= to->order && (*next)->order >= from->order;
		}
	}
	return to->stamp == stamp && to->order >= from->order;
}

static size_t parts_in_block(const struct region *region, const struct block *block)
{
	size_t count = 0;
	for (const struct step *step = block->first; step < block->end; step++)
		count += step->stamp == region->stamp;
	return count;
}

/* Some ways to PART have passed a chosen place, and some have not.  It takes over from those places
 * if it has most of the code and they all end up there. */
static bool take_over(struct region *region, struct part *part, struct choice_list *chosen)
{
	struct choice_list kept = { 0 };
	size_t weight = 0;
	VECTOR_EACH (earlier, *chosen) {
		bool always;
		if ((*earlier)->home != part->home ||
		    !leads_to(region->flow, (*earlier)->step->block, part->step->block, &always)) {
			VECTOR_PUSH(region->flow->arena, kept, *earlier);
			continue;
		}
		weight += parts_in_block(region, (*earlier)->step->block);
		if (!always || weight > parts_in_block(region, part->step->block))
			return false;
	}
	VECTOR_PUSH(region->flow->arena, kept, part);
	*chosen = kept;
	return true;
}

/* Otherwise it counts the other ways, if they are apart and an effect shows that the source runs.
 */
static void share(struct region *region, struct part *part, size_t start,
		  struct choice_list *chosen)
{
	const struct block *block = part->step->block;
	bool is_run = false;
	for (const struct step *step = part->step; step < block->end; step++)
		is_run |= step->stamp == region->stamp && (step->is_call || step->stores);
	VECTOR_EACH (each, block->predecessors) {
		const struct block *from = *each;
		if (from->order >= block->order)
			return;
		if (from->order < start || !from->is_after)
			continue;
		if (from->is_fresh ||
		    (from->end[-1].is_call && from->end[-1].stamp != region->stamp))
			return;
		VECTOR_PUSH(region->flow->arena, part->passed, from->end[-1].address);
	}
	if (is_run && is_optimized_by_llvm(region->function))
		VECTOR_PUSH(region->flow->arena, *chosen, part);
}

/* Adds the parts in one loop that control can come to without having passed another. */
static void choose_first(struct region *region, struct part *first, struct choice_list *chosen)
{
	const struct loop *home = first->home;
	struct part *part = first, *end = region->parts.items + region->parts.count;
	size_t start = first->step->block->order;
	for (size_t order = start; part < end; order++) {
		struct block *block = region->flow->blocks.items[order];
		block->is_fresh = !block->predecessors.count;
		block->is_after = false;
		VECTOR_EACH (each, block->predecessors) {
			const struct block *from = *each;
			if (from->order >= order || (from->is_stray && !block->is_stray))
				continue;
			bool is_outside = from->order < start || !loop_holds(home, from);
			block->is_fresh |= is_outside || from->is_fresh;
			block->is_after |= !is_outside && from->is_after;
		}
		for (; part < end && part->step->block == block; part++) {
			if (part->home != home || !part->may_start)
				continue;
			if (!block->is_after)
				VECTOR_PUSH(region->flow->arena, *chosen, part);
			else if (block->is_fresh && !take_over(region, part, chosen))
				share(region, part, start, chosen);
			block->is_fresh = false;
			block->is_after = true;
		}
	}
}

static bool is_first_in_home(const struct region *region, const struct part *part)
{
	if (!part->may_start ||
	    (part > region->parts.items && part[-1].home == part->home && part[-1].may_start))
		return false;
	for (const struct part *other = region->parts.items; other < part; other++)
		if (other->home == part->home && other->may_start)
			return false;
	return true;
}

/* Whether other code has an effect between two steps, of which the first leads to the second. */
static bool is_interrupted(const struct region *region, const struct step *from,
			   const struct step *to)
{
	for (const struct step *step = from; step != to && step < from->block->end; step++)
		if (has_effect(step) && step->stamp != region->stamp && step->row &&
		    step->row->position.line)
			return true;
	return from->block != to->block && is_interrupted(region, to->block->first, to);
}

static void count_kinds(struct region *region)
{
	struct table last = { 0 };
	VECTOR_EACH (part, region->parts) {
		if (!part->may_start)
			continue;
		struct kind *kind = part->kind;
		void **entry = table_insert_pointer(region->flow->arena, &last, kind);
		const struct part *previous = *entry;
		bool always;
		bool follows =
			previous && previous->home == part->home &&
			leads_to(region->flow, previous->step->block, part->step->block, &always);
		part->starts_run = !follows || is_interrupted(region, previous->step, part->step);
		kind->count++;
		kind->runs += part->starts_run;
		kind->is_repeated |= follows;
		*entry = part;
	}
}

/* How many copies of the source there are, by the vote of its instructions.  All of a macro has one
 * position, so there it is the least that any has. */
static size_t count_copies(const struct region *region, bool *has_one_position)
{
	size_t best = 0, most_votes = 0, least = SIZE_MAX;
	struct position first = region->parts.items->position;
	*has_one_position = true;
	VECTOR_EACH (kind, region->kinds) {
		const struct part *part = (*kind)->first;
		if (!(*kind)->count)
			continue;
		*has_one_position &= part->position.line == first.line &&
				     part->position.column == first.column &&
				     part->step->owner == region->function;
		least = (*kind)->count < least ? (*kind)->count : least;
		size_t votes = 0;
		VECTOR_EACH (other, region->kinds)
			if ((*other)->count == (*kind)->count)
				votes += (*other)->first->step->is_call ? 3 : 1;
		if (votes > most_votes || (votes == most_votes && (*kind)->count < best)) {
			most_votes = votes;
			best = (*kind)->count;
		}
	}
	return *has_one_position ? least : best;
}

/* Chooses the parts of one kind, each from where the region's code before it starts. */
static void choose_kind(struct region *region, const struct kind *anchor, bool only_runs,
			struct choice_list *chosen)
{
	chosen->count = 0;
	VECTOR_EACH (part, region->parts) {
		if (part->kind != anchor || !part->may_start || (only_runs && !part->starts_run))
			continue;
		struct part *start = part;
		while (start > region->parts.items && start[-1].step + 1 == start->step &&
		       start[-1].step->block == start->step->block && start[-1].kind != anchor &&
		       !has_effect(start[-1].step))
			start--;
		start->passed.count = 0;
		VECTOR_PUSH(region->flow->arena, *chosen, start);
	}
}

/* Whether some loop has KIND just once, as the plain twin of an unrolled loop does. */
static bool has_plain_twin(const struct region *region, const struct kind *kind,
			   const struct choice_list *chosen)
{
	VECTOR_EACH (choice, *chosen) {
		size_t count = 0;
		VECTOR_EACH (part, region->parts)
			count += part->kind == kind && part->may_start &&
				 part->home == (*choice)->home;
		if (count == 1)
			return true;
	}
	return false;
}

/* LLVM unrolls loops and leaves no word of it.  The sign is that the first effect of the source
 * comes again after those of other code, or that most of its instructions come equally often; then
 * each instance stands for a round.  Returns a doubt, or NULL. */
static const char *choose_rounds(struct region *region, struct choice_list *chosen)
{
	enum {
		MOST_KINDS = 256 /* in anything that is worth unrolling */
	};
	if (region->kinds.count > MOST_KINDS || region->has_own_loop)
		return NULL;
	count_kinds(region);
	bool has_one_position;
	size_t copies = count_copies(region, &has_one_position);
	const struct kind *effect = NULL, *voted = NULL;
	VECTOR_EACH (each, region->kinds) {
		const struct kind *kind = *each;
		if (!effect && kind->count && has_effect(kind->first->step))
			effect = kind;
		if (!voted && kind->count == copies && kind->is_repeated &&
		    (!effect || effect == kind))
			voted = kind;
	}
	if (effect && effect->is_repeated && !effect->first->step->is_branch &&
	    has_plain_twin(region, effect, chosen))
		choose_kind(region, effect, false, chosen);
	else if (effect && effect->is_repeated && effect->runs > chosen->count)
		choose_kind(region, effect, true, chosen);
	else if (!voted || copies <= chosen->count || (effect && effect->count < copies))
		return NULL;
	else if (!has_one_position || has_plain_twin(region, voted, chosen))
		choose_kind(region, voted, false, chosen);
	else if (effect && effect->first->step->is_call)
		return "its code repeats itself, and nothing says whether that is a macro or a "
		       "loop "
		       "that the compiler has unrolled";
	return NULL;
}

static struct choice_list choose(struct region *region)
{
	bool has_start = false, has_reached = false, has_stray_call = false;
	classify(region);
	VECTOR_EACH (part, region->parts) {
		has_start |= part->may_start;
		has_stray_call |= part->step->is_call && part->step->block->is_stray;
	}
	/* What an exception runs only cleans up after a line, unless it is a `catch`: the plain way
	 * past that is a mere jump. */
	VECTOR_EACH (part, region->parts)
		has_reached |= part->may_start && !part->step->block->is_stray &&
			       !(has_stray_call && part->step->is_jump);
	VECTOR_EACH (part, region->parts)
		part->may_start =
			!has_start ||
			(part->may_start &&
			 (has_reached || has_stray_call ? has_reached != part->step->block->is_stray
							: true));
	if (region->function && !dwarf_is_by_go(region->function->unit))
		drop_speculated(region);
	VECTOR_EACH (part, region->parts)
		if (part->home && is_first_in_home(region, part))
			drop_moved(region, part->home);
	struct choice_list chosen = { 0 };
	VECTOR_EACH (part, region->parts)
		if (is_first_in_home(region, part))
			choose_first(region, part, &chosen);
	return chosen;
}

static void add_starts(struct region *region, struct position position, struct line_list *starts)
{
	struct choice_list chosen = choose(region);
	const char *doubt =
		is_optimized_by_llvm(region->function) ? choose_rounds(region, &chosen) : NULL;
	VECTOR_EACH (each, chosen) {
		const struct part *part = *each;
		struct line_start start = { position, part->step->address, part->passed, doubt };
		struct loop *own = own_loop(region, part->step->block);
		if (own && region->line && !loop_is_in_callee(own, region->function))
			own = NULL;
		if (own) {
			start.address = own->header->first->address;
			pass_over_rounds(region->flow, own, &start);
		}
		if (loop_is_vectorized(part->home, chosen.count > 1))
			start.doubt = VECTORIZED;
		if (!own || !starts->count || VECTOR_LAST(*starts).address != start.address)
			VECTOR_PUSH(region->flow->arena, *starts, start);
	}
}

struct line_list first_arrivals(struct flow *flow, struct line_list starts)
{
	struct region region = { .flow = flow };
	struct line_list kept = { 0 };
	if (!flow->steps.count) {
		struct line_start *first = starts.items;
		VECTOR_EACH (start, starts)
			if (start->address - flow->function->entry <
			    first->address - flow->function->entry)
				first = start;
		VECTOR_PUSH(flow->arena, kept, *first);
		return kept;
	}
	VECTOR_EACH (start, starts) {
		struct step *step = flow_step_from(flow, start->address);
		/* Damaged DWARF can put a mark behind the last instruction. */
		if (step < flow->steps.items + flow->steps.count)
			VECTOR_PUSH(flow->arena, region.parts,
				    (struct part){ step, .may_start = true });
	}
	classify(&region);
	struct choice_list chosen = { 0 };
	/* The loops are those of the macro, if it has statements outside of them. */
	VECTOR_EACH (part, region.parts)
		VECTOR_EACH (other, region.parts)
			part->may_start &= !is_around(other->home, part->home);
	VECTOR_EACH (part, region.parts)
		if (is_first_in_home(&region, part))
			choose_first(&region, part, &chosen);
	VECTOR_EACH (start, starts)
		VECTOR_EACH (part, chosen)
			if ((*part)->step->address == start->address)
				VECTOR_PUSH(flow->arena, kept, *start);
	return kept;
}

/* Go says which instructions have stayed in their place. */
static bool may_start_at(const struct step *step, struct dwarf_function *function)
{
	return !step->is_padding &&
	       (!dwarf_is_by_go(function->unit) ||
		(step->row && step->row->is_statement && step->row->address == step->address));
}

static struct part_list parts_of(struct flow *flow, struct dwarf_function *function)
{
	struct part_list parts = { 0 };
	struct range_list ranges = { 0 };
	struct step *end = flow->steps.items + flow->steps.count;
	ranges_add(flow->arena, &ranges, &function->die, function);
	VECTOR_EACH (range, ranges)
		for (struct step *step = flow_step_from(flow, range->start);
		     step < end && step->address < range->end; step++) {
			struct part part = { step, .may_start = may_start_at(step, function) };
			/* Padding only goes on with the row before it. */
			if ((!step->is_padding ||
			     (step->row && step->row->address == step->address)) &&
			    step_position(step, function, &part.position) && part.position.line)
				VECTOR_PUSH(flow->arena, parts, part);
		}
	return parts;
}

struct line_list deduced_entries(struct flow *flow, struct dwarf_function *function)
{
	struct region region = { flow, function, .parts = parts_of(flow, function) };
	struct line_list starts = { 0 };
	if (region.parts.count)
		add_starts(&region, dwarf_heading(function), &starts);
	else
		VECTOR_PUSH(flow->arena, starts,
			    (struct line_start){ dwarf_heading(function), function->entry,
						 .doubt = NULL });
	return starts;
}

static int compare_by_line(const void *one, const void *other)
{
	return compare_lines(((const struct part *)one)->position,
			     ((const struct part *)other)->position);
}

static bool is_written_in(struct dwarf_function *function, struct position position)
{
	struct position heading = dwarf_heading(function);
	if (!heading.file || strcmp(heading.file, position.file) != 0)
		return !function->parent;
	return position.line >= heading.line ||
	       (function->parent && !die_number(&function->die, DW_AT_decl_line, 0));
}

/* The statements that have no instruction to go by start at their first row. */
static void add_bare_lines(struct flow *flow, struct dwarf_function *function,
			   struct line_list *starts)
{
	struct dwarf_module *module = function->unit->view.module;
	VECTOR_EACH (row, flow->rows) {
		if (!row->is_statement ||
		    (flow->steps.count &&
		     (row == &VECTOR_LAST(flow->rows) || row[1].address != row->address)) ||
		    !is_written_in(function, row->position) ||
		    dwarf_innermost_at(module, row->address) != function)
			continue;
		bool is_known = false;
		VECTOR_EACH (start, *starts)
			is_known |= compare_lines(start->position, row->position) == 0;
		if (!is_known)
			VECTOR_PUSH(
				flow->arena, *starts,
				(struct line_start){ row->position, row->address, .doubt = NULL });
	}
}

struct line_list deduced_lines(struct flow *flow, struct dwarf_function *function)
{
	struct part_list parts = parts_of(flow, function);
	struct line_list starts = { 0 };
	VECTOR_SORT(parts, compare_by_line);
	for (size_t first = 0, end = 0; first < parts.count; first = end) {
		struct position line = parts.items[first].position;
		bool is_statement = is_optimized_by_llvm(function);
		for (; end < parts.count && compare_lines(parts.items[end].position, line) == 0;
		     end++)
			is_statement |= parts.items[end].step->owner != function ||
					parts.items[end].step->row->is_statement;
		struct region region = { flow, function, &line,
					 .parts = { parts.items + first, end - first,
						    end - first } };
		if (!function->parent && compare_lines(line, dwarf_heading(function)) == 0)
			VECTOR_PUSH(flow->arena, starts,
				    (struct line_start){ line, function->entry, .doubt = NULL });
		else if (is_statement && is_written_in(function, line))
			add_starts(&region, line, &starts);
	}
	add_bare_lines(flow, function, &starts);
	return starts;
}
