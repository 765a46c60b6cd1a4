libcommon_a_SOURCES += \
	common/debug_file.c common/debug_file.h \
	common/debug_file_search.c \
	common/debug_file_symbols.c \
	common/debug_file_zstd.c

libtranslator_a_SOURCES += \
	translator/architectures/x86_64_calls.c \
	translator/architectures/x86_64_code.c \
	translator/architectures/x86_64_instructions.c \
	translator/architectures/x86_64_operands.c \
	translator/debuginfo/dwarf/addresses.c \
	translator/debuginfo/dwarf/definitions.c \
	translator/debuginfo/dwarf/entries.c \
	translator/debuginfo/dwarf/frames.c \
	translator/debuginfo/dwarf/functions.c \
	translator/debuginfo/dwarf/functions.h \
	translator/debuginfo/dwarf/headers.c \
	translator/debuginfo/dwarf/libraries.c \
	translator/debuginfo/dwarf/lines.c \
	translator/debuginfo/dwarf/location.c \
	translator/debuginfo/dwarf/module.c \
	translator/debuginfo/dwarf/module.h \
	translator/debuginfo/dwarf/names.c \
	translator/debuginfo/dwarf/names.h \
	translator/debuginfo/dwarf/open.c \
	translator/debuginfo/dwarf/open.h \
	translator/debuginfo/dwarf/parameters.c \
	translator/debuginfo/dwarf/type_names.c \
	translator/debuginfo/dwarf/types.c \
	translator/debuginfo/dwarf/user_files.c \
	translator/debuginfo/dwarf/user_files.h \
	translator/debuginfo/dwarf/variables.c \
	translator/debuginfo/dwarf/variables.h \
	translator/machine_code.h \
	translator/marker_operand.h \
	translator/providers/process/breakpoints.c \
	translator/providers/process/callees.c \
	translator/providers/process/code_points.c \
	translator/providers/process/code_points.h \
	translator/providers/process/code_sites.c \
	translator/providers/process/entry_registers.c \
	translator/providers/process/events.c \
	translator/providers/process/function.c \
	translator/providers/process/hidden_handlers.c \
	translator/providers/process/hidden_handlers.h \
	translator/providers/process/kernel_dwarf.c \
	translator/providers/process/kernel_dwarf.h \
	translator/providers/process/linkage_table.c \
	translator/providers/process/lost_returns.c \
	translator/providers/process/marker.c \
	translator/providers/process/providers.h \
	translator/providers/process/restarts.c \
	translator/providers/process/returns.c \
	translator/providers/process/source_pattern.c \
	translator/providers/process/source_pattern.h \
	translator/providers/process/tail_calls.c \
	translator/providers/process/uprobe.c \
	translator/providers/process/uprobe.h

# The DWARF of the C library's headers is built into stap.
libc_types = translator/debuginfo/dwarf/libc_types
EXTRA_DIST += $(libc_types).c
CLEANFILES += $(libc_types).elf

$(libc_types).elf: $(libc_types).c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -D_GNU_SOURCE -g -fno-eliminate-unused-debug-types \
		-shared -nostdlib -o $@ $(top_srcdir)/$(libc_types).c

translator/debuginfo/dwarf/headers.$(OBJEXT): $(libc_types).elf

check_PROGRAMS += testsuite/unit/instruction_starts
testsuite_unit_instruction_starts_LDADD = libtranslator.a libcommon.a $(system_libraries)
