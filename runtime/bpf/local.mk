# A routine is listed twice: in bpf_objects for the kernel, and in libruntime for the interpreter.
bpf_headers += common/format.h common/regex_program.h runtime/bpf/conversions.h runtime/bpf/routine.h
bpf_objects += \
	runtime/bpf/escaping.bpf \
	runtime/bpf/formatting.bpf \
	runtime/bpf/handover.bpf \
	runtime/bpf/matching.bpf \
	runtime/bpf/parsing.bpf \
	runtime/bpf/text.bpf \
	runtime/bpf/variance.bpf \
	runtime/bpf/words.bpf
libruntime_a_SOURCES += \
	common/regex_program.h \
	runtime/bpf/conversions.h \
	runtime/bpf/escaping.c \
	runtime/bpf/formatting.c \
	runtime/bpf/handover.c \
	runtime/bpf/matching.c \
	runtime/bpf/parsing.c \
	runtime/bpf/routine.h \
	runtime/bpf/text.c \
	runtime/bpf/variance.c
EXTRA_DIST += runtime/bpf/words.c

include runtime/bpf/system.mk
