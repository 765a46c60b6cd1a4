/* Turns DWARF's location expressions into trees.  The stack machine runs here, on expressions. */
#include "translator/debuginfo/dwarf/variables.h"

#include "translator/architectures/architecture.h"

enum {
	STACK_SIZE = 32,
	MOST_NODES = 2048, /* copies and branches could make a tree grow without bound */
	LARGEST_IN_PIECES = 4096,
	WORD = sizeof(uint64_t),
};

#define OPTIMIZED_OUT "has been optimized out at this place"
#define TOO_COMPLEX "has a location that is too complex to follow"

struct program {
	Dwarf_Attribute *attribute;
	const Dwarf_Op *operations;
	size_t count;
};

struct machine {
	struct reading *reading;
	struct program program;
	struct expression *stack[STACK_SIZE];
	size_t depth;
	unsigned *budget;
	bool is_typed;
	bool is_unsigned_word; /* the operands have a type that signed operators would get wrong */
};

bool dwarf_is_location_list(Dwarf_Attribute *attribute)
{
	Dwarf_Block block;
	return dwarf_formblock(attribute, &block) != 0;
}

/* GCC describes the moment of a function's entry by an empty range, if no instruction lies in it.
 */
bool dwarf_expression_at(Dwarf_Attribute *attribute, struct code_place place, Dwarf_Op **operations,
			 size_t *count)
{
	bool at_entry = place.function && place.function->entry == place.address, found = false;
	/* Go still writes this form in DWARF 4, where libdw takes only the one that replaced it.
	 * The two are alike while the length fits seven bits. */
	if (attribute->form == DW_FORM_block1 && *attribute->valp < 0x80)
		attribute->form = DW_FORM_exprloc;
	Dwarf_Addr base, start, end;
	Dwarf_Op *candidate;
	size_t length;
	for (ptrdiff_t next = 0; (next = dwarf_getlocations(attribute, next, &base, &start, &end,
							    &candidate, &length)) > 0;) {
		bool covers = start <= place.address && place.address < end;
		if (!length || (!covers && (start != place.address || end != start)))
			continue;
		*operations = candidate;
		*count = length;
		found = true;
		if (covers || at_entry)
			break;
	}
	return found;
}

static bool push(struct machine *machine, struct expression *value)
{
	if (value && machine->depth == STACK_SIZE)
		return reading_fail(machine->reading, TOO_COMPLEX);
	if (value)
		machine->stack[machine->depth++] = value;
	return value;
}

static bool push_number(struct machine *machine, int64_t number)
{
	return push(machine, build_number(machine->reading->builder, number));
}

static struct expression *pop(struct machine *machine)
{
	if (!machine->depth)
		return reading_fail(machine->reading, "has a damaged location");
	return machine->stack[--machine->depth];
}

static bool spend(struct expression *expression, void *budget)
{
	(void)expression;
	unsigned *left = budget;
	return *left && --*left;
}

static struct expression *duplicate(struct machine *machine, struct expression *value)
{
	visit_expression(value, &(struct visitor){ .expression = spend, .data = machine->budget });
	if (!*machine->budget)
		return reading_fail(machine->reading, TOO_COMPLEX);
	return copy_expression(machine->reading->builder.arena, value);
}

static bool pick(struct machine *machine, uint64_t index)
{
	if (index >= machine->depth)
		return reading_fail(machine->reading, "has a damaged location");
	return push(machine, duplicate(machine, machine->stack[machine->depth - 1 - index]));
}

/* Moves the top value below the COUNT - 1 under it. */
static bool rotate(struct machine *machine, size_t count)
{
	if (count > machine->depth)
		return reading_fail(machine->reading, "has a damaged location");
	struct expression **first = &machine->stack[machine->depth - count],
			  *top = first[count - 1];
	memmove(first + 1, first, (count - 1) * sizeof(*first));
	*first = top;
	return true;
}

static struct expression *combine(struct machine *machine, enum operation operation,
				  struct expression *left, struct expression *right)
{
	if (!left || !right)
		return NULL;
	if (operation == OPERATOR_ADD && right->kind == EXPRESSION_NUMBER)
		return reading_offset(machine->reading, left, right->number);
	return build_binary(machine->reading->builder, operation, left, right);
}

