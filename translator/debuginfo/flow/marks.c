/* An optimizing GCC puts a mark in the line table where each statement starts, and one with the
 * function's heading where an inlined call does.  It copies the marks with the code.  They take no
 * room, so their address does not say which inlined copy they belong to, nor on which side of a
 * label they are. */
#include "translator/debuginfo/flow/flow.h"

struct mark_list {
	VECTOR_FIELDS(const struct row *);
};

/* The copies of one function, or of all instances of a template. */
struct family {
	struct position heading;
	VECTOR(struct dwarf_function *) copies;
	struct dwarf_function *last; /* that was given a mark */
	bool is_local;               /* a lambda, which lies within the lines of another function */
};

struct dealing {
	struct flow *flow;
	struct table by_heading, by_copy;
	VECTOR(struct family *) families;
};

static void gather(struct dealing *dealing, struct dwarf_function *function)
{
	struct arena *arena = dealing->flow->arena;
	struct position heading = dwarf_heading(function);
	void **entry =
		table_insert_name(arena, &dealing->by_heading,
				  arena_printf(arena, "%d %d %s", heading.line, heading.column,
					       heading.file ? heading.file : ""));
	if (!*entry) {
		struct family *family = *entry = ARENA_NEW(arena, struct family);
		family->heading = heading;
		family->is_local =
			function->parent && !die_number(&function->die, DW_AT_decl_line, 0);
		VECTOR_PUSH(arena, dealing->families, family);
	}
	VECTOR_PUSH(arena, ((struct family *)*entry)->copies, function);
	*table_insert_pointer(arena, &dealing->by_copy, function) = *entry;
	function->marks = ARENA_NEW(arena, struct mark_list);
	VECTOR_EACH (copy, function->inlined)
		gather(dealing, *copy);
}

/* The innermost of the copies that holds ADDRESS, or NULL. */
static struct dwarf_function *holder_of(const struct dealing *dealing, const struct family *family,
					uint64_t address)
{
	const struct flow *flow = dealing->flow;
	const struct step *step = flow_step_from(flow, address);
	struct dwarf_function *copy =
		step < flow->steps.items + flow->steps.count
			? step->owner
			: dwarf_innermost_at(flow->function->unit->view.module, address);
	while (copy && table_find_pointer(&dealing->by_copy, copy) != family)
		copy = copy->parent;
	return copy;
}

static bool is_at(struct position one, struct position other)
{
	return one.column == other.column && compare_lines(one, other) == 0;
}

/* The function that MARK is written in starts last before it. */
static struct family *family_of(const struct dealing *dealing, const struct row *mark)
{
	struct family *best = NULL;
	VECTOR_EACH (each, dealing->families) {
		struct family *family = *each;
		if (position_precedes(mark->position, family->heading) ||
		    (best && !position_precedes(best->heading, family->heading)) ||
		    !family->heading.file || strcmp(family->heading.file, mark->position.file) != 0)
			continue;
		if (!family->is_local || is_at(family->heading, mark->position) ||
		    holder_of(dealing, family, mark->address))
			best = family;
	}
	return best;
}

static bool has_mark_at(const struct dwarf_function *copy, const struct row *mark)
{
	return VECTOR_ANY(own, *copy->marks,
			  (*own)->address == mark->address &&
				  is_at((*own)->position, mark->position));
}

/* The copy whose code comes soonest after ADDRESS, or else last before it. */
static struct dwarf_function *nearest_copy(const struct family *family, uint64_t address)
{
	struct dwarf_function *best = family->copies.items[0];
	uint64_t least = UINT64_MAX;
	VECTOR_EACH (copy, family->copies) {
		Dwarf_Addr base, start, end;
		for (ptrdiff_t next = 0;
		     (next = dwarf_ranges(&(*copy)->die, next, &base, &start, &end)) > 0;) {
			uint64_t distance = start >= address ? start - address
					    : end < address  ? (address - end) * 2
							     : 0;
			if (distance < least) {
				least = distance;
				best = *copy;
			}
		}
	}
	return best;
}

