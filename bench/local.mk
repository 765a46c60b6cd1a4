# `make bench` needs root, bpftrace, nginx and wrk.  BENCH holds its arguments: see `bench/run --help`.
bench_programs = bench/limit$(EXEEXT) bench/stopwatch$(EXEEXT) bench/workload
EXTRA_PROGRAMS += bench/limit bench/stopwatch
bench_limit_SOURCES = bench/limit.c bench/limit.h
bench_limit_LDADD = $(BPF_LIBS)

# Unoptimized, so that every tool can walk its stack and each call is really made.
bench/workload: bench/workload.c
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(CC) -O0 -g -o $@ $(srcdir)/bench/workload.c

bench/limit_kernel.bpf: bench/limit_kernel.c bench/limit.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CLANG) -target bpf -mcpu=v3 -O2 -g -Wall -I$(top_srcdir) \
		$(BPF_CPPFLAGS) -c -o $@ $(srcdir)/bench/limit_kernel.c

bench: all $(bench_programs) bench/limit_kernel.bpf
	$(srcdir)/bench/run --build . $(BENCH)

.PHONY: bench
EXTRA_DIST += bench/arrays bench/harness.py bench/limit_kernel.c bench/run bench/whole_tools.py bench/workload.c
CLEANFILES += $(bench_programs) bench/limit_kernel.bpf

bench-arrays: all
	$(srcdir)/bench/arrays .

.PHONY: bench-arrays
