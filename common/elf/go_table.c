#include "common/elf/go_table.h"

#include <string.h>

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1

/* The words of the table's header. */
enum {
	HEADER_COUNT = 1,
	HEADER_NAMES = 4,
	HEADER_UNITS,
	HEADER_FILES,
	HEADER_RUNS,
	HEADER_FUNCTIONS,
	HEADER_WORDS
};

/* Offsets in a function's record. */
enum {
	RECORD_NAME = 4,
	RECORD_COLUMNS = 16,
	RECORD_EXTRA_COUNT = 28,
	RECORD_UNIT = 32,
	RECORD_FLAGS_OF_1_18 = 36,
};

enum {
	INLINED_CALL_COLUMN = 2,
	INLINED_CALL_DATA = 3,
	FLAG_OUTERMOST = 1 << 8,
	FLAG_MOVES_STACK = 2 << 8,
};

/* The words of the runtime's `moduledata`.  Where it has its functions' data depends on the
 * version.
 */
enum {
	MODULE_TEXT = 22,
	MODULE_FIRST_CANDIDATE = 38,
	MODULE_LAST_CANDIDATE = 48,
	CALLS_TO_CHECK = 32,
};

struct go_table {
	const struct elf_file *file;
	const uint8_t *bytes;
	uint64_t address, size, header[HEADER_WORDS];
	bool is_of_1_18;
	uint64_t text, function_data; /* the second is 0 if it was not found */
};

bool file_is_go(const struct elf_file *file)
{
	return elf_file_section(file, ".go.buildinfo", NULL) ||
	       elf_file_section(file, ".gopclntab", NULL) ||
	       elf_file_section(file, ".note.go.buildid", NULL);
}

static uint32_t number_at(const struct go_table *table, uint64_t offset)
{
	uint32_t number = 0;
	if (offset <= table->size - sizeof(number))
		memcpy(&number, table->bytes + offset, sizeof(number));
	return number;
}

static const char *text_at(const struct go_table *table, unsigned part, uint32_t offset)
{
	uint64_t start = table->header[part] + offset, end = table->header[part + 1];
	const char *text = (const char *)table->bytes + (start < end ? start : 0);
	bool is_whole = start < end && (!offset || !text[-1]) && memchr(text, 0, end - start);
	return is_whole && *text ? text : NULL;
}

size_t go_function_count(const struct go_table *table)
{
	return table->header[HEADER_COUNT];
}

static uint64_t start_of(const struct go_table *table, size_t number)
{
	return table->text + number_at(table, table->header[HEADER_FUNCTIONS] + 8 * number);
}

static uint64_t flags_offset(const struct go_table *table, uint64_t record)
{
	return record + RECORD_FLAGS_OF_1_18 + (table->is_of_1_18 ? 0 : 4);
}

struct go_function go_function_numbered(const struct go_table *table, size_t number)
{
	uint64_t first = table->header[HEADER_FUNCTIONS];
	uint64_t record = first + number_at(table, first + 8 * number + 4);
	uint32_t flags = number_at(table, flags_offset(table, record));
	const char *name = text_at(table, HEADER_NAMES, number_at(table, record + RECORD_NAME));
	return (struct go_function){ name ? name : "?", start_of(table, number),
				     flags & FLAG_OUTERMOST, flags & FLAG_MOVES_STACK, record };
}

bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function)
{
	size_t count =
		COUNT_BEFORE(index, go_function_count(table), start_of(table, index) <= address);
	*function = go_function_numbered(table, count ? count - 1 : 0);
	return address - function->address < go_function_size(table, function);
}

struct go_run go_runs(const struct go_table *table, const struct go_function *function,
		      enum go_column column)
{
	uint64_t record = function->record, field = record + RECORD_COLUMNS + 4UL * column;
	if (column == GO_INLINED_CALL)
		field = number_at(table, record + RECORD_EXTRA_COUNT) > INLINED_CALL_COLUMN
				? flags_offset(table, record) + 4 + 4UL * INLINED_CALL_COLUMN
				: table->size;
	uint32_t offset = number_at(table, field);
	return (struct go_run){ 0, function->address, -1,
				offset ? table->header[HEADER_RUNS] + offset : table->size };
}

