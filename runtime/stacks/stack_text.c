/* The formats are SystemTap's, which tools such as stackcollapse-stap.pl depend on. */
#include "runtime/stacks/stack_text.h"
#include "common/base/text.h"

#include <inttypes.h>

static void append_hexadecimal(struct buffer *out, const char *before, uint64_t number)
{
	buffer_printf(out, "%s0x%" PRIx64, before, number);
}

/* name+0x10/0x80, or the address. */
static void append_symbol(struct buffer *out, const struct frame_name *name, uint64_t address,
			  bool with_size)
{
	if (!name->symbol) {
		append_hexadecimal(out, "", address);
		return;
	}
	append_harmless(out, name->symbol, false);
	if (name->is_named)
		return;
	append_hexadecimal(out, "+", name->offset);
	if (with_size)
		append_hexadecimal(out, "/", name->size);
}

/* Without a symbol, the place in the module has to do. */
static void append_module(struct buffer *out, const struct frame_name *name, bool is_full)
{
	if (!name->module)
		return;
	buffer_append_text(out, " [");
	append_harmless(out, is_full ? name->module : last_path_component(name->module), false);
	if (name->line)
		buffer_printf(out, ":%u", name->line);
	if (!name->symbol)
		append_hexadecimal(out, "+", name->module_offset);
	if (!name->symbol && is_full)
		append_hexadecimal(out, "/", name->module_size);
	buffer_append_text(out, "]");
}

static void append_file_and_line(struct buffer *out, const char *before,
				 const struct source_place *place)
{
	if (!place || !place->file)
		return;
	buffer_append_text(out, before);
	append_harmless(out, place->file, false);
	buffer_printf(out, ":%u", place->line);
}

/* An inlined call has a line of its own, with the address of the frame that it is part of. */
static void append_full_lines(struct buffer *out, const struct frame_name *name, uint64_t address,
			      const struct source_places *places)
{
	for (size_t index = 0; places && index + 1 < places->count; index++) {
		append_hexadecimal(out, " ", address);
		buffer_append_text(out, " : ");
		append_harmless(out, places->items[index].inlined, false);
		append_file_and_line(out, " at ", &places->items[index]);
		buffer_append_text(out, " (inlined)\n");
	}
	buffer_append_text(out, " ");
	if (name->symbol) {
		append_hexadecimal(out, "", address);
		buffer_append_text(out, " : ");
	}
	append_symbol(out, name, address, true);
	append_file_and_line(out, " at ", places ? &VECTOR_LAST(*places) : NULL);
	append_module(out, name, true);
}

static const char *mark_of(enum stack_ending ending)
{
	return ending == ENDING_TOO_DEEP ? "[cut at MAXBACKTRACE]"
	       : ending == ENDING_LOST   ? "[lost]"
					 : "[cut]";
}

static void append_lines(struct names *names, const struct stack *stack, enum reference_kind kind,
			 struct buffer *out)
{
	bool is_full = kind == REFERENCE_LINES || kind == REFERENCE_SOURCE_LINES;
	for (size_t index = 0; index < stack->count; index++) {
		struct stack_frame frame = stack->frames[index];
		struct frame_name name = names_describe(names, frame);
		if (is_full) {
			append_full_lines(out, &name, frame.address,
					  kind == REFERENCE_SOURCE_LINES
						  ? names_find_source(names, frame)
						  : NULL);
		} else if (kind == REFERENCE_BRIEF_LINES) {
			buffer_append_text(out, " ");
			append_symbol(out, &name, frame.address, false);
		} else {
			append_symbol(out, &name, name.linked, false);
			append_module(out, &name, false);
		}
		buffer_append_text(out, "\n");
	}
	if (stack->ending != ENDING_WHOLE)
		buffer_printf(out, "%s%s\n", kind == REFERENCE_SHORT_LINES ? "" : " ",
			      mark_of(stack->ending));
}

