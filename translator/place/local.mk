libtranslator_a_SOURCES += \
	translator/place/calls.c \
	translator/place/effects.c \
	translator/place/group.c \
	translator/place/inline.c \
	translator/place/locking.c \
	translator/place/partition.c \
	translator/place/passes.h \
	translator/place/place.c \
	translator/place/plan.h \
	translator/place/prefetch.c \
	translator/place/sharing.c \
	translator/place/sink.c \
	translator/place/split.c \
	translator/place/stripes.c \
	translator/place/uses.c \
	translator/place/values.c
