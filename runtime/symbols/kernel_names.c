/* Naming frames in the kernel and its modules. */
#include "common/base/text.h"
#include "common/kernel/kernel_files.h"
#include "runtime/kernel/agent.h"
#include "runtime/symbols/names.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>

#define SERVERS_VARIABLE "DEBUGINFOD_URLS"
#define TRACER_PREFIX "bpf_trace_run"

enum {
	LARGEST_LOOSE_SYMBOL = 1 << 20 /* in a module, where the next may be far away */
};

struct kernel_names {
	struct kernel_symbol_list symbols; /* by rising address */
	uint64_t start, end;               /* of the kernel proper */
	uint64_t modules_hash;
	time_t checked;
	bool has_tried_dwarf;
	Dwfl *dwarf;
	struct table sources; /* by Dwfl_Module */
	struct agent agent;
	struct table bpf_symbols; /* one copy of each name */
};

/* Of aliases the last is used, so that is the one that the kernel lists first. */
static int compare_symbols(const void *one, const void *other)
{
	const struct kernel_symbol *left = one, *right = other;
	return COMPARE(left->address, right->address) ?: COMPARE(right->name, left->name);
}

/* Of the names and addresses in /proc/modules. */
static uint64_t hash_modules(void)
{
	struct arena *arena = arena_create();
	uint64_t hash = 0;
	char *text = read_whole_file(arena, AT_FDCWD, "/proc/modules", NULL), *rest;
	for (char *line = text ? strtok_r(text, "\n", &rest) : NULL; line;
	     line = strtok_r(NULL, "\n", &rest)) {
		const char *address = strstr(line, " 0x");
		hash = stack_hash_word(hash, hash_bytes(line, strcspn(line, " ")));
		hash = stack_hash_word(hash, address ? strtoull(address, NULL, 16) : 0);
	}
	arena_destroy(arena);
	return hash;
}

static void read_symbols(struct names *names, struct kernel_names *kernel)
{
	const char *why = "the kernel hides the addresses in /proc/kallsyms without CAP_SYSLOG";
	kernel->modules_hash = hash_modules();
	kernel->checked = time(NULL);
	struct kernel_symbol_list *symbols =
		kernel_symbols_read(names->arena, "/proc/kallsyms", &why);
	const struct kernel_symbol *start =
		symbols ? kernel_symbol_named(symbols, "_stext", NULL) : NULL;
	if (!start || !start->address) {
		binaries_warn(names->binaries, NULL, "kernel addresses have no names: %s", why);
		return;
	}
	kernel->start = start->address;
	/* They end the function before, as the kernel measures it. */
	VECTOR_EACH (address, symbols->paddings)
		VECTOR_PUSH(names->arena, *symbols,
			    (struct kernel_symbol){ .address = *address, .module = "*" });
	kernel->symbols = *symbols;
	VECTOR_SORT(*symbols, compare_symbols);
	VECTOR_EACH (symbol, *symbols)
		if (!*symbol->module)
			kernel->end = symbol->address;
}

static struct kernel_names *kernel_of(struct names *names)
{
	if (!names->kernel) {
		names->kernel = ARENA_NEW(names->arena, struct kernel_names);
		names->kernel->agent.arena = names->arena;
		read_symbols(names, names->kernel);
	}
	return names->kernel;
}

/* Looks for new modules, once a second at most. */
static void refresh(struct names *names, struct kernel_names *kernel)
{
	if (!kernel->symbols.count || kernel->checked == time(NULL))
		return;
	kernel->checked = time(NULL);
	if (hash_modules() != kernel->modules_hash)
		read_symbols(names, kernel);
}

/* BPF programs and trampolines come and go, and the list of symbols does not say where one ends. So
 * the kernel is asked each time, as by a kernel handler.  It puts them in no module. */
static struct frame_name describe_bpf_code(struct names *names, uint64_t address, uint64_t call)
{
	struct frame_name name = { .linked = address };
	const char *text = agent_describe(&names->kernel->agent, call);
	const char *plus = text ? strchr(text, '+') : NULL;
	if (!plus)
		return name;
	void **symbol = table_insert(names->arena, &names->kernel->bpf_symbols, text,
				     (size_t)(plus - text));
	if (!*symbol)
		*symbol = arena_printf(names->arena, "%.*s", (int)(plus - text), text);
	char *slash;
	name.symbol = *symbol;
	name.offset = strtoull(plus + 1, &slash, 16) + (address - call);
	name.size = *slash ? strtoull(slash + 1, NULL, 16) : 0;
	name.module = "kernel";
	return name;
}

struct frame_name kernel_names_describe(struct names *names, uint64_t address, uint64_t call)
{
	struct frame_name name = { .linked = address };
	if ((int64_t)address >= 0)
		return name;
	struct kernel_names *kernel = kernel_of(names);
	bool is_loose = call < kernel->start || call >= kernel->end;
	if (is_loose)
		refresh(names, kernel);
	const struct kernel_symbol *symbols = kernel->symbols.items;
	size_t low = COUNT_BEFORE(index, kernel->symbols.count, symbols[index].address <= call);
	if (!low || !symbols[low - 1].name || (call < kernel->start && !*symbols[low - 1].module))
		return name;
	const struct kernel_symbol *symbol = &symbols[low - 1];
	if (strcmp(symbol->module, "bpf") == 0)
		return describe_bpf_code(names, address, call);
	uint64_t size =
		low < kernel->symbols.count ? symbols[low].address - symbol->address : UINT64_MAX;
	if (is_loose && size > LARGEST_LOOSE_SYMBOL)
		size = *symbol->module ? round_up(symbol->address + 1, 4096) - symbol->address : 0;
	if (call - symbol->address >= size)
		return name;
	name.symbol = symbol->name;
	name.offset = address - symbol->address;
	name.size = size;
	name.module = *symbol->module ? symbol->module : "kernel";
	return name;
}

