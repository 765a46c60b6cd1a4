libruntime_a_SOURCES += \
	runtime/system/free_memory.c runtime/system/free_memory.h \
	runtime/system/log.c runtime/system/log.h \
	runtime/system/machine.c runtime/system/machine.h \
	runtime/system/signals.c runtime/system/signals.h \
	runtime/system/threads.c runtime/system/threads.h
