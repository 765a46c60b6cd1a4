/* module_check.c - makes sure that no index, offset or size in a module leads astray. */
#include "common/module/protocol.h"
#include "common/stored/module_file.h"

#include <ctype.h>
#include <string.h>

enum {
	LARGEST_VALUE = 256 << 20, /* of a map that user space has a copy of */
	LARGEST_ELEMENT = 1 << 20,
	LARGEST_HISTOGRAM = 128,
};

#define LONGEST_PERIOD (UINT64_C(1) << 62)

static bool fits(uint64_t offset, uint64_t size, uint64_t whole)
{
	return offset <= whole && size <= whole - offset;
}

static bool words_fit(int64_t offset, uint64_t size, uint64_t whole)
{
	return offset >= 0 && offset % 8 == 0 && size % 8 == 0 &&
	       fits((uint64_t)offset, size, whole);
}

static bool optional_words_fit(int32_t offset, uint64_t size, uint64_t whole)
{
	return offset == MODULE_NONE || words_fit(offset, size, whole);
}

static uint32_t value_size_of(const struct module *module, enum fixed_map map)
{
	return module->maps.items[map].value_size;
}

static bool is_single_value(const struct module_map *map)
{
	return map->type == BPF_MAP_TYPE_ARRAY && map->key_size == sizeof(uint32_t) &&
	       map->entries == 1 && !map->entries_per_cpu;
}

static bool map_is_valid(const struct module *module, const struct module_map *map)
{
	if (map->value_size > LARGEST_VALUE)
		return false;
	switch (map - module->maps.items) {
	case MAP_CONTROL:
		return is_single_value(map) && map->value_size >= sizeof(struct control);
	case MAP_GLOBALS:
		return (!map->in_kernel || is_single_value(map)) &&
		       module->initial_globals.count <= map->value_size;
	case MAP_CONSTANTS:
		return (!map->in_kernel || is_single_value(map)) &&
		       module->constants.count <= map->value_size;
	case MAP_OUTPUT:
		return !map->in_kernel || map->type == BPF_MAP_TYPE_PERF_EVENT_ARRAY;
	case MAP_URGENT:
		return !map->in_kernel || map->type == BPF_MAP_TYPE_RINGBUF;
	case MAP_TARGETS:
		return !map->in_kernel || (map->type == BPF_MAP_TYPE_HASH && !map->may_be_per_cpu &&
					   map->key_size == 8 && map->value_size <= 8);
	default:
		return true;
	}
}

static bool statistic_is_valid(const struct statistic_layout *layout, uint32_t size)
{
	const struct histogram_shape *shape = &layout->histogram;
	if (!words_fit(layout->count, 8, size) || !optional_words_fit(layout->sum, 8, size) ||
	    !optional_words_fit(layout->minimum, 8, size) ||
	    !optional_words_fit(layout->maximum, 8, size) ||
	    !optional_words_fit(layout->squares, 16, size) ||
	    !words_fit(layout->sum_high, 8, size) ||
	    !optional_words_fit(layout->buckets, (uint64_t)shape->buckets * 8, size))
		return false;
	if (shape->kind == HISTOGRAM_NONE)
		return true;
	return shape->kind <= HISTOGRAM_LINEAR && layout->buckets != MODULE_NONE &&
	       shape->buckets >= 3 && shape->buckets <= LARGEST_HISTOGRAM &&
	       (shape->kind == HISTOGRAM_LOG ? shape->buckets == LARGEST_HISTOGRAM
					     : shape->step > 0);
}

/* Returns NULL if INDEX names none of the script's maps. */
static const struct module_map *script_map(const struct module *module, int32_t index)
{
	bool is_valid = index >= FIXED_MAP_COUNT && (size_t)index < module->maps.count;
	return is_valid ? &module->maps.items[index] : NULL;
}

static bool scalar_is_valid(const struct module *module, const struct module_global *global)
{
	bool is_double =
		global->sharing == SHARING_RESIDENT && global->generation_bit != MODULE_NONE;
	if (!words_fit(global->offset, (uint64_t)global->value_size << is_double,
		       value_size_of(module, MAP_GLOBALS)) ||
	    (global->settable && global->type == MODULE_STATISTIC) ||
	    global->sharing == SHARING_OVERWRITTEN)
		return false;
	if (global->sharing != SHARING_ACCUMULATED)
		return true;
	const struct module_map *slab = script_map(module, global->maps[0]);
	return slab &&
	       (slab->type == BPF_MAP_TYPE_PERCPU_ARRAY || slab->type == BPF_MAP_TYPE_ARRAY) &&
	       slab->key_size == sizeof(uint32_t) &&
	       words_fit(global->slab_offset, global->value_size, slab->value_size);
}

