/* messages.h - printing, and the other messages that carry text. */
#ifndef BPFTAP_LOWER_MESSAGES_H
#define BPFTAP_LOWER_MESSAGES_H
#include "translator/lower/lowering.h"

void lower_print(struct lowering *lowering, const struct expression *print);
void lower_histogram(struct lowering *lowering, const struct expression *print,
		     const struct text *into);
/* TEXT may be NULL. */
void send_request(struct lowering *lowering, enum action action, const struct expression *text);
void send_message(struct lowering *lowering, enum action action, struct operand message,
		  struct operand size, uint32_t most);
void count_event(struct lowering *lowering, enum counter counter);
#endif
