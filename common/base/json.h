/* json.h - any bytes as a JSON string.  The rest of JSON is Jansson's. */
#ifndef BPFTAP_JSON_H
#define BPFTAP_JSON_H
#include "common/base/buffer.h"

#include <jansson.h>

/* Appends BYTES as UTF-8, with U+FFFD for whatever is not. */
void append_as_utf8(struct buffer *out, const char *bytes, size_t length);

json_t *json_of_bytes(const char *bytes, size_t length);
json_t *json_of_text(const char *text);

/* Appends VALUE on one line, and releases it. */
void append_json(struct buffer *out, json_t *value, size_t flags);
#endif
