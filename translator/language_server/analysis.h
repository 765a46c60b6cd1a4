/* analysis.h - the translator's passes, run on a text that is being edited. */
#ifndef BPFTAP_LANGUAGE_SERVER_ANALYSIS_H
#define BPFTAP_LANGUAGE_SERVER_ANALYSIS_H
#include "common/base/json.h"
#include "translator/tree/translation.h"

/* One request's view of one document.  The arena ends with the request. */
struct analysis {
	struct arena *arena;
	struct session *session;
	const struct settings *settings; /* the command line's */
	const char *uri;
	const struct source *source;
};

/* Returns a new translation, which has parsed the document as far as it can and reports nothing. */
struct translation *parse_quietly(const struct analysis *analysis);

/* What POINTS, a list as it follows `probe`, matches when the document's aliases are known. */
struct listed_points list_quietly(const struct analysis *analysis, const char *points,
				  bool with_variables);

/* Returns the array of the document's diagnostics. */
json_t *diagnose_document(const struct analysis *analysis);
#endif
