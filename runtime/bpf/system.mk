bpf_objects += runtime/bpf/counters.bpf \
	runtime/bpf/dentry_path.bpf runtime/bpf/guru.bpf runtime/bpf/quote_memory.bpf \
	runtime/bpf/user_words.bpf
libruntime_a_SOURCES += runtime/bpf/counters.c \
	runtime/bpf/dentry_path.c runtime/bpf/guru.c runtime/bpf/host_system.c \
	runtime/bpf/quote_memory.c runtime/bpf/user_words.c