void kernel_names_find_tracer(struct names *names, struct stack_state *state)
{
	const struct kernel_symbol_list *symbols = &kernel_of(names)->symbols;
	for (size_t index = 0; index + 1 < symbols->count; index++) {
		const struct kernel_symbol *symbol = &symbols->items[index];
		if (!symbol->name || !starts_with(symbol->name, TRACER_PREFIX) ||
		    strchr(symbol->name, '.') || !kernel_symbol_is_code(symbol))
			continue;
		if (!state->tracer_start)
			state->tracer_start = symbol->address;
		state->tracer_size = symbol[1].address - state->tracer_start;
	}
}

static void end_dwarf(void *dwarf)
{
	dwfl_end(dwarf);
}

/* libdw gives up on a whole module for one section that the kernel has dropped, such as __versions.
 */
static int find_section(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *section, GElf_Word index, const GElf_Shdr *header,
			Dwarf_Addr *address)
{
	if (dwfl_linux_kernel_module_section_address(module, data, name, base, section, index,
						     header, address) != DWARF_CB_OK)
		*address = (Dwarf_Addr)-1;
	return DWARF_CB_OK;
}

/* libdw would ask the debuginfod servers itself, and wait for minutes.  Returns what to pass to
 * ask_servers(). */
static char *hide_servers(void)
{
	const char *servers = getenv(SERVERS_VARIABLE);
	char *copy = servers ? strdup(servers) : NULL;
	unsetenv(SERVERS_VARIABLE);
	return copy;
}

/* Returns FOUND, the descriptor of a local file, or else that of one from SERVERS. */
static int ask_servers(char *servers, int found, Dwfl_Module *module)
{
	if (!servers)
		return found;
	setenv(SERVERS_VARIABLE, servers, true);
	free(servers);
	const unsigned char *bits;
	GElf_Addr place;
	int length = found < 0 ? dwfl_module_build_id(module, &bits, &place) : 0;
	struct arena *arena = arena_create();
	const char *id = "";
	for (int index = 0; index < length; index++)
		id = arena_printf(arena, "%s%02x", id, bits[index]);
	const struct elf_file *file = *id ? elf_file_by_build_id(arena, id) : NULL;
	if (file)
		found = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
	arena_destroy(arena);
	return found;
}

static int find_image(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		      char **path, Elf **elf)
{
	char *servers = hide_servers();
	return ask_servers(servers, dwfl_linux_kernel_find_elf(module, data, name, base, path, elf),
			   module);
}

static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			   const char *image, const char *link, GElf_Word checksum, char **path)
{
	char *servers = hide_servers();
	int found =
		dwfl_standard_find_debuginfo(module, data, name, base, image, link, checksum, path);
	return ask_servers(servers, found, module);
}

static Dwfl *begin_dwarf(struct arena *arena)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = find_image,
		.find_debuginfo = find_debug_file,
		.section_address = find_section,
	};
	Dwfl *dwarf = dwfl_begin(&callbacks);
	if (!dwarf)
		return NULL;
	arena_defer(arena, end_dwarf, dwarf);
	dwfl_linux_kernel_report_kernel(dwarf);
	dwfl_linux_kernel_report_modules(dwarf);
	return dwfl_report_end(dwarf, NULL, NULL) == 0 ? dwarf : NULL;
}

/* Where _stext was linked.  libdw takes the first symbol for the start of the image, which it is
 * not on arm64. */
static uint64_t start_of_text(Elf *elf)
{
	GElf_Shdr header = { 0 };
	elf_file_section(&(struct elf_file){ .elf = elf }, ".text", &header);
	return header.sh_addr;
}

const struct source_places *kernel_names_find_source(struct names *names, uint64_t call)
{
	if ((int64_t)call >= 0)
		return NULL;
	struct kernel_names *kernel = kernel_of(names);
	if (!kernel->has_tried_dwarf)
		kernel->dwarf = begin_dwarf(names->arena);
	kernel->has_tried_dwarf = true;
	Dwfl_Module *module = kernel->dwarf ? dwfl_addrmodule(kernel->dwarf, call) : NULL;
	Dwarf_Addr bias;
	Dwarf *dwarf = module ? dwfl_module_getdwarf(module, &bias) : NULL;
	if (!dwarf)
		return NULL;
	if (call - kernel->start < kernel->end - kernel->start)
		bias = kernel->start - start_of_text(dwarf_getelf(dwarf));
	void **index = table_insert_pointer(names->arena, &kernel->sources, module);
	if (!*index)
		*index = source_index_create(names->arena, dwarf, true);
	return source_index_find(*index, call - bias);
}
