/* calls.c - script functions, with their overloads.
 * Most calls are inlined.  A function that is large or recursive has one instance in the program,
 * with an area of the frame to itself; a call stores where to resume, and jumps.  Before a call
 * that can lead back to the caller, the caller's area is copied aside. */
#include "translator/lower/calls.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/program.h"
#include "translator/lower/statement.h"
#include "translator/lower/strings.h"
#include "translator/lower/text.h"

enum {
	LARGEST_ALWAYS_INLINED = 80, /* in nodes */
	DEEPEST_INLINING = 24,
	SPARE_NESTING = 12,
	MOST_LOCALS_IN_REGISTERS = 32, /* more would end up in the frame anyway, after much work */
};

enum status {
	STATUS_RETURNED,
	STATUS_RAISED,
	STATUS_ABANDONED
};

struct instance {
	const struct function *function;
	struct ir_block *entry;
	uint32_t area, saved_areas;
	struct operand resumption;
	struct value *parameters, result; /* a number here is the address of a word */
};

bool is_inlined(const struct lowering *lowering, const struct function *function)
{
	const struct function_plan *plan = function->plan;
	return !plan->cycle && plan->height <= DEEPEST_INLINING &&
	       (lowering->inlines_all || plan->size <= LARGEST_ALWAYS_INLINED ||
		plan->call_count == 1);
}

void bind_local(struct lowering *lowering, const struct variable *local, struct value value)
{
	struct arena *arena = lowering->ir->arena;
	*table_insert_pointer(arena, &lowering->bindings, local) =
		arena_copy(arena, &value, sizeof(value));
}

static struct value declare_local(struct lowering *lowering, const struct variable *local,
				  bool in_frame)
{
	struct value value = { 0 };
	if (local->type != TYPE_STRING) {
		value.number = in_frame ? ir_allocate(lowering->ir, 8) : ir_register(lowering->ir);
		write_cell(lowering, value.number, ZERO);
	} else {
		value.text = new_text(lowering, local->plan->value.longest);
		if (local->plan->starts_unset)
			copy_text(lowering, value.text, literal_text(""));
	}
	bind_local(lowering, local, value);
	return value;
}

void declare_locals(struct lowering *lowering, struct variable_list locals)
{
	for (size_t index = 0; index < locals.count; index++)
		declare_local(lowering, locals.items[index], index >= MOST_LOCALS_IN_REGISTERS);
}

static void bind_parameters(struct lowering *lowering, const struct function *function,
			    const struct value *arguments)
{
	for (size_t index = 0; index < function->parameters.count; index++) {
		const struct variable *parameter = function->parameters.items[index];
		if (!parameter->plan->is_assigned) {
			struct value argument = arguments[index];
			argument.text =
				limit_text(lowering, argument.text, parameter->plan->value.longest);
			bind_local(lowering, parameter, argument);
			continue;
		}
		struct value own = declare_local(lowering, parameter, false);
		if (own.text.size)
			copy_text(lowering, own.text,
				  limit_text(lowering, arguments[index].text, own.text.longest));
		else
			ir_move(lowering->ir, own.number, arguments[index].number);
	}
}

void lower_return(struct lowering *lowering, const struct expression *value)
{
	struct activation *activation = lowering->activation;
	struct operand number = ZERO;
	if (activation->result.text.size && value)
		lower_text_into(lowering, activation->result.text, value);
	else if (activation->result.text.size)
		copy_text(lowering, activation->result.text, literal_text(""));
	else if (value)
		number = lower_number(lowering, value);
	if (!lowering->ir->block)
		return;
	if (activation->result.number.kind)
		ir_move(lowering->ir, activation->result.number, number);
	activation->returned = number;
	activation->return_count++;
	leave_enclosures(lowering, NULL);
	ir_jump(lowering->ir, activation->finish);
}

/* Lowers FUNCTION and the overloads that `next` leads to.  RESULT has the storage for a string. */
static struct value lower_overloads(struct lowering *lowering, const struct function *function,
				    const struct value *arguments, struct value result)
{
	struct ir *ir = lowering->ir;
	if (!result.text.size)
		result.number = ir_register(ir);
	struct activation *outer = lowering->activation;
	struct activation activation = { .finish = ir_new_block(ir), .result = result };
	lowering->activation = &activation;
	for (const struct function *overload = function; ir->block;
	     overload = overload->next_overload) {
		if (!overload) {
			raise_fault(lowering,
				    (struct fault){ function->location, "all functions exhausted",
						    NO_OPERAND });
			break;
		}
		activation.next = ir_new_block(ir);
		bind_parameters(lowering, overload, arguments);
		declare_locals(lowering, overload->locals);
		lower_statement(lowering, overload->body);
		lower_return(lowering, NULL);
		ir_start(ir, activation.next);
	}
	ir_start(ir, activation.finish);
	lowering->activation = outer;
	if (activation.return_count == 1 && activation.returned.kind == OPERAND_NUMBER)
		result.number = activation.returned;
	return result;
}

