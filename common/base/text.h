/* text.h - small questions about strings. */
#ifndef BPFTAP_BASE_TEXT_H
#define BPFTAP_BASE_TEXT_H
#include "common/base/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

static inline bool is_digit(char character)
{
	return character >= '0' && character <= '9';
}

static inline bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static inline bool ends_with(const char *text, const char *end)
{
	size_t length = strlen(text);
	return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

static inline bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

static inline bool is_among(const char *name, const char *const *names, size_t count)
{
	while (count && strcmp(name, names[count - 1]) != 0)
		count--;
	return count;
}
#define IS_LISTED(name, array) is_among(name, array, ARRAY_LENGTH(array))

/* For sorting a list of strings. */
static inline int compare_strings(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}
#endif
