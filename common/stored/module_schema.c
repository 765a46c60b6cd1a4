/* A column that an older format lacks is read as 0. */
#include "common/stored/module_schema.h"

#include <lzma.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied as they are");

#define COLUMN(kind, member, section)                                                       \
	{                                                                                   \
#member, kind, offsetof(ITEM, member), sizeof(((ITEM *)0)->member), section \
	}
#define NUMBER(member) COLUMN(COLUMN_NUMBER, member, 0)
#define FLAG(member) COLUMN(COLUMN_FLAG, member, 0)
#define STRING(member) COLUMN(COLUMN_STRING, member, 0)
#define LIST(member, section) COLUMN(COLUMN_LIST, member, section)

#define ITEM struct module
static const struct column module_columns[] = {
	STRING(name),
	NUMBER(limits.string_size),
	NUMBER(limits.errors),
	NUMBER(limits.skipped),
	NUMBER(limits.backtrace),
	FLAG(limits.quiet_errors),
	LIST(maps, SECTION_MAPS),
	LIST(globals, SECTION_GLOBALS),
	LIST(formats, SECTION_FORMATS),
	LIST(programs, SECTION_PROGRAMS),
	LIST(attachments, SECTION_ATTACHMENTS),
	LIST(symbols, SECTION_SYMBOLS),
	LIST(assumptions, SECTION_ASSUMPTIONS),
	LIST(cut_places, SECTION_CUT_PLACES),
	LIST(initial_globals, SECTION_INITIAL_GLOBALS),
	LIST(constants, SECTION_CONSTANTS),
	NUMBER(changes),
	FLAG(takes_locks),
	FLAG(counts_handlers),
	FLAG(uses_references),
	FLAG(marks_references),
	NUMBER(name_tables),
};
#undef ITEM

#define ITEM struct module_map
static const struct column map_columns[] = {
	STRING(name),       NUMBER(type),         NUMBER(key_size),
	NUMBER(value_size), NUMBER(entries),      NUMBER(entries_per_cpu),
	NUMBER(flags),      FLAG(may_be_per_cpu), FLAG(in_kernel),
};
#undef ITEM

#define ITEM struct module_global
#define KEY(index)                                                                      \
	NUMBER(keys[index].type), NUMBER(keys[index].offset), NUMBER(keys[index].size), \
		FLAG(keys[index].holds_stacks)
#define ROSTER(index)                                                       \
	NUMBER(rosters[index].stamp_offset), NUMBER(rosters[index].length), \
		NUMBER(rosters[index].map), NUMBER(rosters[index].state_offset)
static const struct column global_columns[] = {
	STRING(name),
	NUMBER(type),
	NUMBER(sharing),
	FLAG(settable),
	NUMBER(value_size),
	NUMBER(statistic.count),
	NUMBER(statistic.sum),
	NUMBER(statistic.minimum),
	NUMBER(statistic.maximum),
	NUMBER(statistic.squares),
	NUMBER(statistic.buckets),
	NUMBER(statistic.sum_high),
	NUMBER(statistic.histogram.kind),
	NUMBER(statistic.histogram.buckets),
	NUMBER(statistic.histogram.low),
	NUMBER(statistic.histogram.high),
	NUMBER(statistic.histogram.step),
	NUMBER(offset),
	NUMBER(slab_offset),
	NUMBER(key_count),
	NUMBER(key_size),
	KEY(0),
	KEY(1),
	KEY(2),
	KEY(3),
	KEY(4),
	KEY(5),
	KEY(6),
	KEY(7),
	KEY(8),
	NUMBER(capacity),
	FLAG(wraps),
	FLAG(has_references),
	NUMBER(stamp_offset),
	NUMBER(overflow_format),
	ROSTER(0),
	ROSTER(1),
	NUMBER(maps[0]),
	NUMBER(maps[1]),
	NUMBER(generation_bit),
	NUMBER(journal),
};
#undef ITEM

#define ITEM struct module_format
static const struct column format_columns[] = {
	NUMBER(action),      STRING(text),      STRING(place),    LIST(fields, SECTION_FIELDS),
	NUMBER(tail_offset), NUMBER(key_count), NUMBER(cut_risk), NUMBER(program),
};
#undef ITEM

#define ITEM struct module_field
static const struct column field_columns[] = { NUMBER(kind), NUMBER(offset), NUMBER(size) };
#undef ITEM

