#include "common/base/json.h"

#include <string.h>
#include <unistr.h>

void append_as_utf8(struct buffer *out, const char *bytes, size_t length)
{
	const uint8_t *next = (const uint8_t *)bytes, *end = next + length;
	for (const uint8_t *bad; (bad = u8_check(next, (size_t)(end - next))); next = bad + 1) {
		buffer_append(out, next, (size_t)(bad - next));
		buffer_append_text(out, "\xef\xbf\xbd");
	}
	buffer_append(out, next, (size_t)(end - next));
}

json_t *json_of_bytes(const char *bytes, size_t length)
{
	struct buffer text = { 0 };
	append_as_utf8(&text, bytes, length);
	json_t *string = json_stringn_nocheck(buffer_text(&text), text.length);
	buffer_release(&text);
	return string;
}

json_t *json_of_text(const char *text)
{
	return json_of_bytes(text, strlen(text));
}

static int append_piece(const char *bytes, size_t size, void *out)
{
	buffer_append(out, bytes, size);
	return 0;
}

void append_json(struct buffer *out, json_t *value, size_t flags)
{
	if (!value || json_dump_callback(value, append_piece, out, JSON_COMPACT | flags) != 0)
		memory_exhausted();
	json_decref(value);
}
