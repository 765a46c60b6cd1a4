/* rejections.h - puts the verifier's refusal of a program in the script's terms. */
#ifndef BPFTAP_REJECTIONS_H
#define BPFTAP_REJECTIONS_H
#include "runtime/kernel/image.h"

/* TEXT is the verifier's log, and is cut into lines.  HAS_TARGET says that the program was loaded
 * for one function.  Says nothing if the verifier did not refuse the code. */
void explain_rejection(struct programs *programs, const struct image *image, char *text,
		       bool has_target);
#endif
