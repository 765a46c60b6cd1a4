/* tracefs.h - what only the running kernel's tracing file system knows.  Nothing depends on it
 * being there: for another kernel, or without the privilege, these functions find nothing. */
#ifndef BPFTAP_TRACEFS_H
#define BPFTAP_TRACEFS_H
#include "translator/tree/translation.h"

/* Returns the text of the file at the relative PATH, or NULL. */
char *tracefs_read(struct translation *translation, const char *path);

/* Returns the system of the tracepoint NAME.  Without tracefs that is a guess from the name, and
 * *IS_CERTAIN is false. */
const char *tracepoint_system(struct translation *translation, const char *name, bool *is_certain);

struct tracefs_field {
	const char *type; /* as declared_type() takes it */
	unsigned offset, size;
	bool is_signed;
	uint64_t event_id;
};

/* Finds a field of the record that the tracepoint writes to the kernel's own trace. */
bool tracefs_find_field(struct translation *translation, const char *system, const char *event,
			const char *name, struct tracefs_field *field);

/* False if the kernel is known to refuse probes on the function SYMBOL. */
bool tracefs_allows_function(struct translation *translation, const char *symbol);

/* The same for the function at ADDRESS, which Linux tells from 6.5. */
bool tracefs_allows_address(struct translation *translation, uint64_t address);
#endif
