/* language_work.h - the part of a walk's state that is about Python, Java and Go. */
#ifndef BPFTAP_LANGUAGE_WORK_H
#define BPFTAP_LANGUAGE_WORK_H
#include "common/routines/stacks/language_table.h"
#include "common/routines/stacks/stack_data.h"

/* What the next step of the walk does.  Nested loops would be too deep for Linux 6.1. */
enum walk_mode {
	MODE_NATIVE,
	MODE_PYTHON,
	MODE_JAVA,
	MODE_SEEKING_JVM
};

/* Characters in the process: code points of `width` bytes, or with a width of 0, UTF-8. */
struct name_part {
	uint64_t address, length, width;
};

enum {
	LONGEST_NAME_PART = 1024 /* in bytes, both there and here */
};

struct naming {
	struct name_part parts[2]; /* a function and its file; in Java, a class and its method */
	uint64_t key;              /* first, of whatever else settles the line */
	uint64_t is_java, line;
	uint64_t width, end, hash;
	uint64_t sample[4];
	struct text_record record;
};

struct python_walk {
	uint64_t file; /* of the interpreter; 0 until the thread has been sought */
	uint64_t bias, thread, interpreter;
	uint64_t frame, c_frame; /* the next to be shown, or 0 */
	uint64_t mark;           /* an address in the native frame that runs it */
	uint64_t lines, sought, reached, line, has_line, shift,
		change; /* reading a table of lines */
	uint64_t words[32];
};

struct java_walk {
	uint64_t is_known, file, bias; /* the JVM; `file` is 0 if there is none */
	uint64_t cursor, searches, is_unsure;
	uint64_t heap_low, heap_size, heap_map, heap_shift;
	uint64_t pc, blob, low, high;
	uint64_t method, scope; /* the next to be shown is at `scope`, if that is not 0 */
	uint64_t caller_stack;  /* if not 0, the caller's stack pointer */
	uint8_t bytes[64];
};

struct language_work {
	uint64_t mode;
	uint64_t frame_start;  /* the stack pointer before the last step */
	uint64_t system_stack; /* Go's, where the next callback came from; or 0 */
	uint64_t go_thread;    /* its `m`, once that has been found */
	uint64_t table_file;
	struct language_table table;
	struct python_walk python;
	struct java_walk java;
	struct naming naming;
};
#endif
