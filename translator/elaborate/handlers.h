/* handlers.h - putting together the body that runs at one site. */
#ifndef BPFTAP_ELABORATE_HANDLERS_H
#define BPFTAP_ELABORATE_HANDLERS_H
#include "translator/elaborate/elaborator.h"

struct unit *add_handler(struct elaborator *elaborator, const struct probe *probe,
			 const struct point_match *match);
/* A handler that starts with the site's guard, and is not in `handlers`. */
struct unit *handler_create(struct elaborator *elaborator, struct site *site,
			    const struct location *location);
struct site_query query_at(const struct elaborator *elaborator, struct site *site,
			   const struct location *location);
/* Whether it has a `next`, or assigns a variable that it reads: even without an effect, that is
 * not an empty probe. */
bool has_code(const struct unit *handler);
/* Sets the properties that elaboration adds. */
void name_site(const struct elaborator *elaborator, struct site *site, const char *written);
/* `probe NAME(ORDER)`, without a body. */
struct probe *build_sequenced_probe(struct builder builder, const char *name, int64_t order);
/* Counts BODY against the limit on the script's size; false, after an error, once it is past it. */
bool charge_size(struct elaborator *elaborator, struct statement *body);
#endif
