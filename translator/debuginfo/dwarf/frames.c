/* Registers, memory and call frames, as expressions. */
#include "common/base/text.h"
#include "translator/architectures/architecture.h"
#include "translator/debuginfo/dwarf/variables.h"

#include <stdlib.h>

void *reading_fail(struct reading *reading, const char *why)
{
	reading->why = why;
	return NULL;
}

struct expression *reading_register(struct reading *reading, unsigned number)
{
	struct builder builder = reading->builder;
	if (!reading->has_registers)
		return reading_fail(reading, "lives in a frame that this probe cannot see");
	if (reading->site->context->registers != REGISTERS_NONE)
		return build_numbered(builder, "register", number);
	/* A trampoline passes on only the arguments. */
	for (unsigned index = 0; index < architecture.call_argument_count; index++)
		if (architecture.call_arguments[index] == number &&
		    index < reading->site->context_words)
			return build_numbered(builder, "context_word", index);
	return reading_fail(reading, "is in a register that only a .statement probe can read");
}

struct expression *reading_dwarf_register(struct reading *reading, uint64_t number)
{
	const struct architecture *machine = reading->place.module->architecture;
	if (number >= machine->dwarf_register_count)
		return reading_fail(reading,
				    "is in a floating-point register, which a probe cannot read");
	return reading_register(reading, machine->dwarf_registers[number]);
}

struct expression *reading_memory(struct reading *reading, struct expression *address, int size)
{
	if (!address)
		return NULL;
	return build_intrinsic(reading->builder,
			       reading->place.module->is_kernel ? "read_kernel" : "read_user",
			       address, build_number(reading->builder, size), NULL);
}

struct expression *reading_offset(struct reading *reading, struct expression *base, int64_t offset)
{
	if (!base)
		return NULL;
	/* Every offset stays a literal, even 0, so that handlers keep one shape across sites. */
	struct expression *literal = base;
	if (base->kind == EXPRESSION_BINARY && base->operation == OPERATOR_ADD)
		literal = base->operands.items[1];
	if (literal->kind != EXPRESSION_NUMBER)
		return build_with_number(reading->builder, OPERATOR_ADD, base, offset);
	literal->number = (uint64_t)literal->number + offset;
	return base;
}

static void end_frames(void *frames)
{
	dwarf_cfi_end(frames);
}

static Dwarf_Frame *frame_at(struct dwarf_module *module, uint64_t address)
{
	if (!module->frames && (module->frames = dwarf_getcfi_elf(module->file->elf)))
		arena_defer(module->arena, end_frames, module->frames);
	Dwarf_Frame *frame;
	if (module->frames && dwarf_cfi_addrframe(module->frames, address, &frame) == 0)
		return frame;
	const char *why;
	Dwarf *dwarf = elf_file_dwarf(module->file, &why);
	Dwarf_CFI *frames = dwarf ? dwarf_getcfi(dwarf) : NULL;
	return frames && dwarf_cfi_addrframe(frames, address, &frame) == 0 ? frame : NULL;
}

static unsigned dwarf_number_of(const struct dwarf_module *module, unsigned number)
{
	unsigned index = 0;
	while (module->architecture->dwarf_registers[index] != number)
		index++;
	return index;
}

struct frame_rule dwarf_frame_rule(struct dwarf_module *module, uint64_t address)
{
	struct frame_rule rule = { .has_return_address = true };
	Dwarf_Frame *frame = frame_at(module, address);
	if (!frame)
		return rule;
	Dwarf_Op *operations, space[3];
	size_t count;
	bool is_signal_frame;
	int column = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
	rule.has_return_address =
		!is_signal_frame &&
		dwarf_frame_register(frame, column, space, &operations, &count) == 0 &&
		(count || !operations);
	rule.saves_return_address =
		rule.has_return_address && count == 2 && operations[1].atom == DW_OP_plus_uconst;
	if (rule.saves_return_address)
		rule.return_address_offset = operations[1].number;
	if (dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 1 &&
	    operations->atom == DW_OP_bregx) {
		rule.base_register = operations->number;
		rule.base_offset = operations->number2;
		rule.is_known = rule.base_register < module->architecture->dwarf_register_count;
	}
	if (dwarf_frame_register(frame, dwarf_number_of(module, architecture.frame_pointer), space,
				 &operations, &count) == 0 &&
	    count == 2 && operations[1].atom == DW_OP_plus_uconst) {
		rule.saves_frame_pointer = true;
		rule.frame_pointer_offset = operations[1].number;
	}
	rule.has_frame =
		rule.is_known && (module->architecture->dwarf_registers[rule.base_register] !=
					  architecture.stack_pointer ||
				  rule.base_offset != module->architecture->return_address_size);
	free(frame);
	return rule;
}

struct expression *reading_frame_address(struct reading *reading)
{
	struct dwarf_function *function = reading->place.function;
	if (reading->place.is_entry ||
	    (function && dwarf_outermost(function)->entry == reading->place.address))
		return reading_offset(reading,
				      reading_register(reading, architecture.stack_pointer),
				      reading->place.module->architecture->return_address_size);
	struct frame_rule rule = dwarf_frame_rule(reading->place.module, reading->place.address);
	if (rule.is_known)
		return reading_offset(reading, reading_dwarf_register(reading, rule.base_register),
				      rule.base_offset);

	/* A function that realigns its stack keeps the address in its frame. */
	Dwarf_Frame *frame = frame_at(reading->place.module, reading->place.address);
	Dwarf_Op *operations;
	size_t count;
	struct expression *address =
		reading_fail(reading, "is in a frame that the unwind tables do not describe");
	if (frame && dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 2 &&
	    operations[0].atom >= DW_OP_breg0 && operations[0].atom <= DW_OP_breg31 &&
	    operations[1].atom == DW_OP_deref) {
		address = reading_dwarf_register(reading, operations[0].atom - DW_OP_breg0);
		address = reading_memory(reading,
					 reading_offset(reading, address, operations[0].number),
					 reading->place.module->word_size);
	}
	free(frame);
	return address;
}

TRANSLATION_STATE(struct entry_request_list, requests_so_far);

struct entry_request_list *entry_requests(struct translation *translation)
{
	return requests_so_far(translation);
}

struct expression *reading_entry_register(struct reading *reading, uint64_t dwarf_number)
{
	struct builder builder = reading->builder;
	struct dwarf_module *module = reading->place.module;
	struct dwarf_function *function = dwarf_outermost(reading->place.function);
	struct expression *now = reading_dwarf_register(reading, dwarf_number);
	if (!now || function->entry == reading->place.address)
		return now;
	/* $$vars and its kin must not fail in a call that is older than the run. */
	const char *use = builder.location ? builder.location->text : NULL;
	if (use && starts_with(use, "$$") && !module->translation->settings->command)
		return reading_fail(reading, "is known only from the function's entry");
	struct expression *frame = reading_frame_address(reading);
	if (!frame)
		return NULL;
	struct entry_request_list *requests = entry_requests(module->translation);
	struct expression *call = build_tapset_call(builder, ENTRY_REGISTER_FUNCTION, 0, NULL);
	VECTOR_PUSH(builder.arena, call->operands, frame);
	VECTOR_PUSH(builder.arena, call->operands, build_number(builder, requests->count));
	VECTOR_PUSH(builder.arena, *requests,
		    (struct entry_request){ reading->site,
					    { module, function, function->entry, true },
					    module->architecture->dwarf_registers[dwarf_number] });
	return call;
}
