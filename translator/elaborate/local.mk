libtranslator_a_SOURCES += \
	translator/elaborate/arguments.c \
	translator/elaborate/check.c \
	translator/elaborate/constants.c \
	translator/elaborate/display.c \
	translator/elaborate/elaborate.c \
	translator/elaborate/elaborator.h \
	translator/elaborate/entry.c \
	translator/elaborate/expand.c \
	translator/elaborate/expand.h \
	translator/elaborate/fold.c \
	translator/elaborate/functions.c \
	translator/elaborate/handlers.c \
	translator/elaborate/infer.c \
	translator/elaborate/known_constants.c \
	translator/elaborate/known_constants.h \
	translator/elaborate/listing.c \
	translator/elaborate/names.c \
	translator/elaborate/object.c \
	translator/elaborate/object.h \
	translator/elaborate/pointee.c \
	translator/elaborate/points.c \
	translator/elaborate/pretty.c \
	translator/elaborate/prune.c \
	translator/elaborate/target.c \
	translator/elaborate/timing.c \
	translator/elaborate/warnings.c
