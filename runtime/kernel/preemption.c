#include "runtime/kernel/preemption.h"

#include "common/kernel/features.h"
#include "runtime/kernel/instructions.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <unistd.h>

static bool disables_preemption(const struct module_program *program)
{
	return VECTOR_ANY(instruction, program->code,
			  is_helper_call(instruction, CALL_DISABLE_PREEMPTION));
}

static bool *find_exposed_programs(const struct maps *maps)
{
	const struct module *module = maps->module;
	bool *is_exposed = arena_array(maps->arena, module->programs.count, sizeof(bool));
	VECTOR_EACH (site, module->attachments)
		if (attachment_is(site->kind, TRAIT_PREEMPTIBLE))
			is_exposed[site->program] = true;
	for (size_t program = 0; program < module->programs.count; program++)
		is_exposed[program] &= disables_preemption(&module->programs.items[program]);
	return is_exposed;
}

/* Whether a function with that LINKAGE may be called while preemption is off. */
static bool can_call(const struct preemption *preemption, enum btf_func_linkage linkage)
{
	const struct bpf_insn code[] = {
		KERNEL_CALL(preemption->disable),
		CALL_AHEAD(3),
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

struct preemption choose_preemption(const struct maps *maps, struct running_types *types)
{
	struct preemption none = { .is_known = true }, chosen = none;
	if (!maps->module->takes_locks && !maps->module->counts_handlers)
		return none;
	chosen.disable = running_function_id(types, "bpf_preempt_disable");
	chosen.enable = running_function_id(types, "bpf_preempt_enable");
	if (!chosen.disable || !chosen.enable)
		return none;
	if (can_call(&chosen, BTF_FUNC_GLOBAL))
		return chosen;
	chosen.is_static = find_exposed_programs(maps);
	return kernel_is_preemptible() && can_call(&chosen, BTF_FUNC_STATIC) ? chosen : none;
}

void control_preemption(const struct preemption *preemption, size_t program, struct bpf_insn *code,
			size_t count)
{
	bool is_wanted =
		preemption->disable && (!preemption->is_static || preemption->is_static[program]);
	for (struct bpf_insn *instruction = code; instruction < code + count; instruction++) {
		bool disables = is_helper_call(instruction, CALL_DISABLE_PREEMPTION);
		uint32_t function = disables ? preemption->disable : preemption->enable;
		if (disables || is_helper_call(instruction, CALL_ENABLE_PREEMPTION))
			*instruction = is_wanted ? KERNEL_CALL(function) : SET(BPF_REG_0, 0);
	}
}
