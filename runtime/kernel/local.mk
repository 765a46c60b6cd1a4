libruntime_a_SOURCES += \
	runtime/kernel/abilities.c \
	runtime/kernel/agent.c runtime/kernel/agent.h \
	runtime/kernel/assumptions.c runtime/kernel/assumptions.h \
	runtime/kernel/instructions.h \
	runtime/kernel/links.c runtime/kernel/links.h \
	runtime/kernel/map_creation.c runtime/kernel/map_creation.h \
	runtime/kernel/maps.c runtime/kernel/maps.h \
	runtime/kernel/preemption.c runtime/kernel/preemption.h \
	runtime/kernel/programs.c runtime/kernel/programs.h
