/* profile.h - the script's arrays that are keyed by stacks, added up as one tree of frames. */
#ifndef BPFTAP_PROFILE_H
#define BPFTAP_PROFILE_H
#include "runtime/output/sink.h"

/* One way to weigh the frames: an array's values, or an extractor of them. */
struct measure {
	const char *name;
	const struct module_global *array;
	int32_t offset; /* of the word in a value */
};

struct profile_frame {
	uint32_t parent, name; /* indexes */
	int64_t *values;       /* its own, for each measure */
};

struct profile {
	struct arena *arena;
	VECTOR(struct measure) measures;
	VECTOR(struct profile_frame) frames; /* the root first, and each after its parent */
	struct string_list names;            /* as UTF-8, each once */
	struct table name_indexes, frame_indexes;
	struct timespec start; /* by the real-time clock */
};

/* For the formats that show a profile. */
const char *profile_objection(const struct module *module, const struct run_options *options);
void profile_open(struct sink *sink);
bool profile_take(struct sink *sink, const struct record *record);

uint32_t profile_name(struct profile *profile, const char *text, size_t length);
#endif
