/* process.mark: the USDT markers that <sys/sdt.h> compiles into a program. */
#include "common/base/text.h"
#include "translator/architectures/marker_operand.h"
#include "translator/providers/process/uprobe.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	MARKER_NOTE = 3
};

struct marker {
	uint64_t address, semaphore;
	const char *provider, *name, *operands;
};

struct marker_list {
	VECTOR_FIELDS(struct marker);
};

struct marker_point {
	struct code_point point;
	const struct marker *marker;
	bool has_sought_function;
};

/* A note is three addresses, then three strings.  The second address is that of the section
 * .stapsdt.base, and shows by how much a prelinker has moved the file since. */
static bool read_note(const struct elf_file *file, const char *note, size_t size,
		      struct marker *marker)
{
	uint64_t addresses[3] = { 0 };
	size_t word = elf_file_word_size(file);
	const char *texts[3], *end = note + size;
	if (size < ARRAY_LENGTH(addresses) * word)
		return false;
	for (size_t index = 0; index < ARRAY_LENGTH(addresses); index++, note += word)
		memcpy(&addresses[index], note, word);
	for (size_t index = 0; index < ARRAY_LENGTH(texts); index++) {
		const char *last = memchr(note, '\0', end - note);
		if (!last)
			return false;
		texts[index] = note;
		note = last + 1;
	}
	GElf_Shdr base;
	uint64_t move = addresses[1] && elf_file_section(file, ".stapsdt.base", &base)
				? base.sh_addr - addresses[1]
				: 0;
	*marker = (struct marker){ addresses[0] + move, addresses[2] ? addresses[2] + move : 0,
				   texts[0], texts[1], texts[2] };
	return addresses[0];
}

TRANSLATION_STATE_BY_KEY(struct marker_list *, known_markers);

static const struct marker_list *markers_of(struct translation *translation,
					    const struct elf_file *file)
{
	static const char owner[] = "stapsdt";
	struct arena *arena = translation->arena;
	struct marker_list **entry = known_markers(translation, file->path);
	if (*entry)
		return *entry;
	struct marker_list *markers = *entry = ARENA_NEW(arena, struct marker_list);
	Elf_Data *data = elf_getdata(elf_file_section(file, ".note.stapsdt", NULL), NULL);
	GElf_Nhdr header;
	struct marker marker;
	for (size_t next = 0, name, note;
	     data && (next = gelf_getnote(data, next, &header, &name, &note));)
		if (header.n_type == MARKER_NOTE && header.n_namesz == sizeof(owner) &&
		    memcmp((char *)data->d_buf + name, owner, sizeof(owner)) == 0 &&
		    read_note(file, (char *)data->d_buf + note, header.n_descsz, &marker))
			VECTOR_PUSH(arena, *markers, marker);
	return markers;
}

/* DTrace's names have a dash where C needs two underscores. */
static bool marker_matches(struct arena *arena, const char *pattern, const char *name)
{
	char *dashed = arena_string(arena, name);
	for (char *pair; (pair = strstr(dashed, "__"));) {
		*pair = '-';
		memmove(pair + 1, pair + 2, strlen(pair + 1));
	}
	return text_matches(pattern, name) || text_matches(pattern, dashed);
}

/* Whether an earlier writable segment shares the page of the file that holds ADDRESS, at OFFSET. */
static bool is_mapped_twice(const struct elf_file *file, uint64_t address, uint64_t offset)
{
	VECTOR_EACH (segment, file->segments)
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_W &&
		    segment->p_vaddr + segment->p_memsz <= address &&
		    offset < round_up(segment->p_offset + segment->p_filesz, getpagesize()))
			return true;
	return false;
}

static void add_marker(struct resolution *resolution, const struct probed_file *probed,
		       const struct marker *marker)
{
	struct arena *arena = resolution->translation->arena;
	uint64_t semaphore = 0;
	if (marker->semaphore &&
	    (!elf_file_offset_of(probed->file, marker->semaphore, &semaphore) ||
	     semaphore % sizeof(uint16_t))) {
		diagnose_warning(resolution->translation->diagnostics, resolution->point->location,
				 "the marker '%s' may never fire: its semaphore is not in the "
				 "initialized data of '%s', so the kernel cannot raise it",
				 marker->name, probed->file->name);
		semaphore = 0;
	}
	const char *provider = point_component_named(resolution->point, "provider")
				       ? spell_component(arena, "provider", marker->provider)
				       : "";
	struct marker_point *details = ARENA_NEW(arena, struct marker_point);
	details->marker = marker;
	details->point = (struct code_point){
		.place = { uprobe_module(resolution->translation, probed), NULL, marker->address,
			   false },
		.name = "",
		.tail = arena_printf(arena, "%s%s", provider,
				     spell_component(arena, "mark", marker->name)),
		.probed = probed,
	};
	if (!is_marker_instruction(details->point.place)) {
		resolution_explain(
			resolution,
			"the note of the marker '%s' in '%s' is damaged: it points to other code",
			marker->name, probed->file->name);
		return;
	}
	struct site *site = uprobe_add_site(resolution, &marker_provider, &details->point);
	if (!site)
		return;
	site->event.semaphore = semaphore;
	if (!semaphore || !is_mapped_twice(probed->file, marker->semaphore, semaphore))
		return;
	site->event.mode = SEMAPHORE_MAPPED_TWICE;
	const struct settings *settings = resolution->translation->settings;
	if (!settings->listing && !probed->pid &&
	    !keeps_to_one_process(resolution->translation, probed))
		diagnose_warning(resolution->translation->diagnostics, resolution->point->location,
				 "the kernel misses the semaphores of '%s' as its linker has laid "
				 "it out, so "
				 "its guarded markers fire only in processes that run already, and "
				 "in the -c command itself",
				 probed->file->name);
}

