libruntime_a_SOURCES += \
	runtime/abilities.c \
	runtime/agent.c runtime/agent.h \
	runtime/architecture.h runtime/architectures/x86_64.c \
	runtime/assumptions.c runtime/assumptions.h \
	runtime/attachments.c runtime/attachments.h \
	runtime/background.c runtime/background.h \
	runtime/commands.c runtime/commands.h \
	runtime/descendants.c runtime/descendants.h \
	runtime/detaching.c runtime/detaching.h \
	runtime/emulator.c runtime/emulator.h \
	runtime/handlers.c runtime/handlers.h \
	runtime/input.c \
	runtime/instructions.h \
	runtime/kernel_members.c runtime/kernel_members.h \
	runtime/links.c runtime/links.h \
	runtime/log.c runtime/log.h \
	runtime/machine.c runtime/machine.h \
	runtime/maps.c runtime/maps.h \
	runtime/message_queue.c runtime/message_queue.h \
	runtime/missed_hits.c runtime/missed_hits.h \
	runtime/output.c runtime/output.h \
	runtime/procfs.c \
	runtime/programs.c runtime/programs.h \
	runtime/rings.c runtime/rings.h \
	runtime/run.c runtime/run.h \
	runtime/run_values.c runtime/run_values.h \
	runtime/sharing.c runtime/sharing.h \
	runtime/signals.c runtime/signals.h \
	runtime/summary.c runtime/summary.h \
	runtime/target.c runtime/target.h \
	runtime/text_probes.h \
	runtime/timers.c runtime/timers.h \
	runtime/transfer.c runtime/transfer.h

bin_PROGRAMS += stapbpf
stapbpf_SOURCES = runtime/stapbpf.c
stapbpf_LDADD = libruntime.a libcommon.a $(system_libraries)

check_PROGRAMS += testsuite/unit/message_queue
TESTS += testsuite/unit/message_queue
testsuite_unit_message_queue_LDADD = libruntime.a libcommon.a $(CMOCKA_LIBS)

dist_man_MANS += doc/stapbpf.8
