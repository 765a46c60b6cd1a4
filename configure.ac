AC_PREREQ([2.69])
AC_INIT([bpftap], [0.2])
AC_CONFIG_SRCDIR([common/module/module.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects dejagnu tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AS_CASE([$host_cpu], [x86_64], [CPU=x86_64], [aarch64], [CPU=arm64],
	[AC_MSG_ERROR([bpftap runs on x86-64 and arm64, not on $host_cpu])])
AC_SUBST([CPU])
AM_CONDITIONAL([X86_64], [test $CPU = x86_64])
AM_CONDITIONAL([ARM64], [test $CPU = arm64])
dnl Code includes the headers of its architecture as "cpu/NAME.h".
AC_CONFIG_COMMANDS([cpu], [ln -sfn "$srcdir/common/architectures/$CPU" cpu], [CPU=$CPU])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE

dnl BPFTAP_LIBRARY(VARIABLE, HEADER, LIBRARY, FUNCTION, DEBIAN-PACKAGE)
AC_DEFUN([BPFTAP_LIBRARY], [
	AC_CHECK_HEADER([$2], [AC_CHECK_LIB([$3], [$4], [$1=-l$3])])
	AS_IF([test -z "$$1"], [AC_MSG_ERROR([a library is missing or too old: install the package $5])])
	AC_SUBST([$1])
])
BPFTAP_LIBRARY([BPF_LIBS], [bpf/bpf.h], [bpf], [bpf_map_create], [libbpf-dev])
BPFTAP_LIBRARY([ELF_LIBS], [gelf.h], [elf], [elf_begin], [libelf-dev])
BPFTAP_LIBRARY([DW_LIBS], [elfutils/libdw.h], [dw], [dwarf_begin], [libdw-dev])
BPFTAP_LIBRARY([IBERTY_LIBS], [libiberty/demangle.h], [iberty], [rust_demangle], [libiberty-dev])
BPFTAP_LIBRARY([Z_LIBS], [zlib.h], [z], [gzopen], [zlib1g-dev])
BPFTAP_LIBRARY([LZMA_LIBS], [lzma.h], [lzma], [lzma_stream_decoder], [liblzma-dev])
BPFTAP_LIBRARY([HTTP_LIBS], [microhttpd.h], [microhttpd], [MHD_start_daemon], [libmicrohttpd-dev])
dnl It is loaded when the first instruction is decoded.
AM_COND_IF([X86_64], [
	BPFTAP_LIBRARY([ZYDIS_LIBS], [Zydis/Zydis.h], [Zydis], [ZydisDecoderDecodeInstruction], [libzydis-dev])
])

dnl Few runs need these, and loading them would slow the start of all, so they are linked statically.
BPFTAP_LIBRARY([JSON_LIBS], [jansson.h], [:libjansson.a], [json_pack], [libjansson-dev])
BPFTAP_LIBRARY([UNICODE_LIBS], [unistr.h], [:libunistring.a], [u8_check], [libunistring-dev])
BPFTAP_LIBRARY([PROTOBUF_LIBS], [protobuf-c/protobuf-c.h], [:libprotobuf-c.a],
	[protobuf_c_message_pack], [libprotobuf-c-dev])
AC_CHECK_PROGS([PROTOC], [protoc-c])
AS_IF([test -z "$PROTOC"], [AC_MSG_ERROR([protoc-c is missing: install the package protobuf-c-compiler])])

dnl Only the unit tests link it, so it may be installed after this has run.
AC_SUBST([CMOCKA_LIBS], [-lcmocka])

AC_ARG_VAR([CLANG], [the compiler for the in-kernel library])
AC_CHECK_PROGS([CLANG], [clang clang-19 clang-16 clang-15 clang-14])
AS_IF([test -z "$CLANG"], [AC_MSG_ERROR([clang is missing: install the package clang])])

AC_ARG_VAR([STAP_FOR_BUILD],
	[in a cross build, a stap of this release that runs here, to write the manual pages of the tapsets])
AS_IF([test "$cross_compiling" != yes], [STAP_FOR_BUILD=./stap], [test -z "$STAP_FOR_BUILD"], [
	AC_MSG_WARN([without STAP_FOR_BUILD, the manual pages of the tapsets are left out])
	STAP_FOR_BUILD=true
])

dnl With -target bpf, Clang does not look in the multiarch folder, where asm/types.h is.
multiarch=`$CC -print-multiarch 2>/dev/null`
sysroot=`$CC -print-sysroot 2>/dev/null`
AC_SUBST([BPF_CPPFLAGS], ["-I. -idirafter $sysroot/usr/include/$multiarch"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
