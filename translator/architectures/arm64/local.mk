if ARM64
libtranslator_a_SOURCES += \
	translator/architectures/arm64/calls.c \
	translator/architectures/arm64/code.c \
	translator/architectures/arm64/instructions.c \
	translator/architectures/arm64/operands.c \
	translator/architectures/arm64/registers.c
endif

EXTRA_DIST += translator/architectures/arm64/numbers.syscalls
