# One non-recursive build.  Each folder's local.mk adds to the variables that start here.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes -Wshadow
ARFLAGS = cr

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .clang-format README.md
dist_man_MANS =

noinst_LIBRARIES = libtranslator.a libruntime.a libcommon.a
libcommon_a_SOURCES =
libtranslator_a_SOURCES =
libruntime_a_SOURCES =
system_libraries = $(BPF_LIBS) $(DW_LIBS) $(ELF_LIBS) $(IBERTY_LIBS) $(LZMA_LIBS) $(Z_LIBS)

# The in-kernel library: runtime/bpf/NAME.c is listed here as runtime/bpf/NAME.bpf.
bpf_objects =
bpf_headers =

include common/local.mk
include translator/local.mk
include translator/syntax/local.mk
include translator/elaborate/local.mk
include translator/regex/local.mk
include translator/providers/kernel/local.mk
include translator/providers/process/local.mk
include translator/place/local.mk
include translator/codegen/local.mk
include translator/driver/local.mk
include bpfinterp/local.mk
include runtime/local.mk
include runtime/stacks/local.mk
include tapsets/local.mk
include testsuite/local.mk
include testsuite/fuzz/local.mk
include testsuite/generated/local.mk
include doc/local.mk
include bench/local.mk

# Version 3 of the instruction set has everything 6.1 has, and nothing that it lacks.
SUFFIXES = .bpf
.c.bpf:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CLANG) -target bpf -mcpu=v3 -O2 -ffreestanding \
		-fno-stack-protector -fno-jump-tables -Wall -Wextra -I$(top_srcdir) $(BPF_CPPFLAGS) \
		-c -o $@ $<

$(bpf_objects): $(bpf_headers)

runtime/bpf/library.ar: $(bpf_objects)
	$(AM_V_AR)$(MKDIR_P) $(@D) && rm -f $@ && $(AR) crSD $@ $(bpf_objects)

CLEANFILES += $(bpf_objects) runtime/bpf/library.ar
