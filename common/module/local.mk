libcommon_a_SOURCES += \
	common/module/attachment_kinds.h \
	common/module/format.c common/module/format.h \
	common/module/host_calls.h \
	common/module/module.h \
	common/module/module_check.c \
	common/module/module_file.h \
	common/module/module_read.c \
	common/module/module_schema.c common/module/module_schema.h \
	common/module/module_write.c \
	common/module/protocol.h \
	common/module/regex_program.h \
	common/module/run.h

bpf_headers += common/module/format.h common/module/protocol.h common/module/regex_program.h
