#include "translator/elaborate/expand.h"

struct pointee *expand_target(struct walk *walk, struct expression *expression)
{
	make_unresolved(walk->elaborator, expression, UNRESOLVED_VARIABLE,
			"unresolved target-symbol expression");
	return NULL;
}

void expand_target_update(struct walk *walk, struct expression *update)
{
	make_unresolved(walk->elaborator, update, UNRESOLVED_ACTS, "cannot be assigned to");
}

void store_entry_values(struct elaborator *elaborator)
{
	(void)elaborator;
}

void warn_of_unused_code(struct elaborator *elaborator)
{
	(void)elaborator;
}
