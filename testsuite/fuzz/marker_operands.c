/* The operands of a USDT marker, as a traced program's note may give them. */
#include "translator/architectures/architecture.h"
#include "translator/architectures/marker_operand.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_register(int number)
{
	return number == NO_REGISTER || (unsigned)number < architecture.register_count;
}

static bool is_size(unsigned size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena *arena = arena_create();
	struct marker_operand_list operands =
		marker_operands_parse(arena, arena_copy(arena, data, size));
	VECTOR_EACH (operand, operands)
		if (!operand->fault &&
		    !(is_size(operand->size) && is_size(operand->register_size) &&
		      is_size(operand->scale) && is_register(operand->base) &&
		      is_register(operand->index)))
			abort();
	arena_destroy(arena);
	return 0;
}
