/* points.h - from probe points to sites. */
#ifndef BPFTAP_ELABORATE_POINTS_H
#define BPFTAP_ELABORATE_POINTS_H
#include "translator/elaborate/elaborator.h"

/* With QUIETLY, a point that matches nothing is no error. */
struct match_list match_probe(struct elaborator *elaborator, const struct probe *probe,
			      bool quietly);
#endif
