libtranslator_a_SOURCES += \
	translator/architecture.h translator/architectures/x86_64.c \
	translator/debuginfo/type.h \
	translator/intrinsics.c translator/intrinsics.h \
	translator/providers/provider.c translator/providers/provider.h \
	translator/settings.h \
	translator/syntax/build.c translator/syntax/build.h \
	translator/syntax/tree.c translator/syntax/tree.h \
	translator/translation.h
