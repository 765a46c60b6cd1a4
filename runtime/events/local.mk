libruntime_a_SOURCES += \
	runtime/events/brief_open.c runtime/events/brief_open.h \
	runtime/events/input.c \
	runtime/events/procfs.c \
	runtime/events/text_probes.h \
	runtime/events/timers.c runtime/events/timers.h
