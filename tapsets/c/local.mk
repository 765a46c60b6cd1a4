# What the build takes from its own compiler and headers, so that stap needs neither.
constants_generator = $(srcdir)/tapsets/c/generate-constants

c_preludedir = $(pkgdatadir)/tapsets/c
c_prelude_DATA = tapsets/c/sorted_constants.h
c_compilerdir = $(pkgdatadir)/tapsets/c/compiler
c_compiler_DATA = tapsets/c/compiler/predefined.h

tapsets/c/sorted_constants.h: $(constants_generator)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && CC='$(CC)' AWK='$(AWK)' $(constants_generator) >$@.new && \
		mv $@.new $@

tapsets/c/compiler/predefined.h: $(srcdir)/tapsets/c/local.mk $(srcdir)/tapsets/$(CPU)/builtins.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -D_GNU_SOURCE -dM -E -x c /dev/null >$@.new && \
		echo '#include <builtins.h>' >>$@.new && \
		cat $(srcdir)/tapsets/$(CPU)/builtins.h >>$@.new && mv $@.new $@

CLEANFILES += $(c_prelude_DATA) $(c_compiler_DATA)

prelude_files = $(srcdir)/tapsets/c/script.h $(srcdir)/tapsets/c/language.h \
	$(srcdir)/tapsets/c/strings.h $(srcdir)/tapsets/c/containers.h $(srcdir)/tapsets/c/tasks.h \
	$(srcdir)/tapsets/c/files.h $(srcdir)/tapsets/c/network.h $(srcdir)/tapsets/$(CPU)/prelude.h

man7_MANS = doc/stap-c.7
CLEANFILES += doc/stap-c.7
doc/stap-c.7: $(srcdir)/doc/stap-c.awk $(srcdir)/doc/stap-c.7.in $(prelude_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(AWK) -f $(srcdir)/doc/stap-c.awk $(srcdir)/doc/stap-c.7.in $(prelude_files) >$@
