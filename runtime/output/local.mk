libruntime_a_SOURCES += \
	runtime/output/commands.c runtime/output/commands.h \
	runtime/output/flame_graph_sink.c \
	runtime/output/json_sink.c \
	runtime/output/output.c runtime/output/output.h \
	runtime/output/pprof_sink.c \
	runtime/output/profile.c runtime/output/profile.h \
	runtime/output/sink.c runtime/output/sink.h \
	runtime/output/summary.c runtime/output/summary.h \
	runtime/output/text_sink.c
EXTRA_DIST += runtime/output/flame_graph.html runtime/output/pprof.proto

# The assembler includes the page, and looks for it in the build folder.
runtime/output/flame_graph_sink.$(OBJEXT): runtime/output/flame_graph.page
runtime/output/flame_graph.page: runtime/output/flame_graph.html
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp $(srcdir)/runtime/output/flame_graph.html $@

nodist_libruntime_a_SOURCES = runtime/output/pprof.pb-c.c
BUILT_SOURCES += runtime/output/pprof.pb-c.c
runtime/output/pprof.pb-c.c: runtime/output/pprof.proto
	$(AM_V_GEN)$(PROTOC) --c_out=. --proto_path=$(srcdir) $(srcdir)/runtime/output/pprof.proto

CLEANFILES += runtime/output/flame_graph.page runtime/output/pprof.pb-c.c runtime/output/pprof.pb-c.h
