/* java_rules.h - HotSpot's frames on arm64 are followed by frame pointer, like any generated code.
 */
#ifndef BPFTAP_CPU_JAVA_RULES_H
#define BPFTAP_CPU_JAVA_RULES_H

enum {
	WALKS_JAVA = false,
	JAVA_BYTES_BEFORE = 8,
	INTERPRETED_CALLER_STACK = -8,
	INTERPRETED_METHOD = -24,
	INTERPRETED_CACHE = -56,
};

#define java_frame_rule(size) FRAME_POINTER_RULE
#define java_edge_rule(code, size, is_in_prologue, rule) false
#define java_routine_rule(code, registers) FRAME_POINTER_RULE
#endif
