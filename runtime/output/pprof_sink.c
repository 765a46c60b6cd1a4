/* pprof_sink.c - a profile as pprof reads it.  Each name is a function, and its own location. */
#include "runtime/output/pprof.pb-c.h"
#include "runtime/output/profile.h"

#include <time.h>
#include <zlib.h>

enum {
	GZIP_WINDOW_BITS = MAX_WBITS + 16,
	NANOSECONDS = 1000000000,
};

#define NEW_MESSAGE(arena, type, ...) ((type *)arena_copy(arena, &(type)__VA_ARGS__, sizeof(type)))

static void add_sample_types(struct profile *profile, Pprof__Profile *message)
{
	message->sample_type = arena_array(profile->arena, profile->measures.count, sizeof(void *));
	VECTOR_EACH (measure, profile->measures) {
		Pprof__ValueType *type =
			NEW_MESSAGE(profile->arena, Pprof__ValueType, PPROF__VALUE_TYPE__INIT);
		type->type = profile_name(profile, measure->name, strlen(measure->name));
		type->unit = profile_name(profile, "count", strlen("count"));
		message->sample_type[message->n_sample_type++] = type;
	}
	message->default_sample_type = message->sample_type[0]->type;
}

static void add_functions(const struct profile *profile, Pprof__Profile *message)
{
	struct arena *arena = profile->arena;
	message->function = arena_array(arena, profile->names.count, sizeof(void *));
	message->location = arena_array(arena, profile->names.count, sizeof(void *));
	for (size_t name = 1; name < profile->names.count; name++) {
		Pprof__Function *function =
			NEW_MESSAGE(arena, Pprof__Function, PPROF__FUNCTION__INIT);
		Pprof__Location *location =
			NEW_MESSAGE(arena, Pprof__Location, PPROF__LOCATION__INIT);
		Pprof__Line *line = NEW_MESSAGE(arena, Pprof__Line, PPROF__LINE__INIT);
		function->id = location->id = line->function_id = name;
		function->name = (int64_t)name;
		location->line = arena_copy(arena, &line, sizeof(void *));
		location->n_line = 1;
		message->function[message->n_function++] = function;
		message->location[message->n_location++] = location;
	}
}

static void add_samples(const struct profile *profile, Pprof__Profile *message)
{
	const struct profile_frame *root = profile->frames.items;
	message->sample = arena_array(profile->arena, profile->frames.count, sizeof(void *));
	VECTOR_EACH (frame, profile->frames) {
		bool has_weight = false;
		for (size_t index = 0; index < profile->measures.count; index++)
			has_weight |= frame->values[index] != 0;
		if (!has_weight)
			continue;
		VECTOR(uint64_t) stack = { 0 };
		for (const struct profile_frame *step = frame; step != root || !stack.count;
		     step = step == root ? root : root + step->parent)
			VECTOR_PUSH(profile->arena, stack, step->name);
		Pprof__Sample *sample =
			NEW_MESSAGE(profile->arena, Pprof__Sample, PPROF__SAMPLE__INIT);
		sample->location_id = stack.items;
		sample->n_location_id = stack.count;
		sample->value = frame->values;
		sample->n_value = profile->measures.count;
		message->sample[message->n_sample++] = sample;
	}
}

static void append_compressed(struct buffer *out, uint8_t *bytes, size_t size)
{
	z_stream stream = { .next_in = bytes, .avail_in = (uInt)size };
	if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		memory_exhausted();
	stream.avail_out = (uInt)deflateBound(&stream, size);
	stream.next_out = (uint8_t *)buffer_extend(out, stream.avail_out);
	deflate(&stream, Z_FINISH);
	buffer_truncate(out, out->length - stream.avail_out);
	deflateEnd(&stream);
}

static void finish(struct sink *sink)
{
	struct profile *profile = sink->profile;
	Pprof__Profile message = PPROF__PROFILE__INIT;
	struct timespec end;
	clock_gettime(CLOCK_REALTIME, &end);
	message.time_nanos = profile->start.tv_sec * NANOSECONDS + profile->start.tv_nsec;
	message.duration_nanos = end.tv_sec * NANOSECONDS + end.tv_nsec - message.time_nanos;
	add_functions(profile, &message);
	add_samples(profile, &message);
	add_sample_types(profile, &message);
	message.string_table = (char **)profile->names.items;
	message.n_string_table = profile->names.count;
	uint8_t *bytes = arena_array(profile->arena, pprof__profile__get_packed_size(&message), 1);
	append_compressed(&sink->output->pending, bytes, pprof__profile__pack(&message, bytes));
}

const struct sink_format pprof_format = { .name = "pprof",
					  .objection = profile_objection,
					  .open = profile_open,
					  .take = profile_take,
					  .finish = finish };
