#include "translator/providers/process/return_route.h"
#include "common/base/text.h"

#include <inttypes.h>

/* Each costs up to three breakpoints, which the script has not asked for. */
enum {
	MOST_CALLS = 1000,
	MOST_POINTED_FUNCTIONS = 1000,
	/* Every process that uses a library would pay for them. */
	MOST_POINTED_FUNCTIONS_OF_LIBRARY = 50,
};

struct routing {
	struct arena *arena;
	struct dwarf_module *module;
	const struct neighbourhood *files;
	bool may_leave_file;
	struct return_route *route;
	struct table seen;
	size_t followed; /* how many of the route's functions have had their tail calls added */

	/* What has been met. */
	bool has_linkage, has_pointer, is_exported;
	const char *obstacle;
};

static bool is_new(struct routing *routing, const struct dwarf_module *module, uint64_t address)
{
	const uint64_t key[] = { (uintptr_t)module, address };
	void **seen = table_insert(routing->arena, &routing->seen, key, sizeof(key));
	bool result = !*seen;
	*seen = routing;
	return result;
}

static void add_function(struct routing *routing, struct dwarf_module *module, uint64_t entry)
{
	if (module != routing->module && !routing->may_leave_file) {
		routing->obstacle =
			arena_printf(routing->arena, "jumps to '%s', which a wildcard leaves alone",
				     module->file->name);
		return;
	}
	if (!is_new(routing, module, entry))
		return;
	const struct function_flow *flow = function_flow_at(module, entry);
	if (flow->fault)
		routing->obstacle = arena_printf(routing->arena, "jumps to code that %s in '%s'",
						 flow->fault, module->file->name);
	else
		VECTOR_PUSH(routing->arena, routing->route->functions, flow);
}

/* CHOOSER picks a version for the processor when the file is loaded. */
static void add_versions(struct routing *routing, struct dwarf_module *module, uint64_t chooser)
{
	const struct code_part *part = code_part_at(module, chooser);
	struct address_list versions =
		code_addresses_taken(routing->arena, part ? part->code : (struct code){ 0 });
	size_t count = 0;
	VECTOR_EACH (version, versions)
		if (is_function_start(module, *version) && ++count)
			add_function(routing, module, *version);
	if (!count)
		routing->obstacle = "jumps to a function that is chosen at run time";
}

/* Which of them the loader takes depends on the order of loading.  Returns whether there is any. */
static bool add_definitions(struct routing *routing, const char *name)
{
	bool has_any = false;
	VECTOR_EACH (module, routing->files->modules) {
		const struct elf_symbol_list *symbols =
			table_find_name(&linkage_of(*module)->exports, name);
		if (!symbols)
			continue;
		has_any = true;
		VECTOR_EACH (symbol, *symbols)
			(symbol->type == STT_GNU_IFUNC ? add_versions : add_function)(
				routing, *module, symbol->address);
	}
	return has_any;
}

static void add_linked(struct routing *routing, struct dwarf_module *module, uint64_t slot)
{
	const struct relocation *relocation = fixed_slot(module, slot);
	routing->has_linkage |= relocation->kind != RELOCATION_OWN_ADDRESS;
	if (relocation->kind == RELOCATION_OWN_ADDRESS)
		add_function(routing, module, relocation->value);
	else if (relocation->kind == RELOCATION_CHOSEN)
		add_versions(routing, module, relocation->value);
	else if (!add_definitions(routing, relocation->symbol))
		routing->obstacle = arena_printf(
			routing->arena, "jumps to '%s', whose file is unknown", relocation->symbol);
}

static void follow_tail_calls(struct routing *routing)
{
	while (routing->followed < routing->route->functions.count) {
		const struct function_flow *flow =
			routing->route->functions.items[routing->followed++];
		VECTOR_EACH (call, flow->tail_calls) {
			if (call->target)
				add_function(routing, flow->module, call->target);
			else if (call->slot)
				add_linked(routing, flow->module, call->slot);
			else
				routing->has_pointer = true;
		}
	}
}

static bool is_probeable(struct dwarf_module *module, uint64_t address)
{
	const struct code_part *part = code_part_at(module, address);
	struct instruction instruction =
		part ? instruction_at(part->code, address - part->code.address)
		     : (struct instruction){ 0 };
	return instruction.size && !instruction.is_unprobeable;
}

static bool add_call(struct routing *routing, struct dwarf_module *module,
		     const struct code_reference *reference)
{
	struct known_call call = { module, reference->address,
				   .return_address = reference->address + reference->size };
	struct code code = code_part_at(module, call.address)->code;
	/* The compiler knows that this one does not return. */
	if (call.return_address == code.address + code.size)
		return true;
	struct instruction each;
	for (uint64_t offset = 0; (each = instruction_at(code, offset)).size; offset += each.size)
		if (each.jump_target == call.return_address && !each.is_unprobeable)
			VECTOR_PUSH(routing->arena, call.bypasses, code.address + offset);
	struct code_uses uses = code_uses_of(module, call.address);
	VECTOR_EACH (jump, uses.transfers)
		if (jump->target == call.return_address && is_probeable(module, jump->address))
			VECTOR_PUSH(routing->arena, call.bypasses, jump->address);
	VECTOR_PUSH(routing->arena, routing->route->calls, call);
	return routing->route->calls.count <= MOST_CALLS && is_probeable(module, call.address) &&
	       breakpoint_address((struct code_place){ module, NULL, call.return_address, false });
}

