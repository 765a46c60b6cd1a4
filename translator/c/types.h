/* types.h - C's types.  They are debug types, so the kernel's need no translating. */
#ifndef BPFTAP_C_TYPES_H
#define BPFTAP_C_TYPES_H
#include "translator/c/unit.h"

/* One that the unit has made. */
struct c_type {
	struct debug_type type;
	uint64_t alignment;
	bool is_boolean;
	bool is_text;                         /* a string of the script's, which has no address */
	bool is_variadic;                     /* of a function, whose result is its `target` */
	VECTOR(struct c_symbol *) parameters; /* likewise */
};

/* What GNU attributes say about layout. */
struct c_layout {
	bool is_packed;
	uint64_t alignment; /* at least; or 0 */
};

struct c_type *c_new_type(struct c_unit *unit, enum debug_kind kind, const char *name,
			  uint64_t size);
/* NULL for a type of the kernel's. */
struct c_type *c_own_type(struct c_unit *unit, const struct debug_type *type);

struct debug_type *c_void(struct c_unit *unit);
struct debug_type *c_boolean(struct c_unit *unit);
struct debug_type *c_text(struct c_unit *unit);
struct debug_type *c_integer(struct c_unit *unit, uint64_t size, bool is_signed);
struct debug_type *c_pointer(struct c_unit *unit, struct debug_type *target);
/* COUNT is negative if it is not known. */
struct debug_type *c_array(struct c_unit *unit, struct debug_type *element, int64_t count,
			   const struct location *location);
/* A struct, union or enum with no definition yet.  If its members are asked for first, embedded C
 * looks for one in the kernel's modules and DWARF. */
struct debug_type *c_incomplete(struct c_unit *unit, enum debug_kind kind, const char *name);

static inline struct debug_type *c_int(struct c_unit *unit)
{
	return c_integer(unit, 4, true);
}

static inline struct debug_type *c_long(struct c_unit *unit)
{
	return c_integer(unit, 8, true);
}

static inline struct debug_type *c_char(struct c_unit *unit)
{
	return c_integer(unit, 1, unit->has_signed_char);
}

static inline struct debug_type *c_target(struct debug_type *type)
{
	return debug_type_expand(type)->target;
}

static inline bool c_is_integer(const struct debug_type *type)
{
	return (type->kind == DEBUG_INTEGER || type->kind == DEBUG_ENUM) && type->size &&
	       type->size <= 8;
}

static inline bool c_is_scalar(const struct debug_type *type)
{
	return c_is_integer(type) || type->kind == DEBUG_POINTER;
}

static inline bool c_is_record(const struct debug_type *type)
{
	return type->kind == DEBUG_STRUCT || type->kind == DEBUG_UNION;
}

/* Whether a value of TYPE is one number.  Any other is known by its address. */
static inline bool c_fits_word(const struct debug_type *type)
{
	return c_is_scalar(type) ||
	       (c_is_record(type) && type->size <= 8 && __builtin_popcountll(type->size) == 1);
}

bool c_is_text(struct c_unit *unit, const struct debug_type *type);
bool c_is_boolean(struct c_unit *unit, const struct debug_type *type);
bool c_same_type(struct debug_type *first, struct debug_type *second);

/* These fail if TYPE is incomplete. */
uint64_t c_size_of(struct c_unit *unit, struct debug_type *type, const struct location *location);
uint64_t c_alignment_of(struct c_unit *unit, struct debug_type *type,
			const struct location *location);

/* NUMBER, cut to BITS and extended again. */
int64_t c_extend(int64_t number, unsigned bits, bool is_signed);

/* Finds NAME in RECORD or its anonymous members; the offset is from the start of RECORD. */
bool c_find_member(struct debug_type *record, const char *name, struct debug_member *found);

/* A member as it is declared. */
struct c_field {
	const char *name; /* or NULL */
	const struct location *location;
	struct debug_type *type;
	int64_t width; /* of a bit-field, or -1 */
	struct c_layout layout;
};

/* Completes RECORD by the System V rules.  PACKING is from `#pragma pack`, or 0. */
void c_lay_out(struct c_unit *unit, struct c_type *record, const struct c_field *fields,
	       size_t count, struct c_layout layout, unsigned packing);
#endif
