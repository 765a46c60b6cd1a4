/* rosters.h - the order of an array's elements in the kernel; see struct module_roster.
 * But for enrol_element(), nobody else may change the array meanwhile. */
#ifndef BPFTAP_LOWER_ROSTERS_H
#define BPFTAP_LOWER_ROSTERS_H
#include "translator/lower/lowering.h"
#include "translator/lower/variables.h"

#define ROSTER_FIELD(state, field) displaced(state, offsetof(struct roster_state, field))

/* The address of the current generation's struct roster_state. */
struct operand roster_state(struct lowering *lowering, const struct place *array,
			    enum roster_kind kind);

/* Writes STAMP wherever the element VALUE holds one, and where it has been inserted, enrols it. */
void stamp_element(struct lowering *lowering, const struct place *array, struct operand value,
		   struct operand stamp);
void enrol_element(struct lowering *lowering, const struct place *element, struct operand stamp);
/* In the order of loops.  VALUE is the address of the element's. */
void put_last(struct lowering *lowering, const struct place *element, struct operand value);
void note_deletion(struct lowering *lowering, const struct place *array);
void delete_all_elements(struct lowering *lowering, const struct place *array);
void delete_oldest_element(struct lowering *lowering, const struct place *array);

/* A loop's place in a roster, or in its own copy of one. */
struct listing {
	struct module_roster roster;
	struct operand cursor, end;
};

/* Sorts ARRAY if the foreach STATEMENT asks for that, and lists it. */
struct listing list_elements(struct lowering *lowering, const struct place *array,
			     const struct statement *statement);
/* Copies the next key that matches ARRAY's to KEY, or goes to NONE. */
void take_next_key(struct lowering *lowering, const struct place *array,
		   const struct listing *listing, struct operand key, struct ir_block *none);
#endif
