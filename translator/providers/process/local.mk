libcommon_a_SOURCES += \
	common/debug_file.c common/debug_file.h \
	common/debug_file_search.c \
	common/debug_file_symbols.c
