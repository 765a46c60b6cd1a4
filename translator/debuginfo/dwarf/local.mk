libtranslator_a_SOURCES += \
	translator/debuginfo/dwarf/addresses.c \
	translator/debuginfo/dwarf/definitions.c \
	translator/debuginfo/dwarf/entries.c \
	translator/debuginfo/dwarf/frames.c \
	translator/debuginfo/dwarf/functions.c translator/debuginfo/dwarf/functions.h \
	translator/debuginfo/dwarf/libraries.c \
	translator/debuginfo/dwarf/location.c \
	translator/debuginfo/dwarf/module.c translator/debuginfo/dwarf/module.h \
	translator/debuginfo/dwarf/names.c translator/debuginfo/dwarf/names.h \
	translator/debuginfo/dwarf/open.c translator/debuginfo/dwarf/open.h \
	translator/debuginfo/dwarf/packages.c \
	translator/debuginfo/dwarf/parameters.c \
	translator/debuginfo/dwarf/rows.c \
	translator/debuginfo/dwarf/run_time_sizes.c \
	translator/debuginfo/dwarf/scopes.c \
	translator/debuginfo/dwarf/spelling.c \
	translator/debuginfo/dwarf/type_names.c \
	translator/debuginfo/dwarf/types.c \
	translator/debuginfo/dwarf/user_files.c translator/debuginfo/dwarf/user_files.h \
	translator/debuginfo/dwarf/variables.c translator/debuginfo/dwarf/variables.h
