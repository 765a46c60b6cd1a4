/* interpreter.c - an interpreter's life, and its memory. */
#include "bpfinterp/machine.h"
#include "bpfinterp/store_layout.h"
#include "common/routines/routine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static struct region new_region(size_t size, const void *contents, size_t contents_size)
{
	struct region region = { memory_array(size + REGION_PADDING, 1), size, size };
	if (contents)
		memcpy(region.bytes, contents, MIN(contents_size, size));
	return region;
}

static size_t value_size(const struct module *module, enum fixed_map map)
{
	return map < module->maps.count ? module->maps.items[map].value_size : 0;
}

static void create_regions(struct interpreter *interpreter, const void *constants)
{
	const struct module *module = interpreter->module;
	interpreter->region_count = REGION_ARRAYS + module->globals.count;
	struct region *regions = memory_array(interpreter->region_count, sizeof(*regions));
	size_t constants_size = value_size(module, MAP_CONSTANTS);

	regions[REGION_STACK] = new_region(MACHINE_STACK_SIZE, NULL, 0);
	regions[REGION_SCRATCH] = new_region(value_size(module, MAP_SCRATCH), NULL, 0);
	regions[REGION_GLOBALS] =
		new_region(value_size(module, MAP_GLOBALS), module->initial_globals.items,
			   module->initial_globals.count);
	regions[REGION_CONSTANTS] = new_region(constants_size, constants, constants_size);
	regions[REGION_CONSTANTS].writable = 0;
	interpreter->regions = regions;
}

struct interpreter *interpreter_create(const struct module *module, const void *constants,
				       const struct interpreter_host *host)
{
	struct interpreter *interpreter = MEMORY_NEW(struct interpreter);
	interpreter->module = module;
	interpreter->host = host;
	interpreter->code = memory_array(module->programs.count + 1, sizeof(*interpreter->code));
	interpreter->arrays = memory_array(module->globals.count + 1, sizeof(*interpreter->arrays));
	for (size_t index = 0; index < module->globals.count; index++)
		if (module->globals.items[index].key_count)
			interpreter->arrays[index] =
				store_create(&module->globals.items[index], &host->references);
	create_regions(interpreter, constants);
	return interpreter;
}

void interpreter_destroy(struct interpreter *interpreter)
{
	if (!interpreter)
		return;
	for (size_t index = 0; index < interpreter->module->programs.count; index++)
		free(interpreter->code[index]);
	for (size_t index = 0; index < interpreter->module->globals.count; index++)
		store_destroy(interpreter->arrays[index]);
	for (size_t index = 0; index < REGION_CONTROL; index++)
		free(interpreter->regions[index].bytes);
	for (size_t index = 0; index < ARRAY_LENGTH(interpreter->expanded); index++)
		buffer_release(&interpreter->expanded[index]);
	buffer_release(&interpreter->text);
	buffer_release(&interpreter->marked_scalars);
	free(interpreter->code);
	free(interpreter->arrays);
	free(interpreter->regions);
	free(interpreter->loops);
	free(interpreter->work);
	free(interpreter->long_result);
	free(interpreter);
}

uint8_t *interpreter_globals(struct interpreter *interpreter)
{
	return interpreter->regions[REGION_GLOBALS].bytes;
}

struct store *interpreter_array(struct interpreter *interpreter, uint32_t global)
{
	return global < interpreter->module->globals.count ? interpreter->arrays[global] : NULL;
}

const char *interpreter_complaint(const struct interpreter *interpreter)
{
	return interpreter->complaint;
}

uint64_t machine_fail(struct interpreter *interpreter, const char *format, ...)
{
	if (interpreter->failed)
		return 0;
	interpreter->failed = true;
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(interpreter->complaint, sizeof(interpreter->complaint), format, arguments);
	va_end(arguments);
	return 0;
}

