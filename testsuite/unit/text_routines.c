/* The text routines and regular expressions, against the C library. */
#include "common/module/format.h"
#include "common/routines/routine.h"
#include "testsuite/unit/seeded.h"
#include "translator/regex/regex.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

struct bench {
	struct routine_work work;
	struct control control;
	struct routine_text out, first, second;
	uint64_t seed;
};

static int set_up(void **state)
{
	struct bench *bench = *state = MEMORY_NEW(struct bench);
	bench->work.control = &bench->control;
	bench->work.call.capacity = LEAST_TEXT_LIMIT;
	return 0;
}

static int tear_down(void **state)
{
	free(*state);
	return 0;
}

#define CALL(bench, name, ...) \
	call((bench), routine_##name, (int64_t[ROUTINE_ARGUMENTS]){ __VA_ARGS__ })

static int64_t call(struct bench *bench, __typeof__(routine_append) *routine,
		    const int64_t *numbers)
{
	memcpy(bench->work.call.arguments, numbers, sizeof(bench->work.call.arguments));
	bench->work.call.length = 0;
	return routine(&bench->work, &bench->out, &bench->first, &bench->second, NULL);
}

/* What follows the NUL is drawn too: it must make no difference. */
static void draw_text(uint64_t *seed, char *text, unsigned longest, const char *alphabet)
{
	unsigned length = draw_below(seed, longest + 1);
	for (unsigned index = 0; index < length + 16; index++)
		text[index] = alphabet[draw_below(seed, (unsigned)strlen(alphabet))];
	text[length] = '\0';
}

static void searching_and_comparing(void **state)
{
	struct bench *bench = *state;
	char *first = bench->first.bytes, *second = bench->second.bytes;
	for (int round = 0; round < 20000; round++) {
		const char *alphabet = round % 2 ? "aaaaaaaaaaaaaaab" : "a\1\x80\xff";
		draw_text(&bench->seed, first, round % 100 ? 70 : LEAST_TEXT_LIMIT - 1, alphabet);
		draw_text(&bench->seed, second, round % 3 ? 40 : 3, alphabet);
		int64_t most = draw_below(&bench->seed, 48);
		int order = strncmp(first, second, (size_t)most);
		const char *found = strstr(first, second);

		assert_int_equal(CALL(bench, length, 0), strlen(first));
		assert_int_equal(CALL(bench, compare, most), (order > 0) - (order < 0));
		assert_int_equal(CALL(bench, search, 0), found ? found - first : -1);
	}
}

static void tokens(void **state)
{
	struct bench *bench = *state;
	for (int round = 0; round < 2000; round++) {
		char text[100], *rest;
		draw_text(&bench->seed, text, 30, "ab, \xe9");
		draw_text(&bench->seed, bench->second.bytes, 2, ", \xe9");
		strcpy(bench->first.bytes, text);
		bench->work.call.kept = 0;
		const char *token = strtok_r(text, bench->second.bytes, &rest);
		for (; token; token = strtok_r(NULL, bench->second.bytes, &rest)) {
			CALL(bench, next_token, 0);
			assert_string_equal(bench->out.bytes, token);
			bench->first.bytes[0] = '\0';
		}
		assert_int_equal(CALL(bench, next_token, 0), 0);
	}
}

/* C differs for zero, and for the 0 flag beside a precision. */
static void numbers(void **state)
{
	struct bench *bench = *state;
	for (int round = 0; round < 20000; round++) {
		int64_t value = draw_number(&bench->seed) | 1 << round % 3;
		char conversion = "diuoxX"[draw_below(&bench->seed, 6)];
		unsigned flag = draw_below(&bench->seed, 5);
		int width = (int)draw_below(&bench->seed, 90);
		int precision = (int)draw_below(&bench->seed, 40);
		if (flag == 0 || (flag == 4 && conversion == 'o') || round % 2)
			precision = FORMAT_ABSENT;

		char format[16], wanted[128];
		snprintf(format, sizeof(format), "%%%c*.*l%c", "0+ -#"[flag], conversion);
		snprintf(wanted, sizeof(wanted), format, width, precision, value);
		int64_t length =
			CALL(bench, format_number, value, conversion, 1 << flag, width, precision);
		assert_string_equal(bench->out.bytes, wanted);
		assert_int_equal(length, strlen(wanted));
	}
}

static void a_cut_is_counted_once(void **state)
{
	struct bench *bench = *state;
	memset(bench->out.bytes, '#', 16);
	bench->work.call.capacity = 8;
	assert_int_equal(CALL(bench, format_number, 1234567, 'd', 0, -1, -1), 7);
	assert_int_equal(bench->control.counters[COUNTER_CUT_STRINGS], 0);
	assert_int_equal(CALL(bench, format_number, -5, 'd', FORMAT_LEFT, FORMAT_WIDEST, 9), 7);
	assert_memory_equal(bench->out.bytes, "-000000\0########", 16);
	assert_int_equal(bench->control.counters[COUNTER_CUT_STRINGS], 1);
}

static void flag_names(void **state)
{
	struct bench *bench = *state;
	const struct flag_row rows[] = { { 3, 1, "WRITE" }, { 3, 2, "BOTH" }, { 8, 8, "EIGHT" } };
	const char *const names[] = {
		[0] = "0",
		[1] = "WRITE",
		[3] = "0x3",
		[10] = "BOTH|EIGHT",
		[13] = "WRITE|EIGHT|0x4",
	};
	memcpy(bench->first.bytes, rows, sizeof(rows));
	for (int64_t flags = 0; flags < (int64_t)ARRAY_LENGTH(names); flags++) {
		CALL(bench, name_flags, flags, ARRAY_LENGTH(rows));
		if (names[flags])
			assert_string_equal(bench->out.bytes, names[flags]);
	}
}

/* Values far from zero and close together need all 128 bits of the squares. */
static void variance(void **state)
{
	struct bench *bench = *state;
	for (int round = 0; round < 5000; round++) {
		int64_t centre = draw_number(&bench->seed) / 2, count = 2 + round % 30;
		int64_t offsets = 0, offset_squares = 0;
		unsigned __int128 squares = 0;
		for (int64_t index = 0; index < count; index++) {
			int64_t offset = draw_below(&bench->seed, 100000);
			offsets += offset;
			offset_squares += offset * offset;
			squares += (unsigned __int128)((__int128)(centre + offset) *
						       (centre + offset));
		}
		__int128 sum = (__int128)count * centre + offsets;
		assert_int_equal(CALL(bench, wide_variance, count, (int64_t)sum, (int64_t)squares,
				      (int64_t)(squares >> 64), (int64_t)(sum >> 64)),
				 (count * offset_squares - offsets * offsets) /
					 (count * (count - 1)));
	}
}

static int64_t match(struct bench *bench, const char *pattern)
{
	struct arena *arena = arena_create();
	struct regex_program program;
	const char *fault = regex_compile(arena, pattern, &program);
	if (fault)
		fail_msg("%s: %s", pattern, fault);
	memcpy(bench->second.bytes, program.bytes, program.size);
	arena_destroy(arena);
	return CALL(bench, match, 0);
}

static char *draw_pattern(uint64_t *seed, char *end, int depth)
{
	static const char *const atoms[] = {
		"a", "a", "b", "c", ".", "[ab]", "[^a]", "[[:alpha:]]"
	};
	static const char *const repeats[] = {
		"", "", "", "", "*", "+", "?", "{2}", "{0,2}", "{1,}"
	};
	for (unsigned count = 1 + draw_below(seed, 3); count--;) {
		if (depth && !draw_below(seed, 4))
			end = stpcpy(draw_pattern(seed, stpcpy(end, "("), depth - 1), ")");
		else
			end = stpcpy(end, atoms[draw_below(seed, ARRAY_LENGTH(atoms))]);
		end = stpcpy(end, repeats[draw_below(seed, ARRAY_LENGTH(repeats))]);
		end = stpcpy(end, count && !draw_below(seed, 3) ? "|" : "");
	}
	return end;
}

static void matches_are_leftmost_longest(void **state)
{
	struct bench *bench = *state;
	for (int round = 0; round < 3000; round++) {
		char pattern[1024];
		char *end = stpcpy(pattern, round % 5 ? "" : "^");
		strcpy(draw_pattern(&bench->seed, end, 2), round % 7 ? "" : "$");
		draw_text(&bench->seed, bench->first.bytes, 10, "aabc-");

		regex_t compiled;
		regmatch_t whole;
		assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED), 0);
		bool matches = !regexec(&compiled, bench->first.bytes, 1, &whole, 0);
		const int32_t *bounds = bench->work.kept.group_bounds;
		if (match(bench, pattern) != matches ||
		    (matches && (bounds[0] != whole.rm_so || bounds[1] != whole.rm_eo)))
			fail_msg("%s differs on %s", pattern, bench->first.bytes);
		assert_int_equal(CALL(bench, group_count, 0), matches ? compiled.re_nsub + 1 : 0);
		regfree(&compiled);
	}
}

