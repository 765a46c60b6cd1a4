libtranslator_a_SOURCES += \
	translator/providers/run/life_cycle.c \
	translator/providers/run/procfs.c \
	translator/providers/run/providers.h \
	translator/providers/run/timer.c
