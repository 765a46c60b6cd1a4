/* diagnostics.h - located errors and warnings, in SystemTap's shape.
 * A pass reports and carries on; the driver stops between passes when `errors` is not zero.
 * Repeats of one message at one place are dropped, as a body is checked once for each site. */
#ifndef BPFTAP_DIAGNOSTICS_H
#define BPFTAP_DIAGNOSTICS_H
#include "common/base/table.h"
#include "common/base/vector.h"

#include <stdbool.h>
#include <stdio.h>

struct source {
	const char *name; /* a path, or "<input>" */
	const char *text; /* NUL-terminated */
	size_t length;
	bool is_library;  /* a tapset file, not the user's script */
	bool is_built_in; /* one of bpftap's own */
};

/* A token, as messages name it: "identifier 'x' at FILE:LINE:COLUMN". */
struct location {
	const struct source *source;
	uint32_t line, column;            /* from 1; line 0 is the end of the source */
	const char *kind;                 /* "identifier", "operator", "keyword", "string", ... */
	const char *text;                 /* the token's spelling */
	const struct location *expansion; /* the macro use that produced the token, or NULL */
};

enum severity {
	SEVERITY_PARSE_ERROR,
	SEVERITY_ERROR,
	SEVERITY_WARNING,
	SEVERITY_HINT, /* advice on the message before it */
};

struct diagnostic {
	enum severity severity;
	const char *message;
	const struct location *location; /* or NULL */
};

struct diagnostics;
typedef void diagnostic_receiver(const struct diagnostics *diagnostics,
				 const struct diagnostic *diagnostic);

/* Writes to standard error, with the line of source and a caret. */
diagnostic_receiver print_diagnostic;

struct diagnostics {
	struct arena *arena;
	diagnostic_receiver *receive; /* NULL only counts */
	void *data;                   /* the receiver's */
	bool colour;
	bool hide_warnings;       /* -w */
	bool warnings_are_errors; /* -W: the driver fails a pass that warned */
	unsigned errors, warnings;
	bool last_was_shown; /* a hint follows only a message that was passed on */
	struct table reported;
};

/* LOCATION may be NULL throughout: the end of input for a parse error, no place otherwise. */
void diagnose_parse_error(struct diagnostics *diagnostics, const struct location *location,
			  const char *format, ...) PRINTF_LIKE(3, 4);
void diagnose_error(struct diagnostics *diagnostics, const struct location *location,
		    const char *format, ...) PRINTF_LIKE(3, 4);
void diagnose_warning(struct diagnostics *diagnostics, const struct location *location,
		      const char *format, ...) PRINTF_LIKE(3, 4);

/* Adds a line of advice under the last message. */
void diagnose_hint(struct diagnostics *diagnostics, const char *format, ...) PRINTF_LIKE(2, 3);

/* For a mistake on the command line: prints "ERROR: ...", and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1, 2);

/* Returns "identifier 'x' at FILE:LINE:COLUMN". */
const char *location_describe(struct arena *arena, const struct location *location);

/* Returns " (similar: a, b)" with the CANDIDATES nearest to NAME, or "" if none is near. */
const char *similar_names(struct arena *arena, const char *name,
			  const struct string_list *candidates);
#endif
