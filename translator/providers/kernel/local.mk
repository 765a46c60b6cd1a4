libtranslator_a_SOURCES += \
	translator/providers/kernel/life_cycle.c \
	translator/providers/kernel/providers.h \
	translator/providers/kernel/timer.c \
	translator/providers/providers.c
