/* callers [wait]: makes known calls, and prints nothing.  With an argument, it first waits for a
 * line on standard input. */
// build callers: -O2 -g -L. -lplugin '-Wl,-rpath,$ORIGIN'
// build callers-O0: -O0 -g -L. -lplugin '-Wl,-rpath,$ORIGIN'
// build callers-twin: -O1 -g -L. -lplugin '-Wl,-rpath,$ORIGIN'
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define OPAQUE __attribute__((noipa)) static

struct span {
	long start, end;
};

int plugin_add(int amount);
extern int plugin_total;
static volatile long depth_reached;

OPAQUE int leaf(int number)
{
	return -number;
}

OPAQUE int middle(int number)
{
	return leaf(number) + 1;
}

OPAQUE int outer(int number)
{
	return middle(number) + leaf(number + 1) + 1;
}

static inline __attribute__((always_inline)) int doubled(int number)
{
	return leaf(number) * 2;
}

OPAQUE long factorial(long number)
{
	depth_reached++;
	long rest = number > 1 ? factorial(number - 1) : 1;
	__asm__ volatile("" : "+r"(rest));
	return number * rest;
}

OPAQUE struct span widen(struct span span)
{
	do
		span.end++;
	while (span.end % 4);
	return span;
}

OPAQUE int retry(int tries)
{
again:
	leaf(1000 + tries);
	if (--tries)
		goto again;
	return tries;
}

OPAQUE size_t measure(const char *text)
{
	return strlen(text) + 1;
}

int main(int count, char **arguments)
{
	(void)arguments;
	if (count > 1)
		getchar();
	outer(10);
	middle(20);
	doubled(30);
	doubled(40);
	factorial(4);
	widen((struct span){ -1, 1 });
	retry(3);
	measure("measured");
	usleep(1); /* on arm64 the kernel learns the thread pointer only now */
	plugin_total = 200;
	plugin_add(5);
	plugin_add(6);
	return 0;
}
