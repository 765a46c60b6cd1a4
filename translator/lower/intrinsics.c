/* intrinsics.c - the operations of translator/tree/intrinsics.h. */
#include "translator/lower/intrinsics.h"
#include "translator/lower/assembly.h"
#include "translator/lower/context.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/memory.h"
#include "translator/lower/messages.h"
#include "translator/lower/references.h"
#include "translator/lower/tables.h"
#include "translator/lower/text.h"

#include <assert.h>

static struct operand lower_run_value(struct lowering *lowering, const struct expression *call)
{
#define AS_RUN_VALUE_NAME(tag, name) name,
	static const char *const names[] = { RUN_VALUES(AS_RUN_VALUE_NAME) };
	const char *name = call->operands.items[0]->text;
	for (size_t index = 0; index < ARRAY_LENGTH(names); index++)
		if (strcmp(name, names[index]) == 0)
			return ir_load(lowering->ir, 8,
				       displaced(CONTROL_FIELD(values), 8 * (int64_t)index));
	diagnose_error(lowering->generator->translation->diagnostics, call->location,
		       "there is no run value called \"%s\"", name);
	return ZERO;
}

static struct operand lower_unsigned_division(struct lowering *lowering,
					      const struct expression *call)
{
	const struct value *arguments = lower_operands(lowering, call);
	raise_if(lowering, BPF_JEQ, arguments[1].number, ZERO,
		 (struct fault){ call->location, "division by 0", NO_OPERAND });
	return ir_arithmetic(lowering->ir,
			     call->intrinsic->kind == INTRINSIC_DIVIDE_UNSIGNED ? BPF_DIV : BPF_MOD,
			     arguments[0].number, arguments[1].number);
}

/* The program's verdict is kept as what it takes from the default, which is then 0. */
static struct operand lower_verdict(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	int kind = lowering->in_kernel ? (int)lowering->site->context->verdict : VERDICT_NONE;
	struct operand usual = number_operand(kind == VERDICT_PACKET);
	if (!lowering->verdict.kind)
		lowering->verdict = ir_allocate_in(ir, AREA_FIXED, 8);
	if (call->intrinsic->kind == INTRINSIC_VERDICT)
		return ir_arithmetic(ir, BPF_SUB, usual, ir_load(ir, 8, lowering->verdict));
	static const char *const complaints[] = {
		[VERDICT_NONE] = "this probe cannot give the verdict %d",
		[VERDICT_ERRNO] = "$return must be 0 or a negative errno, not %d",
		[VERDICT_OVERRIDE] = "$return must be a negative errno, not %d",
		[VERDICT_PACKET] = "$verdict must be nf_accept or nf_drop, not %d",
	};
	struct operand value = lower_number(lowering, call->operands.items[0]);
	struct operand taken = ir_arithmetic(ir, BPF_SUB, usual, value);
	struct fault fault = { call->location, complaints[kind], value };
	if (kind == VERDICT_NONE)
		raise_fault(lowering, fault);
	raise_if(lowering, BPF_JGT, taken, number_operand(largest_verdict(lowering)), fault);
	if (kind == VERDICT_OVERRIDE)
		raise_if(lowering, BPF_JEQ, taken, ZERO, fault);
	ir_store(ir, 8, lowering->verdict, taken);
	return value;
}

static void lower_action(struct lowering *lowering, const struct expression *call)
{
	const struct expression *text = call->operands.count ? call->operands.items[0] : NULL;
	switch (call->intrinsic->kind) {
	case INTRINSIC_ERROR:
		raise_text(lowering, call->location, lower_text(lowering, text));
		break;
	case INTRINSIC_FAULT_IN:
		lower_fault_in(lowering, call);
		break;
	case INTRINSIC_ANSWER_LATE_TEXTS:
		call_kernel_routine(
			lowering, "answer_late_texts", NULL,
			(struct routine_arguments){ .numbers = { lower_number(lowering, text) } });
		break;
	case INTRINSIC_WARN:
		send_request(lowering, ACTION_WARN, text);
		break;
	case INTRINSIC_SYSTEM:
		send_request(lowering, ACTION_SYSTEM, text);
		break;
	case INTRINSIC_SWITCH_FILE:
		send_request(lowering, ACTION_SWITCH_FILE, NULL);
		break;
	default:
		lower_exit(lowering);
		if (call->intrinsic->kind == INTRINSIC_ABORT)
			ir_jump(lowering->ir, lowering->abandon);
	}
}

/* The key takes all three words of the function's own stack. */
static struct operand lower_note_read(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	struct value *key = lower_operands(lowering, call);
	if (!lowering->in_kernel)
		return ZERO;
	for (int word = 0; word < 3; word++)
		ir_store(ir, 8, stack_operand(STACK_LINK + 8 * word), key[word].number);
	struct operand map =
		indexed_operand(OPERAND_MAP, library_map(lowering->generator, "notes"));
	struct operand note = ir_pointer(ir), value = ir_copy(ir, ZERO);
	struct ir_block *after = ir_new_block(ir);
	ir_move(ir, note, IR_HELPER(ir, BPF_FUNC_map_lookup_elem, map, stack_operand(STACK_LINK)));
	ir_jump_if(ir, BPF_JEQ, note, ZERO, after);
	ir_move(ir, value, ir_load(ir, 8, note));
	ir_start(ir, after);
	return value;
}

