libtranslator_a_SOURCES += \
	translator/debuginfo/btf.c \
	translator/debuginfo/btf.h \
	translator/debuginfo/btf_types.c \
	translator/debuginfo/btf_types.h \
	translator/debuginfo/declared_type.c \
	translator/debuginfo/declared_type.h \
	translator/debuginfo/kernel.c \
	translator/debuginfo/kernel.h \
	translator/debuginfo/kernel_config.c \
	translator/debuginfo/kernel_globals.c \
	translator/debuginfo/kernel_image.c \
	translator/debuginfo/open.c \
	translator/providers/kernel/counter.c \
	translator/providers/kernel/counter.h \
	translator/providers/kernel/function.c \
	translator/providers/kernel/function.h \
	translator/providers/kernel/function_search.c \
	translator/providers/kernel/function_variables.c \
	translator/providers/kernel/life_cycle.c \
	translator/providers/kernel/perf.c \
	translator/providers/kernel/procfs.c \
	translator/providers/kernel/providers.h \
	translator/providers/kernel/syscall.c \
	translator/providers/kernel/syscall.h \
	translator/providers/kernel/syscall_decoder.c \
	translator/providers/kernel/syscall_late.c \
	translator/providers/kernel/syscall_table.c \
	translator/providers/kernel/timer.c \
	translator/providers/kernel/tracefs.c \
	translator/providers/kernel/tracefs.h \
	translator/providers/kernel/tracepoint.c \
	translator/providers/providers.c

include tapsets/syscalls/local.mk
