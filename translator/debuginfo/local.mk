libtranslator_a_SOURCES += \
	translator/debuginfo/declared_type.c translator/debuginfo/declared_type.h \
	translator/debuginfo/type.h
