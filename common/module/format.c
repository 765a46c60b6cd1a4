#include "common/module/format.h"
#include "common/base/order.h"
#include "common/base/text.h"

#include <limits.h>

/* Every line of output is taken apart here, so tables stand in for the library's searches. */
static const unsigned char flags[UCHAR_MAX + 1] = {
	['0'] = FORMAT_ZERO, ['+'] = FORMAT_PLUS,      [' '] = FORMAT_SPACE,
	['-'] = FORMAT_LEFT, ['#'] = FORMAT_ALTERNATE,
};

static const bool is_conversion[UCHAR_MAX + 1] = {
	['d'] = true, ['i'] = true, ['u'] = true, ['o'] = true, ['x'] = true, ['X'] = true,
	['p'] = true, ['c'] = true, ['s'] = true, ['b'] = true, ['m'] = true, ['M'] = true,
};

static inline int read_amount(const char **cursor)
{
	if (**cursor == '*') {
		++*cursor;
		return FORMAT_FROM_ARGUMENT;
	}
	if (!is_digit(**cursor))
		return FORMAT_ABSENT;
	int amount = 0;
	for (; is_digit(**cursor); ++*cursor) {
		amount = amount * 10 + (**cursor - '0');
		amount = MIN(amount, FORMAT_WIDEST);
	}
	return amount;
}

enum format_step format_next(const char **cursor, struct format_piece *piece)
{
	const char *next = *cursor;
	*piece = (struct format_piece){
		.text = next,
		.width = FORMAT_ABSENT,
		.precision = FORMAT_ABSENT,
	};
	if (!*next)
		return FORMAT_END;
	if (*next != '%') {
		while (*next && *next != '%')
			next++;
		piece->length = (size_t)(next - *cursor);
		*cursor = next;
		return FORMAT_PIECE;
	}
	if (*++next == '%') {
		piece->length = 1;
		*cursor += 2;
		return FORMAT_PIECE;
	}

	piece->flags = flags[(unsigned char)*next];
	if (piece->flags)
		next++;
	piece->width = read_amount(&next);
	if (*next == '.') {
		next++;
		piece->precision = read_amount(&next);
	}
	if (*next == 'l')
		next++;
	if (!is_conversion[(unsigned char)*next])
		return FORMAT_INVALID;
	piece->conversion = *next++;
	piece->length = (size_t)(next - piece->text);
	*cursor = next;
	return FORMAT_PIECE;
}
