/* .return on the functions of programs.  The return address is never touched, so exceptions,
 * coroutines and moving stacks go on as without us.
 *
 * A hidden handler on the function's entry notes the call under its frame, and others follow the
 * frame through tail calls.  The handlers of all functions are on one event, which has a breakpoint
 * wherever any of them may return: there the frame's note selects the function.
 * common/routines/notes/open_calls.c keeps the notes. */
#include "translator/architectures/architecture.h"
#include "translator/providers/code/hidden_handlers.h"
#include "translator/providers/process/return_route.h"

enum {
	DEPTH_SHIFT = 48 /* above the address of a frame */
};

/* The return probes of one set of processes. */
struct return_event {
	int pid;
	int64_t slot;
	struct returns returns;
	const struct handler *model;

	struct table roles; /* see claim() */
	VECTOR(struct followed) followed;
};

struct followed {
	const struct function_flow *flow;
	const struct handler *model; /* the first that needs it */
};

struct return_state {
	VECTOR(struct return_event *) events;
	struct table numbers; /* of the probed functions */
	bool has_tail_calls;
};

TRANSLATION_STATE(struct return_state, state_of);

static struct return_event *event_for(struct translation *translation, int pid)
{
	struct return_state *state = state_of(translation);
	VECTOR_EACH (event, state->events)
		if ((*event)->pid == pid)
			return *event;
	struct return_event *event = ARENA_NEW(translation->arena, struct return_event);
	*event = (struct return_event){ .pid = pid, .slot = new_note_slot(translation) };
	VECTOR_PUSH(translation->arena, state->events, event);
	return event;
}

static bool has_return_address(const struct code_point *point)
{
	struct dwarf_module *module = point->place.module;
	const struct code_part *part = code_part_at(module, point->place.address);
	if (!part || point->place.address == module->file->header.e_entry)
		return false;
	struct frame_rule rule = dwarf_frame_rule(module, point->place.address);
	return part->is_linkage || (rule.has_return_address && !rule.has_frame);
}

bool route_returns(struct resolution *resolution, struct code_point *point)
{
	struct translation *translation = resolution->translation;
	const char *why = "is not entered by a call";
	if (has_return_address(point) && (point->route = find_return_route(point, &why))) {
		state_of(translation)->has_tail_calls |=
			point->route->functions.items[0]->tail_calls.count;
		return true;
	}
	resolution_explain(resolution, "the returns of '%s' cannot be probed safely: it %s",
			   point->name, why);
	if (!has_return_address(point))
		return false;
	resolution->hint = "probe the function that it jumps to, or the line after the call";
	if (point->is_optional && !translation->settings->listing)
		diagnose_warning(
			translation->diagnostics, resolution->point->location,
			"some functions that this matches are left out, since their returns "
			"cannot be probed safely%s",
			translation->settings->verbosity > 1
				? arena_printf(translation->arena, ": '%s' %s", point->name, why)
				: " (-vv names them)");
	return false;
}

void set_return_event(struct site *site, const struct code_point *point)
{
	struct translation *translation = point->place.module->translation;
	struct table *numbers = &state_of(translation)->numbers;
	const struct function_flow *flow = point->route->functions.items[0];
	int next = (int)numbers->count;
	void **number = table_insert_pointer(translation->arena, numbers, flow);
	if (!*number)
		*number = arena_copy(translation->arena, &next, sizeof(next));
	site->selector = *(int *)*number;
	site->returns = &event_for(translation, site->event.pid)->returns;
	site->event.path = "";
	site->event.offset = 0;
}

static struct expression *register_value(struct builder builder, unsigned number)
{
	return build_numbered(builder, "register", number);
}

/* FRAME is the stack pointer before the call. */
static struct note calls_in(struct site_query query, struct expression *frame)
{
	return (struct note){ true, lasting_frame(query, frame),
			      event_for(query.translation, query.site->event.pid)->slot };
}

struct expression *select_returning_call(struct site_query query)
{
	struct builder builder = query.builder;
	return build_note_call(builder, "returning_call",
			       calls_in(query, register_value(builder, architecture.stack_pointer)),
			       register_value(builder, architecture.program_counter),
			       build_intrinsic(builder, "earlier_returns", NULL));
}

