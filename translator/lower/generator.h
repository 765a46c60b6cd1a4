/* generator.h - the module as it is being filled in: what all of its programs share. */
#ifndef BPFTAP_GENERATOR_H
#define BPFTAP_GENERATOR_H
#include "common/base/buffer.h"
#include "translator/analysis/plan.h"
#include "translator/backend/backend.h"

struct generator {
	struct translation *translation;
	struct arena *arena;
	struct module *module;
	const struct plan *plan;

	struct buffer constants;
	struct table constant_offsets, symbol_offsets, error_formats, cut_places;
	struct table sorting_spaces, loop_copies; /* see rosters.c */
	struct routine_library *library;          /* opened on first use */
	uint32_t *lock_offsets;                   /* in MAP_GLOBALS */
	size_t first_library_map;
	uint64_t scratch_size, urgent_size;
};

enum {

	URGENT_RESERVE =
		32 << 10, /* the part of the urgent ring that is kept for errors and exit() */
};

/* layout.c */
void lay_out_module(struct generator *generator);
void finish_layout(struct generator *generator);
uint32_t add_map(struct generator *generator, struct module_map map);

/* The address of BYTES among the constants, aligned to 8 and padded with zeros. */
struct operand constant_bytes(struct generator *generator, const void *bytes, size_t size);
struct operand constant_zeros(struct generator *generator, size_t size);
/* The address of a word that holds the kernel symbol's address. */
struct operand constant_symbol(struct generator *generator, const char *name);

uint32_t add_format(struct generator *generator, struct module_format format);

/* Returns the index of a fixed map, or of one of LIBRARY_MAPS, which is added on first use. */
uint32_t library_map(struct generator *generator, const char *name);

/* program.c: returns the finished IR, allocated in ARENA; or NULL if it grows too large. */
struct ir *lower_program(struct generator *generator, struct arena *arena,
			 const struct program_plan *program);
#endif
