libtranslator_a_SOURCES += \
	translator/providers/kernel/counter.c translator/providers/kernel/counter.h \
	translator/providers/kernel/exact_hooks.c translator/providers/kernel/exact_hooks.h \
	translator/providers/kernel/function.c translator/providers/kernel/function.h \
	translator/providers/kernel/function_search.c \
	translator/providers/kernel/function_variables.c \
	translator/providers/kernel/hazards.c translator/providers/kernel/hazards.h \
	translator/providers/kernel/kernel_dwarf.c translator/providers/kernel/kernel_dwarf.h \
	translator/providers/kernel/late_texts.c \
	translator/providers/kernel/netfilter.c \
	translator/providers/kernel/perf.c \
	translator/providers/kernel/providers.h \
	translator/providers/kernel/syscall.c translator/providers/kernel/syscall.h \
	translator/providers/kernel/syscall_decoder.c \
	translator/providers/kernel/syscall_returns.c \
	translator/providers/kernel/syscall_table.c \
	translator/providers/kernel/tracefs.c translator/providers/kernel/tracefs.h \
	translator/providers/kernel/tracepoint.c \
	translator/providers/kernel/verdicts.c translator/providers/kernel/verdicts.h

include tapsets/syscalls/local.mk
