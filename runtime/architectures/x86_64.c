#include "runtime/architecture.h"

#include <cpuid.h>
#include <string.h>
#include <x86intrin.h>

#define HYPERVISOR_LEAF 0x40000000

const char system_library_folders[] = "/usr/local/lib:"
				      "/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:"
				      "/lib64:/usr/lib64:/usr/lib";

bool cpu_is_translated_by_qemu(void)
{
	unsigned highest, name[3];
	__cpuid(HYPERVISOR_LEAF, highest, name[0], name[1], name[2]);
	return memcmp(name, "TCGTCGTCGTCG", sizeof(name)) == 0;
}

uint64_t read_cycles(void)
{
	return __rdtsc();
}
