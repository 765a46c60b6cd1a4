/* Embedded assembly: tags, labels, and the statements that are not instructions. */
#include "common/base/text.h"
#include "common/module/format.h"
#include "common/routines/routines.h"
#include "translator/foreign/assembler.h"

#include <string.h>

enum {
	MOST_HELPER_ARGUMENTS = 5,
	MOST_ALLOCATED = 512, /* all the stack that BPF has */
};

struct label {
	size_t number;
	struct field first_use;
	bool is_defined;
};

/* Returns NULL after an error. */
static struct label *label_named(struct assembler *assembler, const struct field *field)
{
	if (!field->name || field->is_address) {
		assembler_fail(assembler, field, "expected the name of a label");
		return NULL;
	}
	void **place = table_insert_name(assembler->arena, &assembler->labels, field->name);
	if (!*place) {
		struct label label = { assembler->assembly->label_count++, *field, false };
		*place = arena_copy(assembler->arena, &label, sizeof(label));
		VECTOR_PUSH(assembler->arena, assembler->labels_in_order, *place);
	}
	return *place;
}

bool assembler_jump_target(struct assembler *assembler, const struct field *field, size_t *number)
{
	const struct label *label = label_named(assembler, field);
	if (!label)
		return false;
	*number = label->number;
	return !label->is_defined ||
	       assembler_fail(
		       assembler, field,
		       "assembly can only jump forward; write the loop in the script language");
}

static bool assemble_label(struct assembler *assembler, const struct assembly_line *line,
			   struct assembly_statement *statement)
{
	struct label *label = label_named(assembler, &line->fields.items[0]);
	if (!label)
		return false;
	if (label->is_defined)
		return assembler_fail(assembler, &line->fields.items[0], "duplicate label");
	label->is_defined = true;
	statement->label = label->number;
	return true;
}

/* All storage is aligned, so the third field changes nothing. */
static bool assemble_allocation(struct assembler *assembler, const struct assembly_line *line,
				struct assembly_statement *statement)
{
	const struct field *fields = line->fields.items;
	if (!assembler_destination(assembler, &fields[0], &statement->destination))
		return false;
	int64_t string_size = assembler->translation->settings->limits.string_size;
	int64_t most = MAX(string_size, MOST_ALLOCATED);
	statement->immediate = fields[1].operand.number;
	if (fields[1].operand.kind != ASSEMBLY_NUMBER || fields[1].is_address ||
	    statement->immediate < 0 || statement->immediate > most)
		return assembler_fail(assembler, &fields[1], "expected a size from 0 to %d",
				      (int)most);
	const char *alignment = line->fields.count > 2 ? fields[2].name : "align";
	return (alignment &&
		(strcmp(alignment, "align") == 0 || strcmp(alignment, "noalign") == 0)) ||
	       assembler_fail(assembler, &fields[2], "expected 'align' or 'noalign'");
}

static bool assemble_message(struct assembler *assembler, const struct assembly_line *line,
			     struct assembly_statement *statement)
{
	return assembler_source(assembler, &line->fields.items[0], &statement->source);
}

static bool check_format(struct assembler *assembler, const struct field *format, size_t values)
{
	if (format->operand.kind != ASSEMBLY_STRING)
		return assembler_fail(assembler, format, "expected a literal format");
	size_t wanted = 0;
	struct format_piece piece;
	enum format_step step;
	for (const char *cursor = format->operand.text;
	     (step = format_next(&cursor, &piece)) == FORMAT_PIECE;)
		wanted += format_argument_count(&piece);
	if (step == FORMAT_INVALID)
		return assembler_fail(assembler, format, "invalid or missing conversion specifier");
	return wanted == values ||
	       assembler_fail(assembler, format, "the format takes %zu values, but is given %zu",
			      wanted, values);
}

static unsigned helper_flags(const char *name)
{
	if (starts_with(name, "probe_read"))
		return ROUTINE_READS_MEMORY;
	return starts_with(name, "get_current_") ? ROUTINE_READS_TASK : 0;
}

static bool choose_helper(struct assembler *assembler, const struct field *callee,
			  struct assembly_statement *statement)
{
#define AS_HELPER_NAME(name) [BPF_FUNC_##name] = #name
	static const char *const helpers[] = { __BPF_FUNC_MAPPER(AS_HELPER_NAME) };
	struct string_list names = { 0 };
	if (statement->arguments.count > MOST_HELPER_ARGUMENTS)
		return assembler_fail(assembler, callee, "a BPF helper takes at most %d arguments",
				      MOST_HELPER_ARGUMENTS);
	for (size_t number = 1; number < ARRAY_LENGTH(helpers); number++) {
		if (strcmp(callee->name, helpers[number]) == 0) {
			statement->immediate = (int64_t)number;
			assembler->assembly->intrinsic.flags |= helper_flags(callee->name);
			return true;
		}
		VECTOR_PUSH(assembler->arena, names, helpers[number]);
	}
	assembler_fail(assembler, callee, "unknown BPF helper%s",
		       similar_names(assembler->arena, callee->name, &names));
	assembler->failure->hint = "assembly calls the kernel's helpers, printf, sprintf and exit; "
				   "call other functions from the script";
	return false;
}

