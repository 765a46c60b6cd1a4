libruntime_a_SOURCES += \
	runtime/globals/sharing.c runtime/globals/sharing.h \
	runtime/globals/transfer.c runtime/globals/transfer.h
