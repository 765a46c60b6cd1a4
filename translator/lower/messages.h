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
/* Has the runtime make CALL, of a routine with ROUTINE_OUTPUT. */
void send_routine_call(struct lowering *lowering, const struct expression *call);

/* The place in the user's script that the code being lowered is to blame on. */
const struct location *users_place(const struct lowering *lowering);
#endif
