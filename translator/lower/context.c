/* context.c - the event and the task: registers, arguments, and who is the target.
 * The rest of a split handler finds them in the struct event that fill_event() wrote. */
#include "translator/lower/context.h"
#include "translator/architectures/architecture.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/memory.h"
#include "translator/lower/program.h"
#include "translator/lower/strings.h"

#include <assert.h>

/* Words of event.context that no probe's own context reaches. */
enum {
	EVENT_ADDRESS_WORD = EVENT_CONTEXT_WORDS - 2,
	EVENT_COMPAT_WORD = EVENT_CONTEXT_WORDS - 1,
};

static struct operand typed_task(struct lowering *lowering)
{
	return PURE_HELPER(lowering, BPF_FUNC_get_current_task_btf, NO_OPERAND);
}

static struct operand task_registers(struct lowering *lowering)
{
	return PURE_HELPER(lowering, BPF_FUNC_task_pt_regs, typed_task(lowering));
}

/* A pointer that a helper has copied is a number like any other to the verifier. */
static struct operand as_number(struct lowering *lowering, struct operand pointer)
{
	ir_store(lowering->ir, 8, stack_operand(STACK_LINK), pointer);
	return peek(lowering, false, stack_operand(STACK_LINK), 8, NULL);
}

/* Only the call's number is in the same place for a raw tracepoint and in its record. */
static struct operand syscall_word(struct lowering *lowering, unsigned word)
{
	if (word == 0)
		return as_number(lowering, task_registers(lowering));
	return ir_load(lowering->ir, 8,
		       lowering->site->context->result == RESULT_NONE
			       ? displaced(lowering->context, 8)
			       : displaced(task_registers(lowering), 8 * architecture.result));
}

/* POSITION counts from 0, at the first instruction of a function of the kernel. */
static struct operand passed_argument(struct lowering *lowering, unsigned position)
{
	struct ir *ir = lowering->ir;
	unsigned count = architecture.call_argument_count;
	if (position < count)
		return ir_load(
			ir, 8,
			displaced(lowering->context, 8 * architecture.call_arguments[position]));
	struct operand stack =
		ir_load(ir, 8, displaced(lowering->context, 8 * architecture.stack_pointer));
	return peek(lowering, false,
		    ir_with(ir, BPF_ADD, stack,
			    architecture.return_address_size + 8 * (position - count)),
		    8, NULL);
}

static struct operand context_word(struct lowering *lowering, unsigned word)
{
	const struct probe_context *context = lowering->site->context;
	struct operand address = displaced(lowering->context, 8 * word);
	if (!lowering->in_kernel)
		return ir_load(lowering->ir, 8, address);
	if (context->registers == REGISTERS_BEHIND_FIRST_WORD)
		return syscall_word(lowering, word);
	if (context->words_are_arguments)
		return passed_argument(lowering, word + 1);
	/* In a trampoline a plain load would give a typed pointer, on which little is allowed. */
	if (context->has_typed_words)
		return peek(lowering, false, address, 8, NULL);
	return ir_load(lowering->ir, 8, address);
}

static struct operand in_compat_syscall(struct lowering *lowering)
{
	struct ir *ir = lowering->ir;
	if (!lowering->in_kernel)
		return context_word(lowering, EVENT_COMPAT_WORD);
	struct operand status =
		ir_load(ir, 4, displaced(typed_task(lowering), architecture.compat_status_offset));
	return ir_with(ir, BPF_AND,
		       ir_with(ir, BPF_RSH, status, __builtin_ctz(architecture.compat_status_bit)),
		       1);
}

