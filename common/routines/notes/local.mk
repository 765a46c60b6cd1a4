bpf_headers += \
	common/routines/notes/store.h

bpf_objects += \
	common/routines/notes/note_owners.bpf \
	common/routines/notes/note_values.bpf \
	common/routines/notes/open_calls.bpf

EXTRA_DIST += \
	common/routines/notes/note_owners.c \
	common/routines/notes/note_values.c \
	common/routines/notes/open_calls.c \
	common/routines/notes/store.h

libruntime_a_SOURCES += \
	common/routines/notes/host_notes.c
