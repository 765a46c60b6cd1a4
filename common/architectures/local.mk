libcommon_a_SOURCES += \
	common/architectures/cpu.h
