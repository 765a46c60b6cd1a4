libcommon_a_SOURCES += \
	common/debug_file.c common/debug_file.h \
	common/debug_file_search.c \
	common/debug_file_symbols.c

libtranslator_a_SOURCES += \
	translator/debuginfo/dwarf/libraries.c \
	translator/debuginfo/dwarf/open.h \
	translator/debuginfo/dwarf/user_files.c \
	translator/debuginfo/dwarf/user_files.h \
	translator/providers/process/function.c \
	translator/providers/process/kernel_dwarf.h \
	translator/providers/process/providers.h \
	translator/providers/process/uprobe.c \
	translator/providers/process/uprobe.h
