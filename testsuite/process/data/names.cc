// C++ functions with names and parameters of every kind.
#include <cstdlib>
#include <stdexcept>
#include <string>

#define OPAQUE __attribute__((noinline))

namespace shapes
{
struct Base {
	int id = 7;
	virtual ~Base() = default;
};
struct Coloured {
	short colour = -3;
};
struct Shared {
	long owners = 12;
};
struct Owned : virtual Shared {
};
class Circle : public Base, public Coloured, public Owned
{
	int radius;

      public:
	static int made;
	OPAQUE explicit Circle(int size) : radius(size)
	{
		made++;
	}
	OPAQUE int scale(int factor) const
	{
		return radius * factor;
	}
	OPAQUE int scale(const char *text) const
	{
		return radius * *text;
	}
	OPAQUE int operator[](int index)
	{
		return radius + index;
	}
};
int Circle::made;

template <class Type> OPAQUE Type twice(Type value)
{
	return value + value;
}

namespace
{
inline __attribute__((always_inline)) int folded(int number)
{
	return std::rand() + number;
}
} // namespace
} // namespace shapes

struct Counted {
	long count;
	explicit Counted(long start) : count(start)
	{
	}
	Counted(const Counted &other) : count(other.count + 1)
	{
	}
};

OPAQUE Counted copy(Counted counted, long after, const shapes::Circle &circle)
{
	return Counted(counted.count + after + circle.id);
}

OPAQUE std::string label(int number)
{
	if (number < 0)
		throw std::invalid_argument("negative");
	return std::string(number, 'x');
}

int main(int count, char **)
{
	shapes::Circle circle(count + 4);
	Counted counted(count + 19);
	volatile long sum = circle.scale(count + 1) + circle.scale("a") + circle[count + 2];
	sum += shapes::twice(count + 3) + shapes::twice(count + 4L) + shapes::folded(count + 5);
	sum += copy(counted, count + 8, circle).count + label(count + 2).size();
	return !sum;
}
