/* names.h - what can be said of a frame.  The texts come from traced files, and live until the
 * next sweep. */
#ifndef BPFTAP_NAMES_H
#define BPFTAP_NAMES_H
#include "runtime/symbols/address_spaces.h"
#include "runtime/symbols/perf_maps.h"
#include "runtime/symbols/source_lines.h"

struct frame_name {
	const char *symbol; /* NULL if not known */
	uint64_t offset, size;
	const char *module; /* a path, a kernel module or "kernel"; NULL if not known */
	uint64_t module_offset, module_size;
	uint64_t linked; /* the address wherever the file is loaded; otherwise the frame's own */
	/* A language has named it.  Then there are no offsets, and `module` is its source file. */
	bool is_named;
	unsigned line; /* or 0 */
};

struct names {
	struct arena *arena;
	struct binaries *binaries;
	struct address_spaces *spaces;
	struct perf_maps *perf_maps;
	const struct text_record *(*find_text)(void *data, uint64_t id); /* or NULL */
	void *data;

	/* Private. */
	struct kernel_names *kernel;
};

struct frame_name names_describe(struct names *names, struct stack_frame frame);

/* Reads DWARF, which takes much longer.  Returns NULL if the frame is in no file. */
const struct source_places *names_find_source(struct names *names, struct stack_frame frame);

/* Appends NAME as harmless_byte() has it; in a folded stack, without that form's separator. */
void append_harmless(struct buffer *out, const char *name, bool is_folded);
/* Appends `;name` for each inlined call, outermost first.  PLACES may be NULL. */
void append_inlined_calls(struct buffer *out, const struct source_places *places);

/* Sets STATE's range of the kernel code that runs tracepoint handlers. */
void kernel_names_find_tracer(struct names *names, struct stack_state *state);

/* For names.c.  A frame's call is the byte before its return address. */
struct frame_name kernel_names_describe(struct names *names, uint64_t address, uint64_t call);
const struct source_places *kernel_names_find_source(struct names *names, uint64_t call);

/* Also for names.c: sets the symbol if NAME's `linked` is in the PLT or in a stripped _start. */
void name_unnamed_code(struct elf_file *file, bool is_return, struct frame_name *name);
/* Adds the addresses at which that may change its answer. */
void list_unnamed_code(struct arena *arena, const struct elf_file *file,
		       struct address_list *bounds);

/* What the kernel's tables share with names.c. */
void name_by_symbol(struct arena *arena, const struct elf_symbol *symbol, struct frame_name *name);
void measure_module(const struct elf_file *file, uint64_t *start, uint64_t *size);
#endif
