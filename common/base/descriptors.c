#include "common/base/descriptors.h"

#include <fcntl.h>
#include <stdio.h>

int reopen(int descriptor, int flags)
{
	char path[sizeof("/proc/self/fd/-2147483648")];
	snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);
	return open(path, flags | O_CLOEXEC);
}
