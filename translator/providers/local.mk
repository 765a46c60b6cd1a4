libtranslator_a_SOURCES += \
	translator/providers/notes.c translator/providers/notes.h \
	translator/providers/contexts.c translator/providers/contexts.h \
	translator/providers/provider.c translator/providers/provider.h
