/* percentiles.h - writes @percentile in terms of arrays and histograms. */
#ifndef BPFTAP_PERCENTILES_H
#define BPFTAP_PERCENTILES_H
#include "translator/elaborate/elaborator.h"

/* Needs: the translation's handlers and functions, checked. */
void expand_percentiles(struct translation *translation);
#endif
