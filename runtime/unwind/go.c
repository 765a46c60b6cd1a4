/* Unwind rules from the frame sizes in Go's table. */
#include "common/elf/go_table.h"
#include "runtime/unwind/cpu_rules.h"
#include "runtime/unwind/languages.h"

enum {
	LONGEST_FUNCTION = 1 << 28
};

/* The functions of Go's runtime that a frame size does not describe. */
static const struct exception {
	const char *name;
	enum {
		HAS_DUTY,
		IS_CALLED_BY_C,
		IS_OUTERMOST,
		ENDS_SIGNAL
	} kind;
	enum frame_duty duty;
} exceptions[] = {
	{ "runtime.systemstack", HAS_DUTY, DUTY_GO_SYSTEM },
	{ "runtime.morestack", HAS_DUTY, DUTY_GO_GROWTH },
	{ "runtime.asmcgocall", HAS_DUTY, DUTY_GO_FOREIGN },
	{ "runtime.cgocallback", HAS_DUTY, DUTY_GO_CALLBACK },
	{ "runtime.asyncPreempt", HAS_DUTY, DUTY_INTERRUPT },
	{ "runtime.sigpanic", HAS_DUTY, DUTY_INTERRUPT },
	{ "runtime.clone", HAS_DUTY, DUTY_NONE },
	{ "runtime.sigtramp", HAS_DUTY, DUTY_NONE },
	{ "crosscall2", IS_CALLED_BY_C, DUTY_NONE },
	{ "runtime.mcall", IS_OUTERMOST, DUTY_NONE },
	{ "runtime.sigreturn", ENDS_SIGNAL, DUTY_NONE },
	{ "runtime.sigreturn__sigaction", ENDS_SIGNAL, DUTY_NONE },
};

static struct exception exception_for(const struct go_function *function)
{
	for (size_t index = 0; index < ARRAY_LENGTH(exceptions); index++)
		if (strcmp(function->name, exceptions[index].name) == 0)
			return exceptions[index];
	return (struct exception){ NULL, function->is_outermost ? IS_OUTERMOST : HAS_DUTY,
				   function->moves_stack ? DUTY_GO_FRAME : DUTY_NONE };
}

/* Wrappers share their names with these, but do not move the stack. */
static struct code code_of(const struct elf_file *file, const struct go_table *table,
			   const char *name)
{
	for (size_t number = 0; number < go_function_count(table); number++) {
		struct go_function function = go_function_numbered(table, number);
		if (function.moves_stack && strcmp(function.name, name) == 0)
			return elf_file_code(file, function.address,
					     go_function_size(table, &function));
	}
	return (struct code){ 0 };
}

static bool read_layout(const struct elf_file *file, const struct go_table *table,
			struct go_layout *layout)
{
	struct go_switches code = { code_of(file, table, "runtime.systemstack"),
				    code_of(file, table, "runtime.asmcgocall"),
				    code_of(file, table, "runtime.morestack") };
	return code.system.bytes && code.foreign.bytes && go_layout_of(code, layout);
}

static struct unwind_rule rule_for(const struct go_function *function, struct exception exception,
				   int32_t size, bool has_layout)
{
	if (exception.kind == IS_CALLED_BY_C)
		return go_c_frame_rule(size);
	if (exception.kind != HAS_DUTY)
		return exception.kind == IS_OUTERMOST
			       ? (struct unwind_rule){ .kind = RULE_OUTERMOST }
			       : (struct unwind_rule){ .kind = RULE_SIGNAL,
						       .offset = SIGNAL_CONTEXT_OFFSET };
	struct unwind_rule rule = go_frame_rule(size);
	bool changes_stack = exception.duty >= DUTY_GO_FRAME;
	if (changes_stack && function->moves_stack &&
	    (!has_layout || (exception.duty == DUTY_GO_FRAME && !size)))
		return (struct unwind_rule){ .kind = RULE_NONE };
	if (IS_ORDINARY_RULE(rule) && (!changes_stack || function->moves_stack))
		rule.duty = exception.duty;
	return rule;
}

bool go_frames_read(struct arena *arena, struct elf_file *file, struct described_code_list *list)
{
	const struct go_table *table = elf_file_go_table(file);
	bool has_layout = table && read_layout(file, table, &(struct go_layout){ 0 });
	for (size_t number = 0; table && number < go_function_count(table); number++) {
		struct go_function function = go_function_numbered(table, number);
		struct exception exception = exception_for(&function);
		/* A handler returns to its first instruction, and is looked up by the byte before.
		 */
		struct described_code code = { .address = function.address -
							  (exception.kind == ENDS_SIGNAL) };
		struct go_run run = go_runs(table, &function, GO_FRAME_SIZE);
		for (; go_next_run(table, &run) && run.end - code.address < LONGEST_FUNCTION;
		     code.size = run.end - code.address)
			unwind_rows_add(arena, &code.rows, code.size,
					rule_for(&function, exception, run.value, has_layout));
		if (code.size)
			VECTOR_PUSH(arena, *list, code);
	}
	return table;
}

bool describe_go(struct language_file *file)
{
	const struct go_table *table = elf_file_go_table(file->elf);
	if (table && read_layout(file->elf, table, &file->table->go))
		file->table->language = LANGUAGE_GO;
	else if (!table && file_is_go(file->elf))
		file->unknown = "a Go before 1.18, or one whose table is damaged";
	return table;
}
