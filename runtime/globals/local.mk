libruntime_a_SOURCES += \
	runtime/globals/commit.c runtime/globals/commit.h \
	runtime/globals/cut.c runtime/globals/cut.h \
	runtime/globals/orders.c runtime/globals/orders.h \
	runtime/globals/rosters.c runtime/globals/rosters.h \
	runtime/globals/sharing.c runtime/globals/sharing.h \
	runtime/globals/snapshot.c runtime/globals/snapshot.h \
	runtime/globals/transfer.c runtime/globals/transfer.h
