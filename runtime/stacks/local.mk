stack_headers = runtime/bpf/stack_data.h runtime/bpf/unwind_step.h runtime/bpf/unwind_table.h
bpf_headers += $(stack_headers) runtime/bpf/stack_work.h

# These exist only as BPF.
stack_objects = \
	runtime/bpf/stack_file.bpf \
	runtime/bpf/stack_kernel.bpf \
	runtime/bpf/stack_mapping.bpf \
	runtime/bpf/stack_return.bpf \
	runtime/bpf/stack_rule.bpf \
	runtime/bpf/stack_send.bpf \
	runtime/bpf/stack_snapshot.bpf \
	runtime/bpf/stack_text.bpf \
	runtime/bpf/stack_user.bpf
bpf_objects += $(stack_objects)
EXTRA_DIST += $(stack_objects:.bpf=.c) runtime/bpf/stack_work.h

libruntime_a_SOURCES += $(stack_headers) \
	runtime/stacks/address_spaces.c \
	runtime/stacks/address_spaces.h \
	runtime/stacks/binaries.c \
	runtime/stacks/binaries.h \
	runtime/stacks/binary_tables.c \
	runtime/stacks/call_frames.c \
	runtime/stacks/file_search.c \
	runtime/stacks/file_search.h \
	runtime/stacks/kernel_layout.c \
	runtime/stacks/kernel_layout.h \
	runtime/stacks/kernel_names.c \
	runtime/stacks/names.c \
	runtime/stacks/names.h \
	runtime/stacks/perf_maps.c \
	runtime/stacks/perf_maps.h \
	runtime/stacks/preload.c \
	runtime/stacks/references.c \
	runtime/stacks/references.h \
	runtime/stacks/routines.c \
	runtime/stacks/service.c \
	runtime/stacks/snapshot.c \
	runtime/stacks/source_lines.c \
	runtime/stacks/source_lines.h \
	runtime/stacks/stack_store.c \
	runtime/stacks/stack_store.h \
	runtime/stacks/stack_text.c \
	runtime/stacks/stack_text.h \
	runtime/stacks/state.h \
	runtime/stacks/unnamed_code.c \
	runtime/stacks/unwind_guesses.c \
	runtime/stacks/unwind_rows.c \
	runtime/stacks/unwind_rows.h

check_PROGRAMS += testsuite/unit/unwind_rows
TESTS += testsuite/unit/unwind_rows
testsuite_unit_unwind_rows_LDADD = libruntime.a libcommon.a $(system_libraries) $(CMOCKA_LIBS)

EXTRA_PROGRAMS += bench/unwind_table
bench_unwind_table_LDADD = libruntime.a libcommon.a $(system_libraries)
EXTRA_DIST += bench/stacks
CLEANFILES += bench/unwind_table$(EXEEXT)

bench-stacks: all bench/unwind_table$(EXEEXT)
	$(srcdir)/bench/stacks .

.PHONY: bench-stacks
