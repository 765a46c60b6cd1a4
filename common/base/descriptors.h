/* descriptors.h - opening a file by a descriptor that is held already. */
#ifndef BPFTAP_DESCRIPTORS_H
#define BPFTAP_DESCRIPTORS_H

/* Opens the file behind DESCRIPTOR anew, whatever has become of its name, with FLAGS and
 * O_CLOEXEC.  Needs /proc.  Returns -1 with errno set. */
int reopen(int descriptor, int flags);
#endif
