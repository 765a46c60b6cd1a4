#include "translator/elaborate/writes.h"

#include "translator/architectures/architecture.h"
#include "translator/debuginfo/kernel/kernel.h"

static struct expression *write_memory(struct access *access, const struct object *object,
				       struct expression *value)
{
	struct builder builder = access->builder;
	struct object word = object_copy(builder.arena, object);
	uint64_t shift = object->bit_offset % 8, size = object->value.type->size;
	if (object->bit_size)
		for (size = 1; 8 * size < shift + object->bit_size;)
			size *= 2;
	if (size > 8) {
		access_fail(access, "the bit-field spans nine bytes");
		return NULL;
	}
	word.bit_size = 0;
	struct expression *address = object_address(access, &word);
	if (!object->bit_size)
		return build_intrinsic(builder, "write_user", address, value,
				       build_number(builder, (int64_t)size), NULL);

	int64_t mask = (int64_t)(UINT64_MAX >> (64 - object->bit_size) << shift);
	struct expression *old =
		build_intrinsic(builder, "read_user", copy_expression(builder.arena, address),
				build_number(builder, (int64_t)size), NULL);
	value = build_binary(builder, OPERATOR_BIT_OR,
			     build_with_number(builder, OPERATOR_BIT_AND, old, ~mask),
			     build_with_number(builder, OPERATOR_BIT_AND,
					       build_with_number(builder, OPERATOR_SHIFT_LEFT,
								 value, (int64_t)shift),
					       mask));
	value = build_intrinsic(builder, "write_user", address, value,
				build_number(builder, (int64_t)size), NULL);
	return build_with_number(builder,
				 object->value.type->is_signed ? OPERATOR_SHIFT_RIGHT
							       : OPERATOR_SHIFT_RIGHT_LOGICAL,
				 build_with_number(builder, OPERATOR_SHIFT_LEFT, value,
						   64 - (int64_t)shift - object->bit_size),
				 64 - object->bit_size);
}

/* Returns -1 unless PLACE is just one of the probe's registers. */
static int64_t register_of(const struct expression *place)
{
	if (!place || place->kind != EXPRESSION_INTRINSIC)
		return -1;
	if (place->intrinsic->kind == INTRINSIC_RETURN_VALUE)
		return architecture.result;
	if (place->operands.count != 1 || operand(place, 0)->kind != EXPRESSION_NUMBER)
		return -1;
	int64_t number = operand(place, 0)->number;
	if (place->intrinsic->kind == INTRINSIC_ARGUMENT && number >= 1 &&
	    number <= architecture.call_argument_count)
		return architecture.call_arguments[number - 1];
	return place->intrinsic->kind == INTRINSIC_REGISTER ? number : -1;
}

static bool kernel_writes_registers(struct translation *translation)
{
	const char *why;
	struct debug_module *kernel = debug_module_open(translation, "kernel", &why);
	struct debug_type *program =
		kernel ? kernel->find_type(kernel, "struct bpf_prog_aux") : NULL;
	if (!program)
		return false;
	return VECTOR_ANY(member, debug_type_expand(program)->members,
			  member->name && strcmp(member->name, "kprobe_write_ctx") == 0);
}

static struct expression *write_register(struct access *access, const struct object *object,
					 struct expression *value)
{
	struct builder builder = access->builder;
	int64_t number =
		object->value.form == TARGET_COMPUTED ? register_of(object->value.expression) : -1;
	const struct debug_type *type = object->value.type;
	if (number < 0) {
		access_fail(access, "here it is neither in memory nor in a register of its own");
		return NULL;
	}
	if (!kernel_writes_registers(access->walk->elaborator->translation)) {
		access_fail(access,
			    "it is in a register, and this kernel does not let BPF change those "
			    "of a process, as Linux 6.18 and later do");
		return NULL;
	}
	int64_t spare = 64 - 8 * (int64_t)type->size;
	value = build_with_number(builder,
				  type->is_signed && type->size != 4 ? OPERATOR_SHIFT_RIGHT
								     : OPERATOR_SHIFT_RIGHT_LOGICAL,
				  build_with_number(builder, OPERATOR_SHIFT_LEFT, value, spare),
				  spare);
	value = build_intrinsic(builder, "write_register", build_number(builder, number), value,
				NULL);
	return build_with_number(
		builder, type->is_signed ? OPERATOR_SHIFT_RIGHT : OPERATOR_SHIFT_RIGHT_LOGICAL,
		build_with_number(builder, OPERATOR_SHIFT_LEFT, value, spare), spare);
}

static struct expression *write_value(struct access *access, const struct object *object,
				      struct expression *value)
{
	const struct site *site = site_of(access->walk);
	const struct expression *place = object->value.expression;
	const struct debug_type *type = object->value.type;
	if (object->value.form == TARGET_COMPUTED && place->kind == EXPRESSION_INTRINSIC &&
	    place->intrinsic->kind == INTRINSIC_VERDICT)
		return build_intrinsic(access->builder, "set_verdict", value, NULL);
	if (!type ||
	    (type->kind != DEBUG_INTEGER && type->kind != DEBUG_ENUM &&
	     type->kind != DEBUG_POINTER) ||
	    type->size > 8 || __builtin_popcountll(type->size) != 1)
		access_fail(access, "only an integer or a pointer can be changed");
	else if (object->value.form == TARGET_IN_MEMORY && object->value.space == SPACE_USER)
		return write_memory(access, object, value);
	else if (object->value.form != TARGET_IN_MEMORY && site && site->context->in_user_space)
		return write_register(access, object, value);
	else
		access_fail(access,
			    "the kernel does not let BPF change its own memory or registers");
	return NULL;
}

static bool note_effect(struct expression *expression, void *found)
{
	*(bool *)found |= is_update(expression) || expression->kind == EXPRESSION_CALL;
	return true;
}

struct expression *write_object(struct access *access, const struct object *object,
				struct expression *update)
{
	struct builder builder = access->builder;
	enum operation operation = update->operation;
	struct expression *value =
		update->kind == EXPRESSION_ASSIGN ? operand(update, 1) : build_number(builder, 1);
	bool may_act = false;
	visit_expression(object->value.expression,
			 &(struct visitor){ note_effect, NULL, &may_act });
	if (operation == OPERATOR_ACCUMULATE || operation == OPERATOR_CONCATENATE) {
		access_fail(access, "'%s' does not apply to it", operation_spelling(operation));
		return NULL;
	}
	if (may_act && (operation != OPERATOR_NONE || object->bit_size)) {
		access_fail(access,
			    "its address would be worked out twice; put that in a variable first");
		return NULL;
	}
	if (operation != OPERATOR_NONE) {
		struct object copy = object_copy(builder.arena, object);
		struct expression *old = object_value(access, &copy);
		if (!old)
			return NULL;
		value = build_binary(builder, operation, old, value);
	}
	value = write_value(access, object, value);
	if (!value || update->kind != EXPRESSION_POST_INCREMENT)
		return value;
	return build_with_number(builder, OPERATOR_SUBTRACT, value,
				 operation == OPERATOR_ADD ? 1 : -1);
}
