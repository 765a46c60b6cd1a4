libruntime_a_SOURCES += \
	runtime/kernel/abilities.c \
	runtime/kernel/agent.c runtime/kernel/agent.h \
	runtime/kernel/assumptions.c runtime/kernel/assumptions.h \
	runtime/kernel/elements.c runtime/kernel/elements.h \
	runtime/kernel/image.c runtime/kernel/image.h \
	runtime/kernel/instructions.h \
	runtime/kernel/cgroup.c runtime/kernel/cgroup.h \
	runtime/kernel/joining.c runtime/kernel/joining.h \
	runtime/kernel/links.c runtime/kernel/links.h \
	runtime/kernel/maps.c runtime/kernel/maps.h \
	runtime/kernel/preemption.c runtime/kernel/preemption.h \
	runtime/kernel/programs.c runtime/kernel/programs.h \
	runtime/kernel/rejections.c runtime/kernel/rejections.h \
	runtime/kernel/running_types.c runtime/kernel/running_types.h \
	runtime/kernel/slow_calls.c runtime/kernel/slow_calls.h
