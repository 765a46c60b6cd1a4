libcommon_a_SOURCES += \
	common/arena.c common/arena.h \
	common/buffer.c common/buffer.h \
	common/diagnostics.c common/diagnostics.h \
	common/format.c common/format.h \
	common/host_calls.h \
	common/kernel_files.c common/kernel_files.h \
	common/memory.c common/memory.h \
	common/module.h \
	common/module_check.c common/module_file.h common/module_read.c common/module_write.c \
	common/module_schema.c common/module_schema.h \
	common/progress.c common/progress.h \
	common/table.c common/table.h \
	common/vector.c common/vector.h \
	$(protocol_headers)

protocol_headers = \
	common/protocol.h \
	common/routines.h \
	common/routines/stacks.h \
	common/routines/system.h \
	common/routines/text.h

bpf_headers += $(protocol_headers)

check_PROGRAMS += testsuite/unit/progress
TESTS += testsuite/unit/progress
testsuite_unit_progress_LDADD = libcommon.a $(CMOCKA_LIBS)
