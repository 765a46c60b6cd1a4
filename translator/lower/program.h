/* program.h - a whole program: the tests that turn an event away, the choice among its handlers,
 * and what starts and ends each of them. */
#ifndef BPFTAP_LOWER_PROGRAM_H
#define BPFTAP_LOWER_PROGRAM_H
#include "translator/lower/lowering.h"

/* A cell is a register, or a word of the frame if called functions must reach it. */
struct operand new_cell(struct lowering *lowering);
struct operand read_cell(struct lowering *lowering, struct operand cell);
void write_cell(struct lowering *lowering, struct operand cell, struct operand value);
#endif
