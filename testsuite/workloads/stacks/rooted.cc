// Creates objects from three call sites, known numbers of times.
#include <cstdlib>

#define FRAME __attribute__((noipa))

namespace js
{
struct Rooted {
	FRAME void registerWithRootLists(int &count)
	{
		count++;
	}
};

template <typename Value> FRAME void construct(Value, int &count)
{
	Rooted().registerWithRootLists(count);
	asm volatile("");
}

struct Parser {
	FRAME void parse(long times, int &count)
	{
		for (long round = 0; round < times; round++)
			construct(1, count);
		for (long round = 0; round < 2 * times; round++)
			construct(1, count);
		for (long round = 0; round < 3 * times; round++)
			construct(1.0, count);
		asm volatile("");
	}
};

// As rustc spells demo::shut_down.
FRAME void shutDown() asm("_ZN4demo9shut_down17h0123456789abcdefE");
void shutDown()
{
	asm volatile("nop");
}
} // namespace js

int main(int, char **arguments)
{
	int count = 0;
	js::Parser().parse(std::atol(arguments[1]), count);
	js::shutDown();
	return count == 0;
}
