/* Bytecode and messages that no translator would make: instructions at their edges, and bad ones.
 */
#include "bpfinterp/interpreter.h"

#include "common/module/host_calls.h"
#include "testsuite/unit/seeded.h"

#include <stdlib.h>
#include <string.h>

#define OP(code, destination, source, offset, immediate)                        \
	{                                                                       \
		(code), (destination), (source), (offset), (int32_t)(immediate) \
	}
#define SET(destination, immediate) OP(BPF_ALU64 | BPF_MOV, destination, 0, 0, immediate)
#define WIDE(destination, source, low, high) \
	OP(BPF_LD | BPF_DW, destination, source, 0, low), OP(0, 0, 0, 0, high)
#define VALUE_OF(destination, map) WIDE(destination, BPF_PSEUDO_MAP_IDX_VALUE, map, 0)
#define LOAD(size, destination, base, offset) \
	OP(BPF_LDX | BPF_MEM | (size), destination, base, offset, 0)
#define STORE(base, offset, source) OP(BPF_STX | BPF_MEM | BPF_DW, base, source, offset, 0)
#define CALL(number) OP(BPF_JMP | BPF_CALL, 0, 0, 0, number)
#define EXIT OP(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)

enum {
	WORDS = 8 /* in each map */
};

struct bench {
	uint64_t words[WORDS]; /* the globals, before and after */
	sig_atomic_t interrupted;
	char complaint[256];
};

static void ignore_message(void *data, const void *message, size_t size)
{
	(void)data, (void)message, (void)size;
}

static enum run_outcome run_code(struct bench *bench, struct bpf_insn *code, size_t count)
{
	struct module_map maps[FIXED_MAP_COUNT];
	for (size_t index = 0; index < FIXED_MAP_COUNT; index++)
		maps[index] = (struct module_map){ .value_size = sizeof(bench->words) };
	struct module_program program = { .name = "test", .code = { code, count, count } };
	struct module_global array = {
		.name = "array",
		.value_size = 8,
		.key_count = 1,
		.key_size = 8,
		.keys = { { MODULE_LONG, 0, 8 } },
		.capacity = 4,
		.stamp_offset = MODULE_NONE,
	};
	struct module module = {
		.maps = { maps, FIXED_MAP_COUNT, 0 },
		.globals = { &array, 1, 0 },
		.programs = { &program, 1, 0 },
	};
	struct control control = { 0 };
	struct interpreter_host host = {
		.control = &control,
		.interrupted = &bench->interrupted,
		.send = ignore_message,
	};
	struct interpreter *interpreter = interpreter_create(&module, bench->words, &host);
	memcpy(interpreter_globals(interpreter), bench->words, sizeof(bench->words));
	enum run_outcome outcome = interpreter_run(interpreter, 0, NULL, 0, NULL);
	memcpy(bench->words, interpreter_globals(interpreter), sizeof(bench->words));
	strcpy(bench->complaint, interpreter_complaint(interpreter));
	interpreter_destroy(interpreter);
	return outcome;
}

#define RUN(bench, ...)                                       \
	run_code((bench), (struct bpf_insn[]){ __VA_ARGS__ }, \
		 sizeof((struct bpf_insn[]){ __VA_ARGS__ }) / sizeof(struct bpf_insn))

static void arithmetic_at_its_edges(void **state)
{
	static const struct {
		uint8_t code;
		int32_t immediate;
		uint64_t left, right, result;
	} cases[] = {
		{ BPF_ALU64 | BPF_DIV | BPF_X, 0, 7, 0, 0 },
		{ BPF_ALU64 | BPF_MOD | BPF_X, 0, 7, 0, 7 },
		{ BPF_ALU | BPF_MOD | BPF_X, 0, 0x100000007, 0x100000000, 7 },
		{ BPF_ALU64 | BPF_DIV, -2, UINT64_MAX, 0, 1 },
		{ BPF_ALU | BPF_DIV, -2, UINT64_MAX, 0, 1 },
		{ BPF_ALU | BPF_ADD | BPF_X, 0, UINT64_MAX, 2, 1 },
		{ BPF_ALU | BPF_MOV, -1, 0, 0, UINT32_MAX },
		{ BPF_ALU64 | BPF_MOV, -1, 0, 0, UINT64_MAX },
		{ BPF_ALU64 | BPF_LSH | BPF_X, 0, 1, 65, 2 },
		{ BPF_ALU | BPF_LSH | BPF_X, 0, 1, 33, 2 },
		{ BPF_ALU | BPF_ARSH, 4, 0x80000000, 0, 0xf8000000 },
		{ BPF_ALU64 | BPF_ARSH, 63, 1ULL << 63, 0, UINT64_MAX },
		{ BPF_ALU | BPF_NEG, 0, 1, 0, UINT32_MAX },
		{ BPF_ALU | BPF_END | BPF_TO_BE, 16, 0xaabb1122, 0, 0x2211 },
		{ BPF_ALU | BPF_END | BPF_TO_BE, 64, 0x0102030405060708, 0, 0x0807060504030201 },
		{ BPF_ALU | BPF_END | BPF_TO_LE, 32, 0x0102030405060708, 0, 0x05060708 },
	};
	(void)state;
	for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
		struct bench bench = { .words = { cases[index].left, cases[index].right } };
		assert_int_equal(RUN(&bench, VALUE_OF(6, MAP_GLOBALS), LOAD(BPF_DW, 1, 6, 0),
				     LOAD(BPF_DW, 2, 6, 8),
				     OP(cases[index].code, 1, 2, 0, cases[index].immediate),
				     STORE(6, 0, 1), EXIT),
				 RUN_FINISHED);
		assert_int_equal(bench.words[0], cases[index].result);
	}
}

