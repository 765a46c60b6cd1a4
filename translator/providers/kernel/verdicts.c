/* verdicts.c - security hooks, netfilter's hooks, and fault injection. */
#include "translator/providers/kernel/verdicts.h"

#include "common/base/text.h"
#include "translator/debuginfo/declared_type.h"
#include "translator/providers/kernel/function.h"
#include "translator/providers/kernel/hazards.h"
#include "translator/providers/kernel/providers.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#define HOOK_PREFIX "bpf_lsm_"

struct site *overriding_site(struct site_query query, const struct probe_context *context,
			     const char *module, const char *name, const char **why)
{
	struct translation *translation = query.translation;
	struct arena *arena = translation->arena;
	const struct btf_module *kernel = kernel_types(translation, "kernel", why);
	const struct btf_module *types = kernel ? kernel_types(translation, module, why) : NULL;
	if (!types)
		return NULL;
	bool is_security = starts_with(name, "security_");
	if (!is_security &&
	    !btf_file_find(kernel->file, BTF_KIND_FUNC, "within_error_injection_list")) {
		*why = "this kernel was built without CONFIG_FUNCTION_ERROR_INJECTION, so only the "
		       "functions security_* and the probes lsm.* can be made to fail";
		return NULL;
	}
	uint32_t id = btf_file_find(types->file, BTF_KIND_FUNC, name);
	if (!id || (!translation->settings->for_other_kernel && geteuid() == 0 &&
		    !kernel_accepts_trampoline(translation, types == kernel ? "" : module, id,
					       BPF_MODIFY_RETURN))) {
		*why = arena_printf(arena,
				    "the kernel does not let BPF override '%s'; those that it does "
				    "are in /sys/kernel/debug/error_injection/list",
				    name);
		return NULL;
	}
	struct site *site = site_copy(arena, query.site);
	site->context = context;
	site->context_words = btf_vlen(btf_file_prototype(types->file, name));
	site->with_registers = NULL;
	site->event = (struct module_attachment){ .kind = ATTACH_OVERRIDE,
						  .name = name,
						  .path = types == kernel ? "" : module,
						  .offset = id };
	return site;
}

static const struct probe_context security_context = {
	.program_type = BPF_PROG_TYPE_LSM,
	.arguments = ARGUMENTS_IN_WORDS,
	.has_typed_words = true,
	.verdict = VERDICT_ERRNO,
};

struct security_hook {
	struct btf_module *types;
	const struct btf_type *prototype;
};

/* The kernel takes programs for its hooks even if it never runs them. */
static bool runs_bpf_hooks(struct translation *translation)
{
	if (translation->settings->for_other_kernel)
		return true;
	size_t size;
	const char *list =
		read_whole_file(translation->arena, AT_FDCWD, "/sys/kernel/security/lsm", &size);
	const char *options = read_whole_file(translation->arena, AT_FDCWD, "/proc/cmdline", &size);
	const char *chosen = options ? strstr(options, " lsm=") : NULL;
	if (!list && chosen)
		list = arena_copy(translation->arena, chosen + 1, strcspn(chosen + 1, " "));
	if (!list)
		list = kernel_config_value(translation, "CONFIG_LSM");
	return !*list || strstr(list, "bpf");
}

/* Other functions of the kernel have the prefix too. */
static bool is_hook(const char *name)
{
	static const char *const others[] = { "verify_prog",
					      "is_*",
					      "func_proto",
					      "find_cgroup_shim",
					      "get_retval_range",
					      "has_d_inode_locked",
					      "hook_returns_errno",
					      "init",
					      NULL };
	return starts_with(name, HOOK_PREFIX) && !matches_any(others, name + strlen(HOOK_PREFIX));
}

static struct string_list list_hooks(struct translation *translation)
{
	const char *why;
	const struct btf_module *types = kernel_types(translation, "kernel", &why);
	struct string_list names = { 0 };
	for (uint32_t id = types ? types->file->first_id : 0; types && id < types->file->end_id;
	     id++) {
		const struct btf_type *type = btf_file_type(types->file, id);
		const char *name =
			btf_is_func(type) ? btf_file_name(types->file, type->name_off) : "";
		if (is_hook(name))
			VECTOR_PUSH(translation->arena, names, name + strlen(HOOK_PREFIX));
	}
	return names;
}

static void resolve_security_hook(struct resolution *resolution)
{
	struct translation *translation = resolution->translation;
	struct arena *arena = translation->arena;
	const struct point_component *last = &VECTOR_LAST(resolution->point->components);
	const char *pattern = last->name;
	struct string_list hooks = list_hooks(translation);
	if (!translation->settings->guru && !translation->settings->listing) {
		resolution_refuse(resolution, "a probe on a security hook needs guru mode (-g)");
		return;
	}
	if (!hooks.count || !runs_bpf_hooks(translation)) {
		resolution_explain(resolution,
				   hooks.count ? "this kernel does not run BPF's security hooks: "
						 "add 'bpf' to its lsm= option"
					       : "this kernel was built without CONFIG_BPF_LSM");
		return;
	}
	struct btf_module *types = kernel_types(translation, "kernel", &resolution->why);
	VECTOR_EACH (name, hooks) {
		if (fnmatch(pattern, *name, 0) != 0)
			continue;
		const char *function = arena_printf(arena, HOOK_PREFIX "%s", *name);
		struct security_hook hook = { types, btf_file_prototype(types->file, function) };
		struct site *site =
			resolution_add_site(resolution, &security_hook_provider, &security_context,
					    arena_printf(arena, "lsm.%s", *name));
		site->details = arena_copy(arena, &hook, sizeof(hook));
		site->context_words = btf_vlen(hook.prototype);
		site->event.kind = ATTACH_SECURITY_HOOK;
		site->event.name = function;
		site->event.offset = btf_file_find(types->file, BTF_KIND_FUNC, function);
		site->event.optional = has_wildcard(pattern);
		site_set_text(arena, site, "type", "lsm");
		site_set_text(arena, site, "function", *name);
	}
	if (!resolution->sites.count)
		resolution_explain(resolution, "the kernel has no security hook '%s'%s", pattern,
				   similar_names(arena, pattern, &hooks));
}

