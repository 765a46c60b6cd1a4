libtranslator_a_SOURCES += \
	translator/elaborate/arguments.c translator/elaborate/arguments.h \
	translator/elaborate/check.c translator/elaborate/check.h \
	translator/elaborate/constants.c translator/elaborate/constants.h \
	translator/elaborate/display.c translator/elaborate/display.h \
	translator/elaborate/elaborate.c \
	translator/elaborate/elaborator.h \
	translator/elaborate/entry.c translator/elaborate/entry.h \
	translator/elaborate/expand.c translator/elaborate/expand.h \
	translator/elaborate/fold.c translator/elaborate/fold.h \
	translator/elaborate/functions.c translator/elaborate/functions.h \
	translator/elaborate/handlers.c translator/elaborate/handlers.h \
	translator/elaborate/infer.c translator/elaborate/infer.h \
	translator/elaborate/listing.c \
	translator/elaborate/names.c translator/elaborate/names.h \
	translator/elaborate/object.c translator/elaborate/object.h \
	translator/elaborate/percentiles.c translator/elaborate/percentiles.h \
	translator/elaborate/pointee.c translator/elaborate/pointee.h \
	translator/elaborate/points.c translator/elaborate/points.h \
	translator/elaborate/pretty.c \
	translator/elaborate/prune.c translator/elaborate/prune.h \
	translator/elaborate/target.c translator/elaborate/target.h \
	translator/elaborate/timing.c translator/elaborate/timing.h \
	translator/elaborate/warnings.c translator/elaborate/warnings.h \
	translator/elaborate/writes.c translator/elaborate/writes.h