static bool holds_array(const struct module_map *map, const struct module_global *global)
{
	return map &&
	       (map->type == BPF_MAP_TYPE_HASH || map->type == BPF_MAP_TYPE_PERCPU_HASH ||
		map->type == BPF_MAP_TYPE_LRU_HASH) &&
	       map->key_size == global->key_size && map->value_size == global->value_size;
}

static bool roster_is_valid(const struct module *module, const struct module_global *global,
			    const struct module_roster *roster)
{
	if (!words_fit(roster->stamp_offset, 8, global->value_size))
		return false;
	if (!roster->length)
		return true;
	const struct module_map *map = script_map(module, (int32_t)roster->map);
	return map && map->type == BPF_MAP_TYPE_ARRAY && map->value_size == 8 + global->key_size &&
	       map->entries == (uint64_t)generation_count(global) * roster->length &&
	       words_fit(roster->state_offset,
			 generation_count(global) * sizeof(struct roster_state),
			 value_size_of(module, MAP_GLOBALS));
}

static bool array_is_valid(const struct module *module, const struct module_global *global)
{
	if (global->key_count > MAXIMUM_KEYS || global->key_size > LARGEST_ELEMENT ||
	    !global->capacity || global->settable ||
	    !optional_words_fit(global->stamp_offset, 8, global->value_size) ||
	    !roster_is_valid(module, global, &global->rosters[ROSTER_AGE]) ||
	    !roster_is_valid(module, global, &global->rosters[ROSTER_ORDER]))
		return false;
	for (const struct module_key *key = global->keys; key < global->keys + global->key_count;
	     key++)
		if (!fits(key->offset, key->size, global->key_size) || key->type > MODULE_STRING ||
		    !key->size || (key->type == MODULE_LONG && key->size != 8))
			return false;
	if (global->sharing == SHARING_PRIVATE)
		return true;
	return global->overflow_format < module->formats.count &&
	       module->formats.items[global->overflow_format].action == ACTION_ERROR &&
	       holds_array(script_map(module, global->maps[0]), global) &&
	       (global->generation_bit == MODULE_NONE ||
		holds_array(script_map(module, global->maps[1]), global));
}

static bool generation_is_valid(const struct module_global *global)
{
	if (global->sharing == SHARING_PRIVATE || global->generation_bit == MODULE_NONE)
		return true;
	if (global->sharing == SHARING_RESIDENT)
		return global->generation_bit > 0 && global->generation_bit < GENERATION_BITS;
	return global->generation_bit == 0;
}

static bool journal_is_valid(const struct module *module, const struct module_global *global)
{
	const struct module_map *map = script_map(module, global->journal);
	if (!map || map->type != BPF_MAP_TYPE_HASH || map->may_be_per_cpu ||
	    global->sharing != SHARING_RESIDENT)
		return global->journal == MODULE_NONE;
	if (!global->key_count)
		return map->key_size == sizeof(uint64_t) && map->value_size >= global->value_size;
	return holds_array(map, global) && global->stamp_offset != MODULE_NONE;
}

static bool global_is_valid(const struct module *module, const struct module_global *global)
{
	if (global->type > MODULE_STATISTIC || global->sharing > SHARING_RESIDENT ||
	    !global->value_size || !words_fit(0, global->value_size, LARGEST_ELEMENT) ||
	    (global->sharing == SHARING_ACCUMULATED && global->type == MODULE_STRING) ||
	    !generation_is_valid(global) || !journal_is_valid(module, global))
		return false;
	if (global->type == MODULE_STATISTIC &&
	    !statistic_is_valid(&global->statistic, global->value_size))
		return false;
	return global->key_count ? array_is_valid(module, global) : scalar_is_valid(module, global);
}

static bool is_program(const struct module *module, uint32_t index, bool in_kernel)
{
	return index < module->programs.count &&
	       (module->programs.items[index].type != BPF_PROG_TYPE_UNSPEC) == in_kernel;
}

/* The formatter holds each field against the size of the message. */
static bool format_is_valid(const struct module *module, const struct module_format *format)
{
	if (VECTOR_ANY(field, format->fields, field->kind > FIELD_PACKED_BYTES))
		return false;
	return format->action <= ACTION_SWITCH_FILE && format->key_count <= MAXIMUM_KEYS &&
	       (format->action != ACTION_RESUME || is_program(module, format->program, false));
}