/* Helpers cannot read a sample's context, so there the register is chosen by jumping. */
static struct operand choose_register(struct lowering *lowering, struct operand number)
{
	struct ir *ir = lowering->ir;
	struct ir_case *cases = arena_array(ir->arena, architecture.register_count, sizeof(*cases));
	for (unsigned index = 0; index < architecture.register_count; index++)
		cases[index] = (struct ir_case){ index, ir_new_block(ir) };
	struct operand value = ir_register(ir);
	struct ir_block *after = ir_new_block(ir);
	ir_switch(ir, number, cases, architecture.register_count, NULL);
	for (unsigned index = 0; index < architecture.register_count; index++) {
		ir_start(ir, cases[index].target);
		ir_move(ir, value, context_word(lowering, index));
		ir_jump(ir, after);
	}
	ir_start(ir, after);
	return value;
}

static struct operand register_address(struct ir *ir, struct operand registers,
				       struct operand number)
{
	return ir_index(ir, registers, number, architecture.register_count - 1, number_operand(8));
}

static struct operand task_register(struct lowering *lowering, struct operand number)
{
	struct operand address = register_address(lowering->ir, task_registers(lowering), number);
	if (number.kind != OPERAND_NUMBER || !lowering->in_kernel)
		return peek(lowering, false, address, 8, NULL);
	if (number.number != architecture.syscall_number || !architecture.has_narrow_syscall_number)
		return ir_load(lowering->ir, 8, address);
	return ir_with(lowering->ir, BPF_ARSH,
		       ir_with(lowering->ir, BPF_LSH, ir_load(lowering->ir, 4, address), 32), 32);
}

static struct operand saved_register(struct lowering *lowering, struct operand number)
{
	struct ir *ir = lowering->ir;
	if (!lowering->in_kernel)
		return ir_load(ir, 8,
			       register_address(ir,
						displaced(lowering->context,
							  offsetof(struct event, registers)),
						number));
	/* Those that a system call's tracepoint points to are the task's, which need no probing. */
	if (lowering->site->context->registers != REGISTERS_IN_CONTEXT)
		return task_register(lowering, number);
	if (lowering->site->context->program_type == BPF_PROG_TYPE_PERF_EVENT &&
	    number.kind != OPERAND_NUMBER)
		return choose_register(lowering, number);
	struct operand address = register_address(ir, lowering->context, number);
	return number.kind == OPERAND_NUMBER ? ir_load(ir, 8, address)
					     : peek(lowering, false, address, 8, NULL);
}

/* The program counter or the stack pointer, as it is once the function has returned. */
static struct operand after_return(struct lowering *lowering, unsigned number)
{
	struct ir *ir = lowering->ir;
	struct operand stack = saved_register(lowering, number_operand(architecture.stack_pointer));
	if (!lowering->in_kernel)
		return saved_register(lowering, number_operand(number));
	if (!architecture.return_address_size)
		return number == architecture.stack_pointer
			       ? stack
			       : saved_register(lowering,
						number_operand(architecture.link_register));
	struct operand size = PURE_HELPER(lowering, BPF_FUNC_get_attach_cookie, lowering->context);
	struct operand is_past = ir_with(ir, BPF_ARSH, size, 63);
	struct operand behind = ir_arithmetic(ir, BPF_AND, size, is_past);
	if (number == architecture.stack_pointer)
		return ir_arithmetic(ir, BPF_ADD, stack, ir_arithmetic(ir, BPF_SUB, size, behind));
	struct operand word =
		peek(lowering, true, ir_arithmetic(ir, BPF_ADD, stack, behind), 8, NULL);
	struct operand spare_bits = ir_with(ir, BPF_LSH, ir_with(ir, BPF_AND, size, 4), 3);
	return ir_arithmetic(ir, BPF_RSH, ir_arithmetic(ir, BPF_LSH, word, spare_bits), spare_bits);
}

