libtranslator_a_SOURCES += \
	translator/ir/dump.c \
	translator/ir/flow.c translator/ir/flow.h \
	translator/ir/ir.c translator/ir/ir.h
