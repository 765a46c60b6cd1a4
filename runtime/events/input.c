#include "runtime/events/text_probes.h"

#include <errno.h>
#include <termios.h>
#include <unistd.h>

enum {
	LONGEST_LINE = 65536
};

struct input {
	const struct module *module;
	struct text_handler handler;
	bool is_wanted;
	bool has_changed_terminal;
	struct termios terminal;
	struct buffer line;
};

static bool has_probe(const struct module *module, enum attachment_kind kind)
{
	return VECTOR_ANY(attachment, module->attachments, attachment->kind == kind);
}

static void close_input(void *data)
{
	struct input *input = data;
	if (input->has_changed_terminal)
		tcsetattr(STDIN_FILENO, TCSANOW, &input->terminal);
	buffer_release(&input->line);
}

struct input *input_open(struct arena *arena, const struct module *module,
			 struct text_handler handler)
{
	struct input *input = ARENA_NEW(arena, struct input);
	bool wants_keys = has_probe(module, ATTACH_INPUT_CHARACTER);
	input->module = module;
	input->handler = handler;
	input->is_wanted = wants_keys || has_probe(module, ATTACH_INPUT_LINE);
	arena_defer(arena, close_input, input);

	if (wants_keys && tcgetpgrp(STDIN_FILENO) == getpgrp() &&
	    tcgetattr(STDIN_FILENO, &input->terminal) == 0) {
		struct termios raw = input->terminal;
		raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
		raw.c_cc[VMIN] = 1;
		raw.c_cc[VTIME] = 0;
		input->has_changed_terminal = tcsetattr(STDIN_FILENO, TCSANOW, &raw) == 0;
	}
	return input;
}

struct pollfd input_watch(const struct input *input)
{
	return (struct pollfd){ input->is_wanted ? STDIN_FILENO : -1, POLLIN, 0 };
}

static void run_probes(struct input *input, enum attachment_kind kind, const char *text)
{
	struct exchange exchange = { .text = text };
	VECTOR_EACH (attachment, input->module->attachments)
		if (attachment->kind == kind)
			input->handler.run(input->handler.data, attachment, &exchange);
	buffer_release(&exchange.reply);
}

static void end_line(struct input *input)
{
	if (input->line.length)
		run_probes(input, ATTACH_INPUT_LINE, input->line.bytes);
	buffer_truncate(&input->line, 0);
}

void input_serve(struct input *input)
{
	char bytes[4096];
	ssize_t count = read(STDIN_FILENO, bytes, sizeof(bytes));
	if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) {
		end_line(input);
		input->is_wanted = false;
	}
	for (ssize_t index = 0; index < count; index++) {
		run_probes(input, ATTACH_INPUT_CHARACTER, (char[]){ bytes[index], '\0' });
		buffer_append(&input->line, &bytes[index], 1);
		if (bytes[index] == '\n' || input->line.length == LONGEST_LINE)
			end_line(input);
	}
}
