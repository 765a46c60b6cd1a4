/* Arrays whose lengths only the running program knows, and bit fields of every layout.  Each SHOW
 * prints a value, and layouts.sh reads the expression in its comment at that line. */
#include <stdio.h>
#include <sys/mman.h>

#define SHOW(value) printf("%d %lld\n", __LINE__, (long long)(value))
#define KEEP(value) ({ __asm__ volatile("" : : "g"(value) : "memory"); })

enum sign {
	MINUS = -1,
	PLUS = 1
};

struct ordinary {
	unsigned char one : 1;
	signed char three : 3;
	int : 0;
	short nine : 9;
	long long wide : 47;
	enum sign sign : 2;
	_Bool flag : 1;
	__int128 huge : 60;
};

struct __attribute__((packed)) packed {
	unsigned char lead : 5;
	long long whole : 64;
	unsigned long long most : 62;
	int crossing : 11;
	int last : 18;
};

#pragma pack(push, 2)
struct halves {
	char lead;
	int crossing : 30;
	long long wide : 61;
};
#pragma pack(pop)

struct __attribute__((ms_struct)) foreign {
	char small : 4;
	int large : 7;
};

__attribute__((noinline)) void fields(struct ordinary *ordinary, struct packed *packed,
				      struct halves *halves, struct foreign *foreign)
{
	SHOW(ordinary->one);    /* $ordinary->one */
	SHOW(ordinary->three);  /* $ordinary->three */
	SHOW(ordinary->nine);   /* $ordinary->nine */
	SHOW(ordinary->wide);   /* $ordinary->wide */
	SHOW(ordinary->sign);   /* $ordinary->sign */
	SHOW(ordinary->flag);   /* $ordinary->flag */
	SHOW(ordinary->huge);   /* $ordinary->huge */
	SHOW(packed->whole);    /* $packed->whole */
	SHOW(packed->most);     /* $packed->most */
	SHOW(packed->crossing); /* $packed->crossing */
	SHOW(packed->last);     /* $packed->last */
	SHOW(halves->crossing); /* $halves->crossing */
	SHOW(halves->wide);     /* $halves->wide */
	SHOW(foreign->large);   /* $foreign->large */
	SHOW(MINUS);            /* $MINUS */
	KEEP(ordinary), KEEP(packed), KEEP(halves), KEEP(foreign);
}

__attribute__((noinline)) void corner(int rows, int columns, short grid[rows][columns][2])
{
	SHOW(grid[rows - 1][1][1]); /* parameter: $grid[$rows - 1][1][1] */
	KEEP(grid), KEEP(rows), KEEP(columns);
}

int main(int count, char **arguments)
{
	int rows = 3 * count, columns = 4 * count;
	short grid[rows][columns][2];
	for (int cell = 0; cell < rows * columns * 2; cell++)
		grid[cell / 2 / columns][cell / 2 % columns][cell % 2] = 100 + cell;
	KEEP(grid);
	SHOW(grid[2][1][1]); /* $grid[2][1][1] */
	corner(rows, columns, grid);
	KEEP(grid), KEEP(rows), KEEP(columns), KEEP(arguments);

	/* The packed one ends where its page does. */
	char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	munmap(pages + 4096, 4096);
	struct packed *packed = (struct packed *)(pages + 4096) - 1;
	*packed = (struct packed){ 21, -0x7123456789abcdef, 0x2fedcba987654321, -1000, -99999 };
	fields(&(struct ordinary){ 1, -3, -200, -0x123456789ab, MINUS, 1, -0x123456789abcde },
	       packed, &(struct halves){ 1, -123456789, -0xfedcba987654321 },
	       &(struct foreign){ 3, -60 });
	return 0;
}
