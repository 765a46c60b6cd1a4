/* manual.c - manual pages under SystemTap's names: one for each definition and for each tapset. */
#include "translator/authoring/manual.h"

#include "common/base/buffer.h"
#include "common/base/text.h"
#include "translator/providers/provider.h"

#include <errno.h>
#include <sys/stat.h>

/* The overloads of a name share a page. */
struct page {
	const char *name, *summary;
	struct buffer body;
	const char *see_also;
};

struct pages {
	struct arena *arena;
	struct table by_name;
	VECTOR(struct page *) all;
};

/* Appends a line of Markdown, whose `code` becomes bold. */
static void add_text(struct buffer *out, const char *text, size_t length)
{
	bool is_code = false;
	buffer_append_text(out, "\\&");
	for (const char *next = text; next < text + length; next++)
		if (*next == '`')
			buffer_append_text(out, (is_code = !is_code) ? "\\fB" : "\\fR");
		else if (*next == '\\')
			buffer_append_text(out, "\\e");
		else if (*next == '-')
			buffer_append_text(out, "\\-");
		else
			buffer_append(out, next, 1);
	buffer_append_text(out, is_code ? "\\fR\n" : "\n");
}

static void add_line(struct buffer *out, const char *text)
{
	add_text(out, text, strlen(text));
}

static void add_markdown(struct buffer *out, const char *text)
{
	for (size_t length; *text; text += length + (text[length] == '\n')) {
		text += strspn(text, " \t");
		bool is_item = starts_with(text, "- ");
		text += is_item ? 2 : 0;
		length = strcspn(text, "\n");
		if (is_item)
			buffer_append_text(out, ".IP \\(bu 2\n");
		if (length)
			add_text(out, text, length);
		else if (*text && text[1] && text[1] != '\n' && strncmp(text, "\n- ", 3) != 0)
			buffer_append_text(out, ".PP\n");
	}
}

static void add_topic(struct buffer *out, const struct topic *topic)
{
	bool has_started = false;
	VECTOR_EACH (definition, topic->definitions) {
		if (!is_documented(topic, definition))
			continue;
		buffer_append_text(out, has_started ? "" : ".nf\n.ft B\n");
		add_line(out, definition->head);
		has_started = true;
	}
	if (!has_started)
		return;
	buffer_append_text(out, ".ft R\n.fi\n.RS\n");
	add_markdown(out, topic->text);
	buffer_append_text(out, ".RE\n.sp\n");
}

static const char *first_sentence(struct arena *arena, const char *text)
{
	struct buffer sentence = { 0 };
	for (; *text && strncmp(text, "\n\n", 2) != 0 && !(*text == '.' && strchr(" \n", text[1]));
	     text++)
		if (*text != '`')
			buffer_append(&sentence, *text == '\n' ? " " : text, 1);
	return buffer_finish(&sentence, arena);
}

static struct page *page_named(struct pages *pages, const char *name, const char *summary,
			       const char *see_also)
{
	struct page *page = table_find_name(&pages->by_name, name);
	if (page)
		return page;
	page = ARENA_NEW(pages->arena, struct page);
	*page = (struct page){ .name = name, .summary = summary, .see_also = see_also };
	*table_insert_name(pages->arena, &pages->by_name, name) = page;
	VECTOR_PUSH(pages->arena, pages->all, page);
	return page;
}

static void add_tapset(struct pages *pages, const struct tapset_document *tapset)
{
	static const char *const families[] = { [DEFINITION_FUNCTION] = "function",
						[DEFINITION_GLOBAL] = "global",
						[DEFINITION_ALIAS] = "probe",
						[DEFINITION_MACRO] = "macro" };
	struct arena *arena = pages->arena;
	const char *file = basename(tapset->path);
	const char *whole = arena_printf(arena, "tapset::%.*s", (int)strcspn(file, "."), file);
	VECTOR_EACH (topic, tapset->topics) {
		const struct page *last = NULL;
		VECTOR_EACH (definition, topic->definitions) {
			if (!is_documented(topic, definition) || strchr(definition->name, '/'))
				continue;
			const char *name =
				arena_printf(arena, "%s::%s", families[definition->kind],
					     definition->name + (definition->name[0] == '@'));
			struct page *page =
				page_named(pages, name, first_sentence(arena, topic->text), whole);
			if (page != last)
				add_topic(&page->body, topic);
			last = page;
		}
		if (last)
			add_topic(&page_named(pages, whole, tapset->title, "stapprobes")->body,
				  topic);
	}
}

