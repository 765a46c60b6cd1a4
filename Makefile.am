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
DISTCLEANFILES = cpu
EXTRA_DIST = .clang-format README.md
dist_man_MANS =

noinst_LIBRARIES = libtranslator.a libruntime.a libcommon.a
libcommon_a_SOURCES =
libtranslator_a_SOURCES =
libruntime_a_SOURCES =
system_libraries = $(BPF_LIBS) $(DW_LIBS) $(ELF_LIBS) $(IBERTY_LIBS) $(LZMA_LIBS) $(Z_LIBS)
system_libraries += $(JSON_LIBS) $(UNICODE_LIBS) $(PROTOBUF_LIBS)

# The in-kernel library.  A routine in NAME.c is listed twice: here as NAME.bpf for the kernel, and
# in libruntime for the interpreter.
bpf_objects =
bpf_headers =

include common/base/local.mk
include common/architectures/local.mk
include common/architectures/x86_64/local.mk
include common/architectures/arm64/local.mk
include common/elf/local.mk
include common/kernel/local.mk
include common/module/local.mk
include common/routines/local.mk
include common/routines/text/local.mk
include common/routines/system/local.mk
include common/routines/notes/local.mk
include common/routines/stacks/local.mk
include common/stored/local.mk
include translator/tree/local.mk
include translator/regex/local.mk
include translator/debuginfo/local.mk
include translator/architectures/local.mk
include translator/architectures/x86_64/local.mk
include translator/architectures/arm64/local.mk
include translator/debuginfo/kernel/local.mk
include translator/debuginfo/dwarf/local.mk
include translator/debuginfo/flow/local.mk
include translator/c/local.mk
include translator/debuginfo/open/local.mk
include translator/syntax/local.mk
include translator/foreign/local.mk
include translator/providers/local.mk
include translator/providers/code/local.mk
include translator/providers/run/local.mk
include translator/providers/process/local.mk
include translator/providers/kernel/local.mk
include translator/providers/list/local.mk
include translator/elaborate/local.mk
include translator/analysis/local.mk
include translator/optimize/local.mk
include translator/place/local.mk
include translator/ir/local.mk
include translator/backend/local.mk
include translator/lower/local.mk
include translator/generate/local.mk
include translator/authoring/local.mk
include translator/language_server/local.mk
include translator/driver/local.mk
include bpfinterp/local.mk
include runtime/system/local.mk
include runtime/kernel/local.mk
include runtime/attach/local.mk
include runtime/unwind/local.mk
include runtime/architectures/x86_64/local.mk
include runtime/architectures/arm64/local.mk
include runtime/symbols/local.mk
include runtime/stacks/local.mk
include runtime/output/local.mk
include runtime/messages/local.mk
include runtime/globals/local.mk
include runtime/events/local.mk
include runtime/run/local.mk
include runtime/exporter/local.mk
include tapsets/local.mk
include tapsets/c/local.mk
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

common/routines/library.ar: $(bpf_objects)
	$(AM_V_AR)$(MKDIR_P) $(@D) && rm -f $@ && $(AR) crSD $@ $(bpf_objects)

CLEANFILES += $(bpf_objects) common/routines/library.ar
