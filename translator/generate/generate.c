/* generate.c - turns the plan into a module, one program at a time. */
#include "translator/architectures/architecture.h"
#include "translator/generate/link.h"
#include "translator/lower/references.h"

#include <inttypes.h>

/* The kernel's limits, and what keeps us well inside its million verified instructions. */
enum {
	MOST_MAPS_IN_PROGRAM = 64,
	MOST_FUNCTIONS_IN_PROGRAM = 256,
	LONGEST_KERNEL_PROGRAM = 250000,
	LARGEST_KERNEL_FRAME = 4 << 20,
	LARGEST_FRAME = 1 << 28,
};

static void set_limits(struct module *module, const struct settings *settings)
{
	bool is_quiet = settings->suppress_handler_errors;
	module->limits = (struct module_limits){
		.string_size = (uint64_t)settings->limits.string_size,
		.errors = is_quiet ? UINT64_MAX : (uint64_t)settings->limits.errors,
		.skipped = is_quiet ? UINT64_MAX : (uint64_t)settings->limits.skipped,
		.backtrace = (uint64_t)settings->limits.backtrace,
		.quiet_errors = is_quiet,
	};
}

/* Returns how many there are. */
static size_t mark_kernel_maps(struct generator *generator, const struct module_program *program)
{
	bool *is_used = arena_array(generator->arena, generator->module->maps.count, sizeof(bool));
	size_t count = 0;
	VECTOR_EACH (instruction, program->code) {
		if (instruction->code != (BPF_LD | BPF_IMM | BPF_DW) ||
		    (instruction->src_reg != BPF_PSEUDO_MAP_IDX &&
		     instruction->src_reg != BPF_PSEUDO_MAP_IDX_VALUE))
			continue;
		count += !is_used[instruction->imm];
		is_used[instruction->imm] =
			generator->module->maps.items[instruction->imm].in_kernel = true;
	}
	return count;
}

static void check_limits(struct generator *generator, const struct handler *handler,
			 const struct module_program *program, const struct ir *ir)
{
	struct diagnostics *diagnostics = generator->translation->diagnostics;
	bool in_kernel = handler->plan->side == SIDE_KERNEL;
	if (ir->frame_size > (in_kernel ? LARGEST_KERNEL_FRAME : LARGEST_FRAME))
		diagnose_error(diagnostics, handler->location,
			       "this handler needs %" PRIu64
			       " MB for its variables; lower -DMAXNESTING or -DMAXSTRINGLEN",
			       ir->frame_size >> 20);
	if (!in_kernel)
		return;
	if (mark_kernel_maps(generator, program) > MOST_MAPS_IN_PROGRAM)
		diagnose_error(diagnostics, handler->location,
			       "this handler, with any that must run together with it, uses more "
			       "arrays than the kernel allows: about 55, where one that a timer "
			       "reports counts twice; join some with a further key");
	if (ir->is_too_tangled)
		diagnose_error(diagnostics, handler->location,
			       "this handler is too large for the kernel: it has many thousands of "
			       "loops and calls of large functions");
	else if (program->code.count > LONGEST_KERNEL_PROGRAM ||
		 program->functions.count > MOST_FUNCTIONS_IN_PROGRAM)
		diagnose_error(diagnostics, handler->location,
			       "the handlers of this event are too large for the kernel: %zu "
			       "instructions of at most %d, "
			       "and %zu whole-array operations of about 200",
			       program->code.count, LONGEST_KERNEL_PROGRAM,
			       program->functions.count - 1);
}

static void attach_at(struct generator *generator, const struct program_plan *plan,
		      struct module_attachment attachment)
{
	attachment.program = generator->module->programs.count;
	attachment.optional |= plan->sleeps;
	attachment.name = attachment.name ? attachment.name : "";
	attachment.path = attachment.path ? attachment.path : "";
	VECTOR_PUSH(generator->arena, generator->module->attachments, attachment);
}

