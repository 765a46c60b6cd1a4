libruntime_a_SOURCES += \
	runtime/output/commands.c runtime/output/commands.h \
	runtime/output/output.c runtime/output/output.h \
	runtime/output/summary.c runtime/output/summary.h
