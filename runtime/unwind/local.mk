libruntime_a_SOURCES += \
	runtime/unwind/call_frames.c \
	runtime/unwind/cpu_rules.h \
	runtime/unwind/go.c \
	runtime/unwind/hotspot.c \
	runtime/unwind/kernel_layout.c runtime/unwind/kernel_layout.h \
	runtime/unwind/languages.c runtime/unwind/languages.h \
	runtime/unwind/python.c \
	runtime/unwind/unwind_guesses.c \
	runtime/unwind/unwind_rows.c runtime/unwind/unwind_rows.h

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
