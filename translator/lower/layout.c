/* layout.c - where everything is kept: the maps, the globals in them, and the constants. */
#include "common/module/protocol.h"
#include "translator/analysis/references.h"
#include "translator/analysis/uses.h"
#include "translator/lower/generator.h"

#include <inttypes.h>

#include <assert.h>

enum {
	LARGEST_SLAB = 32768, /* the kernel's limit for a per-CPU value */
	SPARE_SLOTS = 64,     /* of scratch, for handlers that interrupt or preempt others */
	MOST_DESCENDANTS = 32768,
	LARGEST_SPARSE =
		2 << 20, /* bytes that are set aside for an array that will hardly use them */
	LOG_BUCKETS = 128,
	CACHE_LINE = 64,
	FEWEST_NOTES = 4096, /* that the journal of an array holds */
};

uint32_t add_map(struct generator *generator, struct module_map map)
{
	VECTOR_PUSH(generator->arena, generator->module->maps, map);
	return generator->module->maps.count - 1;
}

uint32_t add_format(struct generator *generator, struct module_format format)
{
	format.place = format.place ? format.place : "";
	VECTOR_PUSH(generator->arena, generator->module->formats, format);
	return generator->module->formats.count - 1;
}

static struct operand add_constant(struct generator *generator, struct table *known,
				   const void *key, size_t key_size, const void *bytes, size_t size)
{
	void **place = table_insert(generator->arena, known, key, key_size);
	if (!*place) {
		struct operand address = { OPERAND_VALUE, MAP_CONSTANTS,
					   (int64_t)generator->constants.length };
		*place = arena_copy(generator->arena, &address, sizeof(address));
		buffer_append(&generator->constants, bytes, size);
		buffer_repeat(&generator->constants, 0, round_up(size, 8) - size);
	}
	return *(struct operand *)*place;
}

struct operand constant_bytes(struct generator *generator, const void *bytes, size_t size)
{
	return add_constant(generator, &generator->constant_offsets, bytes, size, bytes, size);
}

struct operand constant_zeros(struct generator *generator, size_t size)
{
	struct buffer zeros = { 0 };
	buffer_repeat(&zeros, 0, round_up(size, 512));
	struct operand address = constant_bytes(generator, zeros.bytes, zeros.length);
	buffer_release(&zeros);
	return address;
}

struct operand constant_symbol(struct generator *generator, const char *name)
{
	size_t known = generator->symbol_offsets.count;
	struct operand address = add_constant(generator, &generator->symbol_offsets, name,
					      strlen(name), &(uint64_t){ 0 }, 8);
	if (generator->symbol_offsets.count > known)
		VECTOR_PUSH(generator->arena, generator->module->symbols,
			    (struct module_symbol){ name, (uint32_t)address.number });
	return address;
}

static int32_t take_words(uint32_t *size, bool is_wanted, uint32_t count)
{
	if (!is_wanted)
		return MODULE_NONE;
	*size += 8 * count;
	return (int32_t)(*size - 8 * count);
}

static void lay_out_statistic(struct module_global *global, const struct variable *variable)
{
	unsigned used = variable->plan->extractors;
	unsigned with_sum = 1 << EXTRACT_SUM | 1 << EXTRACT_AVERAGE | 1 << EXTRACT_VARIANCE;
	struct statistic_layout *layout = &global->statistic;
	if (variable->histogram)
		layout->histogram = *variable->histogram;
	if (layout->histogram.kind == HISTOGRAM_LOG)
		layout->histogram.buckets = LOG_BUCKETS;
	layout->count = take_words(&global->value_size, true, 1);
	layout->sum = take_words(&global->value_size, used & with_sum, 1);
	layout->minimum = take_words(&global->value_size, used & 1 << EXTRACT_MINIMUM, 1);
	layout->maximum = take_words(&global->value_size, used & 1 << EXTRACT_MAXIMUM, 1);
	layout->squares = take_words(&global->value_size, used & 1 << EXTRACT_VARIANCE, 2);
	if (layout->squares != MODULE_NONE)
		layout->sum_high = take_words(&global->value_size, true, 1);
	layout->buckets =
		take_words(&global->value_size, variable->histogram, layout->histogram.buckets);
}

