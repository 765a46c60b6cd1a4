/* The parser of embedded assembly.  What it accepts must keep the promises of assembly.h. */
#include "translator/foreign/assembly.h"
#include "testsuite/fuzz/translation.h"

static void check_register(const struct assembly_operand *operand)
{
	if (operand->kind == ASSEMBLY_REGISTER && (uint64_t)operand->number > BPF_REG_10)
		abort();
}

static void check_statements(struct arena *arena, const struct assembly *assembly)
{
	bool *is_passed = arena_array(arena, assembly->label_count + 1, sizeof(bool));
	size_t labels = 0;
	VECTOR_EACH (statement, assembly->statements) {
		unsigned class = BPF_CLASS(statement->opcode);
		bool is_label = statement->kind == ASSEMBLY_LABEL;
		check_register(&statement->destination);
		check_register(&statement->source);
		if ((is_label || class == BPF_JMP || class == BPF_JMP32) &&
		    (statement->label >= assembly->label_count || is_passed[statement->label]))
			abort();
		is_passed[statement->label] |= is_label;
		labels += is_label;
	}
	if (labels != assembly->label_count)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *arena = arena_create();
	const char *text = arena_copy(arena, data, size);
	struct source source = { .name = "<input>", .text = text, .length = strlen(text) };
	struct location location = { .source = &source, .line = 1, .column = 1, .text = "%{" };
	struct function function = { .embedded = text, .embedded_location = &location };
	struct foreign_failure failure;
	const struct assembly *assembly =
		parse_assembly(start_translation(arena), &function, &failure);
	if (assembly)
		check_statements(arena, assembly);
	arena_destroy(arena);
	return 0;
}
