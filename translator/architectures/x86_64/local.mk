if X86_64
libtranslator_a_SOURCES += \
	translator/architectures/x86_64/calls.c \
	translator/architectures/x86_64/code.c \
	translator/architectures/x86_64/instructions.c \
	translator/architectures/x86_64/operands.c \
	translator/architectures/x86_64/registers.c
endif

EXTRA_DIST += translator/architectures/x86_64/numbers.syscalls

check_PROGRAMS += testsuite/unit/instruction_starts
testsuite_unit_instruction_starts_LDADD = libtranslator.a libcommon.a $(system_libraries)
