/* emulator.h - keeps a kernel that QEMU emulates alive while probes are attached and detached.
 *
 * Both patch the kernel's code.  QEMU before 8.1 can keep a stale translation of code that another
 * CPU runs at that moment, and the kernel then hangs or dies of a breakpoint that is gone.  So the
 * other CPUs are kept in user space meanwhile.  On hardware and under KVM none of this happens. */
#ifndef BPFTAP_EMULATOR_H
#define BPFTAP_EMULATOR_H
#include <stdbool.h>

bool is_emulated(void);

/* Each hold needs its release.  It is a best effort, which takes CAP_SYS_NICE, and it loosens
 * after a fraction of a second, because the kernel may be waiting for those CPUs. */
void emulator_hold_cpus(void);
void emulator_release_cpus(void);
#endif
