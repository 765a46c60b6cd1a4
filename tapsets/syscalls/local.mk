# The aliases for system calls, and the provider's table, are made from the tables here.
syscall_tables = \
	$(srcdir)/translator/architectures/$(CPU)/numbers.syscalls \
	$(srcdir)/tapsets/syscalls/kinds.table \
	$(srcdir)/tapsets/syscalls/calls.table
syscall_generator = $(srcdir)/tapsets/syscalls/generate.awk
generate_syscalls = $(MKDIR_P) $(@D) && \
	$(AWK) -v output=$$output -f $(syscall_generator) $(syscall_tables) >$@.new && mv $@.new $@

syscall_tapsetsdir = $(pkgdatadir)/tapsets/syscalls/generated
syscall_tapsets_DATA = \
	tapsets/syscalls/generated/decoders.stp \
	tapsets/syscalls/generated/dw_syscall.aliases.stp \
	tapsets/syscalls/generated/names.stp \
	tapsets/syscalls/generated/nd_syscall.aliases.stp \
	tapsets/syscalls/generated/syscall.aliases.stp \
	tapsets/syscalls/generated/tp_syscall.aliases.stp

$(syscall_tapsets_DATA): $(syscall_generator) $(syscall_tables)
	$(AM_V_GEN)output=`basename $@ | cut -d. -f1` && $(generate_syscalls)

BUILT_SOURCES += translator/providers/kernel/syscall_rows.h
translator/providers/kernel/syscall_rows.h: $(syscall_generator) $(syscall_tables)
	$(AM_V_GEN)output=provider && $(generate_syscalls)

CLEANFILES += $(syscall_tapsets_DATA) translator/providers/kernel/syscall_rows.h
