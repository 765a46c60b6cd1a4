/* migrate.h - from a stored module of format 1 to a current one.  No other file knows format 1. */
#ifndef BPFTAP_MIGRATE_H
#define BPFTAP_MIGRATE_H
#include "common/stored/module_schema.h"

enum {
	MIGRATED_FORMAT_VERSION = 1
};

/* Returns FILE with its tables in the current layout, though still with the old numbers. */
struct stored_file migrate_tables(struct arena *arena, const struct stored_file *file);

/* Completes MODULE, which was loaded from those tables and is not checked yet.  FILE is the old
 * one. Returns NULL, or why it would be wrong to run the module. */
const char *migrate_module(struct arena *arena, const struct stored_file *file,
			   struct module *module);
#endif