static void jumps_mind_width_and_sign(void **state)
{
	static const struct {
		uint8_t code;
		int32_t right;
		uint64_t left;
		bool taken;
	} cases[] = {
		{ BPF_JMP | BPF_JSLT, 0, 0x80000000, false },
		{ BPF_JMP32 | BPF_JSLT, 0, 0x80000000, true },
		{ BPF_JMP | BPF_JEQ, -1, UINT32_MAX, false },
		{ BPF_JMP32 | BPF_JEQ, -1, UINT32_MAX, true },
		{ BPF_JMP | BPF_JLT, -1, 5, true },
		{ BPF_JMP | BPF_JSGE, -1, 5, true },
		{ BPF_JMP | BPF_JSET, -1, 1ULL << 40, true },
		{ BPF_JMP32 | BPF_JSET, -1, 1ULL << 40, false },
	};
	(void)state;
	for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
		struct bench bench = { .words = { cases[index].left } };
		RUN(&bench, VALUE_OF(6, MAP_GLOBALS), LOAD(BPF_DW, 1, 6, 0), SET(2, 1),
		    OP(cases[index].code, 1, 0, 1, cases[index].right), SET(2, 0), STORE(6, 0, 2),
		    EXIT);
		assert_int_equal(bench.words[0], cases[index].taken);
	}
}

static void atomic_operations(void **state)
{
	static const struct {
		int32_t operation;
		uint64_t expected, memory, source, r0;
	} cases[] = {
		{ BPF_ADD, 0, 22, 10, 0 },
		{ BPF_ADD | BPF_FETCH, 0, 22, 12, 0 },
		{ BPF_AND | BPF_FETCH, 0, 8, 12, 0 },
		{ BPF_OR, 0, 14, 10, 0 },
		{ BPF_XOR, 0, 6, 10, 0 },
		{ BPF_XCHG, 0, 10, 12, 0 },
		{ BPF_CMPXCHG, 12, 10, 10, 12 },
		{ BPF_CMPXCHG, 5, 12, 10, 12 },
	};
	(void)state;
	for (size_t index = 0; index < 2 * ARRAY_LENGTH(cases); index++) {
		struct bench bench = { .words = { 12 } };
		uint8_t code = BPF_STX | BPF_ATOMIC | (index % 2 ? BPF_W : BPF_DW);
		RUN(&bench, VALUE_OF(6, MAP_GLOBALS), SET(0, cases[index / 2].expected), SET(1, 10),
		    OP(code, 6, 1, 0, cases[index / 2].operation), STORE(6, 8, 1), STORE(6, 16, 0),
		    EXIT);
		assert_int_equal(bench.words[0], cases[index / 2].memory);
		assert_int_equal(bench.words[1], cases[index / 2].source);
		assert_int_equal(bench.words[2], cases[index / 2].r0);
	}
}

#define ASSERT_REFUSED(reason, ...)                                             \
	do {                                                                    \
		struct bench bench = { 0 };                                     \
		assert_int_equal(RUN(&bench, __VA_ARGS__), RUN_INVALID);        \
		if (!strstr(bench.complaint, reason))                           \
			fail_msg("wanted %s, not %s", reason, bench.complaint); \
	} while (0)

