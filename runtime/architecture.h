/* architecture.h - what the runtime needs to know about the CPU that it runs on.
 * One file in architectures/ defines it all. */
#ifndef BPFTAP_RUNTIME_ARCHITECTURE_H
#define BPFTAP_RUNTIME_ARCHITECTURE_H
#include <stdbool.h>
#include <stdint.h>

/* Where the dynamic linker looks last, separated by colons. */
extern const char system_library_folders[];

/* Whether QEMU translates our instructions, rather than a CPU running them. */
bool cpu_is_translated_by_qemu(void);

/* Counts at about the CPU's frequency, and never enters the kernel. */
uint64_t read_cycles(void);
#endif