static bool add_callers(struct routing *routing, struct dwarf_module *module, uint64_t address);

static bool add_users(struct routing *routing, struct dwarf_module *module, uint64_t address)
{
	struct code_uses uses = code_uses_of(module, address);
	if (uses.is_taken)
		return false;
	VECTOR_EACH (each, uses.transfers)
		if (!(each->is_call ? add_call(routing, module, each)
				    : add_callers(routing, module, each->address)))
			return false;
	return true;
}

static bool add_importers(struct routing *routing, const char *name)
{
	routing->is_exported = true;
	VECTOR_EACH (module, routing->files->modules) {
		const struct relocation_list *slots =
			table_find_name(&linkage_of(*module)->slots, name);
		if (slots)
			VECTOR_EACH (each, *slots)
				if (each->kind == RELOCATION_POINTER ||
				    (is_new(routing, *module, each->slot) &&
				     !add_users(routing, *module, each->slot)))
					return false;
	}
	return true;
}

/* Adds the calls that may lead to the code at ADDRESS, directly or by way of tail calls.  Returns
 * false if there may be others, as through a pointer. */
static bool add_callers(struct routing *routing, struct dwarf_module *module, uint64_t address)
{
	const struct code_part *part = code_part_at(module, address);
	uint64_t start = part->code.address;
	if (!is_new(routing, module, start))
		return true;
	if (file_is_go(module->file) || !add_users(routing, module, start))
		return false;
	const struct string_list *names =
		table_find(&linkage_of(module)->names_by_start, &start, sizeof(start));
	if (names)
		VECTOR_EACH (name, *names)
			if (!add_importers(routing, *name))
				return false;
	return true;
}

static struct routing start_routing(const struct routing *like)
{
	return (struct routing){ like->arena, like->module, like->files, like->may_leave_file,
				 .route = ARENA_NEW(like->arena, struct return_route) };
}

/* The runtimes' own hooks, such as __cxa_finalize, are pointed to in every file. */
static void add_pointed_imports(struct routing *routing, struct dwarf_module *module)
{
	VECTOR_EACH (each, *dwarf_relocations(module)) {
		if (!*each->symbol || starts_with(each->symbol, "__"))
			continue;
		struct code_uses uses = code_uses_of(module, each->slot);
		if (each->kind == RELOCATION_POINTER || uses.is_taken)
			add_definitions(routing, each->symbol);
	}
}

TRANSLATION_STATE_BY_KEY(const struct return_route *, known_pointed);

/* All that the pointers of the file and of its program lead to. */
static const struct return_route *route_behind_pointers(const struct routing *like)
{
	const struct return_route **known =
		known_pointed(like->module->translation,
			      arena_printf(like->arena, "%p %d", (const void *)like->files,
					   like->may_leave_file));
	if (*known)
		return *known;
	struct routing routing = start_routing(like);
	struct dwarf_module *const modules[] = { like->module, like->files->program };
	for (size_t index = 0; index < ARRAY_LENGTH(modules); index++) {
		VECTOR_EACH (entry, code_references_of(modules[index])->taken)
			add_function(&routing, modules[index], *entry);
		add_pointed_imports(&routing, modules[index]);
	}
	follow_tail_calls(&routing);
	return *known = routing.route;
}

static const struct return_route *route_through_pointers(const struct code_point *point,
							 const struct routing *forward,
							 const char **why)
{
	*why = "ends in a jump through a pointer, and not all of its callers are known";
	if (!forward->files->program)
		return NULL;
	bool is_shared = forward->module != forward->files->program && !forward->files->is_private;
	size_t most = is_shared ? MOST_POINTED_FUNCTIONS_OF_LIBRARY : MOST_POINTED_FUNCTIONS;
	if (!point->is_among_all && code_references_of(forward->module)->taken.count > most)
		return NULL;
	forward->route->behind_pointers = route_behind_pointers(forward);
	return forward->route;
}

const struct return_route *find_return_route(const struct code_point *point, const char **why)
{
	struct dwarf_module *module = point->place.module;
	const struct function_flow *flow = function_flow_at(module, point->place.address);
	if ((*why = flow->fault))
		return NULL;
	struct routing forward =
		start_routing(&(struct routing){ .arena = module->arena, .module = module });
	add_function(&forward, module, flow->entry);
	if (!flow->tail_calls.count)
		return forward.route;

	forward.files = neighbourhood_of(module->translation, point->probed);
	forward.may_leave_file = forward.files->is_private || !point->is_from_wildcard;
	follow_tail_calls(&forward);
	bool is_complete = !forward.obstacle && !forward.has_pointer;
	if (is_complete && !forward.has_linkage)
		return forward.route;

	/* Breakpoints on the calls cost nothing elsewhere, as those in free() or memcpy() would. */
	struct routing backward = start_routing(&forward);
	VECTOR_PUSH(module->arena, backward.route->functions, flow);
	bool has_callers = add_callers(&backward, module, flow->entry);
	if (has_callers && (!backward.is_exported || forward.files->is_complete))
		return backward.route;
	if (is_complete)
		return forward.route;
	if (has_callers && forward.files->program)
		return backward.route;
	*why = forward.obstacle;
	return forward.obstacle ? NULL : route_through_pointers(point, &forward, why);
}
