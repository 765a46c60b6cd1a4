#include "translator/debuginfo/flow/flow.h"

#include <stdlib.h>

int compare_lines(struct position left, struct position right)
{
	if (left.line != right.line)
		return COMPARE(left.line, right.line);
	return left.line && left.file != right.file ? strcmp(left.file, right.file) : 0;
}

static int compare_starts(const void *one, const void *other)
{
	const struct line_start *left = one, *right = other;
	int order = compare_lines(left->position, right->position);
	return order ? order : COMPARE(left->address, right->address);
}

void sort_line_starts(struct line_list *starts)
{
	VECTOR_SORT(*starts, compare_starts);
}

/* To count only the other copies of a line would be wrong too. */
static struct line_list settle(struct line_list starts)
{
	sort_line_starts(&starts);
	VECTOR_EACH (start, starts)
		if (start > starts.items && !start->doubt &&
		    compare_lines(start[-1].position, start->position) == 0)
			start->doubt = start[-1].doubt;
	for (size_t index = starts.count; index-- > 1;)
		if (starts.items[index].doubt && compare_lines(starts.items[index - 1].position,
							       starts.items[index].position) == 0)
			starts.items[index - 1].doubt = starts.items[index].doubt;
	return starts;
}

struct line_list dwarf_function_lines(struct dwarf_function *function, const char *file)
{
	struct flow *flow = flow_of(function);
	if (!function->lines) {
		struct line_list all = settle(flow->has_marks ? marked_lines(flow, function)
							      : deduced_lines(flow, function));
		function->lines = arena_copy(flow->arena, &all, sizeof(all));
	}
	struct line_list chosen = { 0 };
	VECTOR_EACH (start, *function->lines)
		if (!file || source_matches(file, start->position.file))
			VECTOR_PUSH(flow->arena, chosen, *start);
	return chosen;
}

struct line_list dwarf_inlined_entries(struct dwarf_function *function)
{
	struct flow *flow = flow_of(function);
	return settle(flow->has_marks ? marked_entries(flow, function)
				      : deduced_entries(flow, function));
}
