libtranslator_a_SOURCES += \
	translator/place/exclusion.c \
	translator/place/group.c \
	translator/place/locking.c \
	translator/place/partition.c \
	translator/place/passes.h \
	translator/place/place.c \
	translator/place/prefetch.c \
	translator/place/sharing.c translator/place/sharing.h \
	translator/place/split.c \
	translator/place/stripes.c
