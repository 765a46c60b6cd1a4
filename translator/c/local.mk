libtranslator_a_SOURCES += \
	translator/c/builtins.c \
	translator/c/embedding.c translator/c/embedding.h \
	translator/c/formats.c translator/c/formats.h \
	translator/c/headers.c translator/c/headers.h \
	translator/c/includes.c translator/c/includes.h \
	translator/c/macros.c translator/c/macros.h \
	translator/c/nodes.h \
	translator/c/operands.c \
	translator/c/operators.c translator/c/operators.h \
	translator/c/parse.h \
	translator/c/parse_declarations.c \
	translator/c/parse_expressions.c \
	translator/c/parse_statements.c \
	translator/c/parse_types.c \
	translator/c/parser.c translator/c/parser.h \
	translator/c/prelude.c translator/c/prelude.h \
	translator/c/preprocessor.c translator/c/preprocessor.h \
	translator/c/scanner.c translator/c/scanner.h \
	translator/c/types.c translator/c/types.h \
	translator/c/unit.c translator/c/unit.h
