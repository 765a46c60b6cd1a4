/* memory.c - reading numbers and strings from the kernel's memory and the current process's. */
#include "translator/lower/memory.h"
#include "translator/analysis/values.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/messages.h"
#include "translator/lower/text.h"

#include <stdlib.h>

enum {
	SMALLEST_PAGE = 4096
};

struct fault read_fault(const struct location *location, struct operand address)
{
	return (struct fault){ location, "read fault [man error::fault] at %p", address };
}

struct operand peek(struct lowering *lowering, bool is_user, struct operand address, int size,
		    struct operand *failed)
{
	struct ir *ir = lowering->ir;
	enum bpf_func_id read_user =
		lowering->sleeps ? BPF_FUNC_copy_from_user : BPF_FUNC_probe_read_user;
	struct operand outcome =
		IR_HELPER(ir, is_user ? read_user : BPF_FUNC_probe_read_kernel,
			  stack_operand(STACK_WORD), number_operand(abs(size)), address);
	if (failed)
		*failed = outcome;
	int spare_bits = size < 0 ? 64 + 8 * size : 0;
	struct operand value = ir_load(ir, abs(size), stack_operand(STACK_WORD));
	return ir_with(ir, BPF_ARSH, ir_with(ir, BPF_LSH, value, spare_bits), spare_bits);
}

struct operand lower_read(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	enum intrinsic_kind kind = call->intrinsic->kind;
	struct value *arguments = lower_operands(lowering, call);
	int64_t size = arguments[1].number.number;
	if (size < -8 || size > 8 || __builtin_popcount(abs((int)size)) != 1) {
		if (ir->block)
			diagnose_error(lowering->generator->translation->diagnostics,
				       call->location, "a read must be of 1, 2, 4 or 8 bytes");
		return ZERO;
	}
	struct operand failed;
	struct operand value =
		peek(lowering, kind == INTRINSIC_READ_USER || kind == INTRINSIC_PEEK_USER,
		     arguments[0].number, (int)size, &failed);
	if (kind == INTRINSIC_READ_KERNEL || kind == INTRINSIC_READ_USER) {
		raise_if(lowering, BPF_JNE, failed, ZERO,
			 read_fault(call->location, arguments[0].number));
		return value;
	}
	/* A failed read leaves zeros. */
	if (is_number(arguments[2].number, 0))
		return value;
	struct operand result = ir_copy(ir, value);
	struct ir_block *after = ir_new_block(ir);
	ir_jump_if(ir, BPF_JEQ, failed, ZERO, after);
	ir_move(ir, result, arguments[2].number);
	ir_start(ir, after);
	return result;
}

/* The text's end may lie beyond the mapping, which does no harm. */
void lower_fault_in(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	struct value *arguments = lower_operands(lowering, call);
	struct operand first = arguments[0].number;
	int64_t size = arguments[1].number.number;
	struct operand last = ir_with(ir, BPF_ADD, first, size);
	struct ir_block *after = ir_new_block(ir);
	peek(lowering, true, first, 1, NULL);
	for (int64_t offset = SMALLEST_PAGE; offset < size; offset += SMALLEST_PAGE)
		peek(lowering, true, ir_with(ir, BPF_ADD, first, offset), 1, NULL);
	ir_jump_if(ir, BPF_JLT, ir_arithmetic(ir, BPF_XOR, first, last),
		   number_operand(SMALLEST_PAGE), after);
	peek(lowering, true, last, 1, NULL);
	ir_start(ir, after);
}

/* Where the script may want more than fits, one more character is read, to tell whether any was
 * cut. */
struct text lower_text_read(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	bool is_user = call->intrinsic->kind != INTRINSIC_READ_KERNEL_TEXT;
	struct value *arguments = lower_operands(lowering, call);
	struct operand address = arguments[0].number, wanted = arguments[1].number;
	unsigned longest = text_longest(lowering->plan, call);
	if (wanted.kind == OPERAND_NUMBER && wanted.number < longest)
		longest = wanted.number < 0 ? 0 : (unsigned)wanted.number;
	bool may_cut = wanted.kind != OPERAND_NUMBER || wanted.number > longest;
	unsigned most = longest + may_cut;

	struct text text = text_at(ir_allocate(ir, most + 1), longest);
	if (text.size <= SMALL_TEXT_SIZE)
		clear_memory(lowering, text.address, text.size);
	/* The verifier takes only a read of a known size to have filled the stack. */
	if (text.size > SMALL_TEXT_SIZE || wanted.kind != OPERAND_NUMBER)
		ir->needs_scratch = true;
	struct operand size = displaced(clamp(ir, wanted, 0, most), 1);
	struct operand length = ir_call(
		ir, (struct ir_instruction){ .helper = is_user ? BPF_FUNC_probe_read_user_str
							       : BPF_FUNC_probe_read_kernel_str,
					     .bounded = 2,
					     .most = most,
					     .operands = { text.address, size, address } });

	struct ir_block *failed = ir_new_cold_block(ir), *read = ir_new_block(ir),
			*after = ir_new_block(ir);
	ir_jump_if_narrow(ir, BPF_JSLT, length, ZERO, failed);
	ir_jump(ir, read);
	ir_start(ir, failed);
	raise_fault(lowering,
		    (struct fault){ call->location,
				    is_user ? "user string copy fault -14 at %p [man error::fault]"
					    : "kernel string copy fault at %p [man error::fault]",
				    address });
	ir_start(ir, read);
	ir_jump_if(ir, BPF_JLE, may_cut ? length : ZERO, number_operand(most), after);
	ir_start(ir, ir_new_cold_block(ir));
	ir_store(ir, 1, displaced(text.address, longest), ZERO);
	count_event(lowering, COUNTER_CUT_STRINGS);
	ir_atomic_add(ir, displaced(CONTROL_FIELD(cuts), 8 * (int64_t)cut_place(lowering, text)),
		      number_operand(1));
	ir_start(ir, after);
	return text;
}
