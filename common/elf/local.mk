libcommon_a_SOURCES += \
	common/elf/debug_file.c common/elf/debug_file.h \
	common/elf/debug_file_pointers.c \
	common/elf/debug_file_search.c \
	common/elf/debug_file_symbols.c \
	common/elf/debug_file_zstd.c \
	common/elf/go_table.c common/elf/go_table.h \
	common/elf/libraries.c common/elf/libraries.h