static void groups(void **state)
{
	static const char *const cases[][5] = {
		{ "(a*)(a*)b", "xaab", "aab", "aa", "" },
		{ "(a|ab)(c|bcd)", "abcd", "abcd", "a", "bcd" },
		{ "((a)|b)+", "ba", "ba", "a", "a" },
		{ "(x)?(?:y(z))", "yz", "yz", "", "z" },
		{ "^(.*)/([^/]*)$", "/usr/bin/env", "/usr/bin/env", "/usr/bin", "env" },
		{ "([\\x41-\\103\\]]+)(\\t|\\))", "@ABC]\t", "ABC]\t", "ABC]", "\t" },
	};
	struct bench *bench = *state;
	for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
		strcpy(bench->first.bytes, cases[index][1]);
		assert_int_equal(match(bench, cases[index][0]), 1);
		bench->first.bytes[0] = '\0';
		for (int group = 0; group < 3; group++) {
			CALL(bench, group_text, group);
			assert_string_equal(bench->out.bytes, cases[index][2 + group]);
		}
	}
}

static void no_pattern_takes_exponential_time(void **state)
{
	struct bench *bench = *state;
	memset(bench->first.bytes, 'a', LEAST_TEXT_LIMIT - 1);
	assert_int_equal(match(bench, "(a*)*(a|aa)+b"), 0);
	assert_int_equal(match(bench, "^(a?){20}a{20}(a*)$"), 1);
	assert_int_equal(CALL(bench, group_text, 2), LEAST_TEXT_LIMIT - 41);
}