static struct dwarf_function *copy_of(const struct dealing *dealing, const struct family *family,
				      const struct row *mark)
{
	const struct flow *flow = dealing->flow;
	bool is_entry = is_at(family->heading, mark->position);
	if (family->copies.count == 1)
		return family->copies.items[0];
	VECTOR_EACH (copy, family->copies)
		if (is_entry && (*copy)->entry == mark->address && !has_mark_at(*copy, mark))
			return *copy;
	/* With no jump between them, a statement belongs to the same call as the one before. */
	if (!is_entry && family->last && family->last->parent && flow->steps.count) {
		const struct step *before =
			flow_step_from(flow, VECTOR_LAST(*family->last->marks)->address);
		const struct step *here = flow_step_from(flow, mark->address);
		struct dwarf_function *holder = holder_of(dealing, family, mark->address);
		if (here < flow->steps.items + flow->steps.count && before->block == here->block &&
		    (!holder || holder->parent == family->last->parent || before == here))
			return family->last;
	}
	struct dwarf_function *holder = holder_of(dealing, family, mark->address);
	return holder ? holder : nearest_copy(family, mark->address);
}

static void deal_marks(struct flow *flow)
{
	struct dealing dealing = { .flow = flow };
	if (flow->function->marks)
		return;
	gather(&dealing, flow->function);
	VECTOR_EACH (row, flow->rows) {
		if (!row->is_statement)
			continue;
		struct family *family = family_of(&dealing, row);
		struct dwarf_function *copy =
			family ? copy_of(&dealing, family, row) : flow->function;
		VECTOR_PUSH(flow->arena, *copy->marks, row);
		if (family)
			family->last = copy;
	}
}

static struct step *step_of(const struct flow *flow, const struct row *mark)
{
	struct step *step = flow_step_from(flow, mark->address);
	return step < flow->steps.items + flow->steps.count ? step : NULL;
}

/* The loop whose label has the same address as MARK, or NULL.  Padding would lie between them. */
static struct loop *loop_beside(const struct flow *flow, const struct row *mark)
{
	const struct step *step = step_of(flow, mark);
	struct loop *loop = step ? step->block->loop : NULL;
	return loop && loop->header->first == step &&
			       (step == flow->steps.items || !step[-1].is_padding)
		       ? loop
		       : NULL;
}

/* Such a statement comes before all the loop's code in the source, and is less indented than the
 * one that has the loop's first instruction. */
static bool is_before_loop(struct dwarf_function *function, const struct row *const *mark,
			   const struct loop *loop)
{
	const struct row *const *last = mark;
	while (last < &VECTOR_LAST(*function->marks) && last[1]->address == (*mark)->address)
		last++;
	if (loop_is_in_callee(loop, function))
		return true;
	if (function->parent && !loop_is_inside(loop, function))
		return false;
	if (is_at((*mark)->position, dwarf_heading(function)))
		return true;
	if ((*mark)->position.column >= (*last)->position.column)
		return false;
	VECTOR_EACH (block, loop->blocks)
		for (const struct step *step = (*block)->first; step < (*block)->end; step++) {
			struct position position;
			if (step->is_branch && step_position(step, function, &position) &&
			    position.line && position.line < (*mark)->position.line)
				return false;
		}
	return true;
}

/* The last mark that control has passed when it leaves BLOCK, if that is certain. */
static const struct row *last_mark(const struct flow *flow, const struct block *block)
{
	for (unsigned depth = 0; depth < DEEPEST_NESTING; depth++) {
		const struct row *row = block->end[-1].row;
		for (; row && row >= flow->rows.items && row->address >= block->first->address;
		     row--)
			if (row->is_statement)
				return row;
		if (block->predecessors.count != 1)
			break;
		block = block->predecessors.items[0];
	}
	return NULL;
}

static bool has_label(Dwarf_Die *scope, int after, int last, unsigned depth)
{
	EACH_CHILD (child, scope) {
		int tag = dwarf_tag(&child);
		int64_t line = (int64_t)die_number(&child, DW_AT_decl_line, 0);
		if (tag == DW_TAG_label ? after < line && line <= last
					: tag == DW_TAG_lexical_block && depth < DEEPEST_NESTING &&
						  has_label(&child, after, last, depth + 1))
			return true;
	}
	return false;
}

/* Whether the source has no way from the statement at PASSED to the one at HERE but through the one
 * before that in the same block. */
