/* message.h - what a message says: as text, and as the values that the script gave. */
#ifndef BPFTAP_MESSAGE_H
#define BPFTAP_MESSAGE_H
#include "bpfinterp/references.h"
#include "common/module/module.h"

/* One argument of a print.  Text has its references expanded, and may hold any bytes. */
struct message_value {
	const char *text; /* NULL for a number */
	size_t length;
	int64_t number;
};

struct value_receiver {
	void (*receive)(void *data, const struct message_value *value);
	void *data;
};

/* Appends the text of a message, references expanded, and hands each of its values to VALUES unless
 * that is NULL.  False if the message does not fit its format. */
bool format_message(const struct module *module, const struct reference_service *references,
		    const void *message, size_t size, struct buffer *out,
		    const struct value_receiver *values);
#endif
