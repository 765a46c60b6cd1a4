libcommon_a_SOURCES += \
	common/kernel/btf.c common/kernel/btf.h \
	common/kernel/kernel_files.c common/kernel/kernel_files.h \
	common/kernel/kernel_members.c common/kernel/kernel_members.h
