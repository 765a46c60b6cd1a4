/* warnings.h - what is probably a slip in the user's script. */
#ifndef BPFTAP_ELABORATE_WARNINGS_H
#define BPFTAP_ELABORATE_WARNINGS_H
#include "translator/elaborate/elaborator.h"

/* Between marking and removal. */
void warn_of_unused_code(struct elaborator *elaborator);

/* Follows a message about a LOCAL that nothing assigns, if a `$` in front of it would do. */
void hint_at_target_variable(struct elaborator *elaborator, const struct unit *unit,
			     const struct variable *local);
#endif
