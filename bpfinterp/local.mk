include runtime/bpf/local.mk
