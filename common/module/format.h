/* format.h - the grammar of printf formats, for the type checker, code generator and formatter. */
#ifndef BPFTAP_FORMAT_H
#define BPFTAP_FORMAT_H
#include <stdbool.h>
#include <stddef.h>

enum format_flag {
	FORMAT_ZERO = 1,
	FORMAT_PLUS = 2,
	FORMAT_SPACE = 4,
	FORMAT_LEFT = 8,
	FORMAT_ALTERNATE = 16,
};

/* For width and precision.  A `*` takes an argument, the width's first. */
enum {
	FORMAT_ABSENT = -1,
	FORMAT_FROM_ARGUMENT = -2,
	FORMAT_WIDEST = 65535
};

/* In a module's formats, `%{` and `%}` enclose the pieces that one string argument has become. */
enum {
	FORMAT_SPLICE_START = '{',
	FORMAT_SPLICE_END = '}'
};

struct format_piece {
	char conversion;  /* one of "diuoxXpcsbmM", or 0 for literal text */
	const char *text; /* the piece's own characters; "%%" is the literal "%" */
	size_t length;
	unsigned flags;
	int width, precision; /* at most FORMAT_WIDEST */
};

enum format_step {
	FORMAT_END,
	FORMAT_PIECE,
	FORMAT_INVALID
};

/* Reads the piece at *CURSOR and moves past it. */
enum format_step format_next(const char **cursor, struct format_piece *piece);

/* Goes through the pieces of FORMAT, which may be NULL, up to any that is invalid. */
#define FORMAT_EACH(piece, format)                                                          \
	for (struct format_walk piece##_walk = { .cursor = (format) }; piece##_walk.cursor; \
	     piece##_walk.cursor = NULL)                                                    \
		for (const struct format_piece *piece = &piece##_walk.current;              \
		     format_next(&piece##_walk.cursor, &piece##_walk.current) == FORMAT_PIECE;)
struct format_walk {
	const char *cursor;
	struct format_piece current;
};

/* Its value is the last of them. */
static inline unsigned format_argument_count(const struct format_piece *piece)
{
	return piece->conversion ? 1U + (piece->width == FORMAT_FROM_ARGUMENT) +
					   (piece->precision == FORMAT_FROM_ARGUMENT)
				 : 0;
}
#endif
