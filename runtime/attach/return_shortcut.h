/* return_shortcut.h - spares a probed return instruction its single step.
 *
 * Where the kernel cannot emulate an instruction, it runs a copy and takes a second trap, which
 * costs several times as much as the breakpoint.  The shortcut is one more program on the
 * breakpoint, which runs last and does to the registers what the instruction would. */
#ifndef BPFTAP_RETURN_SHORTCUT_H
#define BPFTAP_RETURN_SHORTCUT_H
#include "runtime/attach/attachments.h"

/* Each architecture defines this.  The program is for a multi-link, and leaves any other
 * instruction alone.  Returns a descriptor to close; or a negative errno value if the kernel does
 * not allow it, or has no need of it. */
int load_return_shortcut(struct attachments *attachments);
#endif
