/* requests.h - the answers to questions about a place in a document.  Each may be JSON's null. */
#ifndef BPFTAP_REQUESTS_H
#define BPFTAP_REQUESTS_H
#include "translator/debuginfo/type.h"
#include "translator/language_server/analysis.h"
#include "translator/language_server/cursor.h"

typedef json_t *request_handler(const struct analysis *analysis, const struct cursor *cursor);
request_handler complete, hover, find_definition;

/* The variables of the probe that the cursor is in: `$variables`, and those of its aliases. */
struct visible_list variables_in_reach(const struct analysis *analysis,
				       const struct cursor *cursor);

/* If `->` comes before the cursor's word: the members of what the chain before it leads to. */
struct visible_list members_in_reach(const struct analysis *analysis, const struct cursor *cursor);
#endif
