/* syscall_decoder.c - trims the function behind argstr to the calls that the script probes.
 * One function shows every kind of argument, so that a wildcard's handlers merge.  Verifying all of
 * it would take most of the start-up of a script that probes one call.  generate.awk gives it the
 * form that this relies on: a tree of `if (kind <= NUMBER) ... else ...`. */
#include "translator/providers/kernel/syscall.h"

enum {
	KIND_COUNT = 256
};

struct kinds {
	bool is_used[KIND_COUNT];
};

/* The argument has a byte for each of a call's kinds. */
static bool note_kinds(struct expression *call, void *data)
{
	struct kinds *kinds = data;
	if (call->kind != EXPRESSION_CALL ||
	    strcmp(call->function->name, "__syscall_arguments") != 0)
		return true;
	const struct expression *codes = call->operands.items[0];
	if (codes->kind != EXPRESSION_NUMBER)
		memset(kinds->is_used, true, sizeof(kinds->is_used));
	for (uint64_t rest = (uint64_t)codes->number; rest; rest /= KIND_COUNT)
		kinds->is_used[rest % KIND_COUNT] = true;
	return true;
}

static bool uses_any(const struct kinds *kinds, int64_t first, int64_t last)
{
	while (first <= last && !kinds->is_used[first])
		first++;
	return first <= last;
}

/* CHOICE is reached with the kinds from FIRST to LAST. */
static void trim(const struct kinds *kinds, struct statement *choice, int64_t first, int64_t last)
{
	while (choice->kind == STATEMENT_BLOCK && choice->statements.count)
		choice = VECTOR_LAST(choice->statements);
	if (choice->kind != STATEMENT_IF || !choice->alternative ||
	    choice->expression->operation != OPERATOR_LESS_EQUAL)
		return;
	int64_t middle = choice->expression->operands.items[1]->number;
	if (middle < first || middle >= last)
		return;
	trim(kinds, choice->body, first, middle);
	trim(kinds, choice->alternative, middle + 1, last);
	if (!uses_any(kinds, first, middle))
		*choice = *choice->alternative;
	else if (!uses_any(kinds, middle + 1, last))
		*choice = *choice->body;
}

void syscall_trim_decoder(struct translation *translation)
{
	struct function *decoder = NULL;
	VECTOR_EACH (function, translation->functions)
		if (strcmp((*function)->name, "__syscall_show") == 0)
			decoder = *function;
	if (!decoder || !decoder->body)
		return;
	struct kinds kinds = { { false } };
	const struct visitor visitor = { note_kinds, NULL, &kinds };
	VECTOR_EACH (handler, translation->handlers)
		visit_statement((*handler)->body, &visitor);
	VECTOR_EACH (function, translation->functions)
		visit_statement((*function)->body, &visitor);
	trim(&kinds, decoder->body, 0, KIND_COUNT - 1);
}
