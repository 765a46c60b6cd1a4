libtranslator_a_SOURCES += \
	translator/architectures/architecture.h \
	translator/architectures/code_search.c \
	translator/architectures/machine_code.h \
	translator/architectures/marker_operand.c translator/architectures/marker_operand.h
