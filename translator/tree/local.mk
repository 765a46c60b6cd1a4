libtranslator_a_SOURCES += \
	translator/tree/build.c translator/tree/build.h \
	translator/tree/intrinsics.c translator/tree/intrinsics.h \
	translator/tree/print.c translator/tree/print.h \
	translator/tree/session.c translator/tree/session.h \
	translator/tree/settings.c translator/tree/settings.h \
	translator/tree/site.c translator/tree/site.h \
	translator/tree/translation.h \
	translator/tree/tree.c translator/tree/tree.h
