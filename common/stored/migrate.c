/* migrate.c - all that is known of module format 1.
 * Each list of numbers is in the old order and holds the current values, so deleting one of those
 * breaks the build here until its users are rewritten or refused. */
#include "common/stored/migrate.h"

#include "common/module/host_calls.h"
#include "common/module/protocol.h"
#include "common/routines/routines.h"

#include <string.h>

/* The columns of each table, by the names of today's members.  Those that are gone are dropped. */
static const struct old_table {
	const char *name, *columns;
} old_tables[] = {
	{ ".bpftap.module",
	  "name limits.string_size limits.errors limits.skipped limits.backtrace "
	  "limits.quiet_errors maps globals formats programs attachments symbols assumptions "
	  "initial_globals constants uses_references " },
	{ ".bpftap.maps",
	  "name type key_size value_size entries entries_per_cpu flags may_be_per_cpu in_kernel " },
	{ ".bpftap.globals",
	  "name type sharing settable value_size statistic.count statistic.sum "
	  "statistic.minimum statistic.maximum statistic.squares statistic.buckets "
	  "statistic.estimate statistic.estimate_shift statistic.histogram.kind "
	  "statistic.histogram.buckets statistic.histogram.low statistic.histogram.high "
	  "statistic.histogram.step offset slab_offset key_count key_size keys[0].type "
	  "keys[0].offset keys[0].size keys[1].type keys[1].offset keys[1].size keys[2].type "
	  "keys[2].offset keys[2].size keys[3].type keys[3].offset keys[3].size keys[4].type "
	  "keys[4].offset keys[4].size keys[5].type keys[5].offset keys[5].size keys[6].type "
	  "keys[6].offset keys[6].size keys[7].type keys[7].offset keys[7].size keys[8].type "
	  "keys[8].offset keys[8].size capacity wraps has_references stamp_offset "
	  "overflow_format maps[0] maps[1] generation_bit " },
	{ ".bpftap.formats", "action text place fields tail_offset program " },
	{ ".bpftap.fields", "kind offset size " },
	{ ".bpftap.programs",
	  "name type sleepable code functions positions accesses lock_offset " },
	{ ".bpftap.functions", "name start prototype " },
	{ ".bpftap.positions", "instruction file line column " },
	{ ".bpftap.accesses", "global kind " },
	{ ".bpftap.attachments",
	  "kind program point cookie optional name path offset semaphore is_return is_frequency "
	  "pid order period spread event_type scope event_config mode size " },
	{ ".bpftap.symbols", "name offset " },
	{ ".bpftap.assumptions", "kind subject value " },
};

static const uint32_t old_attachment_kinds[] = {
	ATTACH_NEVER,      ATTACH_BEGIN,          ATTACH_END,          ATTACH_ERROR,
	ATTACH_TIMER,      ATTACH_PROCFS_READ,    ATTACH_PROCFS_WRITE, ATTACH_INPUT_CHARACTER,
	ATTACH_INPUT_LINE, ATTACH_RAW_TRACEPOINT, ATTACH_KPROBE,       ATTACH_TRAMPOLINE,
	ATTACH_UPROBE,     ATTACH_PERF_EVENT,     ATTACH_WATCHPOINT,   ATTACH_COUNTER
};
static const uint32_t old_sharings[] = { SHARING_PRIVATE, SHARING_ACCUMULATED, SHARING_OVERWRITTEN,
					 SHARING_RESIDENT };
static const uint32_t old_actions[] = { ACTION_PRINT,      ACTION_WARN,   ACTION_ERROR,
					ACTION_EXIT,       ACTION_RESUME, ACTION_SYSTEM,
					ACTION_SWITCH_FILE };
static const uint32_t old_field_kinds[] = { FIELD_NUMBER, FIELD_TEXT, FIELD_PACKED_TEXT,
					    FIELD_PACKED_BYTES };
static const uint32_t old_prototypes[] = { PROTOTYPE_MAIN, PROTOTYPE_STATIC, PROTOTYPE_ROUTINE,
					   PROTOTYPE_WORDS };
static const uint32_t old_access_kinds[] = { ACCESS_READ, ACCESS_WRITE, ACCESS_TAKE, ACCESS_WRITE };
static const uint32_t old_assumption_kinds[] = { ASSUME_ARCHITECTURE, ASSUME_KERNEL_TYPES,
						 ASSUME_KERNEL_BUILD, ASSUME_FILE, ASSUME_INODE };
static const uint32_t old_host_calls[] = { HOST_CALL_FIND,
					   HOST_CALL_OBTAIN,
					   HOST_CALL_DELETE,
					   HOST_CALL_DELETE_MATCHING,
					   HOST_CALL_CONTAINS_MATCHING,
					   HOST_CALL_LOOP_BEGIN,
					   HOST_CALL_LOOP_NEXT,
					   HOST_CALL_LOOP_END,
					   HOST_CALL_SEND,
					   HOST_CALL_FORMAT,
					   HOST_CALL_HISTOGRAM };

