libruntime_a_SOURCES += \
	runtime/run/background.c runtime/run/background.h \
	runtime/run/command_line.c runtime/run/command_line.h \
	runtime/run/handlers.c runtime/run/handlers.h \
	runtime/run/roots.c runtime/run/roots.h \
	runtime/run/run.c \
	runtime/run/run_values.c runtime/run/run_values.h \
	runtime/run/semaphores.c runtime/run/semaphores.h \
	runtime/run/target.c runtime/run/target.h

bin_PROGRAMS += stapbpf
stapbpf_SOURCES = runtime/run/stapbpf.c
stapbpf_LDADD = libruntime.a libcommon.a $(system_libraries)
dist_man_MANS += doc/stapbpf.8

bin_PROGRAMS += staprun
staprun_SOURCES = runtime/run/staprun.c
staprun_LDADD = $(stapbpf_LDADD)
dist_man_MANS += doc/staprun.8
