libtranslator_a_SOURCES += \
	translator/regex/compile.c \
	translator/regex/parse.c \
	translator/regex/pattern.h \
	translator/regex/regex.h
