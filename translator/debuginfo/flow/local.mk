libtranslator_a_SOURCES += \
	translator/debuginfo/flow/arrivals.c \
	translator/debuginfo/flow/flow.c translator/debuginfo/flow/flow.h \
	translator/debuginfo/flow/lines.c translator/debuginfo/flow/lines.h \
	translator/debuginfo/flow/loops.c \
	translator/debuginfo/flow/marks.c
