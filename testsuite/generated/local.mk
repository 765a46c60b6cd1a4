# Needs root.  GENERATED_OPTIONS takes any of compare.py's, such as --first for other seeds.
GENERATED_COUNT = 30000
GENERATED_OPTIONS =

check-generated: all
	$(top_srcdir)/testsuite/lib/build-workloads $(abs_builddir)/workloads
	python3 -B $(top_srcdir)/testsuite/generated/compare.py --build . --count $(GENERATED_COUNT) \
		$(GENERATED_OPTIONS)

# 5,000 whole scripts, a third on each guest.  WHOLE_OPTIONS takes any of check.py's.
WHOLE_OPTIONS =
check_whole = python3 -B $(top_srcdir)/testsuite/generated/whole/check.py --build . $(WHOLE_OPTIONS)

check-whole-scripts: all
	$(top_srcdir)/testsuite/lib/build-workloads $(abs_builddir)/workloads
	status=0; \
	$(check_whole) --guest 6.1 --first 0 --count 1680 || status=1; \
	$(check_whole) --guest 6.12 --preempt full --first 1680 --count 1680 || status=1; \
	$(check_whole) --guest unstable --first 3360 --count 1640 || status=1; \
	exit $$status

.PHONY: check-generated check-whole-scripts

check-embedded: all
	python3 -B $(top_srcdir)/testsuite/generated/embedded_c.py --stap ./stap --count 3000

.PHONY: check-embedded
