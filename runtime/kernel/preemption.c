#include "runtime/kernel/preemption.h"

#include "common/kernel/btf.h"
#include "common/kernel/kernel_files.h"
#include "runtime/kernel/instructions.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <unistd.h>

/* The verifier goes through a static function at each call, which only a short program affords. */
enum {
	LONGEST_WITH_STATIC_WORDS = 4000
};

#define KERNEL_CALL(id) INSTRUCTION(BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_KFUNC_CALL, 0, (int32_t)(id))

static bool is_call(const struct bpf_insn *instruction, int32_t helper)
{
	return instruction->code == (BPF_JMP | BPF_CALL) && !instruction->src_reg &&
	       instruction->imm == helper;
}

bool disables_preemption(const struct module_program *program)
{
	VECTOR_EACH (instruction, program->code)
		if (is_call(instruction, CALL_DISABLE_PREEMPTION))
			return true;
	return false;
}

static bool can_do_without_globals(const struct module *module)
{
	VECTOR_EACH (program, module->programs) {
		if (!disables_preemption(program))
			continue;
		VECTOR_EACH (function, program->functions)
			if (function->prototype == PROTOTYPE_ROUTINE)
				return false;
		if (program->code.count > LONGEST_WITH_STATIC_WORDS)
			return false;
	}
	return true;
}

/* Whether a function with that LINKAGE may be called while preemption is off.  Before Linux 6.15,
 * a global one may not. */
static bool can_call(const struct preemption *preemption, enum btf_func_linkage linkage)
{
	const struct bpf_insn code[] = {
		KERNEL_CALL(preemption->disable),
		INSTRUCTION(BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0, 3),
		KERNEL_CALL(preemption->enable),
		RETURN_ZERO,
		RETURN_ZERO,
	};
	struct btf *btf = btf__new_empty();
	if (!btf)
		memory_exhausted();
	int prototype = btf__add_func_proto(btf, btf__add_int(btf, "long", 8, BTF_INT_SIGNED));
	struct bpf_func_info functions[] = { { .insn_off = 0 }, { .insn_off = 5 } };
	functions[0].type_id = (uint32_t)btf__add_func(btf, "outer", BTF_FUNC_STATIC, prototype);
	functions[1].type_id = (uint32_t)btf__add_func(btf, "inner", linkage, prototype);
	int descriptor = btf__load_into_kernel(btf);
	LIBBPF_OPTS(bpf_prog_load_opts, options, .prog_btf_fd = (uint32_t)btf__fd(btf),
		    .func_info = functions, .func_info_cnt = ARRAY_LENGTH(functions),
		    .func_info_rec_size = sizeof(*functions));
	if (descriptor >= 0)
		descriptor = bpf_prog_load(BPF_PROG_TYPE_KPROBE, "stap_trial", "GPL", code,
					   ARRAY_LENGTH(code), &options);
	btf__free(btf);
	return descriptor >= 0 && close(descriptor) == 0;
}

struct preemption choose_preemption(const struct module *module)
{
	struct preemption none = { .is_known = true }, chosen = none;
	if (!module->takes_locks && !module->counts_handlers)
		return none;
	struct arena *arena = arena_create();
	struct btf_file *types = running_kernel_types(arena);
	if (types) {
		chosen.disable = btf_file_find(types, BTF_KIND_FUNC, "bpf_preempt_disable");
		chosen.enable = btf_file_find(types, BTF_KIND_FUNC, "bpf_preempt_enable");
	}
	arena_destroy(arena);
	if (!chosen.disable || !chosen.enable)
		return none;
	if (can_call(&chosen, BTF_FUNC_GLOBAL))
		return chosen;
	chosen.has_static_words = true;
	return can_do_without_globals(module) && can_call(&chosen, BTF_FUNC_STATIC) ? chosen : none;
}

void control_preemption(const struct preemption *preemption, struct bpf_insn *code, size_t count)
{
	for (struct bpf_insn *instruction = code; instruction < code + count; instruction++) {
		bool disables = is_call(instruction, CALL_DISABLE_PREEMPTION);
		uint32_t function = disables ? preemption->disable : preemption->enable;
		if (disables || is_call(instruction, CALL_ENABLE_PREEMPTION))
			*instruction = function ? KERNEL_CALL(function) : SET(BPF_REG_0, 0);
	}
}
