libtranslator_a_SOURCES += \
	translator/syntax/alias_list.c \
	translator/syntax/bounds.h \
	translator/syntax/catalogue.h \
	translator/syntax/catalogue_index.c \
	translator/syntax/catalogue_search.c \
	translator/syntax/catalogue_summary.c \
	translator/syntax/conditionals.c \
	translator/syntax/library.c translator/syntax/library.h \
	translator/syntax/macros.c \
	translator/syntax/parse.h \
	translator/syntax/parse_builtins.c \
	translator/syntax/parse_declarations.c \
	translator/syntax/parse_expressions.c \
	translator/syntax/parse_points.c \
	translator/syntax/parse_statements.c \
	translator/syntax/parser.c translator/syntax/parser.h \
	translator/syntax/recovery.c \
	translator/syntax/scanner.c translator/syntax/scanner.h \
	translator/syntax/source.c translator/syntax/source.h \
	translator/syntax/tokens.c translator/syntax/tokens.h
