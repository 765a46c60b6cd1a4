/* Variables of every shape.  A comment `at WHERE: EXPRESSIONS` asks values.sh to compare those
 * with gdb, at the entry of a function or, for `here`, at the comment's line. */
#include <stdbool.h>
#include <stdint.h>

#ifdef __clang__
#define OPAQUE __attribute__((noinline))
#else
#define OPAQUE __attribute__((noipa))
#endif
#define USE(value) __asm__ volatile("nop" : : "g"(value) : "memory")

enum direction {
	BACKWARD = -2,
	FORWARD = 7
};

struct flags {
	unsigned low : 3;
	int negative : 5;
	unsigned long long wide : 40;
	bool set : 1;
};

struct node {
	char tag;
	short table[2][3];
	struct flags flags;
	union {
		uint32_t word;
		int8_t bytes[4];
	};
	struct {
		long inner;
	};
	enum direction direction;
	struct node *next;
};

struct pair {
	int first;
	short second;
	long third;
};

struct mixed {
	double real;
	long whole;
};

struct large {
	long words[5];
};

long counter = -40;
static volatile unsigned short hidden = 65000;
__thread int per_thread = 11;
__thread long also_per_thread;
struct node tail = { .tag = 't', .inner = 99, .direction = FORWARD };
volatile long seed = 3;

/* at scalars: a b c d e f */
OPAQUE void scalars(signed char a, unsigned char b, short c, unsigned d, long e, bool f)
{
	USE(a + b + c + d + e + f);
}

/* at stacked: a f g h i */
OPAQUE void stacked(int a, int b, int c, int d, int e, int f, int g, char h, long i)
{
	USE(a + b + c + d + e + f + g + h + i);
}

/* at members: node->tag node->table[1][2] node->flags->low node->flags->negative */
/* at members: node->flags->wide node->flags->set node->word node->bytes[3] node->inner */
/* at members: node->direction node->next->inner node->next->direction direction */
/* at members: counter hidden per_thread also_per_thread tail->tag */
OPAQUE void members(struct node *node, enum direction direction)
{
	USE(node);
	USE(direction + hidden);
}

/* at by_value: before pair->first pair->second pair->third mixed->whole large->words[4] after */
OPAQUE void by_value(int before, struct pair pair, struct mixed mixed, struct large large,
		     int after)
{
	USE(before + pair.first + pair.second + pair.third + mixed.whole + large.words[4] + after);
}

/* at makes_large: first second */
OPAQUE struct large makes_large(long first, long second)
{
	return (struct large){ { first, second } };
}

/* at escapes: number */
OPAQUE void escapes(int number)
{
	USE(&number);
}

OPAQUE long locals(long start, int count)
{
	static int calls;
	long total = start * 5;
	int values[3] = { count, -count, 8 };
	const int constant = -12;
	calls++;
	for (int index = 0; index < count; index++) {
		long square = (long)index * index;
		total += square;
		escapes(total); /* at here: total square index count calls values[1] constant */
		USE(square + constant);
		USE(values);
	}
	USE(total); /* at here: total */
	return total;
}

OPAQUE long derived(long base, unsigned long divisor)
{
	long scaled = base * 8 - 3;
	long smaller = base < 2 ? base : 2;
	unsigned char narrow = base >> 1;
	unsigned long part = (unsigned long)base / divisor;
	struct pair split = { base, 4, base + 1 };
	USE(base); /* at here: scaled smaller narrow part split->first split->third */
	USE(divisor);
	return base + 0 * (scaled + smaller + narrow + part + split.first);
}

static inline __attribute__((always_inline)) long inlined(long amount)
{
	USE(0);
	USE(amount); /* at here: amount */
	return amount + counter;
}

OPAQUE void overwritten(long lost, int depth)
{
	if (depth)
		overwritten(lost * 10, depth - 1);
	escapes(0);
	USE(0); /* at here: lost depth */
}

OPAQUE void realigned(int size)
{
	_Alignas(64) long aligned[2] = { size, 21 };
	char *space = __builtin_alloca(size);
	USE(aligned);
	USE(space); /* at here: aligned[0] aligned[1] */
}

int main(void)
{
	struct node node = { 'n',
			     { { 1, 2, 3 }, { 4, 5, -6 } },
			     { 5, -9, 0xfedcba9876, true },
			     { 0 },
			     { -77 },
			     BACKWARD,
			     &tail };
	long n = seed;
	node.word = 0x80706050;
	also_per_thread = -n;
	scalars(-n, 200 + n, -300 * n, 4000000000U + n, -5000000000 * n, n);
	stacked(n, n, n, n, n, 2 * n, -7 * n, -n, 1L << 40 | n);
	members(&node, n ? BACKWARD : FORWARD);
	by_value(n, (struct pair){ -n, -2 * n, 9 * n }, (struct mixed){ 0.5, 11 * n },
		 (struct large){ { [4] = 13 * n } }, -17 * n);
	USE(makes_large(n, -n).words[1]);
	USE(locals(n, n));
	USE(derived(-1000 * n, n));
	USE(inlined(n));
	USE(inlined(seed * 7));
	overwritten(5, 2);
	realigned(n * 8);
	return 0;
}