static void append_folded_frame(struct names *names, struct stack_frame frame, struct buffer *out)
{
	struct frame_name name = names_describe(names, frame);
	const char *module = name.module ? last_path_component(name.module) : "unknown";
	buffer_append_text(out, name.symbol ? "" : "[");
	append_harmless(out, name.symbol ? name.symbol : module, true);
	buffer_append_text(out, name.symbol ? "" : "]");
	/* The kernel's DWARF takes seconds to read. */
	if (frame.file != FILE_KERNEL)
		append_inlined_calls(out, names_find_source(names, frame));
}

/* Whether a tracepoint goes through these depends on who else is tracing it. */
static bool is_tracepoint_glue(struct names *names, struct stack_frame frame)
{
	const char *symbol = frame.file == FILE_KERNEL ? names_describe(names, frame).symbol : NULL;
	return symbol &&
	       (starts_with(symbol, "__bpf_trace_") || starts_with(symbol, "perf_trace_") ||
		starts_with(symbol, "__traceiter_"));
}

static void append_folded(struct names *names, const struct stack *stack, struct buffer *out)
{
	if (stack->ending != ENDING_WHOLE)
		buffer_printf(out, "%s%s", mark_of(stack->ending), stack->count ? ";" : "");
	size_t first = 0;
	while (first + 1 < stack->count && is_tracepoint_glue(names, stack->frames[first]))
		first++;
	for (size_t index = stack->count; index-- > first;) {
		append_folded_frame(names, stack->frames[index], out);
		buffer_append_text(out, index > first ? ";" : "");
	}
}

/* These append nothing where the address has to do. */
static void append_from_symbols(struct names *names, struct stack_frame frame,
				enum reference_kind kind, struct buffer *out)
{
	struct frame_name name = names_describe(names, frame);
	if (kind == REFERENCE_PLACE) {
		append_symbol(out, &name, frame.address, true);
		append_module(out, &name, true);
	} else if (kind == REFERENCE_NAME && name.symbol) {
		append_harmless(out, name.symbol, false);
	} else if (kind == REFERENCE_MODULE && name.module) {
		append_harmless(out, name.module, false);
	}
}

static void append_from_source(struct names *names, struct stack_frame frame,
			       enum reference_kind kind, struct buffer *out)
{
	const struct source_places *places = names_find_source(names, frame);
	struct source_place place = places ? places->items[0] : (struct source_place){ 0 };
	if (named_text(frame.address)) {
		struct frame_name name = names_describe(names, frame);
		place = (struct source_place){ NULL, name.line ? name.module : NULL, name.line };
	}
	if (!place.file)
		return;
	if (kind == REFERENCE_FILE_AND_LINE)
		append_file_and_line(out, "", &place);
	else if (kind == REFERENCE_FILE)
		append_harmless(out, place.file, false);
	else if (kind == REFERENCE_LINE)
		buffer_printf(out, "%u", place.line);
}

void stack_text_append(struct names *names, const struct stack *stack, enum reference_kind kind,
		       struct buffer *out)
{
	size_t start = out->length;
	if (kind == REFERENCE_ADDRESSES) {
		for (size_t index = 0; index < stack->count; index++)
			buffer_printf(out, "0x%" PRIx64 " ", stack->frames[index].address);
	} else if (kind == REFERENCE_FOLDED) {
		append_folded(names, stack, out);
	} else if (kind < REFERENCE_FOLDED) {
		append_lines(names, stack, kind, out);
	} else if (!stack->count) {
		buffer_append_text(out,
				   stack->ending == ENDING_WHOLE ? "" : mark_of(stack->ending));
	} else {
		if (kind < REFERENCE_FILE_AND_LINE)
			append_from_symbols(names, stack->frames[0], kind, out);
		else
			append_from_source(names, stack->frames[0], kind, out);
		if (out->length == start)
			append_hexadecimal(out, "", stack->frames[0].address);
	}
}