static struct operand read_register(struct lowering *lowering, struct operand number)
{
	struct ir *ir = lowering->ir;
	if (!lowering->site->context->has_returned)
		return saved_register(lowering, number);
	const unsigned moved[] = { architecture.program_counter, architecture.stack_pointer };
	struct operand value = ir_register(ir);
	struct ir_block *after = ir_new_block(ir);
	for (size_t index = 0; index < ARRAY_LENGTH(moved); index++) {
		struct ir_block *other = ir_new_block(ir);
		ir_jump_if(ir, BPF_JNE, number, number_operand(moved[index]), other);
		ir_move(ir, value, after_return(lowering, moved[index]));
		ir_jump(ir, after);
		ir_start(ir, other);
	}
	ir_move(ir, value, saved_register(lowering, number));
	ir_start(ir, after);
	return value;
}

static struct operand lower_return_fact(struct lowering *lowering, enum intrinsic_kind kind)
{
	if (!lowering->site->context->has_returned)
		return ZERO;
	if (kind == INTRINSIC_EARLIER_RETURNS)
		return lowering->in_kernel ? read_cell(lowering, lowering->earlier_returns) : ZERO;
	return after_return(lowering, kind == INTRINSIC_RETURNED_PC ? architecture.program_counter
								    : architecture.stack_pointer);
}

static void raise_in_context(struct lowering *lowering, const struct expression *call,
			     const char *text)
{
	raise_fault(lowering, (struct fault){ call->location, text, NO_OPERAND });
}

static struct operand lower_register(struct lowering *lowering, const struct expression *call)
{
	const struct probe_context *context = lowering->site->context;
	struct operand number = lower_number(lowering, call->operands.items[0]);
	raise_if(lowering, BPF_JGE, number, number_operand(architecture.register_count),
		 (struct fault){ call->location, "no such register: %d", number });
	if (call->intrinsic->kind == INTRINSIC_USER_REGISTER && lowering->in_kernel &&
	    !context->in_user_space)
		return task_register(lowering, number);
	if (context->registers == REGISTERS_NONE)
		raise_in_context(lowering, call, "cannot access CPU registers in this context");
	return read_register(lowering, number);
}

/* The register of argument POSITION, from 0: the list is packed into a number, a byte each. */
static struct operand listed_register(struct ir *ir, const unsigned *registers, unsigned count,
				      struct operand position)
{
	int64_t packed = 0;
	for (unsigned index = 0; index < count; index++)
		packed |= (int64_t)registers[index] << 8 * index;
	struct operand shift = ir_with(ir, BPF_AND, ir_with(ir, BPF_LSH, position, 3), 63);
	return ir_with(ir, BPF_AND, ir_arithmetic(ir, BPF_RSH, number_operand(packed), shift),
		       0xff);
}

static struct operand stacked_argument(struct lowering *lowering, const struct expression *call,
				       struct operand position)
{
	struct ir *ir = lowering->ir;
	bool is_32_bit = lowering->site->context->is_32_bit;
	unsigned word = is_32_bit ? 4 : 8,
		 in_registers = is_32_bit ? 0 : architecture.call_argument_count;
	struct operand distance =
		ir_with(ir, BPF_ADD, ir_with(ir, BPF_MUL, position, word),
			(int64_t)architecture_for(word)->return_address_size - word * in_registers);
	struct operand address =
		ir_arithmetic(ir, BPF_ADD, distance,
			      read_register(lowering, number_operand(architecture.stack_pointer)));
	struct operand failed, value = peek(lowering, lowering->site->context->in_user_space,
					    address, word, &failed);
	raise_if(lowering, BPF_JNE, failed, ZERO, read_fault(call->location, address));
	return value;
}

static struct operand register_argument(struct lowering *lowering, const struct expression *call,
					struct operand position)
{
	struct ir *ir = lowering->ir;
	bool is_call = lowering->site->context->arguments == ARGUMENTS_OF_CALL;
	unsigned count = is_call ? architecture.call_argument_count
				 : ARRAY_LENGTH(architecture.syscall_arguments);
	struct ir_block *unusual = ir_new_cold_block(ir), *after = ir_new_block(ir);
	struct operand value = ir_register(ir);
	if (is_call)
		ir_jump_if(ir, BPF_JGE, position, number_operand(count), unusual);
	else
		ir_jump_if(ir, BPF_JNE, in_compat_syscall(lowering), ZERO, unusual);
	ir_move(ir, value,
		read_register(lowering, listed_register(ir,
							is_call ? architecture.call_arguments
								: architecture.syscall_arguments,
							count, position)));
	ir_jump(ir, after);

