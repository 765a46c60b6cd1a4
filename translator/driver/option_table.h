/* option_table.h - every option of stap, described once for the parser, --help and --remote. */
#ifndef BPFTAP_OPTION_TABLE_H
#define BPFTAP_OPTION_TABLE_H
#include "translator/driver/options.h"

struct option_rule {
	char letter;          /* or 0 */
	const char *name;     /* the long form, or NULL */
	const char *argument; /* its name, in brackets if it is optional; or NULL */
	const char *help;     /* NULL leaves it out of --help */

	/* An option with none of these is accepted and ignored.  TEXT may be NULL. */
	bool (*apply)(struct options *options, const char *text);
	size_t flag;         /* the offset of a bool in struct options, to set */
	const char *refusal; /* the reason, and the nearest alternative */

	bool is_local; /* it is not passed on to --remote hosts */
};

extern const struct option_rule option_rules[];
extern const size_t option_rule_count;
#endif
