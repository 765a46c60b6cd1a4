x86_64_headers = \
	common/architectures/x86_64/breakpoint.h \
	common/architectures/x86_64/go_switches.h \
	common/architectures/x86_64/java_rules.h \
	common/architectures/x86_64/saved_registers.h \
	common/architectures/x86_64/unwind_rule.h \
	common/architectures/x86_64/unwind_step.h
EXTRA_DIST += $(x86_64_headers)

if X86_64
libcommon_a_SOURCES += common/architectures/x86_64/cpu.c
bpf_headers += $(x86_64_headers)
endif
