/* function_variables.c - a kernel function's parameters and result, from its prototype in BTF. */
#include "translator/architectures/architecture.h"
#include "translator/debuginfo/dwarf/open.h"
#include "translator/providers/kernel/function.h"
#include "translator/providers/kernel/kernel_dwarf.h"
#include "translator/providers/kernel/providers.h"

enum {
	WORD_SIZE = 8
};

const struct btf_type *kernel_function_prototype(struct translation *translation,
						 const struct kernel_function *function,
						 struct btf_module **types, const char **why)
{
	const char *symbol = function->symbol->name;
	if (function->is_clone) {
		*why = arena_printf(translation->arena,
				    "the compiler changed the parameters of '%s' to make '%s'",
				    function->name, symbol);
		return NULL;
	}
	if (function->has_namesake) {
		*why = arena_printf(translation->arena,
				    "several functions are called '%s', and BTF does not tell them "
				    "apart",
				    symbol);
		return NULL;
	}
	if (!(*types = kernel_types(translation, function->module, why)))
		return NULL;
	const struct btf_type *prototype = btf_file_prototype((*types)->file, function->name);
	if (!prototype)
		*why = arena_printf(translation->arena, "BTF does not describe '%s'", symbol);
	return prototype;
}

static unsigned words_of(const struct debug_type *type)
{
	return (unsigned)(round_up(type->size, WORD_SIZE) / WORD_SIZE);
}

/* Follows the calling convention through the parameters.  Words are numbered as for
 * __builtin_argument(), but from 0: first the registers, then the stack. */
struct passing {
	unsigned next_register, next_stacked;
};

static struct passing start_passing(const struct debug_type *result)
{
	/* A large result is written through a hidden first argument. */
	return (struct passing){ words_of(result) > 2, architecture.call_argument_count };
}

/* Returns the first word of the next parameter. */
static unsigned pass_parameter(struct passing *passing, const struct debug_type *type)
{
	unsigned words = words_of(type);
	bool fits =
		words <= 2 && passing->next_register + words <= architecture.call_argument_count;
	unsigned *next = fits ? &passing->next_register : &passing->next_stacked;
	*next += words;
	return *next - words;
}

static struct expression *build_word(struct builder builder, unsigned word)
{
	return build_numbered(builder, "argument", word + 1);
}

static struct target_value parameter_value(struct builder builder, struct debug_type *type,
					   unsigned first_word)
{
	struct target_value value = { .form = TARGET_COMPUTED, .type = type };
	if (words_of(type) == 1) {
		value.expression = build_word(builder, first_word);
		return value;
	}
	value.form = TARGET_IN_PIECES;
	for (unsigned word = 0; word < words_of(type); word++)
		VECTOR_PUSH(builder.arena, value.pieces,
			    (struct target_piece){ word * WORD_SIZE * 8, WORD_SIZE * 8,
						   build_word(builder, first_word + word) });
	return value;
}

static bool find_parameter(struct builder builder, struct btf_module *types,
			   const struct btf_type *prototype, const char *name,
			   struct target_value *value)
{
	struct passing passing = start_passing(btf_module_type(types, prototype->type));
	for (unsigned index = 0; index < btf_vlen(prototype); index++) {
		const struct btf_param *parameter = &btf_params(prototype)[index];
		struct debug_type *type = btf_module_type(types, parameter->type);
		unsigned word = pass_parameter(&passing, type);
		if (strcmp(btf_file_name(types->file, parameter->name_off), name) == 0) {
			*value = parameter_value(builder, type, word);
			return true;
		}
	}
	return false;
}

static enum lookup find_result(struct site_query query, struct debug_type *type,
			       struct target_value *value, const char **why)
{
	const struct kernel_function *function = query.site->details;
	if (words_of(type) != 1) {
		*why = arena_printf(query.builder.arena, "function %s %s", function->name,
				    type->size ? "returns more than a word"
					       : "has no return value");
		return LOOKUP_FAILED;
	}
	*value = (struct target_value){
		.form = TARGET_COMPUTED,
		.type = type,
		.expression = build_intrinsic(query.builder, "return_value", NULL),
	};
	return LOOKUP_FOUND;
}

