/* flame_graph_sink.c - a profile as one page: flame_graph.html, and then its data. */
#include "common/base/json.h"
#include "runtime/output/profile.h"

__asm__(".pushsection .rodata\n"
	"flame_graph_page: .incbin \"runtime/output/flame_graph.page\"\n"
	".byte 0\n"
	".popsection");
extern const char flame_graph_page[] __attribute__((visibility("hidden")));

static json_t *describe(const struct profile *profile)
{
	json_t *measures = json_array(), *names = json_array(), *frames = json_array();
	VECTOR_EACH (measure, profile->measures)
		json_array_append_new(measures, json_of_text(measure->name));
	VECTOR_EACH (name, profile->names)
		json_array_append_new(names, json_string(*name));
	VECTOR_EACH (frame, profile->frames) {
		json_t *row = json_pack("[ii]", (int)frame->parent, (int)frame->name);
		for (size_t index = 0; index < profile->measures.count; index++)
			json_array_append_new(row, json_integer(frame->values[index]));
		json_array_append_new(frames, row);
	}
	return json_pack("{so so so}", "measures", measures, "names", names, "frames", frames);
}

/* Without a `<`, no name can end the element or open a comment in it. */
static void finish(struct sink *sink)
{
	struct buffer data = { 0 }, *out = &sink->output->pending;
	append_json(&data, describe(sink->profile), 0);
	buffer_printf(out, "%s<script id=\"profile\" type=\"application/json\">", flame_graph_page);
	for (const char *next = data.bytes; *next; next++)
		buffer_append(out, *next == '<' ? "\\u003c" : next,
			      *next == '<' ? strlen("\\u003c") : 1);
	buffer_append_text(out, "</script>\n");
	buffer_release(&data);
}

const struct sink_format flame_graph_format = { .name = "flamegraph",
						.objection = profile_objection,
						.open = profile_open,
						.take = profile_take,
						.finish = finish };
