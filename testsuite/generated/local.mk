# Needs root.  GENERATED_OPTIONS takes any of compare.py's, such as --first for other seeds.
GENERATED_COUNT = 30000
GENERATED_OPTIONS =

check-generated: all
	$(top_srcdir)/testsuite/lib/build-workloads $(abs_builddir)/workloads
	python3 -B $(top_srcdir)/testsuite/generated/compare.py --build . --count $(GENERATED_COUNT) \
		$(GENERATED_OPTIONS)

.PHONY: check-generated
