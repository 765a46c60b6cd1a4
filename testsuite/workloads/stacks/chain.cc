// chain CALLS [remap]: calls mark() with 30 different frames on the stack, and with `remap` changes
// its mappings before each call.
#include <cstdlib>
#include <sys/mman.h>

#define FRAME __attribute__((noipa))

extern "C" FRAME void mark()
{
	asm volatile("nop");
}

template <int Levels> FRAME void descend(long calls, bool remaps)
{
	descend<Levels - 1>(calls, remaps);
	asm volatile("");
}

template <> FRAME void descend<1>(long calls, bool remaps)
{
	while (calls--) {
		if (remaps)
			munmap(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
			       4096);
		mark();
	}
}

// The other five are mark(), main() and those that start it.
int main(int count, char **arguments)
{
	descend<25>(std::atol(arguments[1]), count > 2);
	return 0;
}
