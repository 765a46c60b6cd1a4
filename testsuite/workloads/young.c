/* young: reads a thread-local as soon as it starts, mostly before it has left its processor. */
// build young: -O2 -g -static
__thread long mark = 42;

long look(void);

__attribute__((noipa)) long look(void)
{
	return mark;
}

int main(void)
{
	return look() != 42;
}