static enum module_type module_type_of(enum value_type type)
{
	return type == TYPE_STRING      ? MODULE_STRING
	       : type == TYPE_STATISTIC ? MODULE_STATISTIC
					: MODULE_LONG;
}

static uint32_t field_size(enum value_type type, const struct value_facts *facts)
{
	return type == TYPE_STRING ? round_up(facts->longest + 1, 8) : 8;
}

static unsigned kernel_uses(struct generator *generator, const struct variable *array)
{
	unsigned kinds = 0;
	VECTOR_EACH (handler, generator->plan->handlers) {
		if ((*handler)->plan->side != SIDE_KERNEL)
			continue;
		const struct use *use =
			find_use(collect_uses(generator->translation, (*handler)->body), array);
		kinds |= use ? use->kinds : 0;
	}
	return kinds;
}

static void add_roster(struct generator *generator, struct module_global *global,
		       enum roster_kind kind, struct buffer *values)
{
	struct module_roster *roster = &global->rosters[kind];
	roster->length = 2 * global->capacity;
	roster->map = add_map(
		generator,
		(struct module_map){ arena_printf(generator->arena, "order of %s", global->name),
				     BPF_MAP_TYPE_ARRAY, 4, 8 + global->key_size,
				     generation_count(global) * roster->length,
				     .flags = BPF_F_MMAPABLE });
	roster->state_offset = round_up(values->length, CACHE_LINE);
	buffer_repeat(values, 0,
		      roster->state_offset - values->length +
			      generation_count(global) * sizeof(struct roster_state));
}

static void lay_out_order(struct generator *generator, struct module_global *global,
			  const struct variable *array, struct buffer *values)
{
	if (!array->plan->is_iterated && !array->plan->is_watched && !global->wraps)
		return;
	global->stamp_offset = take_words(&global->value_size, true, 1);
	if (global->wraps)
		global->rosters[ROSTER_AGE].stamp_offset = global->stamp_offset;
	if (array->plan->is_iterated && global->sharing == SHARING_RESIDENT)
		global->rosters[ROSTER_ORDER].stamp_offset =
			global->wraps ? take_words(&global->value_size, true, 1)
				      : global->stamp_offset;
	unsigned kinds = kernel_uses(generator, array);
	if (global->wraps && kinds & (USE_ADD | USE_STORE))
		add_roster(generator, global, ROSTER_AGE, values);
	if (kinds & USE_LOOP)
		add_roster(generator, global, ROSTER_ORDER, values);
}

/* Whether its elements take memory only as they come. */
static bool grows(const struct module_global *global, const struct variable *array)
{
	return array->is_sparse && (uint64_t)global->capacity * global->value_size > LARGEST_SPARSE;
}

static void lay_out_array(struct generator *generator, struct module_global *global,
			  const struct variable *variable, struct buffer *values)
{
	const struct variable_plan *plan = variable->plan;
	for (unsigned index = 0; index < variable->key_count; index++) {
		uint32_t size = field_size(variable->key_types[index], &plan->keys[index]);
		unsigned refers = facts_refer(&plan->keys[index], SIDE_KERNEL) |
				  facts_refer(&plan->keys[index], SIDE_INTERPRETER);
		global->keys[index] =
			(struct module_key){ module_type_of(variable->key_types[index]),
					     global->key_size, size,
					     refers & (REFERS_ADDRESSES | REFERS_STACK) };
		global->key_size += size;
		global->has_references |= plan->keys[index].refers;
	}
	global->capacity = (uint32_t)array_capacity(generator->translation, variable);
	const char *overflow = "Array overflow, check MAXMAPENTRIES";
	if (variable->declared_size)
		overflow = arena_printf(generator->arena,
					"Array overflow, check size limit (%" PRId64 ")",
					variable->declared_size);
	global->overflow_format = add_format(
		generator, (struct module_format){ ACTION_ERROR, overflow,
						   .place = location_describe(
							   generator->arena, variable->location) });
	if (plan->sharing == SHARING_PRIVATE)
		return;

	lay_out_order(generator, global, variable, values);
	for (int generation = 0; generation <= (plan->generation_bit != MODULE_NONE); generation++)
		global->maps[generation] = (int32_t)add_map(
			generator, (struct module_map){
					   .name = variable->name,
					   .type = BPF_MAP_TYPE_HASH,
					   .key_size = global->key_size,
					   .value_size = global->value_size,
					   .entries = global->capacity,
					   .flags = grows(global, variable) ? BPF_F_NO_PREALLOC : 0,
					   .may_be_per_cpu = plan->sharing == SHARING_ACCUMULATED &&
							     !global->wraps,
					   .in_kernel = true,
				   });
}

