#include "runtime/kernel/programs.h"

#include "common/routines/routines.h"
#include "runtime/kernel/instructions.h"
#include "runtime/kernel/slow_calls.h"
#include "runtime/system/machine.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

/* The kernel lets only programs under this licence read memory. */
#define LICENCE "GPL"

enum {
	VERIFIER_LOG_SIZE = 64 << 20,
	VERIFIER_LOG_VERBOSITY = 3,
	LOAD_ATTEMPTS = 100,
	SLOW_PROGRAM_LENGTH = 20000,
	PROTOTYPE_COUNT = PROTOTYPE_WORDS + 1,
};

static int add_pointer_to_struct(struct btf *btf, const char *name, uint32_t size)
{
	return btf__add_ptr(btf, btf__add_struct(btf, name, size));
}

static void add_prototypes(struct btf *btf, uint32_t text_limit, int prototypes[PROTOTYPE_COUNT])
{
	int number = btf__add_int(btf, "long", 8, BTF_INT_SIGNED);
	int work = add_pointer_to_struct(btf, "routine_work", ROUTINE_WORK_SIZE(text_limit));
	int text = add_pointer_to_struct(btf, "routine_text", ROUTINE_TEXT_SIZE(text_limit));
	int words = add_pointer_to_struct(btf, "routine_words", sizeof(struct routine_words));

	/* The verifier follows the calls of these, and does not go by their parameters. */
	prototypes[PROTOTYPE_MAIN] = prototypes[PROTOTYPE_STATIC] =
		btf__add_func_proto(btf, number);

	prototypes[PROTOTYPE_ROUTINE] = btf__add_func_proto(btf, number);
	btf__add_func_param(btf, "work", work);
	btf__add_func_param(btf, "out", text);
	btf__add_func_param(btf, "first", text);
	btf__add_func_param(btf, "second", text);
	btf__add_func_param(btf, "third", text);

	prototypes[PROTOTYPE_WORDS] = btf__add_func_proto(btf, number);
	btf__add_func_param(btf, "words", words);
	btf__add_func_param(btf, "value", number);
}

static bool needs_types(const struct module_program *program)
{
	return program->type != BPF_PROG_TYPE_UNSPEC && program->functions.count > 1;
}

static void release_btf(void *btf)
{
	btf__free(btf);
}

/* Callbacks and global functions need BTF.  Returns 0 or a negative errno value. */
static int describe_functions(struct programs *programs)
{
	struct arena *arena = programs->maps->arena;
	const struct module *module = programs->maps->module;
	struct btf *btf = btf__new_empty();
	if (!btf)
		memory_exhausted();
	arena_defer(arena, release_btf, btf);
	int prototypes[PROTOTYPE_COUNT];
	add_prototypes(btf, text_limit_for(module->limits.string_size), prototypes);

	programs->function_ids = arena_array(arena, module->programs.count, sizeof(uint32_t *));
	VECTOR_EACH (program, module->programs) {
		if (!needs_types(program))
			continue;
		uint32_t *ids = arena_array(arena, program->functions.count, sizeof(*ids));
		programs->function_ids[program - module->programs.items] = ids;
		VECTOR_EACH (function, program->functions) {
			bool is_global = function->prototype == PROTOTYPE_ROUTINE ||
					 (function->prototype == PROTOTYPE_WORDS &&
					  !(programs->preemption.has_static_words &&
					    disables_preemption(program)));
			*ids++ = (uint32_t)btf__add_func(
				btf, function->name, is_global ? BTF_FUNC_GLOBAL : BTF_FUNC_STATIC,
				prototypes[function->prototype]);
		}
	}
	int error = btf__load_into_kernel(btf);
	if (!error)
		programs->btf = btf;
	return error;
}

/* From Linux 6.13, a program that uses 64 bytes of stack gets one stack for each CPU instead of the
 * task's.  Nothing keeps two runs of a uprobe's program apart when one is preempted or sleeps, so
 * they overwrite each other's variables and pointers.  A program with a tail call is spared, and
 * the kernel looks for one before it drops dead code: all that is left of this is its first
 * instruction. */
#define KEEP_TASK_STACK SET(BPF_REG_0, 0), SKIP_IF(BPF_JEQ, BPF_REG_0, 0, 1), CALL(tail_call)

