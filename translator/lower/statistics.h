/* statistics.h - `<<<` and the extractors, on the layout that struct statistic_layout gives. */
#ifndef BPFTAP_LOWER_STATISTICS_H
#define BPFTAP_LOWER_STATISTICS_H
#include "translator/lower/lowering.h"
#include "translator/lower/variables.h"

void accumulate(struct lowering *lowering, const struct place *place, struct operand value);
struct operand lower_extraction(struct lowering *lowering, const struct expression *extraction);
/* Of the statistic at that address, which is not empty. */
struct operand extract(struct lowering *lowering, const struct module_global *global,
		       struct operand statistic, enum extractor extractor);
/* Returns the address of a statistic that is not empty, or raises an error at LOCATION. */
struct operand find_filled(struct lowering *lowering, const struct place *place,
			   const struct location *location);
struct operand read_bucket(struct lowering *lowering, const struct place *place,
			   struct operand index, const struct location *location);
#endif
