libtranslator_a_SOURCES += \
	translator/codegen/allocate.c \
	translator/codegen/arrays.c \
	translator/codegen/assembler.c \
	translator/codegen/assembler.h \
	translator/codegen/assembly.c \
	translator/codegen/calls.c \
	translator/codegen/context.c \
	translator/codegen/dump.c \
	translator/codegen/emit.c \
	translator/codegen/errors.c \
	translator/codegen/expression.c \
	translator/codegen/flow.c \
	translator/codegen/flow.h \
	translator/codegen/foreach.c \
	translator/codegen/generate.c \
	translator/codegen/generator.h \
	translator/codegen/intrinsics.c \
	translator/codegen/ir.c \
	translator/codegen/ir.h \
	translator/codegen/layout.c \
	translator/codegen/link.c \
	translator/codegen/locks.c \
	translator/codegen/lowering.h \
	translator/codegen/memory.c \
	translator/codegen/messages.c \
	translator/codegen/optimize.c \
	translator/codegen/program.c \
	translator/codegen/shape.c \
	translator/codegen/splits.c \
	translator/codegen/statement.c \
	translator/codegen/statistics.c \
	translator/codegen/strings.c \
	translator/codegen/tables.c \
	translator/codegen/text.c \
	translator/codegen/variables.c

translator/codegen/link.$(OBJEXT): runtime/bpf/library.ar