static unsigned argument_longest(const struct function *function, size_t index)
{
	unsigned longest = 0;
	for (; function; function = function->next_overload)
		longest = MAX(longest, function->parameters.items[index]->plan->value.longest);
	return longest;
}

static struct value reserve(struct ir *ir, uint32_t area, enum value_type type, unsigned longest)
{
	if (type == TYPE_STRING)
		return (struct value){ .text = text_at(ir_allocate_in(ir, area, longest + 1),
						       longest) };
	return (struct value){ .number = ir_allocate_in(ir, area, 8) };
}

static int64_t nesting_limit(const struct lowering *lowering)
{
	int64_t limit = lowering->generator->translation->settings->limits.nesting;
	if (limit)
		return limit;
	VECTOR_EACH (function, lowering->plan->functions)
		if ((*function)->plan->height > limit)
			limit = (*function)->plan->height;
	return limit + SPARE_NESTING;
}

static struct instance *instance_of(struct lowering *lowering, const struct function *function)
{
	struct ir *ir = lowering->ir;
	void **place = table_insert_pointer(ir->arena, &lowering->instances, function);
	if (*place)
		return *place;
	struct instance *instance = *place = ARENA_NEW(ir->arena, struct instance);
	VECTOR_PUSH(ir->arena, lowering->instance_list, instance);
	instance->function = function;
	instance->entry = ir_new_block(ir);
	instance->area = ir_new_area(ir);
	instance->resumption = ir_allocate_in(ir, instance->area, 8);
	instance->result = reserve(ir, AREA_FIXED, function->type, function->plan->result.longest);
	instance->parameters =
		arena_array(ir->arena, function->parameters.count, sizeof(struct value));
	for (size_t index = 0; index < function->parameters.count; index++)
		instance->parameters[index] =
			reserve(ir, instance->area, function->parameters.items[index]->type,
				argument_longest(function, index));
	if (function->plan->cycle) {
		instance->saved_areas = ir_new_area(ir);
		ir->areas.items[instance->saved_areas].copies = nesting_limit(lowering) + 1;
		ir->areas.items[instance->saved_areas].original = instance->area;
	}
	return instance;
}

/* The instance that is being lowered, if a call of CALLEE may enter it again. */
static const struct instance *reentered_caller(const struct lowering *lowering,
					       const struct function *callee)
{
	if (!callee->plan->cycle)
		return NULL;
	const struct instance *caller = lowering->instance;
	return caller && callee->plan->cycle && caller->function->plan->cycle == callee->plan->cycle
		       ? caller
		       : NULL;
}

uint64_t recursion_depths(const struct lowering *lowering)
{
	const struct instance *instance = lowering->instance;
	return instance && instance->function->plan->cycle
		       ? lowering->ir->areas.items[instance->saved_areas].copies
		       : 1;
}

static void copy_area(struct lowering *lowering, const struct instance *caller, bool saves)
{
	struct ir *ir = lowering->ir;
	struct operand size = indexed_operand(OPERAND_AREA_SIZE, caller->area);
	struct operand area = indexed_operand(OPERAND_FRAME, caller->area);
	struct operand saved = ir_index(ir, indexed_operand(OPERAND_FRAME, caller->saved_areas),
					read_cell(lowering, lowering->depth),
					ir->areas.items[caller->saved_areas].copies - 1, size);
	IR_HELPER(ir, BPF_FUNC_probe_read_kernel, saves ? saved : area, size, saves ? area : saved);
}

static void change_depth(struct lowering *lowering, int64_t change)
{
	write_cell(lowering, lowering->depth,
		   ir_with(lowering->ir, BPF_ADD, read_cell(lowering, lowering->depth), change));
}

static void transfer(struct lowering *lowering, const struct expression *call,
		     const struct instance *callee, struct value *arguments)
{
	struct ir *ir = lowering->ir;
	const struct instance *caller = reentered_caller(lowering, call->function);
	for (size_t index = 0; caller == callee && index < call->operands.count; index++)
		arguments[index] = detach_value(lowering, arguments[index]);
	if (caller)
		copy_area(lowering, caller, true);
	if (call->function->plan->cycle)
		change_depth(lowering, 1);
	for (size_t index = 0; index < call->operands.count; index++) {
		struct value parameter = callee->parameters[index];
		if (parameter.text.size)
			copy_text(lowering, parameter.text,
				  limit_text(lowering, arguments[index].text,
					     parameter.text.longest));
		else
			ir_store(ir, 8, parameter.number, arguments[index].number);
	}

	struct ir_block *resumed = ir_new_block(ir);
	ir_store(ir, 8, callee->resumption, number_operand(ir_state_of(ir, resumed)));
	ir_end(ir, IR_ENTER, NO_OPERAND, callee->entry, resumed);
	ir_start(ir, resumed);
	if (call->function->plan->cycle)
		change_depth(lowering, -1);
	if (caller)
		copy_area(lowering, caller, false);
}