/* The first word of a frame's note is the number of its calls. */
struct expression *user_call_identity(struct site_query query)
{
	struct builder builder = query.builder;
	struct note calls = calls_in(query, code_site_call_identity(query));
	if (!state_of(query.translation)->has_tail_calls)
		return calls.call;
	struct expression *depth =
		build_binary(builder, OPERATOR_SUBTRACT,
			     build_note_call(builder, "read_note", calls, NULL, NULL),
			     build_intrinsic(builder, "earlier_returns", NULL));
	return build_binary(builder, OPERATOR_ADD, calls.call,
			    build_with_number(builder, OPERATOR_SHIFT_LEFT, depth, DEPTH_SHIFT));
}

struct hidden_list {
	VECTOR_FIELDS(struct handler *);
};

struct hiding {
	struct translation *translation;
	struct return_event *event;
	struct hidden_list first, last; /* go before and after all other handlers */
};

enum role {
	IS_PROBED,
	IS_FOLLOWED,
	IS_ROUTED,
	HANDS_ON,
	ABANDONS,
	RETURNS_BEFORE,
	RETURNS_AFTER,
};

static void **role_of(struct hiding *hiding, enum role role, const void *owner, uint64_t address)
{
	const uint64_t key[] = { role, (uintptr_t)owner, address };
	return table_insert(hiding->translation->arena, &hiding->event->roles, key, sizeof(key));
}

/* Returns true the first time. */
static bool claim(struct hiding *hiding, enum role role, const void *owner, uint64_t address)
{
	void **claimed = role_of(hiding, role, owner, address);
	bool is_first = !*claimed;
	*claimed = hiding;
	return is_first;
}

/* The query is about a new handler at PLACE, which is then the last of LIST. */
static struct site_query add_handler(struct hiding *hiding, struct hidden_list *list,
				     const struct handler *model, struct code_place place)
{
	struct builder builder = { hiding->translation->arena, model->location };
	struct code_point point = *(const struct code_point *)model->site->details;
	struct probed_file probed = *point.probed;
	probed.file = place.module->file;
	point.probed = arena_copy(builder.arena, &probed, sizeof(probed));
	point.place = place;
	point.is_return = false;
	point.counts_calls = place.is_entry;
	struct handler *handler = hidden_handler_at(builder, model->site, point);
	VECTOR_PUSH(builder.arena, *list, handler);
	return (struct site_query){ hiding->translation, handler->site, builder };
}

static void append(struct hidden_list *list, struct builder builder, struct statement *statement)
{
	VECTOR_PUSH(builder.arena, VECTOR_LAST(*list)->body->statements, statement);
}

static struct expression *peek_word(struct site_query query, struct expression *address)
{
	const struct code_point *point = query.site->details;
	return build_intrinsic(query.builder, "peek_user", address,
			       build_number(query.builder, elf_file_word_size(point->probed->file)),
			       build_number(query.builder, 0), NULL);
}

/* Calls ROUTINE where the stack is as at a function's first instruction. */
static struct statement *on_bare_frame(struct site_query query, const char *routine,
				       struct expression *argument)
{
	struct builder builder = query.builder;
	const struct code_point *point = query.site->details;
	struct expression *frame = register_value(builder, architecture.stack_pointer);
	struct expression *return_address;
	if (architecture.return_address_size) {
		return_address = peek_word(query, copy_expression(builder.arena, frame));
		frame = build_with_number(builder, OPERATOR_ADD, frame,
					  elf_file_word_size(point->probed->file));
	} else {
		return_address = register_value(builder, architecture.link_register);
	}
	return build_statement(builder, STATEMENT_EXPRESSION,
			       build_note_call(builder, routine, calls_in(query, frame),
					       return_address, argument));
}

static void add_entry(struct hiding *hiding, const struct handler *model,
		      const struct function_flow *flow, int function)
{
	struct site_query query =
		add_handler(hiding, &hiding->first, model,
			    (struct code_place){ flow->module, NULL, flow->entry, true });
	append(&hiding->first, query.builder,
	       on_bare_frame(query, "enter_call", build_number(query.builder, function)));
}