static void bad_code_is_refused(void **state)
{
	(void)state;
	ASSERT_REFUSED("cannot read 1 bytes", LOAD(BPF_B, 0, 10, 0), EXIT);
	ASSERT_REFUSED("cannot write 8 bytes", STORE(10, -513, 0), EXIT);
	ASSERT_REFUSED("cannot read 8 bytes at 0 ", SET(1, 0), LOAD(BPF_DW, 0, 1, 0), EXIT);
	ASSERT_REFUSED("cannot read", VALUE_OF(1, MAP_GLOBALS), LOAD(BPF_DW, 0, 1, 57), EXIT);
	ASSERT_REFUSED("cannot write", VALUE_OF(1, MAP_CONSTANTS), STORE(1, 0, 0), EXIT);
	ASSERT_REFUSED("cannot write 65 bytes", VALUE_OF(1, MAP_SCRATCH), SET(2, 65),
		       CALL(BPF_FUNC_probe_read_kernel), EXIT);
	ASSERT_REFUSED("misaligned", OP(BPF_STX | BPF_ATOMIC | BPF_DW, 10, 0, -12, BPF_ADD), EXIT);
	ASSERT_REFUSED("only the kernel has", VALUE_OF(1, MAP_OUTPUT), EXIT);
	ASSERT_REFUSED("only in kernel handlers", CALL(BPF_FUNC_tail_call), EXIT);
	ASSERT_REFUSED("unknown host call", CALL(HOST_CALL_BASE + HOST_CALL_COUNT), EXIT);
	ASSERT_REFUSED("unknown routine", CALL(HOST_ROUTINE_BASE + 0xff), EXIT);
	ASSERT_REFUSED("no array", SET(1, 1), CALL(HOST_CALL_BASE + HOST_CALL_FIND), EXIT);
	ASSERT_REFUSED("not running", SET(1, 1), CALL(HOST_CALL_BASE + HOST_CALL_LOOP_NEXT), EXIT);
	ASSERT_REFUSED("a jump out", OP(BPF_JMP | BPF_JA, 0, 0, -2, 0), EXIT);
	ASSERT_REFUSED("unknown opcode", OP(BPF_JMP | BPF_JA, 0, 0, 1, 0), WIDE(0, 0, 1, 1), EXIT);
	ASSERT_REFUSED("unknown opcode", SET(0, 0));
	ASSERT_REFUSED("unknown register", SET(11, 0), EXIT);
	ASSERT_REFUSED("r10", SET(10, 0), EXIT);
}

static void a_loop_can_be_interrupted(void **state)
{
	(void)state;
	struct bench bench = { .interrupted = 1 };
	assert_int_equal(RUN(&bench, OP(BPF_JMP | BPF_JEQ, 0, 0, -1, 0), EXIT), RUN_INTERRUPTED);
}

/* The sanitizers judge these runs.  Most arguments are good addresses and small numbers. */
static void calls_with_any_arguments_stay_in_bounds(void **state)
{
	(void)state;
	uint64_t seed = 1;
	int finished = 0;
	for (int round = 0; round < 3000; round++) {
		struct bpf_insn code[4 * 11 + 1] = { 0 }, *next = code;
		struct bench bench = { .words = { [7] = draw_below(&seed, 80) } };
		for (int call = 0; call < 4; call++) {
			for (uint8_t argument = 1; argument <= 5; argument++, next += 2) {
				bool is_address = draw_below(&seed, 3) < (argument == 1 ? 1 : 2);
				struct bpf_insn load[] = {
					WIDE(argument, is_address ? BPF_PSEUDO_MAP_IDX_VALUE : 0,
					     is_address ? MAP_GLOBALS : draw_below(&seed, 2) * 40,
					     0),
				};
				memcpy(next, load, sizeof(load));
			}
			uint32_t base = round % 2 ? HOST_CALL_BASE : HOST_ROUTINE_BASE;
			*next++ =
				(struct bpf_insn)CALL(base + draw_below(&seed, round % 2 ? 9 : 18));
		}
		*next = (struct bpf_insn)EXIT;
		finished += run_code(&bench, code, ARRAY_LENGTH(code)) == RUN_FINISHED;
	}
	assert_in_range(finished, 1, 2999);
}

static void messages_are_checked_against_their_format(void **state)
{
	(void)state;
	struct module_field fields[] = {
		{ FIELD_NUMBER, 16, 8 },
		{ FIELD_TEXT, 32, 4 },
		{ FIELD_PACKED_BYTES, 24, 0 },
		{ FIELD_PACKED_TEXT, 0, 0 },
	};
	struct module_format format = {
		.text = "%*s|%-6.2M|%.2s%%",
		.fields = { fields, ARRAY_LENGTH(fields), 0 },
		.tail_offset = 36,
	};
	struct module module = { .formats = { &format, 1, 0 } };
	struct {
		struct message_header header;
		int64_t width, byte_count;
		char text[4], tail[6];
	} message = { { 0 }, 6, 2, { 'f', 'u', 'l', 'l' }, "\0\377xyz" };

	struct buffer out = { 0 };
	for (size_t size = 0; size < 42; size++) {
		void *part = memcpy(memory_array(size + 1, 1), &message, size);
		assert_false(format_message(&module, NULL, part, size, &out, NULL));
		free(part);
	}
	assert_true(format_message(&module, NULL, &message, sizeof(message), &out, NULL));
	assert_string_equal(buffer_text(&out), "  full|00ff  |xy%");
	message.byte_count = -1;
	assert_false(format_message(&module, NULL, &message, sizeof(message), &out, NULL));
	message.header.format = 1;
	assert_false(format_message(&module, NULL, &message, sizeof(message), &out, NULL));
	buffer_release(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic_at_its_edges),
		cmocka_unit_test(jumps_mind_width_and_sign),
		cmocka_unit_test(atomic_operations),
		cmocka_unit_test(bad_code_is_refused),
		cmocka_unit_test(a_loop_can_be_interrupted),
		cmocka_unit_test(calls_with_any_arguments_stay_in_bounds),
		cmocka_unit_test(messages_are_checked_against_their_format),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
