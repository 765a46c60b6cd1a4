bpf_headers += \
	common/routines/stacks/hotspot.h \
	common/routines/stacks/language.h \
	common/routines/stacks/language_table.h \
	common/routines/stacks/language_work.h \
	common/routines/stacks/late_text.h \
	common/routines/stacks/name_table.h \
	common/routines/stacks/shelf.h \
	common/routines/stacks/speller.h \
	common/routines/stacks/stack_data.h \
	common/routines/stacks/stack_work.h \
	common/routines/stacks/unwind_step.h \
	common/routines/stacks/unwind_table.h

bpf_objects += \
	common/routines/stacks/hotspot_code.bpf \
	common/routines/stacks/hotspot_frames.bpf \
	common/routines/stacks/language_go.bpf \
	common/routines/stacks/language_name.bpf \
	common/routines/stacks/language_python.bpf \
	common/routines/stacks/late_text.bpf \
	common/routines/stacks/name_frame.bpf \
	common/routines/stacks/name_kernel.bpf \
	common/routines/stacks/settle.bpf \
	common/routines/stacks/shelf.bpf \
	common/routines/stacks/spell.bpf \
	common/routines/stacks/spell_frame.bpf \
	common/routines/stacks/stack_file.bpf \
	common/routines/stacks/stack_kernel.bpf \
	common/routines/stacks/stack_mapping.bpf \
	common/routines/stacks/stack_return.bpf \
	common/routines/stacks/stack_rule.bpf \
	common/routines/stacks/stack_send.bpf \
	common/routines/stacks/stack_snapshot.bpf \
	common/routines/stacks/stack_text.bpf \
	common/routines/stacks/stack_user.bpf

EXTRA_DIST += \
	common/routines/stacks/hotspot_code.c \
	common/routines/stacks/hotspot_frames.c \
	common/routines/stacks/language_go.c \
	common/routines/stacks/language_name.c \
	common/routines/stacks/language_python.c \
	common/routines/stacks/late_text.c \
	common/routines/stacks/name_frame.c \
	common/routines/stacks/name_kernel.c \
	common/routines/stacks/settle.c \
	common/routines/stacks/shelf.c \
	common/routines/stacks/spell.c \
	common/routines/stacks/spell_frame.c \
	common/routines/stacks/stack_file.c \
	common/routines/stacks/stack_kernel.c \
	common/routines/stacks/stack_mapping.c \
	common/routines/stacks/stack_return.c \
	common/routines/stacks/stack_rule.c \
	common/routines/stacks/stack_send.c \
	common/routines/stacks/stack_snapshot.c \
	common/routines/stacks/stack_text.c \
	common/routines/stacks/stack_user.c

libruntime_a_SOURCES += \
	common/routines/stacks/hotspot.h \
	common/routines/stacks/language.h \
	common/routines/stacks/language_table.h \
	common/routines/stacks/language_work.h \
	common/routines/stacks/late_text.h \
	common/routines/stacks/name_table.h \
	common/routines/stacks/shelf.h \
	common/routines/stacks/speller.h \
	common/routines/stacks/stack_data.h \
	common/routines/stacks/stack_work.h \
	common/routines/stacks/unwind_step.h \
	common/routines/stacks/unwind_table.h