static struct value call_instance(struct lowering *lowering, const struct expression *call,
				  struct value *arguments, struct value result)
{
	struct ir *ir = lowering->ir;
	const struct function_plan *plan = call->function->plan;
	const struct instance *callee = instance_of(lowering, call->function);
	if (plan->cycle) {
		count_actions(lowering, call->location, 1);
		raise_if(lowering, BPF_JSGE, read_cell(lowering, lowering->depth),
			 number_operand(ir->areas.items[callee->saved_areas].copies - 1),
			 (struct fault){ call->location, "MAXNESTING exceeded", NO_OPERAND });
	}
	transfer(lowering, call, callee, arguments);
	if (plan->effects[lowering->in_kernel ? SIDE_KERNEL : SIDE_INTERPRETER] & EFFECT_RAISES) {
		struct operand status = read_cell(lowering, lowering->status);
		ir_jump_if(ir, BPF_JEQ, status, number_operand(STATUS_RAISED),
			   lowering->catcher.block);
		ir_jump_if(ir, BPF_JEQ, status, number_operand(STATUS_ABANDONED),
			   lowering->abandon);
	}
	if (result.text.size)
		copy_text(lowering, result.text, callee->result.text);
	else
		result.number = ir_load(ir, 8, callee->result.number);
	return result;
}

struct value lower_call(struct lowering *lowering, const struct expression *call,
			const struct text *into)
{
	const struct function *function = call->function;
	struct value result = { 0 };
	if (function->type == TYPE_STRING)
		result.text = into ? *into : new_text(lowering, function->plan->result.longest);
	uint64_t top = *ir_area_top(lowering->ir);
	struct value *arguments = lower_operands(lowering, call);
	if (!lowering->ir->block)
		return result;

	const struct location *blame = lowering->blame;
	if (is_users(call->location))
		lowering->blame = call->location;
	if (is_inlined(lowering, function))
		result = lower_overloads(lowering, function, arguments, result);
	else
		result = call_instance(lowering, call, arguments, result);
	lowering->blame = blame;
	*ir_area_top(lowering->ir) = top;
	return result;
}

static void finish_with(struct lowering *lowering, enum status status, struct ir_block *leave)
{
	write_cell(lowering, lowering->status, number_operand(status));
	ir_jump(lowering->ir, leave);
}

static void lower_instance(struct lowering *lowering, const struct instance *instance)
{
	struct ir *ir = lowering->ir;
	const struct function *function = instance->function;
	struct ir_block *leave = ir_new_block(ir);
	lowering->abandon = ir_new_cold_block(ir);
	lowering->catcher =
		(struct catcher){ ir_new_cold_block(ir), true, lowering->catches_text, false };
	lowering->instance = instance;
	ir->area = instance->area;
	ir->location = function->location;
	ir_start(ir, instance->entry);

	struct value *arguments =
		arena_array(ir->arena, function->parameters.count, sizeof(*arguments));
	for (size_t index = 0; index < function->parameters.count; index++) {
		arguments[index] = instance->parameters[index];
		if (!arguments[index].text.size)
			arguments[index].number = ir_load(ir, 8, arguments[index].number);
	}
	/* A recursive call would overwrite the instance's result while it is being built. */
	struct value result = { .text = instance->result.text };
	bool is_indirect = result.text.size && function->plan->cycle;
	if (is_indirect)
		result.text = new_text(lowering, result.text.longest);
	result = lower_overloads(lowering, function, arguments, result);
	if (is_indirect)
		copy_text(lowering, instance->result.text, result.text);
	else if (!result.text.size)
		ir_store(ir, 8, instance->result.number, result.number);

	finish_with(lowering, STATUS_RETURNED, leave);
	ir_start(ir, lowering->catcher.block);
	finish_with(lowering, STATUS_RAISED, leave);
	ir_start(ir, lowering->abandon);
	finish_with(lowering, STATUS_ABANDONED, leave);
	ir_start(ir, leave);
	ir_end(ir, IR_RESUME, ir_load(ir, 8, instance->resumption), NULL, NULL);
}

void lower_instances(struct lowering *lowering)
{
	lowering->handler = NULL;
	lowering->blame = NULL;
	lowering->first_row = 0;
	lowering->row_count = lowering->sites.count;
	for (size_t index = 0; index < lowering->instance_list.count; index++)
		lower_instance(lowering, lowering->instance_list.items[index]);
	lowering->ir->area = AREA_HANDLER;
}