	ir_start(ir, unusual);
	if (is_call) {
		ir_move(ir, value, stacked_argument(lowering, call, position));
	} else {
		struct operand number =
			listed_register(ir, architecture.compat_syscall_arguments, count, position);
		ir_move(ir, value,
			ir_with(ir, BPF_AND, read_register(lowering, number), UINT32_MAX));
	}
	ir_start(ir, after);
	return value;
}

static struct operand lower_argument(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	const struct probe_context *context = lowering->site->context;
	struct operand number = lower_number(lowering, call->operands.items[0]);
	struct operand position = ir_with(ir, BPF_SUB, number, 1);
	if (context->arguments == ARGUMENTS_NONE)
		raise_in_context(lowering, call, "cannot access function args in this context");
	uint32_t count = INT16_MAX;
	if (context->arguments == ARGUMENTS_OF_SYSCALL)
		count = ARRAY_LENGTH(architecture.syscall_arguments);
	else if (context->arguments == ARGUMENTS_IN_WORDS)
		count = lowering->site->context_words - (context->result == RESULT_IN_LAST_WORD);
	raise_if(lowering, BPF_JGE, position, number_operand(count),
		 (struct fault){ call->location, "Cannot access arg(%d)", number });
	if (context->is_32_bit)
		return stacked_argument(lowering, call, position);
	if (context->arguments != ARGUMENTS_IN_WORDS)
		return register_argument(lowering, call, position);
	if (position.kind == OPERAND_NUMBER)
		return context_word(lowering, (unsigned)position.number);
	return peek(lowering, false,
		    ir_index(ir, lowering->context, position, count - 1, number_operand(8)), 8,
		    NULL);
}

static struct operand lower_return_value(struct lowering *lowering, const struct expression *call)
{
	if (lowering->site->context->result == RESULT_IN_LAST_WORD)
		return context_word(lowering, lowering->site->context_words - 1);
	if (lowering->site->context->result == RESULT_NONE)
		raise_in_context(lowering, call, "returnval() not defined in this context");
	return read_register(lowering, number_operand(architecture.result));
}

static struct operand target_id(struct lowering *lowering)
{
	return ir_load(lowering->ir, 8, CONTROL_FIELD(values[RUN_VALUE_TARGET]));
}

static void jump_if_listed(struct lowering *lowering, struct operand key, struct ir_block *listed)
{
	struct ir *ir = lowering->ir;
	ir_store(ir, 8, stack_operand(STACK_WORD), key);
	ir_jump_if(ir, BPF_JNE,
		   IR_HELPER(ir, BPF_FUNC_map_lookup_elem,
			     indexed_operand(OPERAND_MAP, MAP_TARGETS), stack_operand(STACK_WORD)),
		   ZERO, listed);
}

static void test_target(struct lowering *lowering, bool is_alone, struct ir_block *inside,
			struct ir_block *outside)
{
	struct ir *ir = lowering->ir;
	struct operand process = ir_with(
		ir, BPF_RSH, PURE_HELPER(lowering, BPF_FUNC_get_current_pid_tgid, NO_OPERAND), 32);
	ir_jump_if(ir, BPF_JEQ, process, target_id(lowering), inside);
	if (lowering->in_kernel && !is_alone) {
		jump_if_listed(lowering, process, inside);
		jump_if_listed(lowering,
			       PURE_HELPER(lowering, BPF_FUNC_get_current_task, NO_OPERAND),
			       inside);
	}
	ir_jump(ir, outside);
}