/* These hooks answer a question with 0 or 1. */
static bool can_deny(const struct site *site)
{
	static const char *const questions[] = { "*_audit_rule_known", "*_inode_xattr_skipcap",
						 "*_xfrm_state_pol_flow_match", NULL };
	return ((const struct security_hook *)site->details)->prototype->type &&
	       !matches_any(questions, site->event.name);
}

static struct target_value word_of(struct site_query query, unsigned index, struct debug_type *type)
{
	return (struct target_value){ .form = TARGET_COMPUTED,
				      .type = type,
				      .expression = build_numbered(query.builder, "context_word",
								   index) };
}

static struct target_value verdict_so_far(struct site_query query)
{
	return (struct target_value){ .form = TARGET_COMPUTED,
				      .expression =
					      build_intrinsic(query.builder, "verdict", NULL) };
}

static enum lookup find_hook_variable(struct site_query query, const char *name,
				      struct target_value *value, const char **why)
{
	const struct security_hook *hook = query.site->details;
	if (strcmp(name, "$return") == 0) {
		*value = verdict_so_far(query);
		*why = "this hook cannot deny anything";
		return can_deny(query.site) ? LOOKUP_FOUND : LOOKUP_FAILED;
	}
	for (unsigned index = 0; index < btf_vlen(hook->prototype); index++) {
		const struct btf_param *parameter = &btf_params(hook->prototype)[index];
		if (strcmp(name + 1, btf_file_name(hook->types->file, parameter->name_off)) == 0 ||
		    strcmp(name, "$ctx") == 0) {
			*value = word_of(query, index,
					 btf_module_type(hook->types, parameter->type));
			return LOOKUP_FOUND;
		}
	}
	return LOOKUP_MISSING;
}

static struct visible_list list_hook_variables(struct site_query query)
{
	const struct security_hook *hook = query.site->details;
	struct arena *arena = query.builder.arena;
	struct visible_list list = { 0 };
	if (can_deny(query.site))
		VECTOR_PUSH(arena, list,
			    (struct visible_variable){ "$return", ROLE_RESULT, "int" });
	for (unsigned index = 0; index < btf_vlen(hook->prototype); index++) {
		const struct btf_param *parameter = &btf_params(hook->prototype)[index];
		VECTOR_PUSH(
			arena, list,
			(struct visible_variable){
				arena_printf(arena, "$%s",
					     btf_file_name(hook->types->file, parameter->name_off)),
				ROLE_PARAMETER,
				btf_module_type(hook->types, parameter->type)->name });
	}
	return list;
}

const struct provider security_hook_provider = {
	.patterns = (const char *const[]){ "lsm.*", NULL },
	.resolve = resolve_security_hook,
	.find_variable = find_hook_variable,
	.list_variables = list_hook_variables,
};

/* Its words point to a struct nf_hook_state and to the packet. */
static const struct probe_context packet_context = {
	.program_type = (enum bpf_prog_type)32, /* BPF_PROG_TYPE_NETFILTER, which Debian 12 lacks */
	.has_typed_words = true,
	.has_few_helpers = true,
	.verdict = VERDICT_PACKET,
};

/* A real hook has no registers, few helpers, and only our own network namespace.  So the aliases
 * get one only in a script that needs it, and otherwise watch from the kernel's functions. */
static void resolve_packet_hook(struct resolution *resolution)
{
	struct translation *translation = resolution->translation;
	if (!script_may_write(translation, "$verdict")) {
		resolution_explain(resolution, "the script gives no verdict in guru mode (-g)");
		return;
	}
	const struct btf_module *types = kernel_types(translation, "kernel", &resolution->why);
	if (!types || !btf_file_find(types->file, BTF_KIND_STRUCT, "bpf_nf_link")) {
		resolution_refuse(resolution,
				  "a verdict needs BPF netfilter links, which this kernel "
				  "lacks: Linux 6.4 or later, with CONFIG_NETFILTER_BPF_LINK");
		return;
	}
	struct site *site =
		resolution_add_site(resolution, &packet_hook_provider, &packet_context,
				    point_spelling(translation->arena, resolution->point));
	site->event.kind = ATTACH_PACKET_HOOK;
	site->event.mode = (uint32_t)point_number(resolution->point, "netfilter", 0);
	site->event.offset = (uint64_t)point_number(resolution->point, "hook", 0);
	site->context_words = 2;
	site_set_text(translation->arena, site, "type", "netfilter");
}

static enum lookup find_packet_variable(struct site_query query, const char *name,
					struct target_value *value, const char **why)
{
	(void)why;
	if (strcmp(name, "$verdict") == 0)
		*value = verdict_so_far(query);
	else if (strcmp(name, "$state") == 0)
		*value = word_of(query, 0,
				 declared_type(query.translation, "struct nf_hook_state*"));
	else if (strcmp(name, "$skb") == 0)
		*value = word_of(query, 1, declared_type(query.translation, "struct sk_buff*"));
	else
		return LOOKUP_MISSING;
	return LOOKUP_FOUND;
}

const struct provider packet_hook_provider = {
	.patterns = (const char *const[]){ "kernel.netfilter(number).hook(number)", NULL },
	.resolve = resolve_packet_hook,
	.find_variable = find_packet_variable,
};