/* A program as the kernel gets it. */
struct image {
	const struct module_program *program;
	enum bpf_prog_type type;
	struct bpf_insn *code; /* to be freed */
	size_t count, prologue;
};

static struct image make_image(const struct module_program *program, struct program_use use)
{
	const struct bpf_insn prologue[] = { KEEP_TASK_STACK };
	struct image image = { .program = program,
			       .type = use.gets_record ? BPF_PROG_TYPE_TRACEPOINT : program->type };
	/* For the other types, the kernel leaves out a run that would overlap another. */
	if (image.type == BPF_PROG_TYPE_KPROBE || image.type == BPF_PROG_TYPE_TRACEPOINT)
		image.prologue = ARRAY_LENGTH(prologue);
	image.count = image.prologue + program->code.count;
	image.code = memory_array(image.count, sizeof(*image.code));
	memcpy(image.code, prologue, image.prologue * sizeof(*image.code));
	memcpy(image.code + image.prologue, program->code.items,
	       program->code.count * sizeof(*image.code));
	return image;
}

static int add_function_types(struct programs *programs, const struct image *image,
			      struct bpf_prog_load_opts *options)
{
	const struct module_program *program = image->program;
	int error = programs->btf ? 0 : describe_functions(programs);
	if (error)
		return error;
	const uint32_t *ids =
		programs->function_ids[program - programs->maps->module->programs.items];
	size_t count = program->functions.count;
	struct bpf_func_info *records = arena_array(programs->maps->arena, count, sizeof(*records));
	for (size_t function = 0; function < count; function++) {
		uint32_t start = program->functions.items[function].start;
		records[function] = (struct bpf_func_info){ function ? start + image->prologue : 0,
							    ids[function] };
	}
	options->prog_btf_fd = (uint32_t)btf__fd(programs->btf);
	options->func_info = records;
	options->func_info_cnt = (uint32_t)count;
	options->func_info_rec_size = sizeof(*records);
	return 0;
}

struct submission {
	const struct image *image;
	const char *name;
	struct bpf_prog_load_opts *options;
};

static int make_program(const void *request)
{
	const struct submission *submission = request;
	const struct image *image = submission->image;
	return bpf_prog_load(image->type, submission->name, LICENCE, image->code, image->count,
			     submission->options);
}

/* The verifier gives up at any signal, and libbpf would start it again after the user's too. */
static int submit(const struct programs *programs, const struct image *image, const char *name,
		  struct bpf_prog_load_opts options)
{
	options.attempts = 1;
	struct submission submission = { image, name, &options };
	bool is_slow = image->count > SLOW_PROGRAM_LENGTH && !options.log_buf;
	int result = -EAGAIN;
	for (int attempt = 0; result == -EAGAIN && attempt < LOAD_ATTEMPTS; attempt++) {
		if (*programs->cancelled)
			return -ECANCELED;
		result = is_slow ? make_elsewhere(make_program, &submission, programs->cancelled)
				 : make_program(&submission);
	}
	return result;
}

struct verdict {
	long instruction;   /* the last one that the verifier looked at, or -1 */
	const char *reason; /* what it said after that */
};

/* Cuts TEXT into lines. */
static struct verdict read_verdict(char *text)
{
	struct verdict verdict = { -1, "" };
	for (char *line; (line = strsep(&text, "\n"));) {
		char *end;
		long number = strtol(line, &end, 10);
		if (end != line && strncmp(end, ": (", 3) == 0)
			verdict.instruction = number;
		else if (*line && !isdigit((unsigned char)*line) &&
			 strncmp(line, "processed ", strlen("processed ")) != 0)
			verdict.reason = line;
	}
	return verdict;
}

static const char *describe_position(struct arena *arena, const struct module_program *program,
				     long instruction)
{
	const struct module_position *found =
		program->positions.count ? program->positions.items : NULL;
	VECTOR_EACH (position, program->positions)
		if (position->instruction <= instruction)
			found = position;
	if (!found)
		return arena_printf(arena, "of '%s'", program->name);
	return arena_printf(arena, "for %s:%u:%u", found->file, found->line, found->column);
}

/* Loads the program again, with a log.  Says nothing if the verifier was not what refused it. */
static void report_rejection(struct programs *programs, const struct image *image,
			     struct bpf_prog_load_opts options)
{
	char *text = memory_array(VERIFIER_LOG_SIZE, 1);
	options.log_buf = text;
	options.log_size = VERIFIER_LOG_SIZE;
	options.log_level = 1;
	close_with_arena(programs->maps->arena, submit(programs, image, NULL, options));
	log_note(programs->log, VERIFIER_LOG_VERBOSITY, "%s", text);