void skip_unless_target(struct lowering *lowering, struct ir_block *skip)
{
	struct ir_block *inside = ir_new_block(lowering->ir);
	ir_jump_if(lowering->ir, BPF_JEQ, target_id(lowering), ZERO, inside);
	test_target(lowering, lowering->generator->translation->target_is_alone, inside, skip);
	ir_start(lowering->ir, inside);
}

static struct operand lower_in_target(struct lowering *lowering)
{
	struct ir *ir = lowering->ir;
	struct ir_block *inside = ir_new_block(ir), *outside = ir_new_block(ir);
	ir_jump_if(ir, BPF_JEQ, target_id(lowering), ZERO, outside);
	test_target(lowering, false, inside, outside);
	return truth_of_branches(ir, inside, outside);
}

static struct operand copy_kernel_stack(struct lowering *lowering, const struct value *arguments)
{
	struct ir *ir = lowering->ir;
	/* One frame more than is kept shows that the stack was cut. */
	uint64_t size = 8 * (lowering->generator->module->limits.backtrace + 1);
	size = MIN(size, LEAST_TEXT_LIMIT);
	struct operand frames = ir_allocate(ir, size);
	/* Under fexit the walk starts with the handler and its trampoline. */
	const struct probe_context *context = lowering->site->context;
	int64_t skipped = context->has_typed_words ? 2 : context->words_are_arguments;
	struct operand filled = IR_HELPER(ir, BPF_FUNC_get_stack, lowering->context, frames,
					  number_operand((int64_t)size), number_operand(skipped));
	filled = ir_with(ir, BPF_ARSH, ir_with(ir, BPF_LSH, filled, 32), 32);
	struct operand function = context->program_type == BPF_PROG_TYPE_TRACING
					  ? IR_HELPER(ir, BPF_FUNC_get_func_ip, lowering->context)
					  : ZERO;
	return call_library(
		lowering, intrinsic_named("store_kernel_stack"), NULL,
		(struct routine_arguments){ { frames },
					    { filled, arguments[0].number, arguments[1].number,
					      arguments[2].number, function } });
}

/* A whole stack goes to the STACK_TRACE map, unless another has its bucket.  Without registers the
 * walk starts inside the handler, where each call would give the same stack another id. */
static struct operand lower_kernel_stack(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	struct value *arguments = lower_operands(lowering, call);
	struct operand request = arguments[0].number, count = arguments[1].number;
	if (!lowering->in_kernel)
		return ZERO;
	if (lowering->site->context->registers != REGISTERS_IN_CONTEXT ||
	    lowering->plan->compares_stacks ||
	    lowering->generator->module->limits.backtrace < STACK_TRACE_FRAMES)
		return copy_kernel_stack(lowering, arguments);

	struct ir_block *copy = ir_new_block(ir), *done = ir_new_block(ir);
	struct operand id = ir_copy(ir, ZERO);
	ir_jump_if(ir, BPF_JEQ, request, number_operand(STACK_FRAME), copy);
	ir_jump_if(ir, BPF_JSGE, count, ZERO, copy);
	ir_jump_if(ir, BPF_JNE, arguments[2].number, ZERO, copy);
	struct operand map =
		indexed_operand(OPERAND_MAP, library_map(lowering->generator, "stack_traces"));
	struct operand bucket = IR_HELPER(ir, BPF_FUNC_get_stackid, lowering->context, map, ZERO);
	bucket = ir_with(ir, BPF_ARSH, ir_with(ir, BPF_LSH, bucket, 32), 32);
	ir_move(ir, id, ir_with(ir, BPF_ADD, bucket, 1));
	ir_branch(ir, BPF_JSGE, bucket, ZERO, done, copy);
	ir_start(ir, copy);
	ir_move(ir, id, copy_kernel_stack(lowering, arguments));
	ir_jump(ir, done);
	ir_start(ir, done);
	return id;
}

