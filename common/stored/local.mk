libcommon_a_SOURCES += \
	common/stored/migrate.c common/stored/migrate.h \
	common/stored/module_check.c \
	common/stored/module_copy.c \
	common/stored/module_file.h \
	common/stored/module_read.c \
	common/stored/module_schema.c common/stored/module_schema.h \
	common/stored/module_write.c