static struct expression *operand_value(struct site_query query, struct jump_operand operand)
{
	struct builder builder = query.builder;
	struct expression *sum = build_number(builder, operand.displacement);
	if (operand.base != NO_REGISTER)
		sum = build_binary(builder, OPERATOR_ADD, register_value(builder, operand.base),
				   sum);
	if (operand.index != NO_REGISTER)
		sum = build_binary(builder, OPERATOR_ADD, sum,
				   build_with_number(builder, OPERATOR_MULTIPLY,
						     register_value(builder, operand.index),
						     operand.scale));
	return operand.is_in_memory ? peek_word(query, sum) : sum;
}

/* Until its first use, a slot leads to the loader, which then jumps on. */
static struct expression *slot_value(struct site_query query, struct reading *reading,
				     uint64_t slot)
{
	struct builder builder = query.builder;
	const struct elf_file *file = reading->place.module->file;
	struct expression *value = peek_word(query, reading_address(reading, slot));
	const uint8_t *bytes = elf_file_bytes(file, slot, elf_file_word_size(file));
	uint64_t initial = 0;
	if (bytes)
		memcpy(&initial, bytes, elf_file_word_size(file));
	return build_expression(builder, EXPRESSION_CONDITIONAL, TYPE_LONG,
				build_binary(builder, OPERATOR_EQUAL,
					     copy_expression(builder.arena, value),
					     reading_address(reading, initial)),
				build_number(builder, FOLLOWED_JUMP), value, NULL);
}

/* A computed goto stays inside the function. */
static struct expression *leaves_part(struct reading *reading, const struct expression *target)
{
	struct builder builder = reading->builder;
	struct code code = code_part_at(reading->place.module, reading->place.address)->code;
	return build_binary(builder, OPERATOR_OR,
			    build_binary(builder, OPERATOR_LESS_EQUAL,
					 copy_expression(builder.arena, target),
					 reading_address(reading, code.address)),
			    build_binary(builder, OPERATOR_GREATER_EQUAL,
					 copy_expression(builder.arena, target),
					 reading_address(reading, code.address + code.size)));
}

static void add_tail_call(struct hiding *hiding, struct followed function,
			  const struct tail_call *call)
{
	struct dwarf_module *module = function.flow->module;
	struct site_query query =
		add_handler(hiding, &hiding->last, function.model,
			    (struct code_place){ module, NULL, call->address, false });
	struct reading reading = code_site_reading(query);
	struct expression *target, *happens = jump_is_taken(reading, call->condition);
	if (call->slot) {
		target = slot_value(query, &reading, call->slot);
	} else if (!call->target) {
		target = operand_value(query, call->operand);
		happens = both_conditions(query.builder, happens, leaves_part(&reading, target));
	} else if (*role_of(hiding, IS_FOLLOWED, module, call->target)) {
		target = build_number(query.builder, FOLLOWED_JUMP);
	} else {
		target = reading_address(&reading, call->target);
	}
	append(&hiding->last, query.builder,
	       build_if(query.builder, happens, on_bare_frame(query, "hand_frame_on", target),
			NULL));
}

/* Where a call is about to be made or bypassed, no earlier one is unfinished. */
static void add_abandonment(struct hiding *hiding, const struct handler *model,
			    struct dwarf_module *module, uint64_t address)
{
	if (!claim(hiding, ABANDONS, module, address))
		return;
	struct site_query query = add_handler(hiding, &hiding->last, model,
					      (struct code_place){ module, NULL, address, false });
	struct note calls =
		calls_in(query, register_value(query.builder, architecture.stack_pointer));
	append(&hiding->last, query.builder,
	       build_statement(query.builder, STATEMENT_EXPRESSION,
			       build_note_call(query.builder, "take_note", calls, NULL, NULL)));
}

