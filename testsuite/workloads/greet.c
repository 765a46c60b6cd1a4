/* greet [TEXT]: calls greet(TEXT), by default "hello" on its stack, and prints nothing. */
// build greet: -O2 -g -static
void greet(const char *text);

__attribute__((noipa)) void greet(const char *text)
{
	__asm__ volatile("nop" : : "r"(text) : "memory");
}

int main(int count, char **arguments)
{
	char text[] = "hello";
	greet(count > 1 ? arguments[1] : text);
	return 0;
}
