libcommon_a_SOURCES += \
	common/module/attachment_kinds.h \
	common/module/format.c common/module/format.h \
	common/module/host_calls.h \
	common/module/module.h \
	common/module/protocol.h \
	common/module/regex_program.h \
	common/module/run.h

bpf_headers += common/module/format.h common/module/protocol.h common/module/regex_program.h
