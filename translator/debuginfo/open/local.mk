libtranslator_a_SOURCES += \
	translator/debuginfo/open/kernel_globals.c \
	translator/debuginfo/open/open.c
