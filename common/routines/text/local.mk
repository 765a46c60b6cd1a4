bpf_objects += \
	common/routines/text/escaping.bpf \
	common/routines/text/formatting.bpf \
	common/routines/text/matching.bpf \
	common/routines/text/parsing.bpf \
	common/routines/text/text.bpf

libruntime_a_SOURCES += \
	common/routines/text/escaping.c \
	common/routines/text/formatting.c \
	common/routines/text/matching.c \
	common/routines/text/parsing.c \
	common/routines/text/text.c