/* SLABS holds the latest one for scalars without generations, and for those with. */
static void add_to_slab(struct generator *generator, struct module_global *global, int32_t slabs[2])
{
	bool has_generations = global->generation_bit != MODULE_NONE;
	int32_t *slab = &slabs[has_generations];
	if (*slab == MODULE_NONE ||
	    generator->module->maps.items[*slab].value_size + global->value_size > LARGEST_SLAB)
		*slab = (int32_t)add_map(generator, (struct module_map){
							    .name = "accumulated",
							    .type = BPF_MAP_TYPE_PERCPU_ARRAY,
							    .key_size = 4,
							    .entries = 1 + has_generations,
							    .in_kernel = true,
						    });
	global->maps[0] = *slab;
	global->slab_offset = generator->module->maps.items[*slab].value_size;
	generator->module->maps.items[*slab].value_size += global->value_size;
}

static void lay_out_scalar(struct generator *generator, struct module_global *global,
			   const struct variable *variable, struct buffer *values)
{
	global->offset = values->length;
	global->settable = variable->type != TYPE_STATISTIC && !variable->is_private;
	bool is_double =
		global->sharing == SHARING_RESIDENT && global->generation_bit != MODULE_NONE;
	buffer_repeat(values, 0, (size_t)global->value_size << is_double);
	const struct expression *initial = variable->initial;
	if (initial && initial->kind == EXPRESSION_NUMBER)
		memcpy(values->bytes + global->offset, &initial->number, 8);
	if (!initial || initial->kind != EXPRESSION_STRING)
		return;
	size_t length = strnlen(initial->text, generator->plan->string_size - 1);
	memcpy(values->bytes + global->offset, initial->text, length);
	if (initial->text[length])
		diagnose_warning(generator->translation->diagnostics, initial->location,
				 "the initial value of '%s' is cut to %zu characters; "
				 "-DMAXSTRINGLEN raises that",
				 variable->name, length);
}

static struct module_global describe_global(const struct variable *variable)
{
	struct module_global global = {
		.name = variable->name,
		.type = module_type_of(variable->type),
		.sharing = variable->plan->sharing,
		.statistic = { MODULE_NONE,
			       MODULE_NONE,
			       MODULE_NONE,
			       MODULE_NONE,
			       MODULE_NONE,
			       MODULE_NONE,
			       0,
			       { 0 } },
		.key_count = variable->key_count,
		.wraps = variable->wraps,
		.has_references = variable->plan->value.refers,
		.stamp_offset = MODULE_NONE,
		.maps = { MODULE_NONE, MODULE_NONE },
		.generation_bit = variable->plan->generation_bit,
		.journal = MODULE_NONE,
	};
	if (variable->type == TYPE_STATISTIC)
		lay_out_statistic(&global, variable);
	else
		global.value_size = field_size(variable->type, &variable->plan->value);
	return global;
}

