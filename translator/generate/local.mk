libtranslator_a_SOURCES += \
	translator/generate/generate.c \
	translator/generate/link.c translator/generate/link.h

translator/generate/link.$(OBJEXT): common/routines/library.ar
