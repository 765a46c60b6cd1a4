libruntime_a_SOURCES += \
	runtime/output/commands.c runtime/output/commands.h \
	runtime/output/json_sink.c \
	runtime/output/output.c runtime/output/output.h \
	runtime/output/sink.c runtime/output/sink.h \
	runtime/output/summary.c runtime/output/summary.h \
	runtime/output/text_sink.c
