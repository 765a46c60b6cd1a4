libruntime_a_SOURCES += \
	bpfinterp/check.c \
	bpfinterp/exchange.c \
	bpfinterp/execute.c \
	bpfinterp/helpers.c \
	bpfinterp/histogram.c \
	bpfinterp/host_calls.c \
	bpfinterp/interpreter.c bpfinterp/interpreter.h \
	bpfinterp/machine.h \
	bpfinterp/message.c bpfinterp/message.h \
	bpfinterp/references.h \
	bpfinterp/routines.c \
	bpfinterp/sort.c \
	bpfinterp/statistic.c bpfinterp/statistic.h \
	bpfinterp/store.c bpfinterp/store.h \
	bpfinterp/store_layout.h \
	bpfinterp/undo.c

interpreter_tests = testsuite/unit/interpreter testsuite/unit/store testsuite/unit/text_routines
check_PROGRAMS += $(interpreter_tests)
TESTS += $(interpreter_tests)
interpreter_test_libraries = \
	libtranslator.a libruntime.a libcommon.a $(system_libraries) $(CMOCKA_LIBS)
testsuite_unit_interpreter_LDADD = $(interpreter_test_libraries)
testsuite_unit_store_LDADD = $(interpreter_test_libraries)
testsuite_unit_text_routines_LDADD = $(interpreter_test_libraries)
