// One name in many scopes.  Each SHOW prints what the compiler takes it for there, and scopes.sh
// asks the same of `$limit` at that line.
#include <cstdio>

#define SHOW std::printf("%d %d\n", __LINE__, static_cast<int>(limit))

#ifdef OTHER_UNIT
namespace remote
{
int limit = 20;
}
#else
int limit = 1;

namespace disk
{
int limit = 2;
void report()
{
	SHOW;
}
namespace cache
{
void report()
{
	SHOW;
}
} // namespace cache
struct Plain {
	void report();
};
} // namespace disk

void disk::Plain::report()
{
	SHOW;
}

namespace hidden
{
namespace
{
int limit = 3;
}
void report()
{
	SHOW;
}
} // namespace hidden

namespace versioned
{
inline namespace second
{
int limit = 4;
}
void report()
{
	SHOW;
}
} // namespace versioned

namespace counted
{
enum Bounds {
	limit = -5
};
void report(Bounds)
{
	SHOW;
}
} // namespace counted

namespace remote
{
extern int limit;
void report()
{
	SHOW;
}
} // namespace remote

namespace borrowing
{
using disk::limit;
void report()
{
	SHOW;
}
} // namespace borrowing

namespace outer
{
namespace inner
{
int limit = 6;
}
void report()
{
	using namespace inner;
	SHOW;
}
} // namespace outer

struct Pool {
	static int limit;
	static void report()
	{
		SHOW;
	}
	struct Nested {
		void report()
		{
			SHOW;
		}
	};
};
int Pool::limit = 7;

struct Child : Pool {
	void report()
	{
		SHOW;
	}
};

struct Constant {
	static const int limit = 8;
	void report()
	{
		SHOW;
	}
};

struct Queue {
	int before : 3;
	int limit : 9;
	void report()
	{
		SHOW;
	}
};

struct Shared {
	long limit = 10;
};
struct Derived : virtual Shared {
	void report()
	{
		SHOW;
	}
};

namespace disk
{
void with_lambda()
{
	[] {
		// On a line of its own.
		SHOW;
	}();
}
} // namespace disk

void parameter(int limit)
{
	SHOW;
}

int local_enumerator()
{
	enum Local {
		limit = 12
	} used = limit;
	SHOW;
	return used;
}

int main()
{
	SHOW;
	disk::report();
	disk::cache::report();
	disk::Plain().report();
	hidden::report();
	versioned::report();
	counted::report(counted::limit);
	remote::report();
	borrowing::report();
	outer::report();
	Pool::report();
	Pool::Nested().report();
	Child().report();
	Constant().report();
	Queue{ 1, -9 }.report();
	Derived().report();
	disk::with_lambda();
	parameter(11);
	local_enumerator();
}
#endif