static bool read_arguments(struct assembler *assembler, const struct assembly_line *line,
			   struct assembly_statement *statement)
{
	for (size_t index = 2; index < line->fields.count; index++) {
		const struct field *field = &line->fields.items[index];
		struct assembly_operand argument = field->operand;
		if ((argument.kind != ASSEMBLY_NUMBER || field->is_address) &&
		    !assembler_source(assembler, field, &argument))
			return false;
		VECTOR_PUSH(assembler->arena, statement->arguments, argument);
	}
	return true;
}

static bool assemble_call(struct assembler *assembler, const struct assembly_line *line,
			  struct assembly_statement *statement)
{
	const struct field *result = &line->fields.items[0];
	const struct field *callee = &line->fields.items[1];
	bool has_result = result->operand.kind != ASSEMBLY_UNUSED || result->name;
	if (has_result && !assembler_destination(assembler, result, &statement->destination))
		return false;
	if (!callee->name)
		return assembler_fail(assembler, callee, "expected the name of a function");
	if (!read_arguments(assembler, line, statement))
		return false;

	size_t count = statement->arguments.count;
	if (strcmp(callee->name, "exit") == 0) {
		statement->kind = ASSEMBLY_EXIT;
		return (!count && !has_result) ||
		       assembler_fail(assembler, callee, "exit has no arguments and no result");
	}
	bool is_sprintf = strcmp(callee->name, "sprintf") == 0;
	if (!is_sprintf && strcmp(callee->name, "printf") != 0)
		return choose_helper(assembler, callee, statement);
	statement->kind = ASSEMBLY_PRINT;
	if (is_sprintf != has_result) /* SystemTap lets either be */
		statement->destination =
			(struct assembly_operand){ is_sprintf ? ASSEMBLY_VARIABLE : ASSEMBLY_UNUSED,
						   0, "" };
	return check_format(assembler, count ? callee + 1 : callee, count - 1);
}

static bool assemble_line(struct assembler *assembler, const struct assembly_line *line,
			  struct assembly_statement *statement)
{
	static const struct {
		const char *word, *form;
		int kind;
		size_t least, most;
		bool (*assemble)(struct assembler *assembler, const struct assembly_line *line,
				 struct assembly_statement *statement);
	} rules[] = {
		{ "label", ", NAME", ASSEMBLY_LABEL, 1, 1, assemble_label },
		{ "alloc", ", REGISTER, SIZE", ASSEMBLY_ALLOCATE, 2, 3, assemble_allocation },
		{ "call", ", RESULT, NAME, ...", ASSEMBLY_CALL_HELPER, 2, SIZE_MAX, assemble_call },
		{ "jump_to_catch", ", MESSAGE", ASSEMBLY_JUMP_TO_CATCH, 1, 1, assemble_message },
		{ "register_error", ", MESSAGE", ASSEMBLY_REGISTER_ERROR, 1, 1, assemble_message },
		{ "terminate", "", ASSEMBLY_TERMINATE, 0, 0, NULL },
	};
	for (size_t index = 0; line->head.name && index < ARRAY_LENGTH(rules); index++) {
		if (strcmp(line->head.name, rules[index].word) != 0)
			continue;
		if (line->fields.count < rules[index].least ||
		    line->fields.count > rules[index].most)
			return assembler_fail(assembler, &line->head,
					      "invalid bpf embeddedcode syntax: expected '%s%s'",
					      rules[index].word, rules[index].form);
		statement->kind = rules[index].kind;
		return !rules[index].assemble || rules[index].assemble(assembler, line, statement);
	}
	return assemble_instruction(assembler, line, statement);
}

/* The types of its parameters and result are whatever inference finds for the function's. */
static struct intrinsic describe(struct arena *arena, const struct function *function)
{
	const char *code = function->embedded;
	char *signature = arena_array(arena, function->parameters.count + sizeof("?:"), 1);
	memset(signature, '?', function->parameters.count + strlen("?:"));
	signature[1] = ':';
	return (struct intrinsic){ "assembly", signature, INTRINSIC_ASSEMBLY, LONGEST_UNBOUNDED,
				   ROUTINE_RAISES | (has_tag(code, "pure") ? ROUTINE_PURE : 0) |
					   (has_tag(code, "guru") ? ROUTINE_GURU : 0) |
					   (has_tag(code, "userspace") ? ROUTINE_HOST_ONLY : 0) };
}

const struct assembly *parse_assembly(struct translation *translation,
				      const struct function *function,
				      struct foreign_failure *failure)
{
	struct assembler assembler = {
		.translation = translation,
		.arena = translation->arena,
		.assembly = ARENA_NEW(translation->arena, struct assembly),
		.cursor = function->embedded,
		.counted = function->embedded,
		.place = *function->embedded_location,
		.failure = failure,
	};
	assembler.place.column += strlen("%{");
	assembler.place.kind = "assembly";
	assembler.assembly->intrinsic = describe(assembler.arena, function);
	assembler.assembly->parameters = function->parameters;

	for (struct assembly_line line; assembler_read_line(&assembler, &line);) {
		struct assembly_statement statement = { .location = line.head.location };
		if (assemble_line(&assembler, &line, &statement))
			VECTOR_PUSH(assembler.arena, assembler.assembly->statements, statement);
	}
	if (assembler.has_failed)
		return NULL;
	VECTOR_EACH (label, assembler.labels_in_order)
		if (!(*label)->is_defined)
			assembler_fail(&assembler, &(*label)->first_use, "undefined label");
	return assembler.has_failed ? NULL : assembler.assembly;
}
