arm64_headers = \
	common/architectures/arm64/breakpoint.h \
	common/architectures/arm64/go_switches.h \
	common/architectures/arm64/java_rules.h \
	common/architectures/arm64/saved_registers.h \
	common/architectures/arm64/unwind_rule.h \
	common/architectures/arm64/unwind_step.h
EXTRA_DIST += $(arm64_headers)

if ARM64
libcommon_a_SOURCES += common/architectures/arm64/cpu.c
bpf_headers += $(arm64_headers)
endif
