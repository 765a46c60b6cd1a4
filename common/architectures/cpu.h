/* cpu.h - what translator and runtime know about the CPU.  One folder defines it for each. */
#ifndef BPFTAP_CPU_H
#define BPFTAP_CPU_H

/* As the `arch` condition sees it, and as a module names it. */
extern const char cpu_name[];

/* Where the dynamic linker looks last, separated by colons. */
extern const char system_library_folders[];

/* The name of Debian's folder for the libraries of this architecture. */
extern const char multiarch_name[];

/* The member of task_struct that locates a user thread's thread-locals. */
extern const char thread_pointer_member[];
#endif
