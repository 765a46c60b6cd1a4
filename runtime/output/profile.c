#include "runtime/output/profile.h"

#include "common/base/json.h"
#include "common/base/text.h"

#include <inttypes.h>
#include <time.h>

const char *profile_objection(const struct module *module, const struct run_options *options)
{
	if (options->rotate_size)
		return "is one document, which -S cannot rotate";
	if (VECTOR_ANY(global, module->globals, is_keyed_by_stacks(global)))
		return NULL;
	return "shows an array that is keyed by stacks, and the script has none; try "
	       "`samples[ubacktrace()]++`, or --example on-cpu";
}

/* Gives the number that TABLE has for KEY, which is NEXT if the key is new. */
static uint32_t number_for(struct arena *arena, struct table *table, const void *key, size_t size,
			   size_t next)
{
	void **entry = table_insert(arena, table, key, size);
	if (!*entry)
		*entry = arena_copy(arena, &(uint32_t){ (uint32_t)next }, sizeof(uint32_t));
	return *(uint32_t *)*entry;
}

uint32_t profile_name(struct profile *profile, const char *text, size_t length)
{
	struct buffer name = { 0 };
	append_as_utf8(&name, text, length);
	uint32_t index = number_for(profile->arena, &profile->name_indexes, buffer_text(&name),
				    name.length, profile->names.count);
	if (index == profile->names.count)
		VECTOR_PUSH(profile->arena, profile->names, buffer_finish(&name, profile->arena));
	buffer_release(&name);
	return index;
}

static uint32_t callee_of(struct profile *profile, uint32_t parent, const char *text, size_t length)
{
	uint32_t key[] = { parent, profile_name(profile, text, length) };
	uint32_t index = number_for(profile->arena, &profile->frame_indexes, key, sizeof(key),
				    profile->frames.count);
	if (index == profile->frames.count)
		VECTOR_PUSH(
			profile->arena, profile->frames,
			(struct profile_frame){ parent, key[1],
						arena_array(profile->arena, profile->measures.count,
							    sizeof(int64_t)) });
	return index;
}

static void add_measure(struct profile *profile, const char *format,
			const struct module_global *array, int32_t offset)
{
	const char *name =
		format ? arena_printf(profile->arena, "%s(%s)", format, array->name) : array->name;
	if (offset != MODULE_NONE)
		VECTOR_PUSH(profile->arena, profile->measures,
			    (struct measure){ name, array, offset });
}

void profile_open(struct sink *sink)
{
	struct profile *profile = sink->profile = ARENA_NEW(sink->arena, struct profile);
	profile->arena = sink->arena;
	clock_gettime(CLOCK_REALTIME, &profile->start);
	VECTOR_EACH (global, sink->module->globals) {
		if (is_keyed_by_stacks(global) && global->type == MODULE_LONG)
			add_measure(profile, NULL, global, 0);
		if (is_keyed_by_stacks(global) && global->type == MODULE_STATISTIC) {
			add_measure(profile, "@sum", global, global->statistic.sum);
			add_measure(profile, "@count", global, global->statistic.count);
		}
	}
	profile_name(profile, "", 0);
	callee_of(profile, UINT32_MAX, "all", strlen("all"));
}

static uint32_t add_folded(struct profile *profile, uint32_t frame, const char *text)
{
	for (size_t length; *text; text += length + (text[length] == ';'))
		if ((length = strcspn(text, ";")))
			frame = callee_of(profile, frame, text, length);
	return frame;
}

/* A line is " 0xADDRESS : name+0xOFFSET/0xSIZE [file]", or a part of that; the innermost is first.
 */
static uint32_t add_lines(struct profile *profile, uint32_t frame, char *text)
{
	for (char *end = text; end;) {
		end = strrchr(text, '\n');
		char *name = end ? end + 1 : text, *colon = strstr(name, " : ");
		name = colon ? colon + strlen(" : ") : name + strspn(name, " ");
		char *offset = strstr(name, "+0x");
		offset = offset ? offset : strstr(name, " [");
		bool has_symbol = offset && !starts_with(name, "0x");
		if (*name)
			frame = callee_of(profile, frame, name,
					  has_symbol ? (size_t)(offset - name) : strlen(name));
		if (end)
			*end = '\0';
	}
	return frame;
}

/* Keys become frames in this order, whichever the script has chosen. */
enum layer {
	LAYER_LABEL,
	LAYER_STACK,
	LAYER_KERNEL_STACK,
	LAYER_COUNT
};

static enum layer spell_key(const struct sink *sink, const struct module_key *key,
			    const char *bytes, struct buffer *text)
{
	if (key->type == MODULE_LONG) {
		int64_t number;
		memcpy(&number, bytes, sizeof(number));
		buffer_printf(text, "%" PRId64, number);
		return LAYER_LABEL;
	}
	const struct reference_service *service = sink->references;
	size_t length = strnlen(bytes, key->size);
	if (service)
		service->expand(service->references, bytes, length, text);
	else
		buffer_append(text, bytes, length);
	if (!key->holds_stacks || !service)
		return LAYER_LABEL;
	bool is_of_kernel = starts_with(buffer_text(text), "0xffff") ||
			    strstr(buffer_text(text), " [kernel]\n");
	buffer_truncate(text, 0);
	service->expand_as_names(service->references, bytes, length, text);
	return is_of_kernel ? LAYER_KERNEL_STACK : LAYER_STACK;
}

bool profile_take(struct sink *sink, const struct record *record)
{
	if (record->kind != RECORD_ELEMENT)
		return true;
	struct profile *profile = sink->profile;
	const struct module_global *array = record->array;
	struct buffer texts[MAXIMUM_KEYS] = { 0 };
	enum layer layers[MAXIMUM_KEYS];
	for (uint32_t index = 0; index < array->key_count; index++)
		layers[index] = spell_key(sink, &array->keys[index],
					  record->key + array->keys[index].offset, &texts[index]);

	uint32_t frame = 0;
	for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
		for (uint32_t index = 0; index < array->key_count; index++) {
			struct buffer *text = &texts[index];
			if (layers[index] != layer)
				continue;
			if (text->length && layer == LAYER_LABEL)
				frame = callee_of(profile, frame, text->bytes, text->length);
			else if (text->length)
				frame = strchr(text->bytes, '\n')
						? add_lines(profile, frame, text->bytes)
						: add_folded(profile, frame, text->bytes);
			buffer_release(text);
		}
	uint64_t *total = (uint64_t *)profile->frames.items[frame].values;
	VECTOR_EACH (measure, profile->measures) {
		uint64_t value = 0;
		if (measure->array == array)
			memcpy(&value, record->value + measure->offset, sizeof(value));
		*total++ += value;
	}
	return true;
}
