libtranslator_a_SOURCES += \
	translator/lower/arrays.c translator/lower/arrays.h \
	translator/lower/assembly.c translator/lower/assembly.h \
	translator/lower/calls.c translator/lower/calls.h \
	translator/lower/commits.c translator/lower/commits.h \
	translator/lower/context.c translator/lower/context.h \
	translator/lower/errors.c translator/lower/errors.h \
	translator/lower/expression.c translator/lower/expression.h \
	translator/lower/first_try.c translator/lower/first_try.h \
	translator/lower/foreach.c translator/lower/foreach.h \
	translator/lower/generator.h \
	translator/lower/hash_maps.c translator/lower/hash_maps.h \
	translator/lower/intrinsics.c translator/lower/intrinsics.h \
	translator/lower/layout.c \
	translator/lower/locks.c translator/lower/locks.h \
	translator/lower/lowering.h \
	translator/lower/memory.c translator/lower/memory.h \
	translator/lower/messages.c translator/lower/messages.h \
	translator/lower/program.c translator/lower/program.h \
	translator/lower/references.c translator/lower/references.h \
	translator/lower/rosters.c translator/lower/rosters.h \
	translator/lower/splits.c translator/lower/splits.h \
	translator/lower/statement.c translator/lower/statement.h \
	translator/lower/statistics.c translator/lower/statistics.h \
	translator/lower/strings.c translator/lower/strings.h \
	translator/lower/tables.c translator/lower/tables.h \
	translator/lower/text.c translator/lower/text.h \
	translator/lower/variables.c translator/lower/variables.h
