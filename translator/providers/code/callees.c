/* .callee: which functions a function calls, and telling at run time that it was the caller. */
#include "translator/architectures/architecture.h"
#include "translator/providers/code/code_points.h"

enum {
	MOST_CALL_PATHS = 20000
};

struct walk {
	struct dwarf_module *module;
	const char *pattern;
	struct callee_list *callees;
	unsigned paths;
};

static void walk_caller(struct walk *walk, const struct function_match *caller,
			const struct call_path *path, unsigned depth);

static void visit_callee(struct walk *walk, struct function_match callee,
			 const struct call_path *path, unsigned depth)
{
	struct arena *arena = walk->module->arena;
	if (++walk->paths > MOST_CALL_PATHS)
		return;
	struct named names = callee.symbol ? (struct named){ .linkage = callee.symbol->name }
					   : dwarf_function_names(callee.function);
	callee.name = name_matches(arena, &names, walk->pattern);
	if (callee.name)
		VECTOR_PUSH(arena, *walk->callees, (struct callee){ callee, path });
	if (depth > 1)
		walk_caller(walk, &callee, path, depth - 1);
}

static void visit_call(struct walk *walk, struct transfer call, const struct call_path *path,
		       unsigned depth)
{
	struct function_match callee = dwarf_describe_address(walk->module, call.to, false);
	if (!callee.name ||
	    (callee.entry != call.to && !(callee.symbol && callee.symbol->address == call.to)) ||
	    (path && !dwarf_frame_rule(walk->module, call.from - 1).is_known))
		return;
	/* What the kernel calls outside of its source is tracing hooks and thunks. */
	if (walk->module->is_kernel &&
	    (!callee.function || !die_flag(&callee.function->die, DW_AT_prototyped)))
		return;
	struct call_path *longer = ARENA_NEW(walk->module->arena, struct call_path);
	*longer = (struct call_path){ call.from, path };
	visit_callee(walk, callee, longer, depth);
}

/* The calls that DWARF lists include those through the linkage table, and those of a kernel module,
 * whose code is not at hand. */
static void add_listed_calls(struct dwarf_module *module, Dwarf_Die *scope, unsigned nesting,
			     struct transfer_list *calls)
{
	EACH_CHILD (child, scope) {
		int tag = dwarf_tag(&child);
		if (tag == DW_TAG_lexical_block && nesting < DEEPEST_NESTING)
			add_listed_calls(module, &child, nesting + 1, calls);
		if ((tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site) ||
		    die_flag(&child, DW_AT_call_tail_call) || die_flag(&child, DW_AT_GNU_tail_call))
			continue;
		bool is_standard = tag == DW_TAG_call_site;
		Dwarf_Attribute attribute;
		Dwarf_Addr from, to;
		Dwarf_Die origin = die_reference(&child, is_standard ? DW_AT_call_origin
								     : DW_AT_abstract_origin);
		if (origin.addr && dwarf_entrypc(&origin, &to) == 0 &&
		    dwarf_formaddr(dwarf_attr(&child,
					      is_standard ? DW_AT_call_return_pc : DW_AT_low_pc,
					      &attribute),
				   &from) == 0)
			VECTOR_PUSH(module->arena, *calls, (struct transfer){ from, to });
	}
}

static struct transfer_list calls_of(struct dwarf_module *module,
				     const struct function_match *caller)
{
	struct transfer_list calls = { 0 };
	struct range_list ranges = { 0 };
	if (caller->function) {
		add_listed_calls(module, &caller->function->die, 0, &calls);
		ranges_add(module->arena, &ranges, &caller->function->die, NULL);
	} else {
		VECTOR_PUSH(module->arena, ranges,
			    (struct address_range){ caller->entry,
						    caller->entry + caller->symbol->size, NULL });
	}
	VECTOR_EACH (range, ranges) {
		struct transfer_list found =
			code_direct_calls(module->arena, elf_file_code(module->file, range->start,
								       range->end - range->start));
		VECTOR_EACH (call, found)
			if (!caller->function ||
			    !dwarf_inlined_at(caller->function, call->from - 1))
				VECTOR_PUSH(module->arena, calls, *call);
	}
	return calls;
}

static void walk_caller(struct walk *walk, const struct function_match *caller,
			const struct call_path *path, unsigned depth)
{
	struct table seen = { 0 };
	struct transfer_list calls = calls_of(walk->module, caller);
	VECTOR_EACH (call, calls) {
		void **entry =
			table_insert(walk->module->arena, &seen, &call->from, sizeof(call->from));
		if (!*entry)
			visit_call(walk, *call, path, depth);
		*entry = walk;
	}
	if (caller->function)
		VECTOR_EACH (copy, caller->function->inlined)
			if (!(*copy)->is_remainder)
				visit_callee(walk, dwarf_describe_function(*copy), path, depth);
}

