bpf_headers += \
	common/routines/conversions.h \
	common/routines/note_list.h \
	common/routines/routine.h \
	common/routines/routines.h \
	common/routines/sorting.h \
	common/routines/stack_list.h \
	common/routines/system_list.h \
	common/routines/text_list.h

libruntime_a_SOURCES += \
	common/routines/conversions.h \
	common/routines/note_list.h \
	common/routines/routine.h \
	common/routines/routines.h \
	common/routines/sorting.h \
	common/routines/stack_list.h \
	common/routines/system_list.h \
	common/routines/text_list.h
