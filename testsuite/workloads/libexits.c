/* The library of exits.c. */
// build libexits.so: -O2 -g -shared -fPIC
long library_triple(long number);
long library_onward(long number);
long library_apply(long number, long (*function)(long));
long library_chosen(long number);

__attribute__((noipa)) long library_triple(long number)
{
	return 3 * number;
}

__attribute__((noipa)) long library_onward(long number)
{
	return library_triple(number + 1);
}

__attribute__((noipa)) long library_apply(long number, long (*function)(long))
{
	return function(number);
}

static long negate(long number)
{
	return -number;
}

static long (*choose(void))(long)
{
	return negate;
}

long library_chosen(long number) __attribute__((ifunc("choose")));
