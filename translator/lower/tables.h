/* tables.h - values that are looked up among the constants: what differs between a program's sites,
 * and the names of numbers and flags. */
#ifndef BPFTAP_LOWER_TABLES_H
#define BPFTAP_LOWER_TABLES_H
#include "translator/lower/lowering.h"
#include "translator/lower/strings.h"

/* Values that are looked up among the constants. */
struct value lower_site_value(struct lowering *lowering, const struct expression *expression);
struct value lower_site_property(struct lowering *lowering, const struct expression *call);
struct text lower_name_of(struct lowering *lowering, const struct expression *call);
void append_flag_names(struct lowering *lowering, struct text_builder *builder,
		       const struct expression *call);
#endif
