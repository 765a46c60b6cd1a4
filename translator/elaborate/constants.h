/* constants.h - @const, @enum, and embedded C that is only arithmetic on named constants. */
#ifndef BPFTAP_ELABORATE_CONSTANTS_H
#define BPFTAP_ELABORATE_CONSTANTS_H
#include "translator/elaborate/expand.h"

/* @const, @enum and %{ %}. */
void expand_constant(struct walk *walk, struct expression *expression);
#endif