static struct expression *with_number(struct machine *machine, enum operation operation,
				      struct expression *left, int64_t right)
{
	return combine(machine, operation, left, build_number(machine->reading->builder, right));
}

/* A 32-bit program's numbers have junk in their upper half until that matters.  Those that have
 * been given a type are whole. */
static struct expression *as_word(struct machine *machine, struct expression *value, bool is_signed)
{
	if (machine->reading->place.module->word_size == WORD || machine->is_typed)
		return value;
	return with_number(machine, is_signed ? OPERATOR_SHIFT_RIGHT : OPERATOR_SHIFT_RIGHT_LOGICAL,
			   with_number(machine, OPERATOR_SHIFT_LEFT, value, 32), 32);
}

static enum operation binary_operation(unsigned atom)
{
	static const enum operation operations[] = {
		[DW_OP_and] = OPERATOR_BIT_AND,
		[DW_OP_div] = OPERATOR_DIVIDE,
		[DW_OP_minus] = OPERATOR_SUBTRACT,
		[DW_OP_mod] = OPERATOR_MODULO,
		[DW_OP_mul] = OPERATOR_MULTIPLY,
		[DW_OP_or] = OPERATOR_BIT_OR,
		[DW_OP_plus] = OPERATOR_ADD,
		[DW_OP_shl] = OPERATOR_SHIFT_LEFT,
		[DW_OP_shr] = OPERATOR_SHIFT_RIGHT_LOGICAL,
		[DW_OP_shra] = OPERATOR_SHIFT_RIGHT,
		[DW_OP_xor] = OPERATOR_BIT_XOR,
		[DW_OP_eq] = OPERATOR_EQUAL,
		[DW_OP_ge] = OPERATOR_GREATER_EQUAL,
		[DW_OP_gt] = OPERATOR_GREATER,
		[DW_OP_le] = OPERATOR_LESS_EQUAL,
		[DW_OP_lt] = OPERATOR_LESS,
		[DW_OP_ne] = OPERATOR_NOT_EQUAL,
	};
	return atom < ARRAY_LENGTH(operations) ? operations[atom] : OPERATOR_NONE;
}

static struct expression *is_below(struct machine *machine, struct expression *left,
				   struct expression *right)
{
	return combine(machine, OPERATOR_LESS,
		       with_number(machine, OPERATOR_BIT_XOR, left, INT64_MIN),
		       with_number(machine, OPERATOR_BIT_XOR, right, INT64_MIN));
}

/* Scripts divide only signed numbers.  Halving the dividend first leaves a quotient that is at most
 * one too small. */
static struct expression *divide_unsigned(struct machine *machine, enum operation operation,
					  struct expression *left, struct expression *right)
{
	struct expression *half =
		with_number(machine, OPERATOR_SHIFT_RIGHT_LOGICAL, duplicate(machine, left), 1);
	struct expression *estimate =
		with_number(machine, OPERATOR_SHIFT_LEFT,
			    combine(machine, OPERATOR_DIVIDE, half, duplicate(machine, right)), 1);
	estimate = combine(machine, OPERATOR_MULTIPLY, estimate,
			   with_number(machine, OPERATOR_GREATER, duplicate(machine, right), 0));
	if (!estimate)
		return NULL;
	struct expression *rest =
		combine(machine, OPERATOR_SUBTRACT, duplicate(machine, left),
			combine(machine, OPERATOR_MULTIPLY, duplicate(machine, estimate),
				duplicate(machine, right)));
	struct expression *quotient =
		combine(machine, OPERATOR_SUBTRACT, reading_offset(machine->reading, estimate, 1),
			is_below(machine, rest, duplicate(machine, right)));
	if (operation == OPERATOR_DIVIDE)
		return quotient;
	return combine(machine, OPERATOR_SUBTRACT, left,
		       combine(machine, OPERATOR_MULTIPLY, quotient, right));
}

