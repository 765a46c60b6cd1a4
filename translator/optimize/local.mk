libtranslator_a_SOURCES += \
	translator/optimize/inline.c translator/optimize/inline.h \
	translator/optimize/sink.c translator/optimize/sink.h
