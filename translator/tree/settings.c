#include "translator/tree/settings.h"

#include <string.h>

const char *target_variable(const struct settings *settings, const char *name)
{
	const char *value = NULL;
	size_t length = strlen(name);
	VECTOR_EACH (given, settings->target_environment)
		if (strncmp(*given, name, length) == 0 && (*given)[length] == '=')
			value = *given + length + 1;
	return value;
}

bool is_before(const struct settings *settings, const char *version)
{
	return strverscmp(settings->compatible, version) < 0;
}
