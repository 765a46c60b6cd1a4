libtranslator_a_SOURCES += \
	translator/providers/process/breakpoints.c \
	translator/providers/process/code_map.h \
	translator/providers/process/code_parts.c \
	translator/providers/process/code_references.c \
	translator/providers/process/entry_registers.c \
	translator/providers/process/events.c \
	translator/providers/process/function.c \
	translator/providers/process/function_flow.c \
	translator/providers/process/linkage_table.c \
	translator/providers/process/marker.c \
	translator/providers/process/neighbours.c \
	translator/providers/process/providers.h \
	translator/providers/process/python.c \
	translator/providers/process/restarts.c \
	translator/providers/process/return_route.c \
	translator/providers/process/return_route.h \
	translator/providers/process/returns.c \
	translator/providers/process/uprobe.c \
	translator/providers/process/uprobe.h