static bool apply_binary(struct machine *machine, enum operation operation)
{
	struct expression *right = pop(machine), *left = pop(machine);
	if (!left)
		return false;
	if (operation != OPERATOR_ADD && operation != OPERATOR_SUBTRACT &&
	    operation != OPERATOR_MULTIPLY) {
		bool is_signed =
			operation != OPERATOR_MODULO && operation != OPERATOR_SHIFT_RIGHT_LOGICAL;
		left = as_word(machine, left, is_signed);
		right = as_word(machine, right, is_signed);
	}
	if (operation == OPERATOR_MODULO ||
	    (operation == OPERATOR_DIVIDE && machine->is_unsigned_word))
		return push(machine, divide_unsigned(machine, operation, left, right));
	bool orders = operation == OPERATOR_LESS || operation == OPERATOR_LESS_EQUAL ||
		      operation == OPERATOR_GREATER || operation == OPERATOR_GREATER_EQUAL;
	if (orders && machine->is_unsigned_word) {
		left = with_number(machine, OPERATOR_BIT_XOR, left, INT64_MIN);
		right = with_number(machine, OPERATOR_BIT_XOR, right, INT64_MIN);
		machine->is_unsigned_word = false;
	}
	return push(machine, combine(machine, operation, left, right));
}

static bool apply_unary(struct machine *machine, unsigned atom)
{
	struct builder builder = machine->reading->builder;
	struct expression *value = as_word(machine, pop(machine), true), *sign;
	if (!value)
		return false;
	if (atom != DW_OP_abs)
		return push(machine,
			    build_unary(builder,
					atom == DW_OP_not ? OPERATOR_COMPLEMENT : OPERATOR_SUBTRACT,
					value));
	sign = with_number(machine, OPERATOR_SHIFT_RIGHT, duplicate(machine, value), 63);
	return push(machine, combine(machine, OPERATOR_MULTIPLY, value,
				     with_number(machine, OPERATOR_BIT_OR, sign, 1)));
}

/* Gives VALUE the base type that OPERATION names. */
static bool push_typed(struct machine *machine, const Dwarf_Op *operation, struct expression *value)
{
	Dwarf_Die die;
	machine->is_unsigned_word = false;
	if (!value || dwarf_getlocation_die(machine->program.attribute, operation, &die) != 0)
		return push(machine, value);
	struct debug_type *type = dwarf_type(machine->reading->place.module, die);
	if (type->kind != DEBUG_INTEGER || !type->size || type->size > WORD)
		return reading_fail(machine->reading,
				    "is computed with numbers that a handler does not have");
	machine->is_typed = true;
	machine->is_unsigned_word = type->size == WORD && !type->is_signed;
	int64_t unused = (WORD - type->size) * 8;
	if (unused)
		value = with_number(
			machine,
			type->is_signed ? OPERATOR_SHIFT_RIGHT : OPERATOR_SHIFT_RIGHT_LOGICAL,
			with_number(machine, OPERATOR_SHIFT_LEFT, value, unused), unused);
	return push(machine, value);
}

static struct expression *constant_from(struct reading *reading, const uint8_t *bytes, size_t size)
{
	uint64_t number = 0;
	memcpy(&number, bytes, MIN(size, WORD));
	return build_number(reading->builder, number);
}

static struct expression *typed_constant(struct machine *machine, const Dwarf_Op *operation)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	if (dwarf_getlocation_attr(machine->program.attribute, operation, &attribute) != 0 ||
	    dwarf_formblock(&attribute, &block) != 0)
		return reading_fail(machine->reading, "has a damaged location");
	return constant_from(machine->reading, block.data, block.length);
}

/* Returns the register that OPERATION names as a place, or -1. */
static int64_t register_of(const Dwarf_Op *operation)
{
	if (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31)
		return operation->atom - DW_OP_reg0;
	return operation->atom == DW_OP_regx ? (int64_t)(operation->number & INT64_MAX) : -1;
}

static struct expression *evaluate(struct reading *reading, struct program program,
				   unsigned *budget);

/* A frame base that is a register holds only once the prologue has run.  Before that, the unwind
 * tables say what the register is going to be. */
