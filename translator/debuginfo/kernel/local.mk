libtranslator_a_SOURCES += \
	translator/debuginfo/kernel/btf_types.c translator/debuginfo/kernel/btf_types.h \
	translator/debuginfo/kernel/kernel.c translator/debuginfo/kernel/kernel.h \
	translator/debuginfo/kernel/kernel_config.c \
	translator/debuginfo/kernel/kernel_image.c
