bpf_objects += \
	common/routines/system/chosen_cgroup.bpf \
	common/routines/system/counters.bpf \
	common/routines/system/dentry_path.bpf \
	common/routines/system/guru.bpf \
	common/routines/system/load_average.bpf \
	common/routines/system/locks.bpf \
	common/routines/system/quote_memory.bpf \
	common/routines/system/sorting.bpf \
	common/routines/system/user_words.bpf \
	common/routines/system/variance.bpf \
	common/routines/system/words.bpf

EXTRA_DIST += \
	common/routines/system/locks.c \
	common/routines/system/sorting.c \
	common/routines/system/words.c common/routines/system/words.h

libruntime_a_SOURCES += \
	common/routines/system/chosen_cgroup.c \
	common/routines/system/counters.c \
	common/routines/system/dentry_path.c \
	common/routines/system/guru.c \
	common/routines/system/host_system.c \
	common/routines/system/load_average.c \
	common/routines/system/quote_memory.c \
	common/routines/system/user_words.c \
	common/routines/system/variance.c
