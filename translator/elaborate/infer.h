/* infer.h - the types of variables, keys and function results, by unification over the whole
 * script. */
#ifndef BPFTAP_ELABORATE_INFER_H
#define BPFTAP_ELABORATE_INFER_H
#include "translator/elaborate/elaborator.h"

void infer_types(struct elaborator *elaborator);
#endif
