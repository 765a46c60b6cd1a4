libcommon_a_SOURCES += \
	common/kernel/processes.c common/kernel/processes.h \
	common/kernel/process_maps.c common/kernel/process_maps.h \
	common/kernel/btf.c common/kernel/btf.h \
	common/kernel/btf_relocation.c common/kernel/btf_relocation.h \
	common/kernel/features.c common/kernel/features.h \
	common/kernel/kernel_files.c common/kernel/kernel_files.h \
	common/kernel/kernel_members.c common/kernel/kernel_members.h

check_PROGRAMS += testsuite/unit/btf
TESTS += testsuite/unit/btf
testsuite_unit_btf_LDADD = libcommon.a $(system_libraries) $(CMOCKA_LIBS)