static struct expression *base_in_register(struct reading *reading, struct dwarf_function *function,
					   uint64_t number)
{
	uint64_t ready =
		reading->place.address == function->entry ? dwarf_prologue_end(function) : 0;
	if (ready <= function->entry)
		return reading_dwarf_register(reading, number);
	struct frame_rule rule = dwarf_frame_rule(reading->place.module, ready);
	if (!rule.is_known || rule.base_register != number)
		return reading_fail(reading, "has no place until the function's prologue has run");
	return reading_offset(reading, reading_frame_address(reading), -(uint64_t)rule.base_offset);
}

static struct expression *frame_base(struct machine *machine)
{
	struct reading *reading = machine->reading;
	struct dwarf_function *function = reading->place.function;
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
	if (function)
		function = dwarf_outermost(function);
	if (!function || !dwarf_attr(&function->die, DW_AT_frame_base, &attribute) ||
	    attribute.valp == machine->program.attribute->valp ||
	    !dwarf_expression_at(&attribute, reading->place, &operations, &count))
		return reading_fail(reading, "is in a frame that the debug information omits");
	if (register_of(operations) >= 0)
		return base_in_register(reading, function, register_of(operations));
	return evaluate(reading, (struct program){ &attribute, operations, count },
			machine->budget);
}

static struct expression *entry_value(struct machine *machine, const Dwarf_Op *operation)
{
	struct reading *reading = machine->reading;
	struct dwarf_function *function = reading->place.function;
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
	if (!function ||
	    dwarf_getlocation_attr(machine->program.attribute, operation, &attribute) != 0 ||
	    dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1 ||
	    register_of(operations) < 0)
		return reading_fail(reading, OPTIMIZED_OUT);
	return reading_entry_register(reading, register_of(operations));
}

static bool is_thread_local(const struct program *program, const Dwarf_Op *operation)
{
	return operation < program->operations + program->count &&
	       (operation->atom == DW_OP_form_tls_address ||
		operation->atom == DW_OP_GNU_push_tls_address);
}

/* Linkers give what they discard the address 0, or gold its old offset in its section. */
static bool is_discarded(const struct dwarf_module *module, uint64_t address)
{
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(module->file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
		    address - header.sh_addr <= header.sh_size)
			return !address;
	return !address || !module->is_kernel;
}

static bool push_address(struct machine *machine, const Dwarf_Op *operation, bool is_constant)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address = operation->number;
	if (operation->atom != DW_OP_addr &&
	    (dwarf_getlocation_attr(machine->program.attribute, operation, &attribute) != 0 ||
	     (dwarf_formaddr(&attribute, &address) != 0 &&
	      dwarf_formudata(&attribute, &address) != 0)))
		return reading_fail(machine->reading, "has a damaged location");
	if (is_constant || is_thread_local(&machine->program, operation + 1))
		return push_number(machine, address);
	if (is_discarded(machine->reading->place.module, address))
		return reading_fail(machine->reading, "has been removed by the linker");
	return push(machine, reading_variable_address(machine->reading, address));
}

static struct expression *thread_local(struct machine *machine)
{
	struct expression *offset = pop(machine);
	if (!offset || offset->kind != EXPRESSION_NUMBER)
		return reading_fail(machine->reading, TOO_COMPLEX);
	return reading_thread_local(machine->reading, offset->number);
}

static struct expression *dereference(struct machine *machine, uint64_t size)
{
	if (size != 1 && size != 2 && size != 4 && size != WORD)
		return reading_fail(machine->reading, TOO_COMPLEX);
	return reading_memory(machine->reading, as_word(machine, pop(machine), false), size);
}

static struct expression *register_plus(struct reading *reading, uint64_t number, int64_t offset)
{
	struct expression *value = reading_dwarf_register(reading, number);
	return offset ? reading_offset(reading, value, offset) : value;
}

