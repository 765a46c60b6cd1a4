libtranslator_a_SOURCES += \
	translator/regex.h \
	translator/regex/compile.c \
	translator/regex/parse.c translator/regex/pattern.h