bool callees_find(struct dwarf_module *module, const struct function_match *caller,
		  const char *pattern, unsigned depth, struct callee_list *callees)
{
	struct walk walk = { module, pattern, callees, 0 };
	walk_caller(&walk, caller, NULL, depth);
	return walk.paths <= MOST_CALL_PATHS;
}

/* The registers that unwinding needs, as expressions. */
struct frame {
	struct expression *stack, *base, *return_address;
};

static struct expression *peek(struct reading *reading, const struct expression *base,
			       int64_t offset)
{
	struct builder builder = reading->builder;
	return build_intrinsic(
		builder, reading->place.module->is_kernel ? "peek_kernel" : "peek_user",
		reading_offset(reading, copy_expression(builder.arena, base), offset),
		build_number(builder, reading->place.module->word_size), build_number(builder, 0),
		NULL);
}

static struct expression *without_signature(const struct reading *reading,
					    struct expression *address)
{
	struct builder builder = reading->builder;
	if (!architecture.signature_bits)
		return address;
	return build_with_number(builder,
				 reading->place.module->is_kernel ? OPERATOR_SHIFT_RIGHT
								  : OPERATOR_SHIFT_RIGHT_LOGICAL,
				 build_with_number(builder, OPERATOR_SHIFT_LEFT, address,
						   architecture.signature_bits),
				 architecture.signature_bits);
}

/* Steps from the function that is at ADDRESS to its caller. */
static struct frame unwind(struct reading *reading, struct frame frame, uint64_t address,
			   bool is_entry)
{
	const struct architecture *machine = reading->place.module->architecture;
	struct frame_rule rule = dwarf_frame_rule(reading->place.module, address);
	if (is_entry || !rule.is_known)
		rule = (struct frame_rule){ .base_offset = machine->return_address_size };
	bool from_base = rule.is_known &&
			 machine->dwarf_registers[rule.base_register] == architecture.frame_pointer;
	struct expression *start = from_base ? frame.base : frame.stack;
	frame.stack = reading_offset(reading, copy_expression(reading->builder.arena, start),
				     rule.base_offset);
	if (rule.saves_frame_pointer)
		frame.base = peek(reading, frame.stack, rule.frame_pointer_offset);
	if (rule.saves_return_address || machine->return_address_size)
		frame.return_address =
			peek(reading, frame.stack,
			     rule.saves_return_address ? rule.return_address_offset
						       : -(int64_t)machine->return_address_size);
	else
		frame.return_address = reading_register(reading, machine->link_register);
	frame.return_address = without_signature(reading, frame.return_address);
	return frame;
}

static struct expression *follows_path(struct reading *reading, const struct code_point *point,
				       const struct call_path *path)
{
	struct builder builder = reading->builder;
	struct frame frame = { reading_register(reading, architecture.stack_pointer),
			       reading_register(reading, architecture.frame_pointer),
			       reading_register(reading, architecture.program_counter) };
	if (!point->is_return)
		frame = unwind(reading, frame, point->place.address, point->place.is_entry);
	struct expression *all = NULL;
	for (; path; path = path->outer) {
		struct expression *wanted = reading_address(reading, path->return_address);
		if (!wanted)
			return build_number(builder, 0);
		struct expression *test =
			build_binary(builder, OPERATOR_EQUAL, frame.return_address, wanted);
		all = all ? build_binary(builder, OPERATOR_AND, all, test) : test;
		if (path->outer)
			frame = unwind(reading, frame, path->return_address - 1, false);
	}
	return all;
}

/* A balanced tree, since there may be thousands of paths. */
static struct expression *follows_any(struct reading *reading, const struct code_point *point,
				      size_t first, size_t count)
{
	if (count == 1)
		return follows_path(reading, point, point->paths.items[first]);
	return build_binary(reading->builder, OPERATOR_OR,
			    follows_any(reading, point, first, count / 2),
			    follows_any(reading, point, first + count / 2, count - count / 2));
}

struct expression *callee_guard(struct site_query query)
{
	const struct code_point *point = query.site->details;
	struct reading reading = code_site_reading(query);
	return point->paths.count ? follows_any(&reading, point, 0, point->paths.count) : NULL;
}