static uint8_t *reach(struct interpreter *interpreter, uint64_t address, uint64_t size,
		      bool writing)
{
	uint64_t index = address_region(address), offset = address_offset(address);
	if (index < interpreter->region_count) {
		const struct region *region = &interpreter->regions[index];
		uint64_t limit = writing ? region->writable : region->readable;
		if (region->bytes && size <= limit && offset <= limit - size)
			return region->bytes + offset;
	}
	machine_fail(interpreter, "cannot %s %" PRIu64 " bytes at %#" PRIx64,
		     writing ? "write" : "read", size, address);
	return NULL;
}

const void *machine_readable(struct interpreter *interpreter, uint64_t address, uint64_t size)
{
	return reach(interpreter, address, size, false);
}

void *machine_writable(struct interpreter *interpreter, uint64_t address, uint64_t size)
{
	return reach(interpreter, address, size, true);
}

const char *machine_window(struct interpreter *interpreter, uint64_t address)
{
	if (address_region(address) != REGION_CONTROL)
		return machine_readable(interpreter, address, 0);
	machine_fail(interpreter, "the control block holds no text");
	return NULL;
}

/* The event is copied, since a resumed handler goes on using the locals in it. */
static void load_event(struct interpreter *interpreter, const void *event, size_t size)
{
	struct region *region = &interpreter->regions[REGION_EVENT];
	size_t whole = size > sizeof(struct event) ? size : sizeof(struct event);
	if (whole > interpreter->event_capacity) {
		free(region->bytes);
		*region = new_region(whole, NULL, 0);
		interpreter->event_capacity = whole;
	}
	memset(region->bytes, 0, region->writable);
	if (size)
		memcpy(region->bytes, event, size);
	region->readable = region->writable = whole;
}

struct routine_work *interpreter_work(struct interpreter *interpreter)
{
	if (!interpreter->work)
		interpreter->work = MEMORY_NEW(struct routine_work);
	interpreter->work->control = interpreter->host->control;
	interpreter->work->host = interpreter->host;
	return interpreter->work;
}

static void begin_run(struct interpreter *interpreter, struct exchange *exchange)
{
	const struct interpreter_host *host = interpreter->host;
	interpreter->regions[REGION_CONTROL] = (struct region){
		(uint8_t *)host->control,
		sizeof(*host->control),
		sizeof(*host->control),
	};
	/* The runtime may have moved the arrays.  Host calls show each again as it is used. */
	memset(interpreter->regions + REGION_ARRAYS, 0,
	       interpreter->module->globals.count * sizeof(struct region));

	struct routine_work *work = interpreter_work(interpreter);
	work->event = machine_event(interpreter);
	work->exchange = exchange;
	work->references = host->references ? host->references->references : NULL;
	interpreter->kept_expanded = false;
}

static void locate_complaint(struct interpreter *interpreter, const struct module_program *program,
			     size_t instruction)
{
	const struct module_position *place = NULL;
	VECTOR_EACH (position, program->positions)
		if (position->instruction <= instruction)
			place = position;

	size_t length = strlen(interpreter->complaint);
	char *end = interpreter->complaint + length;
	size_t room = sizeof(interpreter->complaint) - length;
	if (place)
		snprintf(end, room, " at %s:%u:%u", place->file, place->line, place->column);
	else
		snprintf(end, room, " at instruction %zu of %s", instruction, program->name);
}

enum run_outcome interpreter_run(struct interpreter *interpreter, uint32_t program,
				 const void *event, size_t size, struct exchange *exchange)
{
	const struct module *module = interpreter->module;
	interpreter->failed = false;
	if (program >= module->programs.count) {
		machine_fail(interpreter, "there is no program %u", program);
		return RUN_INVALID;
	}
	if (!interpreter->code[program])
		interpreter->code[program] =
			machine_check(interpreter, &module->programs.items[program]);
	if (!interpreter->code[program])
		return RUN_INVALID;

	load_event(interpreter, event, size);
	begin_run(interpreter, exchange);
	size_t last;
	enum run_outcome outcome = machine_execute(interpreter, interpreter->code[program], &last);
	end_loops(interpreter, 0);
	if (outcome == RUN_INVALID)
		locate_complaint(interpreter, &module->programs.items[program], last);
	return outcome;
}