static void add_fixed_maps(struct generator *generator)
{
	static const struct module_map fixed[FIXED_MAP_COUNT] = {
		[MAP_CONTROL] = { "control", BPF_MAP_TYPE_ARRAY, 4, sizeof(struct control),
				  .entries = 1 },
		[MAP_GLOBALS] = { "globals", BPF_MAP_TYPE_ARRAY, 4, .entries = 1 },
		[MAP_CONSTANTS] = { "constants", BPF_MAP_TYPE_ARRAY, 4, .entries = 1 },
		[MAP_SCRATCH] = { "scratch", BPF_MAP_TYPE_ARRAY, 4, .entries = SPARE_SLOTS,
				  .entries_per_cpu = 1 },
		[MAP_OUTPUT] = { "output", BPF_MAP_TYPE_PERF_EVENT_ARRAY, 4, 4,
				 .entries_per_cpu = 1 },
		[MAP_URGENT] = { "urgent", .type = BPF_MAP_TYPE_RINGBUF },
		[MAP_TARGETS] = { "targets", BPF_MAP_TYPE_HASH, 8, 8, MOST_DESCENDANTS,
				  .flags = BPF_F_NO_PREALLOC },
	};
	for (size_t index = 0; index < FIXED_MAP_COUNT; index++)
		add_map(generator, fixed[index]);
}

static void move_bytes(struct arena *arena, struct buffer *from, uint8_t **items, size_t *count)
{
	*count = from->length;
	*items = (uint8_t *)buffer_finish(from, arena);
}

/* They follow the scalars, which end at START.  Returns where they end. */
static uint32_t lay_out_locks(struct generator *generator, uint64_t start)
{
	const struct plan *plan = generator->plan;
	uint32_t end = round_up(start ? start : 1, CACHE_LINE);
	generator->lock_offsets = arena_array(generator->arena, plan->lock_count, sizeof(uint32_t));
	for (unsigned lock = 0; lock < plan->lock_count; lock++) {
		generator->lock_offsets[lock] = end;
		end += plan->is_striped[lock] ? 8 << LOCK_STRIPE_BITS : CACHE_LINE;
	}
	return end;
}

static void check_memory_limit(struct generator *generator)
{
	int64_t limit = generator->translation->settings->limits.memory;
	uint64_t total = 0;
	struct variable **variable = generator->translation->globals.items;
	VECTOR_EACH (global, generator->module->globals) {
		total += (uint64_t)(global->key_size + global->value_size) *
			 (global->key_count ? global->capacity : 1);
		if (limit && total > (uint64_t)limit << 10) {
			diagnose_error(generator->translation->diagnostics, (*variable)->location,
				       "global variable '%s' allocation failed: it brings the "
				       "globals to %" PRIu64 " kB, "
				       "and -DSTP_MAXMEMORY allows %" PRId64,
				       global->name, (total + 1023) >> 10, limit);
			return;
		}
		variable++;
	}
}

static int32_t add_hash(struct generator *generator, const char *name, uint32_t key_size,
			uint32_t value_size, uint32_t entries)
{
	return (int32_t)add_map(generator,
				(struct module_map){ name, BPF_MAP_TYPE_HASH, key_size, value_size,
						     entries, .in_kernel = true });
}

/* Emptying a journal takes time by its capacity, so only one whose array is gone through anyway
 * has room for all of it.  Returns the size of a scalar's note. */
static uint32_t lay_out_journals(struct generator *generator)
{
	struct module *module = generator->module;
	int32_t scalars = MODULE_NONE;
	VECTOR_EACH (variable, generator->translation->globals) {
		const struct variable_plan *plan = (*variable)->plan;
		struct module_global *global = &module->globals.items[plan->index];
		if (plan->is_watched && global->key_count)
			global->journal =
				add_hash(generator, "journal", global->key_size, global->value_size,
					 FEWEST_NOTES + (plan->is_iterated ? global->capacity : 0));
		if (!plan->is_watched || global->key_count)
			continue;
		if (scalars == MODULE_NONE)
			scalars = add_hash(generator, "journal", 8, 0, 0);
		global->journal = scalars;
		struct module_map *map = &module->maps.items[scalars];
		map->entries++;
		map->value_size = MAX(map->value_size, global->value_size);
	}
	return scalars == MODULE_NONE ? 0 : module->maps.items[scalars].value_size;
}

