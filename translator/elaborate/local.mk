libtranslator_a_SOURCES += \
	translator/elaborate/arguments.c \
	translator/elaborate/check.c \
	translator/elaborate/display.c \
	translator/elaborate/elaborate.c \
	translator/elaborate/elaborator.h \
	translator/elaborate/expand.c \
	translator/elaborate/expand.h \
	translator/elaborate/fold.c \
	translator/elaborate/functions.c \
	translator/elaborate/handlers.c \
	translator/elaborate/infer.c \
	translator/elaborate/names.c \
	translator/elaborate/pointee.c \
	translator/elaborate/points.c \
	translator/elaborate/prune.c \
	translator/elaborate/target.c
