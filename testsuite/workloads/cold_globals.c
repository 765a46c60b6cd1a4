/* Calls visit() in a child, which has none of the pages of these globals. */
#include <sys/wait.h>
#include <unistd.h>

const int constants[40000] = { [30000] = 55 };
long variables[40000] = { [30000] = 66 };

__attribute__((noipa)) static void visit(const int *pointer)
{
	__asm__ volatile("nop" : : "r"(pointer));
}

int main(void)
{
	if (fork())
		wait(NULL);
	else
		visit(&constants[30000]);
	return 0;
}
