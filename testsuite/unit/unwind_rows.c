/* The flattened tables against libdw's own interpreter, on the C library that this runs with. */
#include "runtime/unwind/unwind_rows.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

struct library {
	struct arena *arena;
	struct elf_file *file;
	struct unwind_rows rows;
};

static int open_library(void **state)
{
	Dl_info place;
	const char *why;
	struct arena *arena = arena_create();
	struct library *library = *state = ARENA_NEW(arena, struct library);
	library->arena = arena;
	if (dladdr(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &place))
		library->file = elf_file_open(arena, "", place.dli_fname, &why);
	return !library->file || !unwind_rows_read(arena, library->file, &library->rows);
}

static int close_library(void **state)
{
	arena_destroy(((struct library *)*state)->arena);
	return 0;
}

/* Returns SLOT_LOST for anything but the two plain cases. */
static int slot_by_libdw(Dwarf_Frame *frame, int number)
{
	Dwarf_Op space[3], *operations;
	size_t count;
	assert_int_equal(dwarf_frame_register(frame, number, space, &operations, &count), 0);
	if (!count)
		return SLOT_UNCHANGED;
	bool is_saved = count == 2 && operations[0].atom == DW_OP_call_frame_cfa &&
			operations[1].atom == DW_OP_plus_uconst;
	return is_saved ? (int)((int64_t)operations[1].number / 8) : SLOT_LOST;
}

/* False if the frame is not of the plain kind. */
static bool compare_rule(Dwarf_Frame *frame, struct unwind_rule rule)
{
	Dwarf_Op *end;
	size_t count;
	assert_int_equal(dwarf_frame_cfa(frame, &end, &count), 0);
	if (count != 1 || end->atom != DW_OP_bregx || (end->number != 6 && end->number != 7) ||
	    slot_by_libdw(frame, 16) != -1)
		return false;
	assert_int_equal(rule.kind, RULE_REGISTER);
	assert_int_equal(rule.base, end->number == 6 ? UNWIND_RBP : UNWIND_SP);
	assert_int_equal(rule.offset, (int64_t)end->number2);
	assert_int_equal(rule.rbp_slot, slot_by_libdw(frame, 6));
	assert_int_equal(rule.rbx_slot, slot_by_libdw(frame, 3));
	return true;
}

static void rows_agree_with_libdw(void **state)
{
	const struct library *library = *state;
	const struct unwind_row *rows = library->rows.items;
	Dwarf_CFI *information = dwarf_getcfi_elf(library->file->elf);
	size_t compared = 0;
	for (size_t index = 0; index + 1 < library->rows.count; index++) {
		assert_true(rows[index].start < rows[index + 1].start);
		for (int is_last = 0; is_last < 2; is_last++) {
			uint64_t address;
			Dwarf_Frame *frame;
			if (!elf_file_address_of(library->file,
						 rows[index + is_last].start - is_last, &address) ||
			    dwarf_cfi_addrframe(information, address, &frame) != 0)
				continue;
			compared += compare_rule(frame, rows[index].rule);
			free(frame);
		}
	}
	assert_true(compared > library->rows.count);
	dwarf_cfi_end(information);
}

static void special_frames_are_recognised(void **state)
{
	const struct library *library = *state;
	unsigned kinds = 0;
	VECTOR_EACH (row, library->rows)
		kinds |= 1U << row->rule.kind;
	unsigned wanted = 1 << RULE_OUTERMOST | 1 << RULE_LINKAGE | 1 << RULE_SIGNAL |
			  1 << RULE_RETURN_IN_BASE;
	assert_int_equal(kinds & wanted, wanted);
}

static void search_finds_every_row(void **state)
{
	(void)state;
	struct unwind_block block;
	for (uint32_t used = 1; used <= BLOCK_ROWS; used++) {
		for (uint32_t row = 0; row < BLOCK_ROWS; row++)
			block.starts[row] = row < used ? 2 * row : UINT32_MAX;
		for (uint32_t offset = 0; offset < 2 * used + 2; offset++)
			assert_int_equal(block_search(&block, offset),
					 offset / 2 < used ? offset / 2 : used - 1);
	}
}

/* Whatever a changed byte does to the entries, reading them must stay inside the section. */
static void damage_is_survived(void **state)
{
	const struct library *library = *state;
	GElf_Shdr header;
	assert_non_null(elf_file_section(library->file, ".eh_frame", &header));
	unsigned seed = 1, refused = 0;
	for (int round = 0; round < 2000; round++) {
		size_t size = 1 + rand_r(&seed) % 2048;
		uint8_t *bytes = memcpy(memory_array(size, 1),
					elf_file_bytes(library->file, header.sh_addr, size), size);
		bytes[rand_r(&seed) % size] = rand_r(&seed);
		struct frame_section section = { library->file->header.e_ident,
						 { .d_buf = bytes, .d_size = size },
						 header.sh_addr,
						 true };
		struct arena *arena = arena_create();
		refused += !call_frames_read(arena, &section, &(struct described_code_list){ 0 });
		arena_destroy(arena);
		free(bytes);
	}
	assert_true(refused > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_agree_with_libdw),
		cmocka_unit_test(special_frames_are_recognised),
		cmocka_unit_test(search_finds_every_row),
		cmocka_unit_test(damage_is_survived),
	};
	return cmocka_run_group_tests(tests, open_library, close_library);
}