static bool is_out_of_turn(struct dwarf_function *function, struct position passed,
			   struct position here)
{
	struct position before = { 0 };
	VECTOR_EACH (mark, *function->marks) {
		struct position other = (*mark)->position;
		if (other.line < here.line && other.column <= here.column &&
		    other.line > before.line)
			before = other;
	}
	Dwarf_Die origin = die_origin(&function->die);
	return (passed.line > here.line ||
		(before.column == here.column && passed.line < before.line)) &&
	       !has_label(&origin, before.line, here.line, 0);
}

/* The mark of the statement before MARK's in the same block, if it has the same address. */
static const struct row *neighbour_before(const struct flow *flow, const struct row *mark)
{
	for (const struct row *row = mark;
	     row > flow->rows.items && row[-1].address == mark->address;)
		if ((--row)->is_statement)
			return row->position.file == mark->position.file &&
					       row->position.column == mark->position.column &&
					       row->position.line < mark->position.line
				       ? row
				       : NULL;
	return NULL;
}

/* Whether a jump from FROM lands on a label that comes after MARK.  It does if it has just passed a
 * copy of that mark or of a later one.  A statement without code is also missed by a jump from
 * where the source does not lead to it, or from outside the indented block that it ends. */
static bool lands_after(const struct flow *flow, struct dwarf_function *function,
			const struct row *mark, const struct block *from)
{
	const struct row *passed = last_mark(flow, from), *next = NULL, *row = mark;
	struct position here = mark->position;
	for (; passed && row <= &VECTOR_LAST(flow->rows) && row->address == mark->address; row++) {
		if (row->is_statement && is_at(row->position, passed->position))
			return true;
		next = row->is_statement && row > mark && !next ? row : next;
	}
	bool is_own = false;
	VECTOR_EACH (own, *function->marks)
		is_own |= *own == passed;
	if (!is_own || is_at(here, dwarf_heading(function)) || passed->position.file != here.file)
		return false;
	if (next && next->position.file == here.file && next->position.line > here.line &&
	    next->position.column < here.column && passed->position.column < here.column)
		return true;
	const struct row *neighbour = neighbour_before(flow, mark);
	return row[-1].position.line != here.line &&
	       is_out_of_turn(function, passed->position, here) &&
	       (!neighbour || lands_after(flow, function, neighbour, from));
}

static void pass_over_joins(struct flow *flow, struct dwarf_function *function,
			    const struct row *mark, const struct step *step,
			    struct line_start *start)
{
	struct address_list jumps = { 0 };
	bool is_fallen_into = false;
	VECTOR_EACH (from, step->block->predecessors)
		if ((*from)->end == step)
			is_fallen_into = !step[-1].is_padding;
		else if ((*from)->order < step->block->order && !(*from)->is_indirect &&
			 lands_after(flow, function, mark, *from))
			VECTOR_PUSH(flow->arena, jumps, (*from)->end[-1].address);
	if (is_fallen_into)
		start->bypasses = jumps;
}

static struct line_start start_at(struct flow *flow, struct dwarf_function *function,
				  const struct row *const *mark)
{
	struct line_start start = { .position = (*mark)->position, .address = (*mark)->address };
	const struct step *step = step_of(flow, *mark);
	const struct loop *loop = loop_beside(flow, *mark);
	if (step && step == step->block->first)
		pass_over_joins(flow, function, *mark, step, &start);
	if (loop && is_before_loop(function, mark, loop)) {
		pass_over_rounds(flow, loop, &start);
	} else if (step && loop_is_vectorized(step->block->loop, true)) {
		bool has_twin = false;
		VECTOR_EACH (other, *function->marks)
			has_twin |= is_at((*other)->position, start.position) &&
				    !loop_holds(step->block->loop, step_of(flow, *other)->block);
		start.doubt = loop_is_vectorized(step->block->loop, has_twin) ? VECTORIZED : NULL;
	}
	return start;
}

