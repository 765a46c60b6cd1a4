# testsuite/run finds the tests, so none is listed here.
DEJATOOL = bpftap
AM_RUNTESTFLAGS = --srcdir $(abs_top_srcdir)/testsuite
EXTRA_DIST += dev

# Each kernel of the guests, with each way of preempting that it has.  These targets need root.
guests = 6.1-none 6.1-voluntary 6.1-full 6.12-none 6.12-voluntary 6.12-full \
	unstable-full unstable-lazy
guest_checks = $(guests:%=check-%)
guest_soaks = $(guests:%=soak-%)
name_guest = set -- `echo $@ | tr - ' '`
SOAK_SECONDS = 600

check-kernels: $(guest_checks) check-arm64
check-arm64:
	for series in 6.1 6.12; do \
		GUEST_TIMEOUT=7200 $(top_srcdir)/testsuite/run -q -a -k $$series-arm64 $(ONLY) || exit; \
	done
$(guest_checks): all
	$(name_guest) && GUEST_TIMEOUT=7200 $(top_srcdir)/testsuite/run -b . -q -a -k $$2 -P $$3 $(ONLY)

soak: $(guest_soaks)
$(guest_soaks): all
	$(top_srcdir)/testsuite/lib/build-workloads $(abs_builddir)/workloads
	$(name_guest) && $(top_srcdir)/testsuite/guest -k $$2 -P $$3 -t $$(($(SOAK_SECONDS) + 1800)) \
		'$(abs_top_srcdir)/testsuite/soak $(abs_builddir) $(SOAK_SECONDS)'

.PHONY: check-kernels check-arm64 soak $(guest_checks) $(guest_soaks)

dist-hook:
	cd $(srcdir) && find testsuite -xtype f ! -name '*.o' ! -path '*/.deps/*' \
		-exec cp -f --parents -t $(abs_builddir)/$(distdir) {} +

clean-local:
	rm -rf workloads

check-debugger: all
	PATH=$(abs_builddir):$$PATH $(srcdir)/testsuite/debugger/compare.py
.PHONY: check-debugger
