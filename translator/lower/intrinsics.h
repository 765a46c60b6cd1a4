/* intrinsics.h - the operations of translator/tree/intrinsics.h. */
#ifndef BPFTAP_LOWER_INTRINSICS_H
#define BPFTAP_LOWER_INTRINSICS_H
#include "translator/lower/lowering.h"

struct operand lower_number_intrinsic(struct lowering *lowering, const struct expression *call);
struct text lower_text_intrinsic(struct lowering *lowering, const struct expression *call);
#endif
