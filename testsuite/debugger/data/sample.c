/* The kinds of code that an optimizer rearranges.  It is compiled as C and as C++. */
/* clang-format off */
#include <string.h>

#define APART __attribute__((noinline))
#define NOTE_TWICE(value)          \
	do {                       \
		note(value);       \
		if ((value) & 1)   \
			note(1);   \
	} while (0)

struct link {
	int weight;
	struct link *next;
};

volatile long sink;
volatile int size = 13;
int table[64];

APART void note(long amount)
{
	sink = sink + amount;
}

static inline int clamp(int value, int most)
{
	if (value > most) {
		note(value);
		return most;
	}
	sink = value;
	return value;
}

static inline int drain(int left)
{
	do {
		sink = left;
		left = left - size;
	} while (left > 0);
	return left;
}

static inline int length_of(const struct link *link)
{
	int length = 0;
	while (link) {
		length += link->weight;
		link = link->next;
	}
	return length;
}

static inline void touch(int index)
{
	sink = index * 3 + sink;
}

APART void few_rounds(int base)
{
	for (int index = 0; index < 3; index++) {
		note(base + index);
		touch(index);
	}
}

APART void many_rounds(int count)
{
	for (int index = 0; index < count; index++) {
		sink = sink + index;
		touch(index);
	}
}

APART int sum(int count)
{
	int total = 0;
	for (int index = 0; index < count; index++)
		total += table[index];
	return total;
}

APART void unswitched(int count, int is_odd)
{
	for (int index = 0; index < count; index++) {
		note(index);
		if (is_odd)
			note(count);
		else
			sink = index;
		NOTE_TWICE(index);
	}
}

APART void threaded(int count)
{
	if (count > 5)
		note(1);
	sink = count;
	if (count > 5)
		note(2);
	note(clamp(count, 7) + clamp(count * 2, 9));
}

APART int dispatch(int code)
{
	int result = 0;
	switch (code) {
	case 0:
		note(10);
		break;
	case 1:
		result = clamp(size, 20);
		/* fall through */
	case 2:
		sink = result;
		break;
	case 3:
		result = drain(code * 20);
		break;
	case 5:
		sink = sink * 3;
		return -1;
	default:
		touch(code);
	}
	note(result);
	return result;
}

APART int search(int rows, int wanted)
{
	int row = 0;
	for (;;) {
		sink = row;
		for (int column = 0; column < size; column++) {
			if (row * column == wanted)
				goto found;
			touch(column);
		}
		if (++row >= rows)
			break;
	}
	note(-1);
	return -1;
found:
	note(row + 100);
	return row;
}

APART long starts_with_loop(int left, const struct link *first)
{
	int rest = drain(left);
	note(rest);
	return length_of(first) + rest;
}

APART long recurse(int depth)
{
	if (depth < 2)
		return size;
	long below = recurse(depth - 1);
	note(below);
	return below + depth;
}

#ifdef __cplusplus
template <class Value> struct Guard {
	Value held;
	explicit Guard(Value value) : held(value)
	{
		static int registry;
		__asm__ volatile("" : : "r"(this), "r"(&registry) : "memory");
	}
	~Guard()
	{
		note(static_cast<long>(held));
	}
};

template <class Action> void repeat(int count, Action action)
{
	for (int round = 0; round < count; round++)
		action(round);
}

APART void objects(int count)
{
	for (int index = 0; index < count; index++) {
		Guard<double> guard(index);
		sink = index;
	}
	repeat(count, [count](int round) {
		note(round + count);
	});
	try {
		Guard<int> guard(count);
		if (count % 4 == 1)
			throw count;
		note(2);
	} catch (int thrown) {
		note(thrown);
	}
}
#else
#define objects note
#endif

int main(void)
{
	struct link last = { 3, NULL }, first = { 4, &last };
	memset(table, 1, sizeof(table));
	for (int turn = 0; turn < size; turn += 1 + turn / 6) {
		few_rounds(turn);
		many_rounds(turn);
		note(sum(turn * 4));
		unswitched(turn / 2, turn & 1);
		threaded(turn);
		note(dispatch(turn));
		note(search(2, turn * 2));
		note(starts_with_loop(turn * 9, turn % 3 ? &first : NULL));
		note(recurse(turn / 3));
		objects(turn);
	}
	return 0;
}
