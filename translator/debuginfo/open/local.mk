libtranslator_a_SOURCES += \
	translator/debuginfo/open/headers.c translator/debuginfo/open/headers.h \
	translator/debuginfo/open/kernel_globals.c \
	translator/debuginfo/open/open.c

# The DWARF of the C library's headers is built into stap.
libc_types = translator/debuginfo/open/libc_types
EXTRA_DIST += translator/debuginfo/open/libc_types.c
CLEANFILES += $(libc_types).elf

$(libc_types).elf: $(libc_types).c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -D_GNU_SOURCE -g -fno-eliminate-unused-debug-types \
		-shared -nostdlib -o $@ $(top_srcdir)/$(libc_types).c

translator/debuginfo/open/headers.$(OBJEXT): $(libc_types).elf
