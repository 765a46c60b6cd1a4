libtranslator_a_SOURCES += \
	translator/providers/code/bypasses.c \
	translator/providers/code/callees.c \
	translator/providers/code/code_points.c translator/providers/code/code_points.h \
	translator/providers/code/code_sites.c \
	translator/providers/code/hidden_handlers.c translator/providers/code/hidden_handlers.h \
	translator/providers/code/inlined_arguments.c \
	translator/providers/code/source_pattern.c translator/providers/code/source_pattern.h
