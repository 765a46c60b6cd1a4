/* kernel_globals.c - @var for the kernel.  The symbol table has a variable's address, but BTF has
 * the types of only some; the rest need DWARF, or are known here. */
#include "translator/debuginfo/declared_type.h"
#include "translator/debuginfo/dwarf/open.h"
#include "translator/debuginfo/kernel/kernel.h"

/* Variables that scripts often read, and that have had one type in every kernel from 6.1 on. */
static const struct {
	const char *name, *type;
} familiar[] = {
	{ "__cpu_online_mask", "struct cpumask" },
	{ "__cpu_possible_mask", "struct cpumask" },
	{ "__num_online_cpus", "atomic_t" },
	{ "__per_cpu_offset", "unsigned long[]" },
	{ "_totalram_pages", "atomic_long_t" },
	{ "avenrun", "unsigned long[3]" },
	{ "cpu_khz", "unsigned int" },
	{ "init_mm", "struct mm_struct" },
	{ "init_net", "struct net" },
	{ "init_nsproxy", "struct nsproxy" },
	{ "init_pid_ns", "struct pid_namespace" },
	{ "init_task", "struct task_struct" },
	{ "init_user_ns", "struct user_namespace" },
	{ "init_uts_ns", "struct uts_namespace" },
	{ "jiffies", "unsigned long" },
	{ "jiffies_64", "u64" },
	{ "linux_banner", "char[]" },
	{ "max_pfn", "unsigned long" },
	{ "max_threads", "int" },
	{ "modules", "struct list_head" },
	{ "node_data", "struct pglist_data*[]" },
	{ "nr_cpu_ids", "unsigned int" },
	{ "nr_threads", "int" },
	{ "page_offset_base", "unsigned long" },
	{ "panic_on_oops", "int" },
	{ "pid_max", "int" },
	{ "saved_command_line", "char*" },
	{ "super_blocks", "struct list_head" },
	{ "sys_tz", "struct timezone" },
	{ "sysctl_overcommit_memory", "int" },
	{ "tcp_hashinfo", "struct inet_hashinfo" },
	{ "total_forks", "unsigned long" },
	{ "tsc_khz", "unsigned int" },
	{ "vm_node_stat", "atomic_long_t[]" },
	{ "vm_swappiness", "int" },
	{ "vm_zone_stat", "atomic_long_t[]" },
	{ "vmemmap_base", "unsigned long" },
};

static struct debug_type *type_without_dwarf(struct btf_module *module, const char *name)
{
	for (size_t index = 0; index < ARRAY_LENGTH(familiar) && !module->base; index++)
		if (strcmp(familiar[index].name, name) == 0)
			return declared_type(module->translation, familiar[index].type);
	uint32_t id = btf_file_find(module->file, BTF_KIND_VAR, name);
	return id ? btf_module_type(module, btf_file_type(module->file, id)->type) : NULL;
}

static const char *explain_absence(struct arena *arena, const struct kernel_symbol_list *symbols,
				   const char *module, const char *name)
{
	bool lists_variables =
		strcmp(module, "kernel") != 0 || kernel_symbol_named(symbols, "init_task", NULL);
	return arena_printf(arena, "unable to find global '%s' in %s%s", name, module,
			    lists_variables ? "" : ", which was built without CONFIG_KALLSYMS_ALL");
}

bool kernel_find_global(struct debug_module *debug_module, struct builder builder,
			const struct site *site, const char *name, struct target_value *value,
			const char **why)
{
	struct btf_module *module = (struct btf_module *)debug_module;
	const struct kernel_symbol_list *symbols =
		kernel_symbols(module->translation, debug_module->name, why);
	if (!symbols)
		return false;
	const char *bare = arena_copy(builder.arena, name, strcspn(name, "@"));
	size_t count;
	const struct kernel_symbol *symbol = kernel_symbol_named(symbols, bare, &count);
	if (!symbol && module->base)
		return kernel_find_global(&module->base->module, builder, site, name, value, why);
	/* A kernel that does not list its variables still tells BPF this one. */
	if (!symbol && (strcmp(bare, "jiffies") == 0 || strcmp(bare, "jiffies_64") == 0)) {
		*value = (struct target_value){
			.form = TARGET_COMPUTED,
			.type = type_without_dwarf(module, bare),
			.expression = build_intrinsic(builder, "jiffies", NULL),
		};
		return true;
	}
	if (!symbol || kernel_symbol_is_code(symbol)) {
		*why = explain_absence(builder.arena, symbols, debug_module->name, bare);
		return false;
	}

	struct debug_type *type = count == 1 ? type_without_dwarf(module, bare) : NULL;
	if (!type) {
		const char *no_dwarf;
		struct debug_module *dwarf =
			dwarf_open_kernel(module->translation, debug_module->name, &no_dwarf);
		if (dwarf)
			return dwarf->find_global(dwarf, builder, site, name, value, why);
		if (count > 1) {
			*why = arena_printf(builder.arena, "%zu variables are called '%s', and %s",
					    count, bare, no_dwarf);
			return false;
		}
		type = declared_opaque(module->translation, bare);
		type->absence = arena_printf(builder.arena, "BTF lacks the type of '%s', and %s",
					     bare, no_dwarf);
	}
	*value = (struct target_value){
		.form = TARGET_IN_MEMORY,
		.type = type,
		.expression = build_intrinsic(builder, "kernel_symbol", build_string(builder, bare),
					      NULL),
		.space = SPACE_KERNEL,
	};
	return true;
}
