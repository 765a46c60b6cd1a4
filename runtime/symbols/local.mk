libruntime_a_SOURCES += \
	runtime/symbols/address_spaces.c runtime/symbols/address_spaces.h \
	runtime/symbols/binaries.c runtime/symbols/binaries.h \
	runtime/symbols/binary_sweep.c \
	runtime/symbols/binary_tables.c \
	runtime/symbols/file_search.c runtime/symbols/file_search.h \
	runtime/symbols/kernel_names.c \
	runtime/symbols/name_tables.c \
	runtime/symbols/names.c runtime/symbols/names.h \
	runtime/symbols/perf_maps.c runtime/symbols/perf_maps.h \
	runtime/symbols/preload.c \
	runtime/symbols/source_lines.c runtime/symbols/source_lines.h \
	runtime/symbols/unnamed_code.c
