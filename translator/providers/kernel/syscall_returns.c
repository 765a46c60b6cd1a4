/* Which call is returning.  Mostly its number is still in a register.  But every exec that succeeds
 * leaves that of execve, in the numbering of the new program, and sigreturn leaves -1.  For those,
 * a hidden handler on the entry leaves a note. */
#include "common/base/text.h"
#include "translator/architectures/architecture.h"
#include "translator/providers/kernel/providers.h"
#include "translator/providers/kernel/syscall.h"
#include "translator/providers/notes.h"

static const char *const forgetful_calls[] = { "execve", "execveat", "rt_sigreturn", "sigreturn" };

/* A note has three fields: the entry's selector, and the call's native and compat numbers. */
enum {
	FIELD_BITS = 16,
	FIELD_MASK = (1 << FIELD_BITS) - 1,
};

TRANSLATION_STATE(int64_t, entry_slot); /* 0 unless the notes are wanted */

static struct expression *choose(struct builder builder, struct expression *condition,
				 struct expression *first, struct expression *second)
{
	return build_expression(builder, EXPRESSION_CONDITIONAL, TYPE_LONG, condition, first,
				second, NULL);
}

/* The kernel ignores the upper half of the register. */
struct expression *syscall_number_in_register(struct builder builder)
{
	struct expression *number =
		build_numbered(builder, "register", architecture.syscall_number);
	return build_with_number(builder, OPERATOR_SHIFT_RIGHT,
				 build_with_number(builder, OPERATOR_SHIFT_LEFT, number, 32), 32);
}

static struct expression *on_note(struct site_query query, const char *routine,
				  struct expression *value)
{
	struct note note = { false, build_number(query.builder, 0),
			     *entry_slot(query.translation) };
	return build_note_call(query.builder, routine, note, value, NULL);
}

/* Spares all other calls the search for a note. */
static struct expression *has_note(struct site_query query)
{
	struct builder builder = query.builder;
	struct expression *may =
		build_with_number(builder, OPERATOR_EQUAL, syscall_number_in_register(builder), -1);
	const struct syscall *exec = syscalls_matching(builder.arena, "execve").items[0];
	VECTOR_EACH (selector, exec->selectors)
		may = build_binary(builder, OPERATOR_OR, may,
				   build_with_number(builder, OPERATOR_EQUAL,
						     syscall_number_in_register(builder),
						     *selector / 2));
	return build_binary(builder, OPERATOR_AND, may, on_note(query, "read_note", NULL));
}

/* The number that the program has for the call now. */
static struct expression *returning_number(struct site_query query)
{
	struct builder builder = query.builder;
	struct expression *field = build_with_number(
		builder, OPERATOR_ADD, build_intrinsic(builder, "in_compat_syscall", NULL), 1);
	struct expression *noted =
		build_binary(builder, OPERATOR_SHIFT_RIGHT, on_note(query, "read_note", NULL),
			     build_with_number(builder, OPERATOR_MULTIPLY, field, FIELD_BITS));
	return choose(builder, has_note(query),
		      build_with_number(builder, OPERATOR_BIT_AND, noted, FIELD_MASK),
		      syscall_number_in_register(builder));
}

struct expression *syscall_selector(struct builder builder, struct expression *number)
{
	number = build_with_number(builder, OPERATOR_BIT_AND, number,
				   ~(int64_t)architecture.narrow_pointer_bit);
	return build_binary(builder, OPERATOR_BIT_OR,
			    build_with_number(builder, OPERATOR_SHIFT_LEFT, number, 1),
			    build_intrinsic(builder, "in_compat_syscall", NULL));
}

struct expression *returning_syscall_selector(struct site_query query)
{
	struct builder builder = query.builder;
	struct expression *plain = syscall_selector(builder, syscall_number_in_register(builder));
	if (!*entry_slot(query.translation))
		return plain;
	return choose(builder, has_note(query),
		      build_with_number(builder, OPERATOR_BIT_AND,
					on_note(query, "read_note", NULL), FIELD_MASK),
		      plain);
}

static void add_handler(struct translation *translation, const struct location *location,
			const struct syscall *call, int selector, bool is_return)
{
	struct builder builder = { translation->arena, location };
	int64_t numbers[2] = { 0 };
	VECTOR_EACH (each, call->selectors)
		numbers[*each % 2] = numbers[*each % 2] ? numbers[*each % 2] : *each / 2;
	struct handler *handler = ARENA_NEW(builder.arena, struct handler);
	handler->location = builder.location;
	handler->site = hidden_syscall_site(translation, call, selector, is_return);
	struct expression *note = build_number(builder, selector | numbers[0] << FIELD_BITS |
								numbers[1] << 2 * FIELD_BITS);
	struct site_query query = { translation, handler->site, builder };
	handler->body = build_block(builder,
				    build_statement(builder, STATEMENT_EXPRESSION,
						    is_return ? on_note(query, "take_note", NULL)
							      : on_note(query, "write_note", note)),
				    NULL);
	VECTOR_PUSH(builder.arena, translation->handlers, handler);
}

static bool is_forgetful(const struct syscall *call)
{
	return IS_LISTED(call->name, forgetful_calls);
}

struct mending {
	struct translation *translation;
	const struct location *reader;
};

static void want_notes(struct mending *mending, const struct location *reader)
{
	if (!mending->reader)
		*entry_slot(mending->translation) = new_note_slot(mending->translation);
	mending->reader = reader;
}

static bool mend_number(struct expression *expression, void *data)
{
	struct mending *mending = data;
	if (expression->kind != EXPRESSION_INTRINSIC ||
	    expression->intrinsic->kind != INTRINSIC_REGISTER ||
	    expression->operands.items[0]->kind != EXPRESSION_NUMBER ||
	    expression->operands.items[0]->number != architecture.syscall_number)
		return true;
	want_notes(mending, expression->location);
	*expression = *returning_number(
		(struct site_query){ mending->translation,
				     NULL,
				     { mending->translation->arena, expression->location } });
	return false;
}

/* The notes cost a program on every call's entry, so only live code gets them. */
void note_forgetful_syscalls(struct translation *translation)
{
	struct mending mending = { .translation = translation };
	VECTOR_EACH (handler, translation->handlers) {
		const struct site *site = (*handler)->site;
		if (site->context != &syscall_return_context)
			continue;
		const struct syscall_site *details =
			site->provider == &syscall_provider ? site->details : NULL;
		if (details && details->call && is_forgetful(details->call))
			want_notes(&mending, (*handler)->location);
		visit_statement((*handler)->body, &(struct visitor){ mend_number, NULL, &mending });
	}
	if (!mending.reader)
		return;
	for (size_t index = 0; index < ARRAY_LENGTH(forgetful_calls); index++) {
		struct syscall_list calls =
			syscalls_matching(translation->arena, forgetful_calls[index]);
		VECTOR_EACH (call, calls)
			VECTOR_EACH (selector, (*call)->selectors) {
				add_handler(translation, mending.reader, *call, *selector, false);
				add_handler(translation, mending.reader, *call, *selector, true);
			}
	}
}
