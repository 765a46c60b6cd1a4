libtranslator_a_SOURCES += \
	translator/providers/list/providers.c translator/providers/list/providers.h
