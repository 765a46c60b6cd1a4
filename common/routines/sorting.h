/* sorting.h - the sort of kernel handlers, which exists only as BPF.
 *
 * routine_sort takes (first, count, flags): so many entries of the library's map `sorting`, with as
 * many after them to work in.  It returns where they then lie, in order; ties stay as they were. */
#ifndef BPFTAP_ROUTINES_SORTING_H
#define BPFTAP_ROUTINES_SORTING_H
#include <stdint.h>

struct sort_item {
	int64_t rank;
	uint64_t text;   /* with SORTING_TEXTS, the address of the string, which gives the rank */
	uint64_t origin; /* for the caller */
};

enum sorting_flag {
	SORTING_TEXTS = 1,
	SORTING_DOWN = 2,
};

/* The translator adds entries for each array that needs them.  The last is read but not used. */
#define SORTING_MAPS(X) X(sorting, BPF_MAP_TYPE_ARRAY, 4, sizeof(struct sort_item), 1, 0)
#endif