/* Those that are just a helper: returns 0 for any other. */
static enum bpf_func_id helper_of(enum intrinsic_kind kind)
{
	static const enum bpf_func_id helpers[INTRINSIC_ROUTINE + 1] = {
		[INTRINSIC_PROCESS_ID] = BPF_FUNC_get_current_pid_tgid,
		[INTRINSIC_THREAD_ID] = BPF_FUNC_get_current_pid_tgid,
		[INTRINSIC_UID_GID] = BPF_FUNC_get_current_uid_gid,
		[INTRINSIC_CPU] = BPF_FUNC_get_smp_processor_id,
		[INTRINSIC_TASK] = BPF_FUNC_get_current_task,
		[INTRINSIC_MONOTONIC_TIME] = BPF_FUNC_ktime_get_ns,
		[INTRINSIC_BOOT_TIME] = BPF_FUNC_ktime_get_boot_ns,
		[INTRINSIC_JIFFIES] = BPF_FUNC_jiffies64,
		[INTRINSIC_RANDOM] = BPF_FUNC_get_prandom_u32,
	};
	return helpers[kind];
}

struct operand lower_number_intrinsic(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	enum intrinsic_kind kind = call->intrinsic->kind;
	if (helper_of(kind)) {
		struct operand value = PURE_HELPER(lowering, helper_of(kind), NO_OPERAND);
		if (kind == INTRINSIC_THREAD_ID)
			value = ir_with(ir, BPF_LSH, value, 32);
		return ir_with(ir, BPF_RSH, value,
			       helper_of(kind) == BPF_FUNC_get_current_pid_tgid ? 32 : 0);
	}
	switch (kind) {
	case INTRINSIC_ROUTINE:
		return lower_routine_call(lowering, call, NULL);
	case INTRINSIC_ASSEMBLY:
		return lower_assembly(lowering, call).number;
	case INTRINSIC_SITE_NUMBER:
		return lower_site_property(lowering, call).number;
	case INTRINSIC_IN_KERNEL:
		return number_operand(lowering->in_kernel);
	case INTRINSIC_RUN_VALUE:
		return lower_run_value(lowering, call);
	case INTRINSIC_KERNEL_SYMBOL:
		return ir_load(ir, 8,
			       constant_symbol(lowering->generator, call->operands.items[0]->text));
	case INTRINSIC_READ_KERNEL:
	case INTRINSIC_READ_USER:
	case INTRINSIC_PEEK_KERNEL:
	case INTRINSIC_PEEK_USER:
		return lower_read(lowering, call);
	case INTRINSIC_LONGEST_TEXT:
		return number_operand(lowering->plan->text_size - 1);
	case INTRINSIC_MEMORY_OPEN:
	case INTRINSIC_MEMORY_LOAD:
	case INTRINSIC_MEMORY_STORE:
	case INTRINSIC_MEMORY_COPY:
	case INTRINSIC_CONSTANT_ADDRESS:
		return lower_own_memory(lowering, call);
	case INTRINSIC_DIVIDE_UNSIGNED:
	case INTRINSIC_MODULO_UNSIGNED:
		return lower_unsigned_division(lowering, call);
	case INTRINSIC_WRITE_USER:
	case INTRINSIC_WRITE_REGISTER:
		return lower_write(lowering, call);
	case INTRINSIC_SET_VERDICT:
	case INTRINSIC_VERDICT:
		return lower_verdict(lowering, call);
	case INTRINSIC_NEED_GURU:
		return ZERO;
	case INTRINSIC_READ_NOTE:
		return lower_note_read(lowering, call);
	case INTRINSIC_MEASURE:
		return measure_text(lowering, call);
	default:
		if (intrinsic_result(call->intrinsic) != TYPE_VOID)
			return lower_context_intrinsic(lowering, call);
		lower_action(lowering, call);
		return ZERO;
	}
}

struct text lower_text_intrinsic(struct lowering *lowering, const struct expression *call)
{
	switch (call->intrinsic->kind) {
	case INTRINSIC_ASSEMBLY:
		return lower_assembly(lowering, call).text;
	case INTRINSIC_SITE_TEXT:
		return lower_site_property(lowering, call).text;
	case INTRINSIC_NAME_OF:
		return lower_name_of(lowering, call);
	case INTRINSIC_REFERENCE:
		return lower_reference(lowering, call);
	default:
		assert(call->intrinsic->flags & ROUTINE_READS_MEMORY);
		return lower_text_read(lowering, call);
	}
}
