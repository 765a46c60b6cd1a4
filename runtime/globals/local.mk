libruntime_a_SOURCES += \
	runtime/globals/rosters.c runtime/globals/rosters.h \
	runtime/globals/sharing.c runtime/globals/sharing.h \
	runtime/globals/transfer.c runtime/globals/transfer.h
