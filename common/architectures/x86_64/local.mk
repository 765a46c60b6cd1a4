if X86_64
libcommon_a_SOURCES += common/architectures/x86_64/cpu.c
bpf_headers += common/architectures/x86_64/breakpoint.h
endif

EXTRA_DIST += common/architectures/x86_64/breakpoint.h
