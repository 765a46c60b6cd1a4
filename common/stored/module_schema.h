/* module_schema.h - which member of a module goes where in its file.  Writer and reader both follow
 * these tables, so they cannot disagree. */
#ifndef BPFTAP_MODULE_SCHEMA_H
#define BPFTAP_MODULE_SCHEMA_H
#include "common/module/module.h"

#define MODULE_NOTE_SECTION ".note.bpftap"
#define MODULE_NOTE_OWNER "bpftap"

enum {
	MODULE_FORMAT_VERSION = 2,
	MODULE_NOTE_TYPE = 1,
};

struct module_note {
	uint32_t owner_size, description_size, type;
	char owner[8];
	uint32_t version, checksum;
};

enum module_section {
	SECTION_CODE,
	SECTION_STRINGS,
	SECTION_MODULE,
	SECTION_MAPS,
	SECTION_GLOBALS,
	SECTION_FORMATS,
	SECTION_FIELDS,
	SECTION_PROGRAMS,
	SECTION_FUNCTIONS,
	SECTION_POSITIONS,
	SECTION_ACCESSES,
	SECTION_ATTACHMENTS,
	SECTION_SYMBOLS,
	SECTION_ASSUMPTIONS,
	SECTION_CUT_PLACES,
	SECTION_INITIAL_GLOBALS,
	SECTION_CONSTANTS,
	SECTION_COUNT
};

/* Each column of a row is one little-endian 64-bit word. */
enum column_kind {
	COLUMN_NUMBER,
	COLUMN_FLAG,
	COLUMN_STRING, /* an offset in SECTION_STRINGS */
	COLUMN_LIST,   /* a count: that many of the next rows of `section` */
};

struct column {
	const char *name;
	enum column_kind kind;
	size_t offset, size; /* of the member */
	enum module_section section;
};

struct section_schema {
	const char *name;
	size_t item_size;             /* in memory */
	const struct column *columns; /* NULL if the items are stored as they are in memory */
	size_t column_count;
};

/* What every VECTOR looks like. */
struct any_vector {
	VECTOR_FIELDS(void);
};

extern const struct section_schema module_schema[SECTION_COUNT];

/* The sections of a file, in its order. */
struct stored_section {
	const char *name, *bytes;
	size_t size, row_size;
};
struct stored_file {
	VECTOR_FIELDS(struct stored_section);
};

/* An empty one if there is none. */
struct stored_section stored_section(const struct stored_file *file, const char *name);

/* The CRC-32 of the sections' contents, one after the other, starting from 0. */
uint32_t module_checksum(uint32_t so_far, const void *bytes, size_t size);
#endif
