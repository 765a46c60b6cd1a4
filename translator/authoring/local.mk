libtranslator_a_SOURCES += \
	translator/authoring/comments.c translator/authoring/comments.h \
	translator/authoring/manual.c translator/authoring/manual.h \
	translator/authoring/reference.c \
	translator/authoring/types.c translator/authoring/types.h