static void add_index(struct page *page, const struct manual *manual, enum definition_kind kind)
{
	VECTOR_EACH (tapset, manual->tapsets) {
		struct buffer names = { 0 };
		VECTOR_EACH (topic, tapset->topics)
			VECTOR_EACH (definition, topic->definitions)
				if (definition->kind == kind && is_documented(topic, definition))
					buffer_printf(&names, "%s%s", names.length ? ", " : "",
						      definition->name);
		if (!names.length)
			continue;
		buffer_append_text(&page->body, ".TP\n");
		add_line(&page->body, tapset->title);
		add_line(&page->body, buffer_finish(&names, manual->arena));
	}
}

static void add_overviews(struct pages *pages, const struct manual *manual)
{
	struct page *page = page_named(pages, "stapprobes", "the probe points of SystemTap scripts",
				       "stapfuncs");
	add_markdown(
		&page->body,
		"A probe point names the events that run a handler. `stap -l POINT` lists what one "
		"matches, and `stap -L POINT` also the variables there. A component may hold the "
		"wildcards `*` and `**`. After a point, `?` lets it match nothing, and `!` also "
		"ends "
		"the list if it does match.\n\n"
		"`syscall.NAME` and `syscall.NAME.return` are there for each system call. They set "
		"`name`, and "
		"`argstr` and a variable for each argument, or `retstr` and `retval`. The files "
		"probes.md and "
		"process-probes.md of the documentation describe each family.");
	buffer_append_text(&page->body, ".SS Built-in points\n.nf\n");
	for (const struct provider *const *provider = manual->providers; *provider; provider++)
		for (const char *const *pattern = (*provider)->patterns; *pattern; pattern++)
			add_line(&page->body, *pattern);
	buffer_append_text(&page->body,
			   ".fi\n.SS Aliases\nEach has a page, such as probe::vfs.read.\n");
	add_index(page, manual, DEFINITION_ALIAS);

	page = page_named(pages, "stapfuncs", "the functions of the tapset library", "stapprobes");
	add_markdown(&page->body, "Each has a page, such as function::execname.");
	add_index(page, manual, DEFINITION_FUNCTION);
	page = page_named(pages, "stapvars", "the variables of the tapset library", "stapprobes");
	add_markdown(&page->body, "Each has a page, such as global::argv.");
	add_index(page, manual, DEFINITION_GLOBAL);
}

static const char *write_page(struct arena *arena, struct page *page, const char *folder)
{
	struct buffer text = { 0 };
	buffer_printf(&text,
		      ".\\\" -*- coding: UTF-8 -*-\n.TH \"%s\" 3stap \"\" bpftap\n.ad l\n.nh\n.SH "
		      "NAME\n%s \\- ",
		      page->name, page->name);
	add_line(&text, page->summary);
	buffer_printf(&text, ".SH DESCRIPTION\n%s.SH SEE ALSO\n.BR %s (3stap),\n.BR stap (1)\n",
		      buffer_finish(&page->body, arena), page->see_also);
	const char *contents = buffer_finish(&text, arena);
	const char *path = arena_printf(arena, "%s/%s.3stap", folder, page->name);
	FILE *file = fopen(path, "we");
	if (file && (fputs(contents, file) < 0) + (fclose(file) != 0) == 0)
		return NULL;
	return arena_printf(arena, "cannot write %s: %s", path, strerror(errno));
}

const char *manual_write_pages(const struct manual *manual, const char *folder)
{
	struct pages pages = { .arena = manual->arena };
	VECTOR_EACH (tapset, manual->tapsets)
		add_tapset(&pages, tapset);
	if (!pages.all.count)
		return "nothing there has a comment in /** */";
	if (manual->providers)
		add_overviews(&pages, manual);
	mkdir(folder, 0777);
	const char *first = NULL;
	VECTOR_EACH (page, pages.all) {
		const char *problem = write_page(manual->arena, *page, folder);
		first = first ? first : problem;
	}
	return first;
}
