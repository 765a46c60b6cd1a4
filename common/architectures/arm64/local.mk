if ARM64
libcommon_a_SOURCES += common/architectures/arm64/cpu.c
bpf_headers += common/architectures/arm64/breakpoint.h
endif

EXTRA_DIST += common/architectures/arm64/breakpoint.h