static void lay_out_changes(struct generator *generator)
{
	uint64_t entries = 0;
	uint32_t size = 0;
	VECTOR_EACH (handler, generator->plan->handlers)
		if (entries < (*handler)->plan->most_changes)
			entries = (*handler)->plan->most_changes;
	VECTOR_EACH (variable, generator->translation->globals) {
		const struct module_global *global =
			&generator->module->globals.items[(*variable)->plan->index];
		if ((*variable)->plan->is_rewritten && size < global->key_size + global->value_size)
			size = global->key_size + global->value_size;
	}
	struct module_map map = { "changes", BPF_MAP_TYPE_ARRAY, 4,
				  sizeof(struct change_header) + size,
				  .entries =
					  entries < UINT32_MAX ? (uint32_t)entries : UINT32_MAX };
	generator->module->changes = entries ? (int32_t)add_map(generator, map) : MODULE_NONE;
}

void lay_out_module(struct generator *generator)
{
	struct module *module = generator->module;
	add_fixed_maps(generator);
	struct buffer values = { 0 };
	int32_t slabs[2] = { MODULE_NONE, MODULE_NONE };
	VECTOR_EACH (variable, generator->translation->globals) {
		struct module_global global = describe_global(*variable);
		if (global.key_count) {
			lay_out_array(generator, &global, *variable, &values);
		} else {
			lay_out_scalar(generator, &global, *variable, &values);
			if (global.sharing == SHARING_ACCUMULATED)
				add_to_slab(generator, &global, slabs);
		}
		VECTOR_PUSH(generator->arena, module->globals, global);
	}
	check_memory_limit(generator);
	uint32_t note_size = lay_out_journals(generator);
	lay_out_changes(generator);
	module->maps.items[MAP_GLOBALS].value_size =
		lay_out_locks(generator, values.length + note_size);
	module->takes_locks = generator->plan->lock_count;
	module->counts_handlers = generator->plan->counts_handlers;
	move_bytes(generator->arena, &values, &module->initial_globals.items,
		   &module->initial_globals.count);

	/* Only messages that the script can send at any rate need a large ring. */
	generator->urgent_size = 2 * URGENT_RESERVE;
	generator->scratch_size = 8;
	generator->first_library_map = module->maps.count;
}

void finish_layout(struct generator *generator)
{
	struct module *module = generator->module;
	module->maps.items[MAP_CONSTANTS].value_size =
		generator->constants.length + ROUTINE_TEXT_SIZE(generator->plan->text_limit);
	module->maps.items[MAP_SCRATCH].value_size = round_up(generator->scratch_size, CACHE_LINE);
	module->maps.items[MAP_URGENT].entries = generator->urgent_size;
	move_bytes(generator->arena, &generator->constants, &module->constants.items,
		   &module->constants.count);
}

uint32_t library_map(struct generator *generator, const char *name)
{
#define AS_LIBRARY_MAP(name, type, key, value, count, map_flags) \
	{ #name, (type), (key), (value), (count), .flags = (map_flags) },
	static const struct module_map library_maps[] = { LIBRARY_MAPS(AS_LIBRARY_MAP) };
	const struct module *module = generator->module;
	for (size_t index = 0; index < module->maps.count; index++)
		if ((index < FIXED_MAP_COUNT || index >= generator->first_library_map) &&
		    strcmp(module->maps.items[index].name, name) == 0)
			return index;
	const struct module_map *map = library_maps;
	while (strcmp(map->name, name) != 0) {
		map++;
		assert(map < library_maps + ARRAY_LENGTH(library_maps));
	}
	struct module_map added = *map;
	int64_t entries = generator->translation->settings->limits.map_entries;
	if (strcmp(name, "notes") == 0 && entries > added.entries)
		added.entries = (uint32_t)entries;
	return add_map(generator, added);
}
