/* constants.h - @const, @enum and %{ expression %}. */
#ifndef BPFTAP_ELABORATE_CONSTANTS_H
#define BPFTAP_ELABORATE_CONSTANTS_H
#include "translator/elaborate/expand.h"

/* @const, @enum and %{ %}. */
void expand_constant(struct walk *walk, struct expression *expression);
#endif
