# A routine is listed twice: in bpf_objects for the kernel, and in libruntime for the interpreter.
bpf_headers += runtime/bpf/routine.h
libruntime_a_SOURCES += runtime/bpf/routine.h

include runtime/bpf/system.mk
