if X86_64
libruntime_a_SOURCES += \
	runtime/architectures/x86_64/go_rules.c \
	runtime/architectures/x86_64/guesses.c \
	runtime/architectures/x86_64/return_shortcut.c \
	runtime/architectures/x86_64/rules.c
endif
