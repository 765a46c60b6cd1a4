/* The module loader.  What it accepts must be safe to interpret, so that is done too. */
#include "bpfinterp/interpreter.h"
#include "common/stored/module_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum {
	LARGEST_RUN_VALUE = 1 << 20, /* larger ones only make each input slow */
	RUN_MICROSECONDS = 20000,
};

static volatile sig_atomic_t is_late;

static void note_lateness(int number)
{
	is_late = number;
}

static void format_sent(void *module, const void *message, size_t size)
{
	struct buffer text = { 0 };
	format_message(module, NULL, message, size, &text, NULL);
	buffer_release(&text);
}

static size_t read_kernel(void *data, void *into, uint64_t address, size_t size)
{
	(void)data;
	memset(into, (int)address, size / 2);
	return size / 2;
}

static size_t read_user(void *data, const struct event *event, void *into, uint64_t address,
			size_t size)
{
	return read_kernel(data, into, address + event->cpu, size);
}

static bool ask_kernel(void *data, enum bpf_func_id helper, uint64_t *result)
{
	*result = helper;
	return data;
}

static void interpret(struct arena *arena, struct module *module)
{
	VECTOR_EACH (map, module->maps)
		if (map->value_size > LARGEST_RUN_VALUE)
			return;
	uint8_t *constants =
		arena_array(arena, module->maps.items[MAP_CONSTANTS].value_size + 1, 1);
	if (module->constants.count)
		memcpy(constants, module->constants.items, module->constants.count);
	struct interpreter_host host = {
		.data = module,
		.control = ARENA_NEW(arena, struct control),
		.interrupted = &is_late,
		.send = format_sent,
		.read_kernel = read_kernel,
		.read_user = read_user,
		.ask_kernel = ask_kernel,
	};
	is_late = false;
	signal(SIGVTALRM, note_lateness);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = RUN_MICROSECONDS },
		  NULL);
	struct interpreter *interpreter = interpreter_create(module, constants, &host);
	for (uint32_t program = 0; program < module->programs.count; program++)
		if (module->programs.items[program].type == BPF_PROG_TYPE_UNSPEC)
			interpreter_run(interpreter, program, &(struct event){ 0 },
					sizeof(struct event), NULL);
	interpreter_destroy(interpreter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *arena = arena_create();
	void *image = malloc(size);
	struct module module;
	bool is_intact;
	if (!module_decode(arena, memcpy(image, data, size), size, &module, &is_intact))
		interpret(arena, &module);
	free(image);
	arena_destroy(arena);
	return 0;
}
