/* positions.h - places in a text as the protocol counts them: lines, and UTF-16 units, from 0. */
#ifndef BPFTAP_POSITIONS_H
#define BPFTAP_POSITIONS_H
#include "common/base/diagnostics.h"
#include "common/base/json.h"

/* A position past the end of its line, or of the text, means that end. */
const char *text_at_position(const char *text, const json_t *position);
const char *text_at_location(const struct location *location);

json_t *range_of(const char *text, const char *start, const char *end);

const char *uri_of_path(struct arena *arena, const char *path);
#endif
