# testsuite/run finds the tests, so none is listed here.
DEJATOOL = bpftap
AM_RUNTESTFLAGS = --srcdir $(abs_top_srcdir)/testsuite
EXTRA_DIST += dev

dist-hook:
	cd $(srcdir) && find testsuite -type f ! -name '*.o' ! -path '*/.deps/*' \
		-exec cp -f --parents -t $(abs_builddir)/$(distdir) {} +

clean-local:
	rm -rf workloads

check-debugger: all
	PATH=$(abs_builddir):$$PATH $(srcdir)/testsuite/debugger/compare.py
.PHONY: check-debugger
