/* text.h - storage for strings: making, copying, cutting, comparing and measuring. */
#ifndef BPFTAP_LOWER_TEXT_H
#define BPFTAP_LOWER_TEXT_H
#include "translator/lower/lowering.h"

/* Storage, copies and comparisons. */
struct text new_text(struct lowering *lowering, unsigned longest);
struct text text_at(struct operand address, unsigned longest);
struct text literal_text(const char *literal);
struct operand text_address(struct lowering *lowering, struct text text);
void clear_memory(struct lowering *lowering, struct operand address, unsigned size);
void copy_memory(struct lowering *lowering, struct operand into, struct operand from,
		 unsigned size);
/* FROM must fit, and either may be behind a pointer. */
void copy_text(struct lowering *lowering, struct text into, struct text from);
/* The index in control.cuts that counts what the current statement cannot fit into TEXT. */
unsigned cut_place(struct lowering *lowering, struct text text);
/* One word for routine_call.capacity and .cut_place, or for a host call that gives a text. */
struct operand text_room(struct lowering *lowering, struct text text);
/* Returns TEXT, or if that may be longer than LONGEST a copy that is cut, and counted if so. */
struct text limit_text(struct lowering *lowering, struct text text, unsigned longest);
/* Returns a number that compares with 0 as the strings do with each other. */
struct operand compare_texts(struct lowering *lowering, const struct expression *comparison);
struct operand measure_text(struct lowering *lowering, const struct expression *call);
#endif