	struct verdict verdict = read_verdict(text);
	/* Before it looks at any code, the verifier also judges the function to be traced. */
	bool is_ours = *verdict.reason && !*programs->cancelled &&
		       (verdict.instruction >= 0 || !options.attach_btf_id);
	if (is_ours && kernel_hides_its_memory())
		log_kernel_error(programs->log, EPERM, "load the script");
	else if (is_ours && strstr(verdict.reason, "bpf_probe_write_user"))
		log_error(programs->log,
			  "this kernel does not let BPF write to a process, which takes "
			  "CAP_SYS_ADMIN and no lockdown; the code %s does",
			  describe_position(programs->maps->arena, image->program,
					    verdict.instruction - (long)image->prologue));
	else if (is_ours)
		log_error(
			programs->log,
			"the kernel rejected the code %s (%s).  Unless that is embedded assembly, "
			"this is a bug in bpftap: please report it, with the output of -vvv.",
			describe_position(programs->maps->arena, image->program,
					  verdict.instruction - (long)image->prologue),
			verdict.reason);
	free(text);
}

static int load_image(struct programs *programs, const struct image *image, struct program_use use)
{
	const struct module_program *program = image->program;
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = use.attach_type,
		    .attach_btf_id = use.target_type, .attach_btf_obj_fd = use.target_object,
		    .prog_flags = program->sleepable ? BPF_F_SLEEPABLE : 0,
		    .fd_array = programs->maps->descriptors);
	int error = needs_types(program) ? add_function_types(programs, image, &options) : 0;
	if (error)
		return error;

	char name[BPF_OBJ_NAME_LEN];
	kernel_object_name(program->name, name);
	int descriptor = submit(programs, image, name, options);
	/* A sleepable program only helps another, on kernels that allow it where it is wanted. */
	bool is_unwelcome = program->sleepable && descriptor == -EINVAL;
	if (descriptor < 0 && descriptor != -EPERM && !is_unwelcome && !*programs->cancelled)
		report_rejection(programs, image, options);
	if (descriptor >= 0 && programs->log->verbosity >= 2)
		log_note(programs->log, 2, "Loaded %s: %zu instructions, %u verified.",
			 program->name, program->code.count,
			 program_information(descriptor).verified_insns);
	return descriptor;
}

int programs_load(struct programs *programs, uint32_t program, struct program_use use)
{
	if (!use.is_private)
		VECTOR_EACH (loaded, programs->loaded)
			if (loaded->program == program && !loaded->use.is_private &&
			    loaded->use.attach_type == use.attach_type)
				return loaded->descriptor;

	struct arena *arena = programs->maps->arena;
	struct image image = make_image(&programs->maps->module->programs.items[program], use);
	if (!programs->preemption.is_known)
		programs->preemption = choose_preemption(programs->maps->module);
	control_preemption(&programs->preemption, image.code, image.count);
	int descriptor = close_with_arena(arena, load_image(programs, &image, use));
	free(image.code);
	if (descriptor >= 0)
		VECTOR_PUSH(arena, programs->loaded,
			    (struct loaded_program){ program, use, descriptor });
	return descriptor;
}

int load_own_program(enum bpf_prog_type type, const char *name, struct program_use use,
		     const struct bpf_insn *code, size_t count)
{
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = use.attach_type,
		    .attach_btf_id = use.target_type);
	char full_name[BPF_OBJ_NAME_LEN];
	kernel_object_name(name, full_name);
	return bpf_prog_load(type, full_name, LICENCE, code, count, &options);
}

struct bpf_prog_info program_information(int descriptor)
{
	struct bpf_prog_info information = { 0 };
	uint32_t size = sizeof(information);
	bpf_obj_get_info_by_fd(descriptor, &information, &size);
	return information;
}

uint64_t programs_missed_runs(const struct programs *programs)
{
	uint64_t missed = 0;
	VECTOR_EACH (loaded, programs->loaded) {
		const struct module_program *program =
			&programs->maps->module->programs.items[loaded->program];
		if (!program->sleepable && !program->is_dispensable)
			missed += program_information(loaded->descriptor).recursion_misses;
	}
	return missed;
}
