/* order.h - comparing numbers, and searching what is sorted.  MIN and MAX are the C library's. */
#ifndef BPFTAP_ORDER_H
#define BPFTAP_ORDER_H
#include <stddef.h>
#include <sys/param.h>

/* As strcmp(), for numbers and pointers.  `?:` chains several. */
#define COMPARE(left, right)                         \
	({                                           \
		__auto_type left_ = (left) + 0;      \
		__auto_type right_ = (right) + 0;    \
		(left_ > right_) - (left_ < right_); \
	})

/* How many of COUNT sorted things come before a point.  IS_BEFORE says that of the one at INDEX. */
#define COUNT_BEFORE(index, count, is_before)                     \
	({                                                        \
		size_t low_ = 0;                                  \
		for (size_t high_ = (count); low_ < high_;) {     \
			size_t index = low_ + (high_ - low_) / 2; \
			if (is_before)                            \
				low_ = (index) + 1;               \
			else                                      \
				high_ = (index);                  \
		}                                                 \
		low_;                                             \
	})
#endif
