libcommon_a_SOURCES += \
	common/architectures/x86_64/cpu.c
