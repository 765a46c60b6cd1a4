/* variance.c - @variance, exactly, in the 128-bit arithmetic that BPF lacks. */
#include "common/routines/routine.h"

struct division {
	uint64_t low, high; /* the dividend, which becomes the quotient */
	uint64_t divisor, remainder;
};

/* The divisor is below 2^63, so the remainder cannot overflow. */
LOOP_STEP(divide_one_bit)
{
	struct division *division = TEMPORARY(frame->work, struct division);
	division->remainder = division->remainder << 1 | division->low >> 63;
	division->low <<= 1;
	if (division->remainder >= division->divisor) {
		division->remainder -= division->divisor;
		division->low |= 1;
	}
	return LOOP_AGAIN;
}

INLINE void divide(const struct routine_frame *frame, uint64_t divisor)
{
	struct division *division = TEMPORARY(frame->work, struct division);
	division->divisor = divisor;
	division->remainder = division->high % divisor;
	division->high /= divisor;
	if (division->remainder) {
		routine_loop(64, divide_one_bit, frame);
	} else {
		division->remainder = division->low % divisor;
		division->low /= divisor;
	}
}

INLINE uint64_t upper_product(uint64_t first, uint64_t second)
{
	uint64_t lowest = (first & UINT32_MAX) * (second & UINT32_MAX);
	uint64_t one = (first >> 32) * (second & UINT32_MAX) + (lowest >> 32);
	uint64_t other = (first & UINT32_MAX) * (second >> 32) + (one & UINT32_MAX);
	return (first >> 32) * (second >> 32) + (one >> 32) + (other >> 32);
}

/* (squares - sum^2 / count) / (count - 1).  Rounding the inner quotient up gives the floor. */
ROUTINE(variance)
{
	if (!work || work->call.arguments[0] < 2)
		return 0;
	struct routine_frame frame = { .work = work };
	struct division *division = TEMPORARY(work, struct division);
	const uint64_t *arguments = (const uint64_t *)work->call.arguments;

	uint64_t sum = (int64_t)arguments[1] < 0 ? -arguments[1] : arguments[1];
	division->low = sum * sum;
	division->high = upper_product(sum, sum);
	divide(&frame, arguments[0]);

	uint64_t low = division->low + (division->remainder != 0);
	uint64_t high = division->high + (low < division->low);
	division->low = arguments[2] - low;
	division->high = arguments[3] - high - (arguments[2] < low);
	divide(&frame, arguments[0] - 1);
	return (int64_t)division->low;
}

/* The variance stays the same if each sample is negated, or made less by the mean.  What is left of
 * the sum then fits a word, and what is left of the squares fits two, however often they wrapped.
 */
ROUTINE(wide_variance)
{
	if (!work || work->call.arguments[0] < 2)
		return 0;
	struct routine_frame frame = { .work = work };
	struct division *division = TEMPORARY(work, struct division);
	uint64_t *arguments = (uint64_t *)work->call.arguments;
	if ((int64_t)arguments[4] < 0) {
		arguments[4] = ~arguments[4] + !arguments[1];
		arguments[1] = -arguments[1];
	}
	forget_values();
	division->low = arguments[1];
	division->high = arguments[4];
	divide(&frame, arguments[0]);

	/* The squares lose mean * (sum + remainder). */
	uint64_t mean = division->low, low = arguments[1] + division->remainder;
	arguments[3] -= mean * (arguments[4] + (low < arguments[1])) + upper_product(mean, low) +
			(arguments[2] < mean * low);
	arguments[2] -= mean * low;
	arguments[1] = division->remainder;
	return routine_variance(work, NULL, NULL, NULL, NULL);
}
