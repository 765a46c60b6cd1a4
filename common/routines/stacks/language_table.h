/* language_table.h - what the kernel is told of a file that runs Python, Java or Go.
 * It is one block of `unwind_blocks`.  An address is given as the offset that it would have in the
 * file if all of that were mapped like the code. */
#ifndef BPFTAP_LANGUAGE_TABLE_H
#define BPFTAP_LANGUAGE_TABLE_H
#include "common/routines/stacks/name_table.h"

enum {
	LANGUAGE_LEVEL = NAME_HEADER_LEVEL + 1
};

enum language {
	LANGUAGE_NONE,
	LANGUAGE_PYTHON,
	LANGUAGE_HOTSPOT,
	LANGUAGE_GO
};

/* Offsets in CPython's structures. */
struct python_layout {
	uint64_t interpreters, code_type; /* addresses */
	uint32_t next_interpreter, first_thread;
	uint32_t thread_id;
	uint32_t c_frame; /* if not 0, `current_frame` is in what this points to */
	uint32_t current_frame;
	uint32_t outer_c_frame; /* if not 0, those mark the C stack; otherwise entry frames do */
	uint32_t code, previous, instruction;               /* of a frame */
	uint32_t entry, least_entry;                        /* the byte that tells an entry frame */
	uint32_t first_line, first_traceable, instructions; /* of a code object */
	uint32_t ascii_size, compact_size;                  /* of a string's header */
};

/* X(tag, type, member): what HotSpot's exported tables say; without a member, the type's size. */
#define HOTSPOT_FIELDS(X)                                                           \
	X(ARRAY_LENGTH, "GrowableArrayBase", "_len")                                \
	X(ARRAY_DATA, "GrowableArray<int>", "_data")                                \
	X(HEAP_MEMORY, "CodeHeap", "_memory")                                       \
	X(HEAP_MAP, "CodeHeap", "_segmap")                                          \
	X(HEAP_SHIFT, "CodeHeap", "_log2_segment_size")                             \
	X(SPACE_LOW, "VirtualSpace", "_low")                                        \
	X(SPACE_HIGH, "VirtualSpace", "_high")                                      \
	X(BLOCK_SIZE, "HeapBlock", NULL)                                            \
	X(BLOB_NAME, "CodeBlob", "_name")                                           \
	X(BLOB_CODE, "CodeBlob", "_code_begin")                                     \
	X(BLOB_COMPLETE, "CodeBlob", "_frame_complete_offset")                      \
	X(BLOB_FRAME_SIZE, "CodeBlob", "_frame_size")                               \
	X(COMPILED_METHOD, "CompiledMethod", "_method")                             \
	X(COMPILED_SCOPES, "CompiledMethod", "_scopes_data_begin")                  \
	X(COMPILED_DEOPTIMIZER, "CompiledMethod", "_deopt_handler_begin")           \
	X(COMPILED_HANDLE_DEOPTIMIZER, "CompiledMethod", "_deopt_mh_handler_begin") \
	X(COMPILED_ORIGINAL, "nmethod", "_orig_pc_offset")                          \
	X(COMPILED_STUBS, "nmethod", "_stub_offset")                                \
	X(COMPILED_METADATA, "nmethod", "_metadata_offset")                         \
	X(COMPILED_PLACES, "nmethod", "_scopes_pcs_offset")                         \
	X(COMPILED_PLACES_END, "nmethod", "_dependencies_offset")                   \
	X(PLACE_SIZE, "PcDesc", NULL)                                               \
	X(PLACE_OFFSET, "PcDesc", "_pc_offset")                                     \
	X(PLACE_SCOPE, "PcDesc", "_scope_decode_offset")                            \
	X(METHOD_CONSTANT, "Method", "_constMethod")                                \
	X(CONSTANT_POOL, "ConstMethod", "_constants")                               \
	X(CONSTANT_NAME, "ConstMethod", "_name_index")                              \
	X(POOL_SIZE, "ConstantPool", NULL)                                          \
	X(POOL_CLASS, "ConstantPool", "_pool_holder")                               \
	X(POOL_CACHE, "ConstantPool", "_cache")                                     \
	X(CLASS_NAME, "Klass", "_name")                                             \
	X(SYMBOL_LENGTH, "Symbol", "_length")                                       \
	X(SYMBOL_BODY, "Symbol", "_body")                                           \
	X(VERSION, "Abstract_VM_Version", "_vm_major_version")

#define AS_HOTSPOT_FIELD(tag, type, member) HOTSPOT_##tag,
enum hotspot_field {
	HOTSPOT_FIELDS(AS_HOTSPOT_FIELD) HOTSPOT_FIELD_COUNT,
	HOTSPOT_FIELD_ROOM = 64
};

/* The JVM works its tables out as it starts, so the first walk reads the values from a process. */
struct hotspot_layout {
	uint64_t heaps; /* an address */
	uint64_t has_values;
	uint32_t values[HOTSPOT_FIELD_ROOM];
	uint32_t sources[HOTSPOT_FIELD_ROOM]; /* the address of each */
};

struct go_layout {
	int32_t current;        /* the running `g`, from the thread pointer, if it is kept there */
	uint32_t goroutine;     /* m.curg */
	uint32_t link;          /* g.sched.lr, if there is a link register */
	uint32_t depth, caller; /* where asmcgocall keeps the way back, and the `g` */
	uint32_t outer;         /* where cgocallback keeps the place of the callback before */
};

struct language_table {
	uint64_t language;
	union {
		struct python_layout python;
		struct hotspot_layout hotspot;
		struct go_layout go;
	};
};
#endif
