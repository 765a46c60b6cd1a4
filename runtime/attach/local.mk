libruntime_a_SOURCES += \
	runtime/attach/attachments.c runtime/attach/attachments.h \
	runtime/attach/definitions.c runtime/attach/definitions.h \
	runtime/attach/descendants.c runtime/attach/descendants.h \
	runtime/attach/detaching.c runtime/attach/detaching.h \
	runtime/attach/groups.c \
	runtime/attach/kernel_functions.c \
	runtime/attach/kinds.h \
	runtime/attach/missed_hits.c runtime/attach/missed_hits.h \
	runtime/attach/return_shortcut.h \
	runtime/attach/samplers.c \
	runtime/attach/tracepoints.c \
	runtime/attach/uprobes.c \
	runtime/attach/verdicts.c
