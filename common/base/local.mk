libcommon_a_SOURCES += \
	common/base/arena.c common/base/arena.h \
	common/base/buffer.c common/base/buffer.h \
	common/base/clock.c common/base/clock.h \
	common/base/descriptors.c common/base/descriptors.h \
	common/base/diagnostic_text.c \
	common/base/diagnostics.c common/base/diagnostics.h \
	common/base/json.c common/base/json.h \
	common/base/memory.c common/base/memory.h \
	common/base/order.h \
	common/base/progress.c common/base/progress.h \
	common/base/table.c common/base/table.h \
	common/base/text.h \
	common/base/vector.c common/base/vector.h

check_PROGRAMS += testsuite/unit/progress
TESTS += testsuite/unit/progress
testsuite_unit_progress_LDADD = libcommon.a $(CMOCKA_LIBS)
