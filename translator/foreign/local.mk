libtranslator_a_SOURCES += \
	translator/foreign/assembler.h \
	translator/foreign/assembly.c translator/foreign/assembly.h \
	translator/foreign/assembly_fields.c \
	translator/foreign/assembly_instructions.c \
	translator/foreign/body.c translator/foreign/body.h \
	translator/foreign/c_body.c translator/foreign/c_body.h \
	translator/foreign/c_places.c \
	translator/foreign/c_steps.c \
	translator/foreign/c_values.c \
	translator/foreign/code.c translator/foreign/code.h \
	translator/foreign/conversion.h \
	translator/foreign/flow.c translator/foreign/flow.h
