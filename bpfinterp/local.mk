libruntime_a_SOURCES += \
	bpfinterp/check.c \
	bpfinterp/execute.c \
	bpfinterp/helpers.c \
	bpfinterp/histogram.c \
	bpfinterp/host_calls.c \
	bpfinterp/interpreter.c bpfinterp/interpreter.h \
	bpfinterp/machine.h \
	bpfinterp/message.c \
	bpfinterp/routines.c \
	bpfinterp/sort.c \
	bpfinterp/statistic.c bpfinterp/statistic.h \
	bpfinterp/store.c bpfinterp/store.h bpfinterp/store_layout.h

include runtime/bpf/local.mk