/* REASON is why BTF will not do. */
static enum lookup find_in_dwarf(struct site_query query, const char *name, const char *reason,
				 struct target_value *value, const char **why)
{
	const struct kernel_function *function = query.site->details;
	if (query.site->event.is_return && strcmp(name, "$return") != 0)
		return LOOKUP_AT_ENTRY;
	if (query.site->event.is_return || function->has_namesake) {
		*why = arena_printf(
			query.builder.arena, "%s; use %s", reason,
			query.site->event.is_return
				? "returnval()"
				: "\"function@file.c\", which needs the kernel's DWARF");
		return LOOKUP_FAILED;
	}
	const char *failure = "";
	enum lookup result = kernel_dwarf_find_variable(
		query, function->module, function->symbol->name, name, value, &failure);
	if (result == LOOKUP_FAILED)
		*why = arena_printf(query.builder.arena, "%s: %s", reason, failure);
	return result;
}

/* Tapsets try the parameters of other kernels, which is no reason to read gigabytes of DWARF. */
static enum lookup find_local(struct site_query query, const char *name, struct target_value *value,
			      const char **why)
{
	const struct kernel_function *function = query.site->details;
	const char *no_dwarf;
	if (query.site->event.is_return || is_asked_by_tapset(query))
		return LOOKUP_MISSING;
	if (dwarf_open_kernel(query.translation, function->module, &no_dwarf))
		return kernel_dwarf_find_variable(query, function->module, function->symbol->name,
						  name, value, why);

	struct arena *arena = query.builder.arena;
	struct visible_list parameters = kernel_function_list_variables(query);
	const char *names = "";
	VECTOR_EACH (parameter, parameters)
		names = arena_printf(arena, "%s%s%s", names, *names ? ", " : "", parameter->name);
	*why = arena_printf(
		arena, "unable to find such a parameter (alternatives: %s); if it is a local, %s",
		*names ? names : "none", no_dwarf);
	return LOOKUP_FAILED;
}

enum lookup kernel_function_find_variable(struct site_query query, const char *name,
					  struct target_value *value, const char **why)
{
	if (name[1] == '$')
		return LOOKUP_MISSING;
	bool is_return = query.site->event.is_return;
	struct btf_module *types;
	const char *reason;
	const struct btf_type *prototype =
		kernel_function_prototype(query.translation, query.site->details, &types, &reason);
	if (!prototype)
		return find_in_dwarf(query, name, reason, value, why);

	if (is_return && strcmp(name, "$return") == 0)
		return find_result(query, btf_module_type(types, prototype->type), value, why);
	if (find_parameter(query.builder, types, prototype, name + 1, value))
		return is_return ? LOOKUP_AT_ENTRY : LOOKUP_FOUND;
	if (kernel_find_global(&types->module, query.builder, query.site, name + 1, value, &reason))
		return LOOKUP_FOUND;
	enum lookup local = find_local(query, name, value, why);
	int64_t number;
	if (local == LOOKUP_FOUND || is_asked_by_tapset(query) ||
	    !types->module.find_enumerator(&types->module, name + 1, &number))
		return local;
	*value = (struct target_value){ .form = TARGET_COMPUTED,
					.expression = build_number(query.builder, number) };
	return LOOKUP_FOUND;
}

struct visible_list kernel_function_list_variables(struct site_query query)
{
	struct arena *arena = query.builder.arena;
	struct visible_list list = { 0 };
	struct btf_module *types;
	const char *why;
	const struct btf_type *prototype =
		kernel_function_prototype(query.translation, query.site->details, &types, &why);
	if (!prototype)
		return list;
	const struct debug_type *result = btf_module_type(types, prototype->type);
	if (query.site->event.is_return && result->kind != DEBUG_VOID)
		VECTOR_PUSH(arena, list,
			    (struct visible_variable){ "$return", ROLE_RESULT, result->name });
	for (unsigned index = 0; index < btf_vlen(prototype); index++) {
		const struct btf_param *parameter = &btf_params(prototype)[index];
		const char *name = btf_file_name(types->file, parameter->name_off);
		if (*name)
			VECTOR_PUSH(arena, list,
				    (struct visible_variable){
					    arena_printf(arena, "$%s", name), ROLE_PARAMETER,
					    btf_module_type(types, parameter->type)->name });
	}
	return list;
}