static void resolve_in_file(struct resolution *resolution, const struct probed_file *probed)
{
	struct arena *arena = resolution->translation->arena;
	const char *name = point_text(resolution->point, "mark", "");
	const char *provider = point_text(resolution->point, "provider", "*");
	struct string_list names = { 0 };
	struct table addresses = { 0 };
	size_t matches = 0;
	VECTOR_EACH (marker, *markers_of(resolution->translation, probed->file)) {
		if (!marker_matches(arena, provider, marker->provider))
			continue;
		VECTOR_PUSH(arena, names, marker->name);
		/* A linker that folds equal functions leaves the notes of all of them. */
		if (!marker_matches(arena, name, marker->name) ||
		    table_find(&addresses, &marker->address, sizeof(marker->address)))
			continue;
		*table_insert(arena, &addresses, &marker->address, sizeof(marker->address)) =
			marker;
		add_marker(resolution, probed, marker);
		matches++;
	}
	if (!names.count)
		resolution_explain(resolution, "'%s' has no markers%s%s", probed->file->name,
				   strcmp(provider, "*") ? " of the provider " : "",
				   strcmp(provider, "*") ? provider : "");
	else if (!matches)
		resolution_explain(
			resolution, "'%s' has no marker '%s'%s", probed->file->name, name,
			resolution->point->optional ? "" : similar_names(arena, name, &names));
}

static void resolve_marker(struct resolution *resolution)
{
	struct probed_list files = probed_files(resolution);
	VECTOR_EACH (probed, files)
		resolve_in_file(resolution, probed);
}

/* Of statics that share a name, the marker means the one from its own source file. */
static const struct elf_symbol *find_symbol(struct reading *reading, const char *name)
{
	struct elf_file *file = reading->place.module->file;
	const struct elf_symbol *found = NULL;
	size_t count = 0;
	VECTOR_EACH (symbol, *elf_file_symbols(file))
		if (strcmp(symbol->name, name) == 0) {
			found = symbol;
			count++;
		}
	if (count == 1)
		return found;
	struct dwarf_unit *unit = dwarf_unit_at(reading->place.module, reading->place.address);
	const char *source = unit ? die_text(dwarf_unit_root(unit), DW_AT_name) : NULL;
	VECTOR_EACH (symbol, *elf_file_symbols(file))
		if (source && symbol->source && strcmp(symbol->name, name) == 0 &&
		    source_matches(symbol->source, source))
			return symbol;
	return reading_fail(reading, count ? "is in one of several variables of the same name"
					   : "is in a variable whose symbol has been stripped");
}

static struct expression *keep_low_bytes(struct builder builder, struct expression *value,
					 unsigned size, bool is_signed)
{
	unsigned unused = 64 - size * 8;
	if (!unused)
		return value;
	value = build_with_number(builder, OPERATOR_SHIFT_LEFT, value, unused);
	return build_with_number(builder,
				 is_signed ? OPERATOR_SHIFT_RIGHT : OPERATOR_SHIFT_RIGHT_LOGICAL,
				 value, unused);
}

static struct expression *plus(struct builder builder, struct expression *sum,
			       struct expression *term)
{
	return sum ? build_binary(builder, OPERATOR_ADD, sum, term) : term;
}

static struct expression *operand_sum(struct reading *reading, const struct marker_operand *operand)
{
	struct builder builder = reading->builder;
	struct expression *sum = NULL;
	if (operand->base != NO_REGISTER)
		sum = reading_register(reading, operand->base);
	if (operand->index != NO_REGISTER)
		sum = plus(
			builder, sum,
			build_with_number(
				builder, OPERATOR_MULTIPLY,
				keep_low_bytes(builder, reading_register(reading, operand->index),
					       operand->index_size, operand->is_index_signed),
				operand->scale));
	if (sum && operand->is_in_memory)
		sum = keep_low_bytes(builder, sum, operand->register_size, false);

