#include "runtime/kernel/programs.h"

#include "common/routines/routines.h"
#include "runtime/kernel/joining.h"
#include "runtime/kernel/links.h"
#include "runtime/kernel/rejections.h"
#include "runtime/kernel/slow_calls.h"
#include "runtime/system/machine.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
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
		size_t index = (size_t)(program - module->programs.items);
		programs->function_ids[index] = ids;
		VECTOR_EACH (function, program->functions) {
			bool is_global = (function->prototype == PROTOTYPE_ROUTINE ||
					  function->prototype == PROTOTYPE_WORDS) &&
					 !has_static_functions(&programs->preemption, index);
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

static int add_function_types(struct programs *programs, const struct image *image,
			      struct bpf_prog_load_opts *options)
{
	const struct module_program *program = image->program;
	int error = programs->btf ? 0 : describe_functions(programs);
	if (error)
		return error;
	const uint32_t *ids =
		programs->function_ids[program - programs->maps->module->programs.items];
	struct arena *arena = programs->maps->arena;
	VECTOR(struct bpf_func_info) records = { 0 };
	VECTOR_PUSH(arena, records, (struct bpf_func_info){ 0, ids[0] });
	if (image->companion)
		VECTOR_PUSH(arena, records,
			    (struct bpf_func_info){ image->prologue - image->companion->code.count,
						    ids[0] });
	/* Alone, the handler's entry is the program's. */
	for (size_t function = !image->companion; function < program->functions.count; function++)
		VECTOR_PUSH(arena, records,
			    (struct bpf_func_info){
				    image->prologue + program->functions.items[function].start,
				    ids[function] });
	options->prog_btf_fd = (uint32_t)btf__fd(programs->btf);
	options->func_info = records.items;
	options->func_info_cnt = (uint32_t)records.count;
	options->func_info_rec_size = sizeof(*records.items);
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

/* Loads the program again, with a log. */
static void report_rejection(struct programs *programs, const struct image *image,
			     struct bpf_prog_load_opts options)
{
	char *text = memory_array(VERIFIER_LOG_SIZE, 1);
	options.log_buf = text;
	options.log_size = VERIFIER_LOG_SIZE;
	options.log_level = 1;
	close_with_arena(programs->maps->arena, submit(programs, image, NULL, options));
	log_note(programs->log, VERIFIER_LOG_VERBOSITY, "%s", text);
	if (!*programs->cancelled)
		explain_rejection(programs, image, text, options.attach_btf_id != 0);
	free(text);
}

static int load_image(struct programs *programs, const struct image *image, struct program_use use)
{
	const struct module_program *program = image->program;
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = use.attach_type,
		    .attach_btf_id = use.target_type, .attach_btf_obj_fd = use.target_object,
		    .prog_flags = program->sleepable || image->companion ? BPF_F_SLEEPABLE : 0,
		    .fd_array = programs->maps->descriptors);
	int error = needs_types(program) ? add_function_types(programs, image, &options) : 0;
	if (error)
		return error;

	char name[BPF_OBJ_NAME_LEN];
	kernel_object_name(program->name, name);
	int descriptor = submit(programs, image, name, options);
	/* A sleepable program only helps another, on kernels that allow it where it is wanted. */
	bool is_foreseen = image->is_trial || (program->sleepable && descriptor == -EINVAL);
	if (descriptor < 0 && descriptor != -EPERM && !is_foreseen && !*programs->cancelled)
		report_rejection(programs, image, options);
	if (descriptor >= 0 && programs->log->verbosity >= 2)
		log_note(programs->log, 2, "Loaded %s%s: %zu instructions, %u verified.",
			 program->name, image->companion ? " with its companion" : "",
			 program->code.count, program_information(descriptor).verified_insns);
	return descriptor;
}

static const struct loaded_program *find_shared(const struct programs *programs, uint32_t program,
						uint32_t attach_type)
{
	VECTOR_EACH (loaded, programs->loaded)
		if (loaded->program == program && !loaded->use.is_private &&
		    loaded->use.attach_type == attach_type)
			return loaded;
	return NULL;
}

static int load_copy(struct programs *programs, uint32_t program, struct program_use use,
		     const struct module_program *companion)
{
	struct arena *arena = programs->maps->arena;
	struct image image = make_image(programs, program, use, companion);
	int descriptor = close_with_arena(arena, load_image(programs, &image, use));
	free(image.code);
	if (descriptor >= 0)
		VECTOR_PUSH(arena, programs->loaded,
			    (struct loaded_program){ program, use, descriptor, companion != NULL });
	return descriptor;
}

static int load_once(struct programs *programs, uint32_t program, struct program_use use)
{
	const struct loaded_program *loaded =
		use.is_private ? NULL : find_shared(programs, program, use.attach_type);
	if (loaded)
		return loaded->descriptor;
	/* A kernel without multi-links cannot hold the lock across a call either. */
	const struct module_program *companion =
		use.attach_type == ATTACH_TYPE_UPROBE_MULTI
			? joinable_companion(&programs->kernel_types, programs->maps->module,
					     program)
			: NULL;
	int joined = companion ? load_copy(programs, program, use, companion) : -ENOENT;
	return joined >= 0 ? joined : load_copy(programs, program, use, NULL);
}

/* Loads the uprobes' programs before any other, while they can all still be dropped.  A kernel that
 * can disable preemption also has links for many uprobes, so these copies are the ones attached. */
static void settle_preemption(struct programs *programs)
{
	const struct program_use use = { .attach_type = ATTACH_TYPE_UPROBE_MULTI };
	programs->preemption = choose_preemption(programs->maps, &programs->kernel_types);
	VECTOR_EACH (site, programs->maps->module->attachments)
		if (attachment_is(site->kind, TRAIT_IN_USER_FILE) &&
		    has_static_functions(&programs->preemption, site->program) &&
		    load_once(programs, site->program, use) < 0) {
			log_note(programs->log, 2,
				 "Probe %s is too long for this kernel to keep it on its CPU.",
				 site->point);
			programs->preemption = (struct preemption){ .is_known = true };
			programs->btf = NULL;
			programs->loaded.count = 0;
		}
}

int programs_load(struct programs *programs, uint32_t program, struct program_use use)
{
	if (!programs->preemption.is_known)
		settle_preemption(programs);
	int descriptor = load_once(programs, program, use);
	if (descriptor >= 0 || !has_static_functions(&programs->preemption, program))
		return descriptor;
	/* Those on trampolines cannot be tried beforehand, so each falls back alone. */
	programs->preemption.is_static[program] = false;
	programs->btf = NULL;
	return load_once(programs, program, use);
}

bool programs_have_joined(const struct programs *programs, uint32_t program, uint32_t attach_type)
{
	const struct loaded_program *handler = find_shared(programs, program + 1, attach_type);
	return handler && handler->has_companion;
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
