# make fuzz [FUZZERS='script assembly'] [FUZZ_SECONDS=600]
FUZZ_SECONDS = 600

fuzz: all
	PATH='$(abs_builddir)':$$PATH CLANG='$(CLANG)' \
		$(srcdir)/testsuite/fuzz/run fuzzing $(FUZZ_SECONDS) $(FUZZERS)

fuzz-libraries: $(BUILT_SOURCES) Makefile
	$(MAKE) $(noinst_LIBRARIES)
	echo '$(system_libraries)' >$@

# The targets must keep up with the code between runs.
check-local:
	$(COMPILE) -fsyntax-only -DSOURCE_FOLDER='""' $(srcdir)/testsuite/fuzz/*.c

distclean-local:
	rm -rf fuzzing

.PHONY: fuzz fuzz-libraries
