bin_PROGRAMS += stap
stap_SOURCES = \
	translator/driver/dumps.c translator/driver/dumps.h \
	translator/driver/folders.c translator/driver/folders.h \
	translator/driver/main.c \
	translator/driver/option_table.c translator/driver/option_table.h \
	translator/driver/options.c translator/driver/options.h \
	translator/driver/passes.c translator/driver/passes.h \
	translator/driver/remote.h translator/driver/remote_client.c \
	translator/driver/remote_request.c translator/driver/remote_server.c \
	translator/driver/target_kernel.c translator/driver/target_kernel.h
stap_LDADD = libtranslator.a libruntime.a libcommon.a $(system_libraries)
EXTRA_stap_DEPENDENCIES = source-tapsets

# A header rather than a -D, so that a change of prefix is noticed.
BUILT_SOURCES += translator/driver/locations.h
translator/driver/locations.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && printf '#define %s "%s"\n' DATA_FOLDER '$(pkgdatadir)' \
		PROGRAM_NAME "`echo stap | sed '$(transform)'`" \
		PASS_PAGE "`echo error::pass%u | sed '$(transform)'`" >$@

# This link tells stap that it has not been installed.
source-tapsets:
	$(AM_V_GEN)ln -sfn $(srcdir)/tapsets $@

# An index only saves time: stap reads any file that has changed since.  So a stap that cannot run
# where it is built goes without.
all-local: tapset-index
tapset-index: stap$(EXEEXT) $(DATA)
	$(AM_V_at)SYSTEMTAP_DIR=. SYSTEMTAP_TAPSET= ./stap --write-tapset-index tapsets.index 2>/dev/null || :

install-data-hook: stap$(EXEEXT)
	SYSTEMTAP_DIR=. SYSTEMTAP_TAPSET='$(DESTDIR)$(pkgdatadir)/tapsets' \
		./stap --write-tapset-index '$(DESTDIR)$(pkgdatadir)/tapsets/.index' || :

uninstall-hook:
	rm -f '$(DESTDIR)$(pkgdatadir)/tapsets/.index'

.PHONY: tapset-index
CLEANFILES += translator/driver/locations.h source-tapsets tapsets.index

# Completion is found by the program's name, and must register that name.
EXTRA_DIST += translator/driver/completion.bash
completion_folder = $(DESTDIR)$(datadir)/bash-completion/completions

install-data-local: install-completion
install-completion:
	$(MKDIR_P) '$(completion_folder)'
	name=`echo stap | sed '$(transform)'` && \
	sed "\$$s/ stap\$$/ $$name/" $(srcdir)/translator/driver/completion.bash \
		>'$(completion_folder)'/$$name && chmod 644 '$(completion_folder)'/$$name

uninstall-local: uninstall-completion
uninstall-completion:
	rm -f '$(completion_folder)'/`echo stap | sed '$(transform)'`

.PHONY: install-completion uninstall-completion

dist_man_MANS += doc/stap.1
EXTRA_DIST += debian/changelog debian/control debian/copyright debian/bpftap.postinst \
	debian/bpftap.prerm debian/rules debian/source/format

# The test of --remote may have unpacked an sshd.
clean-local: clean-sshd
clean-sshd:
	rm -rf openssh
.PHONY: clean-sshd
