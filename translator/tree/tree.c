#include "translator/tree/tree.h"

#define AS_SPELLING(tag, spelling) spelling,

const char *operation_spelling(enum operation operation)
{
	static const char *const spellings[] = { OPERATORS(AS_SPELLING) };
	return spellings[operation];
}

const char *extractor_spelling(enum extractor extractor)
{
	static const char *const spellings[] = { EXTRACTORS(AS_SPELLING) };
	return spellings[extractor];
}

const char *value_type_name(enum value_type type)
{
	static const char *const names[] = {
		[TYPE_UNKNOWN] = "unknown", [TYPE_VOID] = "void",       [TYPE_LONG] = "long",
		[TYPE_STRING] = "string",   [TYPE_STATISTIC] = "stats",
	};
	return names[type];
}