/* At one address, an earlier return comes before the other handlers, and a later one after them. */
static void add_place(struct hiding *hiding, const struct handler *model,
		      struct dwarf_module *module, uint64_t address, enum role role)
{
	if (!claim(hiding, role, module, address))
		return;
	int64_t size = elf_file_word_size(module->file);
	struct module_attachment place = model->site->event;
	place.is_return = false;
	place.point = model->site->point;
	place.path = module->file->path;
	place.order = role == RETURNS_BEFORE ? -1 : 1;
	place.cookie = place.order * size;
	elf_file_offset_of(module->file,
			   breakpoint_address((struct code_place){ module, NULL, address, false }),
			   &place.offset);
	user_file_assume(hiding->translation, module->file);
	VECTOR_PUSH(hiding->translation->arena, hiding->event->returns.places, place);
}

static void add_route(struct hiding *hiding, const struct handler *model,
		      const struct return_route *route)
{
	if (!route || !claim(hiding, IS_ROUTED, route, 0))
		return;
	VECTOR_EACH (flow, route->functions)
		if (claim(hiding, IS_FOLLOWED, (*flow)->module, (*flow)->entry))
			VECTOR_PUSH(hiding->translation->arena, hiding->event->followed,
				    (struct followed){ *flow, model });
	VECTOR_EACH (call, route->calls) {
		add_place(hiding, model, call->module, call->return_address, RETURNS_BEFORE);
		add_abandonment(hiding, model, call->module, call->address);
		VECTOR_EACH (jump, call->bypasses)
			add_abandonment(hiding, model, call->module, *jump);
	}
	add_route(hiding, model, route->behind_pointers);
}

static void add_followed(struct hiding *hiding, struct followed function)
{
	const struct function_flow *flow = function.flow;
	if (claim(hiding, IS_PROBED, flow, 0))
		add_entry(hiding, function.model, flow, NO_FUNCTION);
	VECTOR_EACH (address, flow->returns)
		add_place(hiding, function.model, flow->module, *address, RETURNS_AFTER);
	VECTOR_EACH (call, flow->tail_calls)
		if (claim(hiding, HANDS_ON, flow->module,
			  call->address * 2 + call->condition.is_negated))
			add_tail_call(hiding, function, call);
	hiding->event->returns.repeats |= flow->tail_calls.count;
}

static void add_ending(struct hiding *hiding)
{
	const struct handler *model = hiding->event->model;
	struct builder builder = { hiding->translation->arena, model->location };
	struct handler *handler = hidden_handler_at(
		builder, model->site, *(const struct code_point *)model->site->details);
	handler->site->selector = EVERY_SELECTOR;
	struct note calls =
		calls_in((struct site_query){ hiding->translation, handler->site, builder },
			 register_value(builder, architecture.stack_pointer));
	VECTOR_PUSH(builder.arena, hiding->last, handler);
	append(&hiding->last, builder,
	       build_statement(builder, STATEMENT_EXPRESSION,
			       build_note_call(builder, "end_call", calls,
					       build_intrinsic(builder, "earlier_returns", NULL),
					       NULL)));
}

void follow_returns(struct translation *translation)
{
	struct hiding hiding = { .translation = translation };
	VECTOR_EACH (handler, translation->handlers) {
		const struct site *site = (*handler)->site;
		if (!site->returns)
			continue;
		const struct return_route *route =
			((const struct code_point *)site->details)->route;
		hiding.event = event_for(translation, site->event.pid);
		hiding.event->model = *handler;
		if (claim(&hiding, IS_PROBED, route->functions.items[0], 0))
			add_entry(&hiding, *handler, route->functions.items[0], site->selector);
		add_route(&hiding, *handler, route);
	}
	VECTOR_EACH (event, state_of(translation)->events) {
		hiding.event = *event;
		VECTOR_EACH (function, (*event)->followed)
			add_followed(&hiding, *function);
		if ((*event)->model)
			add_ending(&hiding);
	}
	VECTOR_EACH (handler, translation->handlers)
		VECTOR_PUSH(translation->arena, hiding.first, *handler);
	VECTOR_EACH (handler, hiding.last)
		VECTOR_PUSH(translation->arena, hiding.first, *handler);
	translation->handlers.count = 0;
	VECTOR_EACH (handler, hiding.first)
		VECTOR_PUSH(translation->arena, translation->handlers, *handler);
}
