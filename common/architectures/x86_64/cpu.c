#include "common/architectures/cpu.h"

const char cpu_name[] = "x86_64";

const char system_library_folders[] = "/usr/local/lib:"
				      "/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:"
				      "/lib64:/usr/lib64:/lib:/usr/lib";

const char multiarch_name[] = "x86_64-linux-gnu";
const char thread_pointer_member[] = "thread.fsbase";