static uint32_t take_number(const struct go_table *table, struct go_run *run)
{
	uint32_t number = 0;
	for (unsigned shift = 0; shift < 32 && run->next < table->size; shift += 7) {
		uint8_t byte = table->bytes[run->next++];
		number |= (uint32_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return number;
}

bool go_next_run(const struct go_table *table, struct go_run *run)
{
	uint32_t change = take_number(table, run),
		 length = change || !run->start ? take_number(table, run) : 0;
	if (!length)
		return false;
	run->value = (int32_t)((uint32_t)run->value + (change >> 1 ^ -(change & 1)));
	run->start = run->end;
	run->end += (uint64_t)length * table->bytes[6];
	return true;
}

uint64_t go_function_size(const struct go_table *table, const struct go_function *function)
{
	struct go_run run = go_runs(table, function, GO_FRAME_SIZE);
	while (go_next_run(table, &run))
		continue;
	return run.end - function->address;
}

static int32_t value_at(const struct go_table *table, const struct go_function *function,
			enum go_column column, uint64_t address)
{
	for (struct go_run run = go_runs(table, function, column); go_next_run(table, &run);)
		if (address < run.end)
			return run.value;
	return -1;
}

/* Sets PLACE's `inlined` and `call`, if that call of FUNCTION is sound. */
static bool read_call(const struct go_table *table, const struct go_function *function,
		      uint64_t number, struct go_place *place)
{
	uint64_t flags = flags_offset(table, function->record);
	uint64_t column_count = number_at(table, function->record + RECORD_EXTRA_COUNT);
	uint64_t size = table->is_of_1_18 ? 20 : 16;
	uint64_t calls = table->function_data +
			 number_at(table, flags + 4 * (1 + column_count + INLINED_CALL_DATA));
	const uint8_t *call = elf_file_bytes(table->file, calls + number * size, size);
	uint32_t fields[2];
	if (!call || number_at(table, flags) >> 24 <= INLINED_CALL_DATA)
		return false;
	memcpy(fields, call + (table->is_of_1_18 ? 12 : 4), sizeof(fields));
	if (!fields[0] || fields[1] >= go_function_size(table, function))
		return false;
	place->inlined = text_at(table, HEADER_NAMES, fields[0]);
	place->call = function->address + fields[1];
	return place->inlined;
}

struct go_place go_place_at(const struct go_table *table, const struct go_function *function,
			    uint64_t address)
{
	int32_t file = value_at(table, function, GO_FILE, address);
	int32_t line = value_at(table, function, GO_LINE, address);
	int32_t call = value_at(table, function, GO_INLINED_CALL, address);
	uint64_t unit = number_at(table, function->record + RECORD_UNIT);
	struct go_place place = { .line = (unsigned)line };
	if (file >= 0 && line > 0)
		place.file =
			text_at(table, HEADER_FILES,
				number_at(table, table->header[HEADER_UNITS] + 4 * (unit + file)));
	if (call >= 0 && table->function_data)
		read_call(table, function, call, &place);
	return place;
}

static bool has_sound_calls(const struct go_table *table)
{
	size_t checked = 0;
	for (size_t number = 0; number < go_function_count(table) && checked < CALLS_TO_CHECK;
	     number++) {
		struct go_function function = go_function_numbered(table, number);
		struct go_run run = go_runs(table, &function, GO_INLINED_CALL);
		if (go_next_run(table, &run) &&
		    !read_call(table, &function, 0, &(struct go_place){ 0 }))
			return false;
		checked += run.start != 0;
	}
	return true;
}

/* The runtime's description of the module starts with the address of the table, and then has that
 * of the names. */
static void read_module(struct go_table *table)
{
	const struct elf_file *file = table->file;
	uint64_t module = 0;
	while ((module = elf_file_find_pointer(file, table->address, module)) &&
	       elf_file_pointer_at(file, module + 8) !=
		       table->address + table->header[HEADER_NAMES])
		continue;
	if (!module)
		return;
	table->text = elf_file_pointer_at(file, module + 8UL * MODULE_TEXT);
	for (uint64_t word = MODULE_FIRST_CANDIDATE; word <= MODULE_LAST_CANDIDATE; word++) {
		table->function_data = elf_file_pointer_at(file, module + 8 * word);
		if (table->function_data && has_sound_calls(table))
			return;
	}
	table->function_data = 0;
}

static bool read_header(struct go_table *table)
{
	uint32_t magic = number_at(table, 0);
	if ((magic != MAGIC_OF_1_18 && magic != MAGIC_OF_1_20) || table->bytes[7] != 8)
		return false;
	table->is_of_1_18 = magic == MAGIC_OF_1_18;
	memcpy(table->header, table->bytes, sizeof(table->header));
	for (unsigned part = HEADER_NAMES; part < HEADER_WORDS; part++)
		if (table->header[part] >
		    (part + 1 < HEADER_WORDS ? table->header[part + 1] : table->size))
			return false;
	return go_function_count(table) - 1 < (table->size - table->header[HEADER_FUNCTIONS]) / 8;
}

/* Another linker than Go's leaves it somewhere in a section of its own. */
static bool find_in_section(struct go_table *table, const char *name)
{
	GElf_Shdr header;
	const uint8_t *bytes = elf_file_section(table->file, name, &header)
				       ? elf_file_bytes(table->file, header.sh_addr, header.sh_size)
				       : NULL;
	for (uint64_t start = 0; bytes && start + sizeof(table->header) <= header.sh_size;
	     start += 8) {
		table->bytes = bytes + start;
		table->address = header.sh_addr + start;
		table->size = header.sh_size - start;
		if (read_header(table)) {
			read_module(table);
			return table->text;
		}
	}
	return false;
}

const struct go_table *elf_file_go_table(struct elf_file *file)
{
	static const char *const sections[] = { ".gopclntab", ".data.rel.ro.gopclntab",
						".data.rel.ro" };
	if (file->has_sought_go_table)
		return file->go_table;
	file->has_sought_go_table = true;
	struct go_table table = { .file = file };
	for (size_t index = 0; index < ARRAY_LENGTH(sections) && !file->go_table; index++)
		if (file_is_go(file) && find_in_section(&table, sections[index]))
			file->go_table = arena_copy(file->arena, &table, sizeof(table));
	return file->go_table;
}
