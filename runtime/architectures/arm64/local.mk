if ARM64
libruntime_a_SOURCES += \
	runtime/architectures/arm64/go_rules.c \
	runtime/architectures/arm64/guesses.c \
	runtime/architectures/arm64/return_shortcut.c \
	runtime/architectures/arm64/rules.c
endif