static bool step_typed(struct machine *machine, const Dwarf_Op *operation)
{
	struct reading *reading = machine->reading;
	switch (operation->atom) {
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		return operation->number ? push_typed(machine, operation, pop(machine)) : true;
	case DW_OP_regval_type:
	case DW_OP_GNU_regval_type:
		return push_typed(machine, operation,
				  reading_dwarf_register(reading, operation->number));
	case DW_OP_deref_type:
	case DW_OP_GNU_deref_type:
		return push_typed(machine, operation, dereference(machine, operation->number));
	case DW_OP_const_type:
	case DW_OP_GNU_const_type:
		return push_typed(machine, operation, typed_constant(machine, operation));
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
	case DW_OP_GNU_parameter_ref:
	case DW_OP_GNU_variable_value:
		return reading_fail(reading, OPTIMIZED_OUT);
	default:
		return reading_fail(reading, TOO_COMPLEX);
	}
}

static bool step(struct machine *machine, const Dwarf_Op *operation)
{
	struct reading *reading = machine->reading;
	unsigned atom = operation->atom;
	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
		return push_number(machine, atom - DW_OP_lit0);
	if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
		return push_number(machine, operation->number);
	if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
		return push(machine, register_plus(reading, atom - DW_OP_breg0, operation->number));
	if (binary_operation(atom) != OPERATOR_NONE)
		return apply_binary(machine, binary_operation(atom));
	switch (atom) {
	case DW_OP_addr:
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return push_address(machine, operation, false);
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		return push_address(machine, operation, true);
	case DW_OP_bregx:
		return push(machine, register_plus(reading, operation->number, operation->number2));
	case DW_OP_fbreg:
		return push(machine,
			    reading_offset(reading, frame_base(machine), operation->number));
	case DW_OP_call_frame_cfa:
		return push(machine, reading_frame_address(reading));
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return push(machine, entry_value(machine, operation));
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		return push(machine, thread_local(machine));
	case DW_OP_deref:
		return push(machine, dereference(machine, reading->place.module->word_size));
	case DW_OP_deref_size:
		return push(machine, dereference(machine, operation->number));
	case DW_OP_plus_uconst:
		return push(machine, reading_offset(reading, pop(machine), operation->number));
	case DW_OP_abs:
	case DW_OP_neg:
	case DW_OP_not:
		return apply_unary(machine, atom);
	case DW_OP_dup:
	case DW_OP_over:
		return pick(machine, atom == DW_OP_over);
	case DW_OP_pick:
		return pick(machine, operation->number);
	case DW_OP_drop:
		return pop(machine);
	case DW_OP_swap:
	case DW_OP_rot:
		return rotate(machine, atom == DW_OP_swap ? 2 : 3);
	case DW_OP_nop:
		return true;
	default:
		return step_typed(machine, operation);
	}
}

/* Returns the index of the operation that the jump at INDEX leads to; 0 for a loop. */
static size_t jump_target(const struct program *program, size_t index)
{
	const uint64_t jump_size = 3;
	int16_t distance = program->operations[index].number;
	uint64_t offset = program->operations[index].offset + jump_size + distance;
	while (index < program->count && program->operations[index].offset < offset)
		index++;
	return distance < 0 ? 0 : index;
}

static struct expression *run_from(struct machine *machine, size_t index);

/* Runs both ways to the end. */
static struct expression *branch(struct machine *machine, size_t taken, size_t not_taken)
{
	struct expression *condition = as_word(machine, pop(machine), false);
	struct machine other = *machine;
	for (size_t index = 0; index < other.depth; index++)
		if (!(other.stack[index] = duplicate(machine, other.stack[index])))
			return NULL;
	struct expression *then = condition ? run_from(&other, taken) : NULL;
	struct expression *otherwise = then ? run_from(machine, not_taken) : NULL;
	return otherwise ? build_expression(machine->reading->builder, EXPRESSION_CONDITIONAL,
					    TYPE_LONG, condition, then, otherwise, NULL)
			 : NULL;
}

static struct expression *run_from(struct machine *machine, size_t index)
{
	while (index < machine->program.count) {
		const Dwarf_Op *operation = &machine->program.operations[index];
		bool jumps = operation->atom == DW_OP_bra || operation->atom == DW_OP_skip;
		size_t next = jumps ? jump_target(&machine->program, index) : index + 1;
		if (!next || !spend(NULL, machine->budget))
			return reading_fail(machine->reading, TOO_COMPLEX);
		if (operation->atom == DW_OP_bra)
			return branch(machine, next, index + 1);
		if (!jumps && !step(machine, operation))
			return NULL;
		index = next;
	}
	return pop(machine);
}