#define AS_CURRENT_NUMBER(name, ...) NOW_##name,
#define AS_CURRENT_FAMILY(tag, list) \
	BEFORE_##tag = ROUTINE_NUMBER(ROUTINE_FAMILY_##tag, 0) - 1, list(AS_CURRENT_NUMBER)
enum {
	ROUTINE_FAMILIES(AS_CURRENT_FAMILY)
};
static const uint32_t old_text_routines[] = {
	NOW_append,        NOW_compare,     NOW_length,    NOW_format_number, NOW_format_text,
	NOW_format_memory, NOW_name_flags,  NOW_match,     NOW_variance,      NOW_byte_at,
	NOW_slice,         NOW_search,      NOW_replace,   NOW_parse_number,  NOW_next_token,
	NOW_escape,        NOW_group_count, NOW_group_text
};
static const uint32_t old_system_routines[] = { NOW_event_text,      NOW_reply,
						NOW_dentry_path,     NOW_user_words,
						NOW_user_setting,    NOW_quote_memory,
						NOW_raise,           NOW_spin,
						NOW_own_status,      NOW_own_effective_ids,
						NOW_own_parent_name, NOW_load_average,
						NOW_kernel_log,      NOW_trace_marker,
						NOW_switch_counter,  NOW_thread_counter };
static const uint32_t old_stack_routines[] = { NOW_store_kernel_stack,   NOW_user_stack,
					       NOW_user_address,         NOW_user_frame,
					       NOW_kernel_stack_of_text, NOW_user_stack_of_text };

enum {
	OLD_HOST_CALL_BASE = 0x10000,
	OLD_TEXT_ROUTINE_BASE = 0x20000,
	OLD_SYSTEM_ROUTINE_BASE = 0x20100,
	OLD_STACK_ROUTINE_BASE = 0x20200,
	NO_NUMBER = 0xffff, /* which the checks of the module and the interpreter refuse */
};

#define CURRENT(list, old) ((size_t)(old) < ARRAY_LENGTH(list) ? (list)[old] : NO_NUMBER)
#define RENUMBER(member, list) ((member) = CURRENT(list, member))

/* Returns the place of COLUMN in a row of TABLE, counted in words, or -1. */
static int old_column(const char *table, const char *column)
{
	size_t length = strlen(column);
	for (size_t index = 0; index < ARRAY_LENGTH(old_tables); index++) {
		const char *next =
			strcmp(old_tables[index].name, table) == 0 ? old_tables[index].columns : "";
		for (int place = 0; *next; place++, next = strchr(next, ' ') + 1)
			if (strncmp(next, column, length) == 0 && next[length] == ' ')
				return place;
	}
	return -1;
}

static uint64_t word_at(const struct stored_section *table, size_t row, int column)
{
	uint64_t word = 0;
	if (column >= 0 && (size_t)column < table->row_size / 8 &&
	    row < table->size / table->row_size)
		memcpy(&word, table->bytes + row * table->row_size + (size_t)column * 8, 8);
	return word;
}

static struct stored_section migrate_table(struct arena *arena, const struct stored_section *old,
					   const struct section_schema *schema)
{
	size_t width = schema->column_count;
	size_t rows = old->row_size >= 8 ? old->size / old->row_size : 0;
	uint64_t *words = arena_array(arena, rows * width, sizeof(*words));
	for (size_t column = 0; column < width; column++) {
		int place = old_column(schema->name, schema->columns[column].name);
		for (size_t row = 0; row < rows; row++)
			words[row * width + column] = word_at(old, row, place);
	}
	return (struct stored_section){ schema->name, (const char *)words, rows * width * 8,
					width * 8 };
}

struct stored_file migrate_tables(struct arena *arena, const struct stored_file *file)
{
	struct stored_file current = { 0 };
	for (const struct section_schema *schema = module_schema;
	     schema < module_schema + SECTION_COUNT; schema++) {
		struct stored_section old = stored_section(file, schema->name);
		VECTOR_PUSH(arena, current,
			    schema->columns ? migrate_table(arena, &old, schema) : old);
	}
	return current;
}

