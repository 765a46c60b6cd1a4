/* conversions.h - how printf spells a number, for sprintf in the kernel and for all output.
 * The rules are those of the kernel's own printf, which SystemTap follows: zero keeps its digit and
 * its prefix whatever the precision, and the 0 flag pads even beside a precision. */
#ifndef BPFTAP_CONVERSIONS_H
#define BPFTAP_CONVERSIONS_H
#include "common/module/format.h"
#include "common/routines/routine.h"

enum {
	LONGEST_BODY = 22 /* 64 bits in octal */
};

/* The parts of a converted number, in order.  `filler` is what `before` and `after` repeat. */
struct spelling {
	uint64_t before;
	uint64_t prefix_length;
	uint64_t zeros;
	uint64_t body_length; /* it ends at body[LONGEST_BODY] */
	uint64_t after;
	uint64_t magnitude, base, letters; /* what an integer's digits are made from */
	char prefix[2];
	char filler;
	char body[LONGEST_BODY + 2];
};

/* The letter after the backslash that stands for a control character, or 0. */
INLINE char escape_letter(uint8_t byte)
{
	return byte >= '\a' && byte <= '\r' ? (char)(PACKED("abtnvfr") >> 8 * (byte - '\a')) : 0;
}

INLINE void spell_octal_escape(char escape[4], uint8_t byte)
{
	escape[0] = '\\';
	escape[1] = (char)('0' + (byte >> 6));
	escape[2] = (char)('0' + (byte >> 3 & 7));
	escape[3] = (char)('0' + (byte & 7));
}

/* LETTERS is 'a' or 'A'.  Without a branch, or a mask of all ones or none: the verifier would
 * follow both ways for every digit. */
INLINE char digit_character(uint64_t digit, uint64_t letters)
{
	return (char)('0' + digit + opaque(opaque(9 - digit) >> 63) * (letters - '0' - 10));
}

INLINE uint64_t excess(int64_t wanted, uint64_t present)
{
	int64_t difference = wanted - (int64_t)present;
	return (uint64_t)(difference & ~(int64_t)opaque((uint64_t)(difference >> 63)));
}

/* BASE is 8, 10 or 16.  Dividing by a constant is many times quicker, but each choice would be one
 * more path for the verifier. */
INLINE uint64_t without_last_digit(uint64_t value, uint64_t base)
{
#ifdef __bpf__
	return value / base;
#else
	return base == 10 ? value / 10 : value >> (base == 8 ? 3 : 4);
#endif
}

INLINE void spell_digits(struct spelling *spelling)
{
	uint64_t value = spelling->magnitude, base = spelling->base, letters = spelling->letters;
	uint64_t length = 0;
	do {
		uint64_t rest = without_last_digit(value, base);
		spelling->body[LONGEST_BODY - ++length] =
			digit_character(value - rest * base, letters);
		value = rest;
	} while (value && length < LONGEST_BODY);
	spelling->body_length = length;
}

INLINE void spell_prefix(struct spelling *spelling, char first, char second)
{
	spelling->prefix[0] = first;
	spelling->prefix[1] = second;
	spelling->prefix_length = second ? 2 : 1;
}

INLINE void spell_integer(struct spelling *spelling, uint64_t value, char conversion,
			  unsigned flags)
{
	spelling->magnitude = value;
	spelling->base = 10;
	spelling->letters = conversion == 'X' ? 'A' : 'a';
	if (conversion == 'd' || conversion == 'i') {
		if ((int64_t)value < 0) {
			spell_prefix(spelling, '-', 0);
			spelling->magnitude = -value;
		} else if (flags & (FORMAT_PLUS | FORMAT_SPACE)) {
			spell_prefix(spelling, flags & FORMAT_PLUS ? '+' : ' ', 0);
		}
	} else if (conversion == 'o') {
		spelling->base = 8;
		if (flags & FORMAT_ALTERNATE)
			spell_prefix(spelling, '0', 0);
	} else if (conversion != 'u') {
		spelling->base = 16;
		if (conversion == 'p' || (flags & FORMAT_ALTERNATE))
			spell_prefix(spelling, '0', conversion == 'X' ? 'X' : 'x');
	}
	forget_values();
	spell_digits(spelling);
}

INLINE void spell_character(struct spelling *spelling, uint8_t byte, bool escaped)
{
	char *end = spelling->body + LONGEST_BODY;
	char letter = byte == '\'' || byte == '\\' ? (char)byte : escape_letter(byte);
	if (escaped && letter) {
		end[-2] = '\\';
		end[-1] = letter;
		spelling->body_length = 2;
	} else if (escaped && (byte < ' ' || byte > '~')) {
		spell_octal_escape(end - 4, byte);
		spelling->body_length = 4;
	} else {
		end[-1] = (char)byte;
		spelling->body_length = 1;
	}
}

INLINE bool is_integer_size(int64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* The size is the precision, or else the width, or else 8.  Every supported CPU is little-endian.
 */
INLINE void spell_binary(struct spelling *spelling, uint64_t value, int64_t width,
			 int64_t precision)
{
	uint64_t size = is_integer_size(precision) ? (uint64_t)precision
			: is_integer_size(width)   ? (uint64_t)width
						   : 8;
	value <<= 64 - 8 * size;
	for (int index = 0; index < 8; index++)
		spelling->body[LONGEST_BODY - 8 + index] = (char)(value >> 8 * index);
	spelling->body_length = size;
	spelling->filler = '\0';
}

/* CONVERSION is one of "diuoxXpcb"; WIDTH and PRECISION may be FORMAT_ABSENT. */
INLINE void spell_number(struct spelling *spelling, uint64_t value, char conversion, unsigned flags,
			 int64_t width, int64_t precision)
{
	spelling->before = spelling->prefix_length = spelling->zeros = spelling->after = 0;
	spelling->filler = ' ';
	if (conversion == 'c') {
		spell_character(spelling, (uint8_t)value, flags & FORMAT_ALTERNATE);
	} else if (conversion == 'b') {
		spell_binary(spelling, value, width, precision);
	} else {
		spell_integer(spelling, value, conversion, flags);
		forget_values();
		if ((flags & (FORMAT_ZERO | FORMAT_LEFT)) == FORMAT_ZERO)
			precision += (int64_t)excess(width - (int64_t)spelling->prefix_length,
						     (uint64_t)precision);
		spelling->zeros = excess(precision, spelling->body_length);
	}
	forget_values();
	uint64_t padding =
		excess(width, spelling->prefix_length + spelling->zeros + spelling->body_length);
	if (flags & FORMAT_LEFT)
		spelling->after = padding;
	else
		spelling->before = padding;
}
#endif
