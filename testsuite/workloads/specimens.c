// Hands inspect() values of many kinds, for the differential cases.
// build specimens: -O0 -g -no-pie
#include <string.h>
#include <sys/sdt.h>
#include <uchar.h>

enum colour {
	RED,
	GREEN = 5,
	BLUE = -2
};

struct record {
	char letter;
	unsigned short count;
	int small : 3;
	enum colour colour;
	const char *name;
	char tag[4];
	long numbers[3];
	struct {
		int x, y;
	} point;
};

int calls = 10;
static char lengthy[700], plain[] = "hello", awkward[] = "a\tb\"c\\\001\377";
static char16_t wide16[] = u"w\u00e9\U0001F600";
static char32_t wide32[] = U"w\u00e9\U0001F600";
static long numbers[] = { -2, 0x0102030405060708 };
static struct record record = { 'r', 65535, -2, GREEN, NULL, "abc", { 1, -2, 3 }, { 7, 8 } };

static int inspect(int number, unsigned char byte, enum colour colour)
{
	int doubled = 2 * number;
	STAP_PROBE3(specimens, middle, number, byte, 7L);
	calls++;
	goto finish;
finish:
	return doubled + colour;
}

int main(void)
{
	/* Writing brings each page in. */
	memset(lengthy, 'x', sizeof(lengthy) - 1);
	plain[0] = 'h', awkward[0] = 'a', wide16[0] = 'w', wide32[0] = 'w';
	numbers[0] = -2, record.name = plain;
	inspect(-3, 200, BLUE);
	return 0;
}
