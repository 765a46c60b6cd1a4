libtranslator_a_SOURCES += \
	translator/foreign/assembler.h \
	translator/foreign/assembly.c translator/foreign/assembly.h \
	translator/foreign/assembly_fields.c \
	translator/foreign/assembly_instructions.c \
	translator/foreign/body.c translator/foreign/body.h \
	translator/foreign/code.c translator/foreign/code.h
