#include "common/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

void memory_exhausted(void)
{
	fputs("ERROR: out of memory\n", stderr);
	exit(1);
}

static void *checked(void *block)
{
	if (!block)
		memory_exhausted();
	return block;
}

void *memory_array(size_t count, size_t element_size)
{
	return checked(calloc(count ? count : 1, element_size ? element_size : 1));
}

void *memory_resize(void *block, size_t count, size_t element_size)
{
	return checked(reallocarray(block, count ? count : 1, element_size ? element_size : 1));
}