static struct expression *evaluate(struct reading *reading, struct program program,
				   unsigned *budget)
{
	struct machine machine = { .reading = reading, .program = program, .budget = budget };
	return run_from(&machine, 0);
}

/* Offsets and sizes of pieces are in bits. */
static void add_piece(struct reading *reading, struct target_value *value, uint64_t offset,
		      uint64_t size, struct expression *part)
{
	VECTOR_PUSH(reading->builder.arena, value->pieces,
		    (struct target_piece){ offset, size, part });
}

static void add_constant(struct reading *reading, struct target_value *value, Dwarf_Block block)
{
	for (uint64_t done = 0; done < block.length && done < LARGEST_IN_PIECES; done += WORD) {
		uint64_t size = block.length - done < WORD ? block.length - done : WORD;
		add_piece(reading, value, done * 8, size * 8,
			  constant_from(reading, block.data + done, size));
	}
}

/* Finds one whole value, or one piece.  A block of constant bytes comes back in pieces. */
static bool locate(struct reading *reading, struct program program, struct target_value *value)
{
	unsigned budget = MOST_NODES;
	Dwarf_Block block;
	if (!program.count || program.operations[program.count - 1].atom == DW_OP_GNU_uninit)
		return reading_fail(reading, OPTIMIZED_OUT);
	const Dwarf_Op *last = &program.operations[program.count - 1];
	if (last->atom == DW_OP_implicit_value) {
		if (dwarf_getlocation_implicit_value(program.attribute, last, &block) != 0)
			return reading_fail(reading, "has a damaged location");
		value->form = TARGET_IN_PIECES;
		add_constant(reading, value, block);
		return true;
	}
	value->form = TARGET_COMPUTED;
	if (register_of(last) >= 0)
		return (value->expression = reading_dwarf_register(reading, register_of(last)));
	if (last->atom == DW_OP_stack_value)
		program.count--;
	else
		value->form = TARGET_IN_MEMORY;
	value->expression = evaluate(reading, program, &budget);
	if (value->form == TARGET_IN_MEMORY && program.count > 1)
		value->expression =
			as_word(&(struct machine){ .reading = reading }, value->expression, false);
	return value->expression;
}

/* Adds SIZE bits of PART at OFFSET, from bit FIRST on. */
static void add_part(struct reading *reading, struct target_value *value, uint64_t offset,
		     uint64_t first, uint64_t size, struct target_value *part)
{
	struct builder builder = reading->builder;
	if (part->form == TARGET_COMPUTED)
		add_piece(reading, part, 0, WORD * 8, part->expression);
	uint64_t end = first + size, bytes = (end + 7) / 8;
	for (uint64_t done = first / 8, step = WORD; part->form == TARGET_IN_MEMORY && done < bytes;
	     done += step) {
		while (step > bytes - done)
			step /= 2;
		struct expression *start = copy_expression(builder.arena, part->expression);
		add_piece(reading, part, done * 8, step * 8,
			  reading_memory(reading, reading_offset(reading, start, done), step));
	}
	VECTOR_EACH (piece, part->pieces) {
		uint64_t low = MAX(piece->bit_offset, first);
		uint64_t high = piece->bit_offset + piece->bit_size;
		if (low >= (high = MIN(high, end)))
			continue;
		struct expression *bits = piece->value;
		if (low > piece->bit_offset)
			bits = build_with_number(builder, OPERATOR_SHIFT_RIGHT_LOGICAL, bits,
						 low - piece->bit_offset);
		add_piece(reading, value, offset + low - first, high - low, bits);
	}
}