static int32_t current_call(uint32_t number)
{
	if (number >= OLD_STACK_ROUTINE_BASE)
		return (int32_t)(HOST_ROUTINE_BASE +
				 CURRENT(old_stack_routines, number - OLD_STACK_ROUTINE_BASE));
	if (number >= OLD_SYSTEM_ROUTINE_BASE)
		return (int32_t)(HOST_ROUTINE_BASE +
				 CURRENT(old_system_routines, number - OLD_SYSTEM_ROUTINE_BASE));
	if (number >= OLD_TEXT_ROUTINE_BASE)
		return (int32_t)(HOST_ROUTINE_BASE +
				 CURRENT(old_text_routines, number - OLD_TEXT_ROUTINE_BASE));
	if (number >= OLD_HOST_CALL_BASE)
		return (int32_t)(HOST_CALL_BASE +
				 CURRENT(old_host_calls, number - OLD_HOST_CALL_BASE));
	return (int32_t)number;
}

static void renumber(struct module *module)
{
	VECTOR_EACH (attachment, module->attachments) {
		RENUMBER(attachment->kind, old_attachment_kinds);
		if (attachment->kind == ATTACH_UPROBE && attachment->pid)
			attachment->scope = SCOPE_PROCESS;
	}
	VECTOR_EACH (global, module->globals)
		RENUMBER(global->sharing, old_sharings);
	VECTOR_EACH (assumption, module->assumptions)
		RENUMBER(assumption->kind, old_assumption_kinds);
	VECTOR_EACH (format, module->formats) {
		RENUMBER(format->action, old_actions);
		format->cut_risk = format->fields.count ? CUT_UNSEEN : CUT_NOWHERE;
		VECTOR_EACH (field, format->fields)
			RENUMBER(field->kind, old_field_kinds);
	}
	VECTOR_EACH (program, module->programs) {
		VECTOR_EACH (function, program->functions)
			RENUMBER(function->prototype, old_prototypes);
		VECTOR_EACH (access, program->accesses)
			RENUMBER(access->kind, old_access_kinds);
		VECTOR_EACH (instruction, program->code)
			if (instruction->code == (BPF_JMP | BPF_CALL) && !instruction->src_reg)
				instruction->imm = current_call((uint32_t)instruction->imm);
	}
}

/* There were no journals.  What is left without a lock changes only scalars, by their difference.
 */
static void migrate_sharing(struct module *module)
{
	module->changes = MODULE_NONE;
	if (module->maps.count > MAP_CONTROL)
		module->maps.items[MAP_CONTROL].value_size = sizeof(struct control);
	VECTOR_EACH (global, module->globals)
		global->journal = MODULE_NONE;
	VECTOR_EACH (program, module->programs) {
		program->commit = MODULE_NONE;
		VECTOR_EACH (access, program->accesses)
			if (access->kind == ACCESS_TAKE && access->global < module->globals.count &&
			    !module->globals.items[access->global].key_count)
				access->kind = ACCESS_WRITE;
	}
}

static bool runs_in_uprobe(const struct module *module, const struct module_program *program)
{
	VECTOR_EACH (attachment, module->attachments)
		if (attachment->program == program - module->programs.items)
			return attachment->kind == ATTACH_UPROBE;
	return false;
}

/* A handler looked at a lock for 10 ms.  Only a uprobe's can do that and hold up nobody else. */
static void shorten_waits(struct module *module)
{
	enum {
		OLD_LOOKS = 1 << 21,
		LOOKS = 1 << 16
	};
	VECTOR_EACH (program, module->programs) {
		VECTOR_EACH (function, program->functions) {
			if (strcmp(function->name, "words_lock") != 0 ||
			    runs_in_uprobe(module, program))
				continue;
			for (size_t index = function->start; index < program->code.count; index++) {
				struct bpf_insn *instruction = &program->code.items[index];
				if (instruction->code == (BPF_ALU | BPF_MOV | BPF_K) &&
				    instruction->imm == OLD_LOOKS) {
					instruction->imm = LOOKS;
					break;
				}
			}
		}
	}
}

/* execname() counted on a helper to pad the name, which 6.1's does not.  The calls now go to a
 * function that clears the 16 bytes first. */
static void pad_task_names(struct arena *arena, struct module_program *program)
{
	static const struct bpf_insn padding[] = {
		{ BPF_ST | BPF_MEM | BPF_DW, BPF_REG_1, .off = 0 },
		{ BPF_ST | BPF_MEM | BPF_DW, BPF_REG_1, .off = 8 },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_current_comm },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	uint32_t start = program->code.count;
	bool is_called = false;
	VECTOR_EACH (instruction, program->code) {
		if (memcmp(instruction, &padding[2], sizeof(*instruction)) != 0)
			continue;
		instruction->src_reg = BPF_PSEUDO_CALL;
		instruction->imm = (int32_t)(start - (instruction - program->code.items) - 1);
		is_called = true;
	}
	if (!is_called)
		return;
	VECTOR_PUSH(arena, program->functions,
		    (struct module_function){ "task_name", start, PROTOTYPE_STATIC });
	for (size_t index = 0; index < ARRAY_LENGTH(padding); index++)
		VECTOR_PUSH(arena, program->code, padding[index]);
}

