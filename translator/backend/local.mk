libtranslator_a_SOURCES += \
	translator/backend/allocate.c \
	translator/backend/assembler.c translator/backend/assembler.h \
	translator/backend/backend.h \
	translator/backend/emit.c \
	translator/backend/optimize.c \
	translator/backend/shape.c