static void bad_patterns_are_explained(void **state)
{
	static const char *const cases[][2] = {
		{ "(a", "expected ')' (at position 2)" },
		{ "[a", "expected ']'" },
		{ "[b-a]", "backwards" },
		{ "[[:word:]]", "unknown character class" },
		{ "*a", "nothing to repeat" },
		{ "^*", "anchor" },
		{ "a{2", "expected '}'" },
		{ "a{,2}", "expected a number" },
		{ "a{3,2}", "backwards" },
		{ "a{99999999999999999999}", "too large" },
		{ "a\\", "ends too soon" },
		{ "a{1000}", "too large" },
		{ "(?:(?:(?:){999}){999}){999}", "too large" },
		{ "()()()()()()()()()()()()()()()()()()()()()()()()()()()()()()()()", "31 groups" },
	};
	(void)state;
	struct arena *arena = arena_create();
	struct regex_program program;
	for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
		const char *fault = regex_compile(arena, cases[index][0], &program);
		if (!fault || !strstr(fault, cases[index][1]))
			fail_msg("%s: %s", cases[index][0], fault ? fault : "accepted");
	}
	char *deep = arena_array(arena, 300001, 1);
	for (size_t index = 0; index < 300000; index++)
		deep[index] = "(?:"[index % 3];
	assert_non_null(strstr(regex_compile(arena, deep, &program), "nested too deeply"));
	arena_destroy(arena);
}

#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BENCH(searching_and_comparing),
		ON_BENCH(tokens),
		ON_BENCH(numbers),
		ON_BENCH(a_cut_is_counted_once),
		ON_BENCH(flag_names),
		ON_BENCH(variance),
		ON_BENCH(matches_are_leftmost_longest),
		ON_BENCH(groups),
		ON_BENCH(no_pattern_takes_exponential_time),
		cmocka_unit_test(bad_patterns_are_explained),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