static struct operand context_address(struct lowering *lowering)
{
	return lowering->in_kernel ? as_number(lowering, lowering->context)
				   : context_word(lowering, EVENT_ADDRESS_WORD);
}

struct operand lower_context_intrinsic(struct lowering *lowering, const struct expression *call)
{
	switch (call->intrinsic->kind) {
	case INTRINSIC_IN_TARGET:
		return lower_in_target(lowering);
	case INTRINSIC_CONTEXT_WORD:
		return context_word(lowering, (unsigned)call->operands.items[0]->number);
	case INTRINSIC_CONTEXT_ADDRESS:
		return context_address(lowering);
	case INTRINSIC_IN_COMPAT_SYSCALL:
		return in_compat_syscall(lowering);
	case INTRINSIC_RETURNED_PC:
	case INTRINSIC_RETURNED_SP:
	case INTRINSIC_EARLIER_RETURNS:
		return lower_return_fact(lowering, call->intrinsic->kind);
	case INTRINSIC_HAS_REGISTERS:
		return number_operand(lowering->site->context->registers != REGISTERS_NONE);
	case INTRINSIC_REGISTER:
	case INTRINSIC_USER_REGISTER:
		return lower_register(lowering, call);
	case INTRINSIC_ARGUMENT:
		return lower_argument(lowering, call);
	case INTRINSIC_WORD_SIZE:
		return number_operand(lowering->site->context->is_32_bit ? 4 : 8);
	case INTRINSIC_RETURN_VALUE:
		return lower_return_value(lowering, call);
	default:
		assert(call->intrinsic->kind == INTRINSIC_KERNEL_STACK);
		return lower_kernel_stack(lowering, call);
	}
}

static void fill_registers(struct lowering *lowering, struct operand registers)
{
	if (lowering->site->context->registers == REGISTERS_IN_CONTEXT)
		for (unsigned index = 0; index < architecture.register_count; index++)
			ir_store(lowering->ir, 8, displaced(registers, 8 * index),
				 read_register(lowering, number_operand(index)));
	else if (lowering->site->context->registers != REGISTERS_NONE)
		IR_HELPER(lowering->ir, BPF_FUNC_probe_read_kernel, registers,
			  number_operand(8 * architecture.register_count),
			  task_registers(lowering));
}

void fill_event(struct lowering *lowering, struct operand event, bool with_task)
{
	struct ir *ir = lowering->ir;
	static const struct {
		size_t offset;
		enum bpf_func_id helper;
	} facts[] = {
		{ offsetof(struct event, pid_tgid), BPF_FUNC_get_current_pid_tgid },
		{ offsetof(struct event, uid_gid), BPF_FUNC_get_current_uid_gid },
		{ offsetof(struct event, cpu), BPF_FUNC_get_smp_processor_id },
		{ offsetof(struct event, task), BPF_FUNC_get_current_task },
	};
	for (size_t index = 0; index < ARRAY_LENGTH(facts); index++)
		ir_store(ir, 8, displaced(event, (int64_t)facts[index].offset),
			 PURE_HELPER(lowering, facts[index].helper, NO_OPERAND));
	ir_store(ir, 8, displaced(event, 8 * EVENT_COMPAT_WORD), in_compat_syscall(lowering));
	if (!with_task)
		return;
	IR_HELPER(ir, BPF_FUNC_get_current_comm,
		  displaced(event, offsetof(struct event, command_name)),
		  number_operand(sizeof(((struct event *)NULL)->command_name)));
	ir_store(ir, 8, displaced(event, 8 * EVENT_ADDRESS_WORD), lowering->context);
	for (unsigned word = 0; word < lowering->site->context_words && word < EVENT_ADDRESS_WORD;
	     word++)
		ir_store(ir, 8, displaced(event, 8 * word), context_word(lowering, word));
	fill_registers(lowering, displaced(event, offsetof(struct event, registers)));
}