	const struct elf_symbol *symbol =
		operand->symbol ? find_symbol(reading, operand->symbol) : NULL;
	if (operand->symbol) {
		struct expression *start = !symbol ? NULL
					   : symbol->type == STT_TLS
						   ? reading_thread_local(reading, symbol->address)
						   : reading_address(reading, symbol->address);
		if (!start)
			return NULL;
		sum = plus(builder, sum, start);
	}
	/* The symbol of a thread-local stands for its distance from the thread pointer. */
	if (operand->is_from_thread_pointer != (symbol && symbol->type == STT_TLS)) {
		struct expression *pointer = reading_thread_pointer(reading);
		sum = operand->is_from_thread_pointer
			      ? plus(builder, sum, pointer)
			      : build_binary(builder, OPERATOR_SUBTRACT, sum, pointer);
	}
	if (sum && !operand->is_in_memory && !operand->displacement)
		return sum;
	return plus(builder, sum, build_number(builder, operand->displacement));
}

static struct expression *read_operand(struct reading *reading,
				       const struct marker_operand *operand)
{
	struct builder builder = reading->builder;
	struct expression *value = operand->fault ? reading_fail(reading, operand->fault)
						  : operand_sum(reading, operand);
	if (!value || operand->is_in_memory)
		return reading_memory(reading, value,
				      operand->is_signed ? -(int)operand->size
							 : (int)operand->size);
	if (operand->shift)
		value = build_with_number(builder, OPERATOR_SHIFT_RIGHT_LOGICAL, value,
					  operand->shift);
	unsigned size = MIN(operand->size, operand->register_size);
	return keep_low_bytes(builder, value, size, operand->is_signed);
}

/* The DWARF is read only for a script that asks for more than the marker's own arguments. */
static struct code_place place_in_source(struct marker_point *details)
{
	struct code_place *place = &details->point.place;
	if (!details->has_sought_function)
		place->function = dwarf_innermost_at(place->module, place->address);
	details->has_sought_function = true;
	return *place;
}

static enum lookup find_variable(struct site_query query, const char *name,
				 struct target_value *value, const char **why)
{
	struct builder builder = query.builder;
	struct marker_point *details = query.site->details;
	const struct marker *marker = details->marker;
	*value = (struct target_value){ .form = TARGET_COMPUTED, .space = SPACE_USER };
	if (strcmp(name, "$$name") == 0 || strcmp(name, "$$provider") == 0) {
		value->expression =
			build_string(builder, name[2] == 'n' ? marker->name : marker->provider);
		return LOOKUP_FOUND;
	}
	char *end = NULL;
	size_t number = starts_with(name, "$arg") && isdigit((unsigned char)name[4])
				? strtoul(name + 4, &end, 10)
				: 0;
	if (!end || *end)
		return name[1] != '$' && place_in_source(details).function
			       ? code_site_find_variable(query, name, value, why)
			       : LOOKUP_MISSING;

	struct marker_operand_list operands =
		marker_operands_parse(builder.arena, marker->operands);
	if (number < 1 || number > operands.count)
		return LOOKUP_MISSING;
	struct reading reading = code_site_reading(query);
	value->expression = read_operand(&reading, &operands.items[number - 1]);
	if (!value->expression)
		*why = arena_printf(builder.arena, "the operand %s %s",
				    operands.items[number - 1].text, reading.why);
	return value->expression ? LOOKUP_FOUND : LOOKUP_FAILED;
}

static struct visible_list list_variables(struct site_query query)
{
	struct arena *arena = query.builder.arena;
	const struct marker_point *details = query.site->details;
	struct visible_list list = { 0 };
	size_t count = marker_operands_parse(arena, details->marker->operands).count;
	for (size_t number = 1; number <= count; number++)
		VECTOR_PUSH(arena, list,
			    (struct visible_variable){ arena_printf(arena, "$arg%zu", number),
						       ROLE_PARAMETER, "long" });
	return list;
}

static void **at_place(struct arena *arena, struct table *table, const struct site *site)
{
	return table_insert_name(
		arena, table,
		arena_printf(arena, "%" PRIu64 " %s", site->event.offset, site->event.path));
}

/* A marker can be a function's first instruction.  Their handlers then share one event, and so run
 * in source order. */
static void share_semaphores(struct translation *translation)
{
	struct table markers = { 0 };
	VECTOR_EACH (handler, translation->handlers)
		if ((*handler)->site->event.semaphore)
			*at_place(translation->arena, &markers, (*handler)->site) =
				(*handler)->site;
	VECTOR_EACH (handler, translation->handlers) {
		struct site *site = (*handler)->site;
		const struct site *marker =
			markers.count && attachment_is(site->event.kind, TRAIT_IN_USER_FILE)
				? *at_place(translation->arena, &markers, site)
				: NULL;
		if (marker) {
			site->event.semaphore = marker->event.semaphore;
			site->event.mode = marker->event.mode;
		}
	}
}

const struct provider marker_provider = {
	.patterns = (const char *const[]){ IN_ANY_FILE(".mark(string)"),
					   IN_ANY_FILE(".provider(string).mark(string)"), NULL },
	.resolve = resolve_marker,
	.find_variable = find_variable,
	.list_variables = list_variables,
	.shows_dollars = true,
	.module_of = code_site_module,
	.guard = uprobe_guard,
	.finish = share_semaphores,
};