static bool is_identifier(const char *name)
{
	for (const char *next = name; *next; next++)
		if (!isalnum((unsigned char)*next) && *next != '_')
			return false;
	return *name && !isdigit((unsigned char)*name);
}

static bool access_is_valid(const struct module *module, const struct module_program *program,
			    const struct module_access *access)
{
	if (access->global >= module->globals.count || access->kind > ACCESS_TAKE)
		return false;
	const struct module_global *global = &module->globals.items[access->global];
	if (global->sharing == SHARING_PRIVATE || (access->is_by_element && !global->key_count))
		return false;
	if (access->kind == ACCESS_TAKE)
		return global->generation_bit > 0;
	if (access->kind == ACCESS_READ || global->sharing != SHARING_RESIDENT)
		return true;
	if (global->journal == MODULE_NONE)
		return !global->key_count;
	const struct module_map *changes = script_map(module, module->changes);
	return is_program(module, (uint32_t)program->commit, true) && changes &&
	       changes->type == BPF_MAP_TYPE_ARRAY && changes->key_size == sizeof(uint32_t) &&
	       changes->value_size % 8 == 0 &&
	       fits(sizeof(struct change_header), (uint64_t)global->key_size + global->value_size,
		    changes->value_size);
}

static bool program_is_valid(const struct module *module, const struct module_program *program)
{
	VECTOR_EACH (function, program->functions)
		if (!is_identifier(function->name) || function->prototype > PROTOTYPE_WORDS ||
		    function->start >= program->code.count ||
		    (function == program->functions.items ? function->start != 0
							  : function->start <= function[-1].start))
			return false;
	if (VECTOR_ANY(access, program->accesses, !access_is_valid(module, program, access)))
		return false;
	/* The kernel looks these up in a table of ours, whose end it does not know. */
	VECTOR_EACH (instruction, program->code)
		if (instruction->code == (BPF_LD | BPF_IMM | BPF_DW) && instruction->src_reg &&
		    instruction->src_reg != BPF_PSEUDO_FUNC &&
		    ((instruction->src_reg != BPF_PSEUDO_MAP_IDX &&
		      instruction->src_reg != BPF_PSEUDO_MAP_IDX_VALUE) ||
		     (uint32_t)instruction->imm >= module->maps.count))
			return false;
	return program->code.count;
}

static bool attachment_is_valid(const struct module *module, const struct module_attachment *site)
{
	if (site->kind >= ATTACHMENT_KIND_COUNT)
		return false;
	if (attachment_is(site->kind, TRAIT_NO_PROGRAM))
		return true;
	if (site->pid < 0 || site->scope > SCOPE_PROCESS ||
	    !is_program(module, site->program, attachment_is(site->kind, TRAIT_IN_KERNEL)))
		return false;
	return !attachment_is(site->kind, TRAIT_HAS_PERIOD) ||
	       (site->period && site->period < LONGEST_PERIOD && site->spread <= site->period);
}

const char *module_check(struct arena *arena, const struct module *module)
{
	if (module->maps.count < FIXED_MAP_COUNT)
		return "maps are missing";
	if (module->limits.string_size < 2 || module->limits.string_size > LARGEST_ELEMENT)
		return "its MAXSTRINGLEN is not valid";
	if (module->cut_places.count >= MOST_CUT_PLACES)
		return "it has too many places for cut strings";
	VECTOR_EACH (map, module->maps)
		if (!map_is_valid(module, map))
			return arena_printf(arena, "map %td is not valid",
					    map - module->maps.items);
	VECTOR_EACH (global, module->globals)
		if (!global_is_valid(module, global))
			return arena_printf(arena, "global %td is not valid",
					    global - module->globals.items);
	VECTOR_EACH (format, module->formats)
		if (!format_is_valid(module, format))
			return arena_printf(arena, "format %td is not valid",
					    format - module->formats.items);
	VECTOR_EACH (program, module->programs)
		if (!program_is_valid(module, program))
			return arena_printf(arena, "program %td is not valid",
					    program - module->programs.items);
	VECTOR_EACH (attachment, module->attachments)
		if (!attachment_is_valid(module, attachment))
			return arena_printf(arena, "attachment %td is not valid",
					    attachment - module->attachments.items);
	VECTOR_EACH (symbol, module->symbols)
		if (!fits(symbol->offset, 8, value_size_of(module, MAP_CONSTANTS)))
			return "a kernel symbol lies outside the constants";
	VECTOR_EACH (assumption, module->assumptions)
		if (assumption->kind > ASSUME_INODE)
			return "it makes an assumption of an unknown kind";
	return NULL;
}
