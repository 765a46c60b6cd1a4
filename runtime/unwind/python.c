/* The versions of CPython.  A new one is a row here: the offsets of its internal headers. */
#include "runtime/unwind/languages.h"

/* From 3.13, _PyRuntime starts with a list of offsets.  Those in the large structures come from
 * there, since they change with the build. */
#define PUBLISHED(place) (IS_PUBLISHED | (place))
enum {
	IS_PUBLISHED = 1 << 30,
	FREE_THREADED_PLACE = 16,
};

struct python_version {
	unsigned minor;
	struct python_layout layout; /* with `interpreters` as an offset in _PyRuntime */
};

/* clang-format off */
static const struct python_version versions[] = {
	{ 11, { .interpreters = 40, .next_interpreter = 0, .first_thread = 16, .thread_id = 152,
		.c_frame = 56, .current_frame = 8, .outer_c_frame = 16,
		.code = 32, .previous = 48, .instruction = 56, .entry = 68, .least_entry = 1,
		.first_line = 72, .first_traceable = 168, .instructions = 184,
		.ascii_size = 48, .compact_size = 72 } },
	{ 12, { .interpreters = 40, .next_interpreter = 0, .first_thread = 72, .thread_id = 136,
		.c_frame = 56, .current_frame = 0,
		.code = 0, .previous = 8, .instruction = 56, .entry = 70, .least_entry = 3,
		.first_line = 68, .first_traceable = 176, .instructions = 192,
		.ascii_size = 40, .compact_size = 56 } },
	{ 13, { .interpreters = PUBLISHED(40), .next_interpreter = PUBLISHED(64),
		.first_thread = PUBLISHED(72), .thread_id = 152, .current_frame = 72,
		.code = 0, .previous = 8, .instruction = 56, .entry = 70, .least_entry = 3,
		.first_line = 68, .first_traceable = 184, .instructions = 200,
		.ascii_size = 40, .compact_size = 56 } },
	{ 14, { .interpreters = PUBLISHED(40), .next_interpreter = PUBLISHED(64),
		.first_thread = PUBLISHED(72), .thread_id = 152, .current_frame = 72,
		.code = 0, .previous = 8, .instruction = 56, .entry = 74, .least_entry = 3,
		.first_line = 68, .first_traceable = 192, .instructions = 208,
		.ascii_size = 40, .compact_size = 56 } },
};
/* clang-format on */

static uint32_t number_in(const struct elf_file *file, uint64_t address)
{
	uint32_t number = 0;
	const uint8_t *bytes = address ? elf_file_bytes(file, address, sizeof(number)) : NULL;
	if (bytes)
		memcpy(&number, bytes, sizeof(number));
	return number;
}

static uint32_t offset_of(const struct elf_file *file, uint64_t runtime, uint32_t given)
{
	return given & IS_PUBLISHED ? number_in(file, runtime + (given ^ IS_PUBLISHED)) : given;
}

static const struct python_layout *known_layout(const struct elf_file *file, uint64_t runtime,
						uint32_t version)
{
	for (const struct python_version *known = versions;
	     known < versions + ARRAY_LENGTH(versions); known++)
		if (version >> 16 == (3 << 8 | known->minor) &&
		    !(known->layout.interpreters & IS_PUBLISHED &&
		      number_in(file, runtime + FREE_THREADED_PLACE)))
			return &known->layout;
	return NULL;
}

bool describe_python(struct language_file *file)
{
	const struct elf_file *elf = file->elf;
	uint64_t loop = elf_file_export(elf, "PyEval_EvalCode").address;
	const GElf_Phdr *code = loop ? code_segment(elf, loop) : NULL;
	if (!code)
		return false;
	uint64_t runtime = elf_file_export(elf, "_PyRuntime").address;
	const struct python_layout *known = known_layout(
		elf, runtime, number_in(elf, elf_file_export(elf, "Py_Version").address));
	if (!known) {
		file->unknown = "a Python other than CPython 3.11 to 3.14 with its global lock";
		return true;
	}
	struct python_layout *layout = &file->table->python;
	file->table->language = LANGUAGE_PYTHON;
	*layout = *known;
	layout->interpreters =
		mapped_like(code, runtime + offset_of(elf, runtime, known->interpreters));
	layout->code_type = mapped_like(code, elf_file_export(elf, "PyCode_Type").address);
	layout->next_interpreter = offset_of(elf, runtime, known->next_interpreter);
	layout->first_thread = offset_of(elf, runtime, known->first_thread);

	/* The loop's cold parts have no symbol in a stripped file, so any frame may be its own. All
	 * that have the duty must agree on where the data lies. */
	VECTOR_EACH (segment, elf->segments)
		VECTOR_EACH (row, *file->rows)
			if (segment->p_type == PT_LOAD &&
			    mapped_like(segment, 0) == mapped_like(code, 0) &&
			    row->start - segment->p_offset < segment->p_filesz &&
			    IS_ORDINARY_RULE(row->rule))
				row->rule.duty = DUTY_PYTHON;
	return true;
}