static void attach(struct generator *generator, const struct program_plan *plan)
{
	for (size_t index = 0; index < plan->events.count; index++) {
		const struct site *site = plan->events.items[index];
		struct module_attachment attachment = site->event;
		attachment.point = site->point;
		attachment.cookie = index;
		if (!site->returns)
			attach_at(generator, plan, attachment);
		else
			VECTOR_EACH (place, site->returns->places)
				attach_at(generator, plan, *place);
	}
}

static void finish_program(struct generator *generator, const struct handler *handler,
			   struct module_program *program, struct ir *ir, FILE *dump)
{
	link_program(generator, program, emit_program(ir, generator->arena, program));
	program->has_first_try = ir->has_first_try;
	check_limits(generator, handler, program, ir);
	if (ir->needs_scratch && ir->frame_size > generator->scratch_size)
		generator->scratch_size = ir->frame_size;
	if (dump) {
		fprintf(dump, "\n# program %zu: %s\n", generator->module->programs.count,
			program->name);
		ir_print(ir, dump);
		print_instructions(generator->module, program, dump);
	}
}

static void generate_program(struct generator *generator, const struct program_plan *plan,
			     FILE *dump)
{
	if (plan->companion)
		generate_program(generator, plan->companion, dump);
	struct module *module = generator->module;
	struct handler *handler = plan->rounds.items[0].items[0];
	bool in_kernel = handler->plan->side == SIDE_KERNEL;
	struct handler *commit = handler->plan->commit;
	if (commit) {
		struct handler_list round = { &commit, 1, 1 };
		generate_program(generator, &(struct program_plan){ .rounds = { &round, 1, 1 } },
				 dump);
	}
	struct module_program program = {
		.name = arena_printf(generator->arena, "%s%s",
				     handler->plan->is_rest ? "rest of " : "",
				     handler->site->point),
		.type = in_kernel ? handler->site->context->program_type : BPF_PROG_TYPE_UNSPEC,
		.sleepable = plan->sleeps,
		.fits_record = in_kernel && !plan->sleeps &&
			       handler->site->context->registers == REGISTERS_BEHIND_FIRST_WORD,
		.is_dispensable = handler->site->context->is_dispensable,
		.commit = commit ? (int32_t)commit->plan->program : MODULE_NONE,
	};
	VECTOR_EACH (access, handler->plan->accesses)
		VECTOR_PUSH(generator->arena, program.accesses, *access);

	struct arena *arena = arena_create();
	struct ir *ir = lower_program(generator, arena, plan);
	if (ir)
		finish_program(generator, handler, &program, ir, dump);
	else
		diagnose_error(generator->translation->diagnostics, handler->location,
			       "this handler is too large: with its functions it comes to more "
			       "than %d operations",
			       LARGEST_IR);
	arena_destroy(arena);

	attach(generator, plan);
	handler->plan->program = module->programs.count;
	VECTOR_PUSH(generator->arena, module->programs, program);
}

void generate(struct translation *translation, FILE *dump)
{
	struct generator generator = { translation, translation->arena, translation->module,
				       .plan = translation->plan };
	set_limits(generator.module, translation->settings);
	VECTOR_PUSH(generator.arena, generator.module->assumptions,
		    (struct module_assumption){ ASSUME_ARCHITECTURE, "", cpu_name });
	if (dump)
		print_plan(translation, dump);
	lay_out_module(&generator);

	/* The rests come first, because the messages that lead to them name their programs. */
	VECTOR_EACH (handler, generator.plan->handlers) {
		struct handler_list round = { handler, 1, 1 };
		if ((*handler)->plan->is_rest)
			generate_program(&generator,
					 &(struct program_plan){ .rounds = { &round, 1, 1 } },
					 dump);
	}
	VECTOR_EACH (program, generator.plan->programs)
		generate_program(&generator, *program, dump);
	describe_references(&generator);
	finish_layout(&generator);
}
