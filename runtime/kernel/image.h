/* image.h - a module's program as the kernel gets it. */
#ifndef BPFTAP_IMAGE_H
#define BPFTAP_IMAGE_H
#include "runtime/kernel/programs.h"

struct image {
	const struct module_program *program;
	const struct module_program *companion; /* if it is joined; its code ends the prologue */
	enum bpf_prog_type type;
	struct bpf_insn *code; /* to be freed */
	size_t count, prologue;
	bool is_trial; /* there is another form to fall back on */
};

/* COMPANION is NULL, or from joinable_companion(). */
struct image make_image(struct programs *programs, uint32_t index, struct program_use use,
			const struct module_program *companion);
#endif
