/* names.h - files and the variables that they declare. */
#ifndef BPFTAP_ELABORATE_NAMES_H
#define BPFTAP_ELABORATE_NAMES_H
#include "translator/elaborate/elaborator.h"

bool is_in_script(const struct location *location);
struct scope *scope_of_file(struct elaborator *elaborator, const struct script_file *file);
struct scope *scope_at(struct elaborator *elaborator, const struct location *location);
void include_file(struct elaborator *elaborator, struct scope *scope);
void declare_scripts(struct elaborator *elaborator);
struct unit *unit_create(struct elaborator *elaborator, struct statement *body,
			 const struct location *origin);
struct variable *variable_create(struct builder builder, const char *name);
struct variable *add_local(struct elaborator *elaborator, struct unit *unit, const char *name,
			   const struct location *location);
/* What USE names in UNIT: a parameter, a local or a global.  NULL if it is none of them yet. */
struct variable *find_variable(struct elaborator *elaborator, struct unit *unit,
			       const struct expression *use, bool as_array);
/* Whether BODY assigns to a variable called NAME. */
bool assigns_name(struct statement *body, const char *name);
struct string_list global_names(struct elaborator *elaborator);

/* Gives the variables that a foreign BODY has brought along their `facts`, and returns it. */
struct statement *adopt_variables(struct arena *arena, struct statement *body);
#endif
