/* memory.c - the kernel's memory, the current process's, and that of embedded C. */
#include "translator/lower/memory.h"
#include "translator/analysis/values.h"
#include "translator/architectures/architecture.h"
#include "translator/lower/errors.h"
#include "translator/lower/expression.h"
#include "translator/lower/first_try.h"
#include "translator/lower/messages.h"
#include "translator/lower/references.h"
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
	struct operand result = ir_copy(ir, value);
	struct ir_block *missed = ir_new_cold_block(ir), *after = ir_new_block(ir);
	ir_branch(ir, BPF_JNE, failed, ZERO, missed, after);
	ir_start(ir, missed);
	note_failed_read(lowering, call);
	if (kind == INTRINSIC_READ_KERNEL || kind == INTRINSIC_READ_USER)
		raise_fault(lowering, read_fault(call->location, arguments[0].number));
	else if (!is_number(arguments[2].number, 0)) /* a failed read leaves zeros */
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
static struct text read_text(struct lowering *lowering, const struct expression *call,
			     const struct value *arguments)
{
	struct ir *ir = lowering->ir;
	bool is_user = call->intrinsic->kind != INTRINSIC_READ_KERNEL_TEXT;
	struct operand address = arguments[0].number, wanted = arguments[1].number;
	const struct text *fallback = call->operands.count > 2 ? &arguments[2].text : NULL;
	unsigned room = text_longest(lowering->plan, call), longest = room;
	if (wanted.kind == OPERAND_NUMBER && wanted.number < longest)
		longest = wanted.number < 0 ? 0 : (unsigned)wanted.number;
	bool may_cut = wanted.kind != OPERAND_NUMBER || wanted.number > longest;
	unsigned most = longest + may_cut;

	struct text text = text_at(ir_allocate(ir, MAX(most, room) + 1), room);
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
	note_failed_read(lowering, call);
	if (is_user && is_before_faults(lowering)) {
		struct text_builder late = start_text(lowering, text);
		append_late_text(lowering, call, &late, address, clamp(ir, wanted, 0, longest),
				 fallback, NO_OPERAND);
		ir_jump_if(ir, BPF_JNE, late.length, ZERO, after);
	}
	if (fallback) {
		copy_text(lowering, text, *fallback);
		ir_jump(ir, after);
	}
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

struct text lower_text_read(struct lowering *lowering, const struct expression *call)
{
	return read_text(lowering, call, lower_operands(lowering, call));
}

void lower_key_read(struct lowering *lowering, struct text key, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	uint64_t top = *ir_area_top(ir);
	const struct value *arguments = lower_operands(lowering, call);
	struct ir_block *done = ir_new_block(ir);
	if (arguments[1].number.kind == OPERAND_NUMBER &&
	    arguments[1].number.number > key.longest) {
		clear_memory(lowering, key.address, key.size);
		struct operand length =
			IR_HELPER(ir, BPF_FUNC_probe_read_user_str, key.address,
				  number_operand(key.longest + 1), arguments[0].number);
		ir_jump_if_narrow(ir, BPF_JLE, length, number_operand(key.longest), done);
		ir_start(ir, ir_new_cold_block(ir));
	}
	copy_text(lowering, key,
		  limit_text(lowering, read_text(lowering, call, arguments), key.longest));
	ir_start(ir, done);
	*ir_area_top(ir) = top;
}

struct operand lower_write(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	const struct probe_context *context = lowering->site->context;
	const struct value *arguments = lower_operands(lowering, call);
	struct operand place = arguments[0].number, value = arguments[1].number;
	bool is_register = call->intrinsic->kind == INTRINSIC_WRITE_REGISTER;
	int64_t size = is_register ? 8 : arguments[2].number.number;
	if (!lowering->in_kernel || size < 1 || size > 8 ||
	    (is_register &&
	     (!context->in_user_space || (uint64_t)place.number >= architecture.register_count))) {
		raise_fault(lowering,
			    (struct fault){ call->location,
					    "there is no process to write to in this probe",
					    NO_OPERAND });
	} else if (is_register) {
		ir_store(ir, 8, displaced(lowering->context, 8 * place.number), ir_copy(ir, value));
	} else {
		ir_store(ir, 8, stack_operand(STACK_WORD), value);
		raise_if(lowering, BPF_JNE,
			 IR_HELPER(ir, BPF_FUNC_probe_write_user, place, stack_operand(STACK_WORD),
				   number_operand(size)),
			 ZERO,
			 (struct fault){ call->location, "write fault [man error::fault] at %p",
					 place });
	}
	return value;
}

/* Own memory is one area of the frame, as C never calls back into the script.  The area's `top` is
 * the size that was opened last.  As much again follows, because the verifier bounds a copy's
 * offset and its size each by itself. */
static struct ir_area *own_area(struct lowering *lowering)
{
	if (!lowering->own_memory)
		lowering->own_memory = ir_new_area(lowering->ir);
	lowering->ir->needs_scratch = true;
	return &lowering->ir->areas.items[lowering->own_memory];
}

static struct operand own_start(const struct lowering *lowering)
{
	return indexed_operand(OPERAND_FRAME, lowering->own_memory);
}

/* The verifier forgets that a word is a pointer once it has been in a map. */
static struct operand as_number(struct ir *ir, struct operand address)
{
	struct operand word = ir_allocate(ir, 8);
	ir->needs_scratch = true;
	ir_store(ir, 8, word, address);
	return ir_load(ir, 8, word);
}

static struct operand lower_constant_address(struct lowering *lowering, const char *digits)
{
	size_t size = strlen(digits) / 2;
	uint8_t *bytes = arena_array(lowering->generator->arena, size + 1, 1);
	for (size_t index = 0; index < size; index++)
		bytes[index] = (uint8_t)strtoul(
			(const char[]){ digits[2 * index], digits[2 * index + 1], 0 }, NULL, 16);
	return as_number(lowering->ir, constant_bytes(lowering->generator, bytes, size ? size : 1));
}

static struct operand lower_open(struct lowering *lowering, int64_t wanted)
{
	struct ir_area *area = own_area(lowering);
	area->top = wanted > 0 && wanted <= LARGEST_OWN_MEMORY ? round_up((uint64_t)wanted, 8) : 8;
	if (area->size < 2 * area->top)
		area->size = 2 * area->top;
	clear_memory(lowering, own_start(lowering), (unsigned)area->top);
	return as_number(lowering->ir, own_start(lowering));
}

static struct fault write_fault(struct ir *ir, const struct expression *call,
				const struct value *arguments)
{
	return (struct fault){
		call->location, "write fault at %p: embedded C changes only its own variables",
		ir_arithmetic(ir, BPF_ADD, arguments[0].number, arguments[1].number)
	};
}

/* Raises an error unless SIZE bytes at the offset are inside. */
static struct operand checked_address(struct lowering *lowering, const struct expression *call,
				      const struct value *arguments, uint64_t size)
{
	struct ir *ir = lowering->ir;
	uint64_t last = own_area(lowering)->top - size;
	raise_if(lowering, BPF_JLT, arguments[1].number,
		 number_operand(
			 call->intrinsic->kind == INTRINSIC_MEMORY_LOAD ? 0 : MEMORY_RESULT_SIZE),
		 write_fault(ir, call, arguments));
	raise_if(lowering, BPF_JGT, arguments[1].number, number_operand((int64_t)last),
		 write_fault(ir, call, arguments));
	return ir_index(ir, own_start(lowering), arguments[1].number, (uint32_t)last,
			number_operand(1));
}

static void lower_copy(struct lowering *lowering, const struct expression *call,
		       const struct value *arguments)
{
	struct ir *ir = lowering->ir;
	int64_t kind = arguments[4].number.number;
	bool is_text = kind & MEMORY_TEXT, is_user = kind & MEMORY_USER;
	struct operand size = ir_copy(ir, arguments[3].number), source = arguments[2].number;
	if (arguments[2].text.size)
		source = as_number(ir, text_address(lowering, arguments[2].text));
	struct ir_block *fits = ir_new_block(ir), *done = ir_new_block(ir);
	ir_store(ir, 8, own_start(lowering), ZERO);
	ir_jump_if(ir, BPF_JEQ, arguments[3].number, ZERO, done);

	/* Text usually ends long before its limit, so that may reach past the end. */
	int64_t top = (int64_t)own_area(lowering)->top;
	raise_if(lowering, BPF_JGE, arguments[1].number, number_operand(top),
		 write_fault(ir, call, arguments));
	struct operand room = ir_arithmetic(ir, BPF_SUB, number_operand(top), arguments[1].number);
	ir_jump_if(ir, BPF_JLE, arguments[3].number, room, fits);
	if (is_text)
		ir_move(ir, size, room);
	else
		raise_fault(lowering, write_fault(ir, call, arguments));
	ir_start(ir, fits);

	static const int32_t helpers[2][2] = {
		{ BPF_FUNC_probe_read_kernel, BPF_FUNC_probe_read_kernel_str },
		{ BPF_FUNC_probe_read_user, BPF_FUNC_probe_read_user_str },
	};
	struct operand into = checked_address(lowering, call, arguments, 1);
	struct operand outcome =
		ir_call(ir, (struct ir_instruction){ .helper = helpers[is_user][is_text],
						     .bounded = 2,
						     .most = (uint32_t)top,
						     .operands = { into, size, source } });
	outcome = ir_with(ir, BPF_ARSH, ir_with(ir, BPF_LSH, outcome, 32), 32);
	if (!(kind & MEMORY_QUIETLY))
		raise_if(lowering, BPF_JSLT, outcome, ZERO, read_fault(call->location, source));
	ir_store(ir, 8, own_start(lowering), outcome);
	ir_start(ir, done);
}

struct operand lower_own_memory(struct lowering *lowering, const struct expression *call)
{
	struct ir *ir = lowering->ir;
	enum intrinsic_kind kind = call->intrinsic->kind;
	if (kind == INTRINSIC_CONSTANT_ADDRESS)
		return lower_constant_address(lowering, call->operands.items[0]->text);
	const struct value *arguments = lower_operands(lowering, call);
	if (kind == INTRINSIC_MEMORY_OPEN)
		return lower_open(lowering, arguments[0].number.number);
	int64_t size = arguments[call->operands.count - 1].number.number;
	bool is_word = size >= -8 && size <= 8 && __builtin_popcount(abs((int)size)) == 1;
	if (!own_area(lowering)->top || (kind != INTRINSIC_MEMORY_COPY && !is_word)) {
		if (ir->block)
			diagnose_error(lowering->generator->translation->diagnostics,
				       call->location, "only embedded C has memory of its own");
		return ZERO;
	}
	if (kind == INTRINSIC_MEMORY_COPY) {
		lower_copy(lowering, call, arguments);
		return arguments[0].number;
	}
	unsigned width = (unsigned)abs((int)size);
	struct operand address = checked_address(lowering, call, arguments, width);
	if (kind == INTRINSIC_MEMORY_STORE) {
		ir_store(ir, width, address, arguments[2].number);
		return arguments[0].number;
	}
	int64_t spare_bits = size < 0 ? 64 + 8 * size : 0;
	return ir_with(ir, BPF_ARSH, ir_with(ir, BPF_LSH, ir_load(ir, width, address), spare_bits),
		       spare_bits);
}
