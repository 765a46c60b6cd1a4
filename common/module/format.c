#include "common/module/format.h"

#include <ctype.h>
#include <string.h>

static const char flag_characters[] = "0+ -#"; /* in the order of enum format_flag */

static int read_amount(const char **cursor)
{
	if (**cursor == '*') {
		++*cursor;
		return FORMAT_FROM_ARGUMENT;
	}
	if (!isdigit((unsigned char)**cursor))
		return FORMAT_ABSENT;
	int amount = 0;
	for (; isdigit((unsigned char)**cursor); ++*cursor) {
		amount = amount * 10 + (**cursor - '0');
		if (amount > FORMAT_WIDEST)
			amount = FORMAT_WIDEST;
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
		piece->length = strcspn(next, "%");
		*cursor += piece->length;
		return FORMAT_PIECE;
	}
	if (*++next == '%') {
		piece->length = 1;
		*cursor += 2;
		return FORMAT_PIECE;
	}

	const char *flag = *next ? strchr(flag_characters, *next) : NULL;
	if (flag) {
		piece->flags = 1U << (flag - flag_characters);
		next++;
	}
	piece->width = read_amount(&next);
	if (*next == '.') {
		next++;
		piece->precision = read_amount(&next);
	}
	if (*next == 'l')
		next++;
	if (!*next || !strchr("diuoxXpcsbmM", *next))
		return FORMAT_INVALID;
	piece->conversion = *next++;
	piece->length = (size_t)(next - piece->text);
	*cursor = next;
	return FORMAT_PIECE;
}
