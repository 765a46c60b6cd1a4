libtranslator_a_SOURCES += \
	translator/analysis/calls.c translator/analysis/calls.h \
	translator/analysis/effects.c translator/analysis/effects.h \
	translator/analysis/plan.h \
	translator/analysis/references.c translator/analysis/references.h \
	translator/analysis/uses.c translator/analysis/uses.h \
	translator/analysis/values.c translator/analysis/values.h
