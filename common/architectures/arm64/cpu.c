#include "common/architectures/cpu.h"

const char cpu_name[] = "arm64";

const char system_library_folders[] = "/usr/local/lib:"
				      "/lib/aarch64-linux-gnu:/usr/lib/aarch64-linux-gnu:"
				      "/lib64:/usr/lib64:/lib:/usr/lib";

const char multiarch_name[] = "aarch64-linux-gnu";
const char thread_pointer_member[] = "thread.uw.tp_value";