/* Pieces that are gone are left out. */
static bool locate_pieces(struct reading *reading, struct program program,
			  struct target_value *value)
{
	uint64_t bits = 0;
	struct program piece = { program.attribute, program.operations, 0 };
	value->form = TARGET_IN_PIECES;
	reading->why = OPTIMIZED_OUT;
	for (const Dwarf_Op *end = program.operations; end < program.operations + program.count;
	     end++) {
		if (end->atom != DW_OP_piece && end->atom != DW_OP_bit_piece)
			continue;
		uint64_t size = end->atom == DW_OP_piece ? end->number * 8 : end->number;
		if (size > LARGEST_IN_PIECES * 8 || bits > LARGEST_IN_PIECES * 8)
			break;
		piece.count = end - piece.operations;
		struct target_value part = { 0 };
		uint64_t first = end->atom == DW_OP_piece ? 0 : end->number2;
		if (first < LARGEST_IN_PIECES * 8 && locate(reading, piece, &part))
			add_part(reading, value, bits, first, size, &part);
		bits += size;
		piece.operations = end + 1;
	}
	return value->pieces.count;
}

static bool read_constant(struct reading *reading, Dwarf_Attribute *attribute,
			  struct target_value *value)
{
	Dwarf_Word number;
	Dwarf_Block block;
	if (dwarf_whatform(attribute) != DW_FORM_data16 &&
	    dwarf_formudata(attribute, &number) == 0) {
		value->form = TARGET_COMPUTED;
		value->expression = build_number(reading->builder, number);
		return true;
	}
	const char *text = dwarf_formstring(attribute);
	if (text && value->type->kind == DEBUG_ARRAY)
		block = (Dwarf_Block){ strlen(text) + 1, (unsigned char *)text };
	else if (dwarf_formblock(attribute, &block) != 0)
		return reading_fail(reading, OPTIMIZED_OUT);
	value->form = TARGET_IN_PIECES;
	add_constant(reading, value, block);
	return true;
}

/* A number or pointer is of no use unless all of it is there. */
static bool is_usable(const struct target_value *value)
{
	enum debug_kind kind = value->type->kind;
	uint64_t size = 0;
	VECTOR_EACH (piece, value->pieces)
		size += piece->bit_size;
	return value->form != TARGET_IN_PIECES || size / 8 >= value->type->size ||
	       kind == DEBUG_STRUCT || kind == DEBUG_UNION || kind == DEBUG_ARRAY;
}

bool dwarf_read_variable(struct reading *reading, Dwarf_Die *variable, struct target_value *value)
{
	struct dwarf_module *module = reading->place.module;
	*value = (struct target_value){ .type = dwarf_type(module, die_type(variable)),
					.space = module->view.interface.space };
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	size_t count;
	if (!dwarf_attr_integrate(variable, DW_AT_location, &attribute))
		return dwarf_attr_integrate(variable, DW_AT_const_value, &attribute)
			       ? read_constant(reading, &attribute, value)
			       : (bool)reading_fail(reading, "has been optimized out");
	if (!dwarf_expression_at(&attribute, reading->place, &operations, &count))
		return reading_fail(reading, OPTIMIZED_OUT);
	struct program program = { &attribute, operations, count };
	unsigned last = operations[count - 1].atom;
	bool found = last == DW_OP_piece || last == DW_OP_bit_piece
			     ? locate_pieces(reading, program, value)
			     : locate(reading, program, value);
	return found && (is_usable(value) || reading_fail(reading, OPTIMIZED_OUT));
}

struct expression *dwarf_read_property(struct reading *reading, Dwarf_Attribute *attribute)
{
	Dwarf_Word number;
	Dwarf_Die variable;
	struct program program = { .attribute = attribute };
	unsigned budget = MOST_NODES;
	if (dwarf_formref_die(attribute, &variable)) {
		struct target_value value;
		if (!dwarf_read_variable(reading, &variable, &value) ||
		    value.form == TARGET_IN_PIECES)
			return NULL;
		uint64_t size = value.type->size;
		if (size != WORD && size != WORD / 2)
			return NULL;
		if (value.form == TARGET_IN_MEMORY)
			return reading_memory(reading, value.expression, size);
		return build_with_number(reading->builder, OPERATOR_BIT_AND, value.expression,
					 UINT64_MAX >> (WORD - size) * 8);
	}
	if (dwarf_formudata(attribute, &number) == 0)
		return build_number(reading->builder, number);
	Dwarf_Op *operations;
	if (dwarf_getlocation(attribute, &operations, &program.count) != 0)
		return NULL;
	program.operations = operations;
	return evaluate(reading, program, &budget);
}
