libruntime_a_SOURCES += \
	runtime/attach/attachments.c runtime/attach/attachments.h \
	runtime/attach/descendants.c runtime/attach/descendants.h \
	runtime/attach/detaching.c runtime/attach/detaching.h \
	runtime/attach/missed_hits.c runtime/attach/missed_hits.h
