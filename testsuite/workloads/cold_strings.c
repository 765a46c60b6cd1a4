/* cold_strings: calls show() with strings on pages that it has never touched. */
// build cold_strings: -O2 -g -static -D_GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>

enum {
	PAGE = 4096
};

struct entry {
	const char *name;
};

void show(const char *text, const struct entry *entry);

__attribute__((noipa)) void show(const char *text, const struct entry *entry)
{
	__asm__ volatile("nop" : : "r"(text), "r"(entry));
}

/* Maps a file with SIZE bytes at OFFSET.  Its pages are two mappings, so that a fault on one does
 * not bring in the other. */
static const void *cold(const void *bytes, size_t size, off_t offset)
{
	int file = memfd_create("cold", 0);
	if (ftruncate(file, 2 * PAGE) != 0 || pwrite(file, bytes, size, offset) < 0)
		_exit(1);
	char *pages = mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE, file, 0);
	if (mmap(pages + PAGE, PAGE, PROT_READ, MAP_SHARED | MAP_FIXED, file, PAGE) == MAP_FAILED)
		_exit(1);
	return pages + offset;
}

int main(void)
{
	struct entry entry = { cold("behind a pointer", 17, 0) };
	show(cold("across two pages", 17, PAGE - 5), cold(&entry, sizeof(entry), 0));
	return 0;
}
