/* greet: calls greet("hello") with the text on its stack, and prints nothing. */
// build greet: -O2 -g -static
void greet(const char *text);

__attribute__((noipa)) void greet(const char *text)
{
	__asm__ volatile("nop" : : "r"(text) : "memory");
}

int main(void)
{
	char text[] = "hello";
	greet(text);
	return 0;
}