/* A vectorized loop may have been unrolled until it is none. */
static bool has_packed_copies(const struct flow *flow, struct dwarf_function *function,
			      struct position position)
{
	enum {
		FEWEST_COPIES = 3
	};
	size_t copies = 0, packed = 0;
	VECTOR_EACH (mark, *function->marks) {
		const struct step *step =
			is_at((*mark)->position, position) ? step_of(flow, *mark) : NULL;
		copies += step != NULL;
		packed += step && step->is_packed && step->owner == function &&
			  step->row->position.line == position.line;
	}
	return copies >= FEWEST_COPIES && packed > 1;
}

/* The statements of a macro all have one position, so that its marks come in a row. */
static bool is_macro(const struct mark_list *marks, struct position position)
{
	for (size_t index = 1; index < marks->count; index++)
		if (is_at(marks->items[index]->position, position) &&
		    is_at(marks->items[index - 1]->position, position) &&
		    (marks->items[index]->address == marks->items[index - 1]->address ||
		     marks->items[index][-1].position.line == position.line))
			return true;
	return false;
}

/* Of a line with several statements, the leftmost stands for it. */
static bool leads_line(const struct row *const *mark, struct table *leftmost)
{
	const struct row *first = table_find(leftmost, &(*mark)->position.line, sizeof(int));
	return first->position.column == (*mark)->position.column ||
	       strcmp(first->position.file, (*mark)->position.file) != 0;
}

struct line_list marked_lines(struct flow *flow, struct dwarf_function *function)
{
	deal_marks(flow);
	struct position heading = dwarf_heading(function);
	struct table leftmost = { 0 };
	VECTOR_EACH (mark, *function->marks) {
		void **entry =
			table_insert(flow->arena, &leftmost, &(*mark)->position.line, sizeof(int));
		const struct row *first = *entry;
		if (!first || (*mark)->position.column < first->position.column)
			*entry = (void *)*mark;
	}
	struct line_list starts = { 0 }, chosen = { 0 };
	VECTOR_EACH (mark, *function->marks)
		if (leads_line(mark, &leftmost))
			VECTOR_PUSH(flow->arena, starts, start_at(flow, function, mark));
	sort_line_starts(&starts);

	for (size_t first = 0, end = 1; first < starts.count; first = end++) {
		struct position position = starts.items[first].position;
		while (end < starts.count &&
		       compare_lines(starts.items[end].position, position) == 0)
			end++;
		struct line_list copies = { starts.items + first, end - first, end - first };
		/* The parts of an out-of-line function all start with its heading. */
		if (copies.count > 1 && (!position.column || is_macro(function->marks, position) ||
					 (!function->parent && position.line == heading.line)))
			copies = first_arrivals(flow, copies);
		if (copies.count > 1 && has_packed_copies(flow, function, position))
			copies.items->doubt = VECTORIZED;
		VECTOR_EACH (copy, copies)
			if (copy == copies.items || copy->address != copy[-1].address)
				VECTOR_PUSH(flow->arena, chosen, *copy);
	}
	return chosen;
}

/* GCC describes a call in several pieces where it has scattered the code, and a constructor as one
 * version inside another. */
static bool has_marked_twin(struct dwarf_function *function, struct dwarf_function *other)
{
	if (other != function && other->parent && other->marks->count &&
	    is_at(dwarf_heading(other), dwarf_heading(function)) &&
	    (is_at(dwarf_call_position(other), dwarf_call_position(function)) ||
	     other == function->parent || other->parent == function))
		VECTOR_EACH (mark, *other->marks)
			if (is_at((*mark)->position, dwarf_heading(other)))
				return true;
	return VECTOR_ANY(copy, other->inlined, has_marked_twin(function, *copy));
}

struct line_list marked_entries(struct flow *flow, struct dwarf_function *function)
{
	deal_marks(flow);
	struct position heading = dwarf_heading(function);
	struct line_list entries = { 0 };
	VECTOR_EACH (mark, *function->marks)
		if (is_at((*mark)->position, heading) &&
		    !(entries.count && VECTOR_LAST(entries).address == (*mark)->address))
			VECTOR_PUSH(flow->arena, entries, start_at(flow, function, mark));
	if (!entries.count)
		return has_marked_twin(function, flow->function) ? entries
								 : deduced_entries(flow, function);
	/* In a function that a macro defines, every statement has the heading's position. */
	return entries.count > 1 && is_macro(function->marks, heading)
		       ? first_arrivals(flow, entries)
		       : entries;
}
