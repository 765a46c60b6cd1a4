libruntime_a_SOURCES += \
	runtime/stacks/collection.c \
	runtime/stacks/late_texts.c \
	runtime/stacks/references.c runtime/stacks/references.h \
	runtime/stacks/routines.c \
	runtime/stacks/service.c \
	runtime/stacks/snapshot.c \
	runtime/stacks/stack_store.c runtime/stacks/stack_store.h \
	runtime/stacks/stack_text.c runtime/stacks/stack_text.h \
	runtime/stacks/state.h \
	runtime/stacks/task_walk.c