static bool locks_in_user_space(const struct stored_file *file, const struct module *module)
{
	struct stored_section programs = stored_section(file, ".bpftap.programs");
	int lock_offset = old_column(programs.name, "lock_offset");
	for (size_t row = 0; row < module->programs.count; row++)
		if ((int32_t)word_at(&programs, row, lock_offset) != MODULE_NONE)
			return true;
	return false;
}

static bool defers_handlers(const struct module *module)
{
	return VECTOR_ANY(global, module->globals, strcmp(global->name, "__waiting_syscalls") == 0);
}

/* A routine that is gone took over the tokens and the last match. */
static bool reads_clock_or_kept_state(const struct bpf_insn *instruction)
{
	int32_t number = instruction->imm;
	return instruction->code == (BPF_JMP | BPF_CALL) && !instruction->src_reg &&
	       (number == BPF_FUNC_ktime_get_ns || number == BPF_FUNC_ktime_get_boot_ns ||
		number == BPF_FUNC_jiffies64 || number == HOST_ROUTINE_BASE + NO_NUMBER);
}

/* Globals that no kernel handler uses are not listed, and change in the order of the events. */
static bool puts_off_more_than_output(const struct module *module)
{
	VECTOR_EACH (format, module->formats) {
		if (format->action != ACTION_RESUME || format->program >= module->programs.count)
			continue;
		const struct module_program *rest = &module->programs.items[format->program];
		if (VECTOR_ANY(access, rest->accesses, access->kind != ACCESS_READ))
			return true;
		if (VECTOR_ANY(instruction, rest->code, reads_clock_or_kept_state(instruction)))
			return true;
	}
	return false;
}

/* The first word of a reference is made from a constant with its kind in the top byte. */
static bool makes_names_in_kernel(const struct module *module)
{
	VECTOR_EACH (program, module->programs) {
		for (size_t index = 0; program->type && index + 1 < program->code.count; index++) {
			const struct bpf_insn *load = &program->code.items[index];
			uint32_t high = (uint32_t)load[1].imm;
			uint32_t kind =
				(high >> 24 ^ 0x80) & ~(uint32_t)REFERENCE_OF_KERNEL_ADDRESS;
			if (load->code == (BPF_LD | BPF_IMM | BPF_DW) && !load->imm &&
			    !(high << 8) && kind >= REFERENCE_FOLDED && kind <= REFERENCE_LINE)
				return true;
		}
	}
	return false;
}

/* Each address of a function was a key of its own, which only an array of sums can put right. */
static bool decides_on_names(const struct module *module)
{
	VECTOR_EACH (global, module->globals) {
		if (!global->has_references || global->sharing == SHARING_PRIVATE ||
		    global->sharing == SHARING_ACCUMULATED)
			continue;
		/* A key that may hold a reference has room for one. */
		for (size_t index = 0; index < global->key_count && index < MAXIMUM_KEYS; index++)
			if (global->keys[index].size > REFERENCE_SIZE)
				return makes_names_in_kernel(module);
	}
	return false;
}

/* Returns the wrong answer or the hazard that is compiled into MODULE, or NULL.  A column that is
 * gone can be read from FILE, with word_at() and old_column(). */
static const char *find_fault(const struct stored_file *file, const struct module *module)
{
	if (VECTOR_ANY(site, module->attachments, site->kind == ATTACH_UPROBE && site->is_return))
		return "its return probes change return addresses, which can kill programs";
	struct stored_section globals = stored_section(file, ".bpftap.globals");
	for (size_t row = 0; row < module->globals.count; row++)
		if ((int32_t)word_at(&globals, row,
				     old_column(globals.name, "statistic.estimate")) != MODULE_NONE)
			return "its @variance is an estimate that can be far off";
	if (defers_handlers(module))
		return "its system call handlers can run out of order";
	if (puts_off_more_than_output(module))
		return "part of a handler runs after its event";
	if (decides_on_names(module))
		return "its handlers can take one name for several";
	if (locks_in_user_space(file, module))
		return "it locks the handlers out for as long as stap is stopped";
	return NULL;
}

const char *migrate_module(struct arena *arena, const struct stored_file *file,
			   struct module *module)
{
	renumber(module);
	migrate_sharing(module);
	shorten_waits(module);
	VECTOR_EACH (program, module->programs)
		if (program->type != BPF_PROG_TYPE_UNSPEC)
			pad_task_names(arena, program);
	if (module->maps.count > MAP_CONTROL) /* it has grown at its end */
		module->maps.items[MAP_CONTROL].value_size = sizeof(struct control);
	const char *fault = find_fault(file, module);
	return fault ? arena_printf(
			       arena,
			       "bpftap 0.1 made this module, and %s: translate the script again",
			       fault)
		     : NULL;
}
