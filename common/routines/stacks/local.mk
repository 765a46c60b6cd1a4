bpf_headers += \
	common/routines/stacks/stack_data.h \
	common/routines/stacks/stack_work.h \
	common/routines/stacks/unwind_step.h \
	common/routines/stacks/unwind_table.h

bpf_objects += \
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
	common/routines/stacks/stack_data.h \
	common/routines/stacks/stack_work.h \
	common/routines/stacks/unwind_step.h \
	common/routines/stacks/unwind_table.h