#define ITEM struct module_program
static const struct column program_columns[] = {
	STRING(name),
	NUMBER(type),
	FLAG(sleepable),
	FLAG(has_first_try),
	FLAG(fits_record),
	FLAG(is_dispensable),
	LIST(code, SECTION_CODE),
	LIST(functions, SECTION_FUNCTIONS),
	LIST(positions, SECTION_POSITIONS),
	LIST(accesses, SECTION_ACCESSES),
	NUMBER(commit),
};
#undef ITEM

#define ITEM struct module_function
static const struct column function_columns[] = { STRING(name), NUMBER(start), NUMBER(prototype) };
#undef ITEM

#define ITEM struct module_position
static const struct column position_columns[] = { NUMBER(instruction), STRING(file), NUMBER(line),
						  NUMBER(column) };
#undef ITEM

#define ITEM struct module_access
static const struct column access_columns[] = { NUMBER(global), NUMBER(kind), FLAG(is_by_element) };
#undef ITEM

#define ITEM struct module_attachment
static const struct column attachment_columns[] = {
	NUMBER(kind),      NUMBER(program),      STRING(point),      NUMBER(cookie),
	FLAG(optional),    STRING(name),         STRING(path),       NUMBER(offset),
	NUMBER(semaphore), FLAG(is_return),      FLAG(is_frequency), NUMBER(pid),
	NUMBER(order),     NUMBER(period),       NUMBER(spread),     NUMBER(event_type),
	NUMBER(scope),     NUMBER(event_config), NUMBER(mode),       NUMBER(size),
};
#undef ITEM

#define ITEM struct module_symbol
static const struct column symbol_columns[] = { STRING(name), NUMBER(offset) };
#undef ITEM

#define ITEM struct module_assumption
static const struct column assumption_columns[] = { NUMBER(kind), STRING(subject), STRING(value) };
#undef ITEM

#define ITEM struct module_cut_place
static const struct column cut_place_columns[] = { STRING(place), NUMBER(longest) };
#undef ITEM

#define TABLE(name, type, columns)                                            \
	{                                                                     \
		".bpftap." name, sizeof(type), columns, ARRAY_LENGTH(columns) \
	}

const struct section_schema module_schema[SECTION_COUNT] = {
	[SECTION_CODE] = { ".text", sizeof(struct bpf_insn), NULL, 0 },
	[SECTION_STRINGS] = { ".bpftap.strings", 1, NULL, 0 },
	[SECTION_MODULE] = TABLE("module", struct module, module_columns),
	[SECTION_MAPS] = TABLE("maps", struct module_map, map_columns),
	[SECTION_GLOBALS] = TABLE("globals", struct module_global, global_columns),
	[SECTION_FORMATS] = TABLE("formats", struct module_format, format_columns),
	[SECTION_FIELDS] = TABLE("fields", struct module_field, field_columns),
	[SECTION_PROGRAMS] = TABLE("programs", struct module_program, program_columns),
	[SECTION_FUNCTIONS] = TABLE("functions", struct module_function, function_columns),
	[SECTION_POSITIONS] = TABLE("positions", struct module_position, position_columns),
	[SECTION_ACCESSES] = TABLE("accesses", struct module_access, access_columns),
	[SECTION_ATTACHMENTS] = TABLE("attachments", struct module_attachment, attachment_columns),
	[SECTION_SYMBOLS] = TABLE("symbols", struct module_symbol, symbol_columns),
	[SECTION_ASSUMPTIONS] = TABLE("assumptions", struct module_assumption, assumption_columns),
	[SECTION_CUT_PLACES] = TABLE("cut_places", struct module_cut_place, cut_place_columns),
	[SECTION_INITIAL_GLOBALS] = { ".bpftap.initial", 1, NULL, 0 },
	[SECTION_CONSTANTS] = { ".bpftap.constants", 1, NULL, 0 },
};

struct stored_section stored_section(const struct stored_file *file, const char *name)
{
	VECTOR_EACH (section, *file)
		if (strcmp(section->name, name) == 0)
			return *section;
	return (struct stored_section){ .name = name };
}

uint32_t module_checksum(uint32_t so_far, const void *bytes, size_t size)
{
	return size ? lzma_crc32(bytes, size, so_far) : so_far;
}
