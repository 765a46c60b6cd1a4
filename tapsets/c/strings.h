/* Formatting */
#define snprintf(to, size, ...) __put_text(to, size, __kernel_format(__VA_ARGS__))
#define scnprintf(to, size, ...) __append_text(to, size, __kernel_format(__VA_ARGS__))
#define sprintf(to, ...) snprintf(to, INT_MAX, __VA_ARGS__)
#define KERN_EMERG "\0010"
#define KERN_ALERT "\0011"
#define KERN_CRIT "\0012"
#define KERN_ERR "\0013"
#define KERN_WARNING "\0014"
#define KERN_NOTICE "\0015"
#define KERN_INFO "\0016"
#define KERN_DEBUG "\0017"
#define KERN_DEFAULT ""
#define KERN_CONT ""
#define printk(...) __log(__kernel_format(__VA_ARGS__))
static int __log(__text text)
{
	bool has_level = __script(long, "__builtin_byte_at", text, 0) == 1;
	long level = has_level ? __script(long, "__builtin_byte_at", text, 1) - '0' : 4;
	__text line = __script(__text, "__builtin_slice", text, 2 * has_level, MAXSTRINGLEN);
	__script(void, "printk", level, __without_newline(line));
	return __text_length(line);
}
#define pr_emerg(...) printk(KERN_EMERG __VA_ARGS__)
#define pr_alert(...) printk(KERN_ALERT __VA_ARGS__)
#define pr_crit(...) printk(KERN_CRIT __VA_ARGS__)
#define pr_err(...) printk(KERN_ERR __VA_ARGS__)
#define pr_warn(...) printk(KERN_WARNING __VA_ARGS__)
#define pr_notice(...) printk(KERN_NOTICE __VA_ARGS__)
#define pr_info(...) printk(KERN_INFO __VA_ARGS__)
#define pr_debug(...) ((void)0)
static void dump_stack(void) { __script(void, "dump_stack"); }
#define trace_printk(...) __trace(__kernel_format(__VA_ARGS__))
static void __trace(__text text) { __script(void, "ftrace", text); }

/* Characters */
static int isdigit(int c) { return (u8)c >= '0' && (u8)c <= '9'; }
static int isodigit(int c) { return (u8)c >= '0' && (u8)c <= '7'; }
static int isxdigit(int c) { return hex_to_bin(c) >= 0; }
/* The kernel's table is that of Latin-1. */
static int isupper(int c) { return (u8)(c - 'A') < 26 || ((u8)(c - 0xc0) < 31 && (u8)c != 0xd7); }
static int islower(int c) { return (u8)(c - 'a') < 26 || ((u8)c >= 0xdf && (u8)c != 0xf7); }
static int isalpha(int c) { return isupper(c) || islower(c); }
static int isalnum(int c) { return isalpha(c) || isdigit(c); }
static int isspace(int c) { return (u8)(c & 0x7f) == ' ' || (u8)(c - '\t') < 5; }
static int iscntrl(int c) { return (u8)c < ' ' || (u8)c == 0x7f; }
static int isprint(int c) { return (c & 0x7f) >= ' ' && (u8)c != 0x7f; }
static int isgraph(int c) { return isprint(c) && !isspace(c); }
static int ispunct(int c) { return isgraph(c) && !isalnum(c); }
static int isascii(int c) { return (u8)c < 0x80; }
static u8 tolower(u8 c) { return isupper(c) ? c + ('a' - 'A') : c; }
static u8 toupper(u8 c) { return islower(c) ? c - ('a' - 'A') : c; }
static int hex_to_bin(u8 c) { return isdigit(c) ? c - '0' : (u8)((c | 32) - 'a') < 6 ? (c | 32) - 'a' + 10 : -1; }
static const char hex_asc[] = "0123456789abcdef";
#define hex_asc_lo(byte) hex_asc[(byte) & 15]
#define hex_asc_hi(byte) hex_asc[(byte) >> 4 & 15]
static char *bin2hex(char *to, const void *from, size_t size)
{
	for (const u8 *byte = from; size--; byte++) {
		*to++ = hex_asc_hi(*byte);
		*to++ = hex_asc_lo(*byte);
	}
	return to;
}

/* Memory */
static void *memcpy(void *to, const void *from, size_t size)
{
	__copy(to, from, size, __COPY_BYTES);
	return to;
}
static void *memmove(void *to, const void *from, size_t size)
{
	for (size_t done = 0; done < size; done++) {
		size_t index = to < from ? done : size - 1 - done;
		((u8 *)to)[index] = ((const u8 *)from)[index];
	}
	return to;
}
static const char __zeros[512];
static void *memset(void *to, int byte, size_t size)
{
	if (!byte && size <= sizeof(__zeros))
		return memcpy(to, __zeros, size);
	size_t done = 0;
	for (; done + 8 <= size; done += 8)
		*(u64 *)(to + done) = (u8)byte * 0x0101010101010101UL;
	for (; done < size; done++)
		*(u8 *)(to + done) = byte;
	return to;
}
static int memcmp(const void *first, const void *second, size_t size)
{
	for (size_t index = 0; index < size; index++) {
		int difference = ((const u8 *)first)[index] - ((const u8 *)second)[index];
		if (difference)
			return difference;
	}
	return 0;
}
static void *memchr(const void *bytes, int wanted, size_t size)
{
	for (const u8 *byte = bytes; size--; byte++)
		if (*byte == (u8)wanted)
			return (void *)byte;
	return NULL;
}
#define __builtin_memcpy(to, from, size) memcpy(to, from, size)
#define __builtin_memset(to, byte, size) memset(to, byte, size)
#define __builtin_memcmp(first, second, size) memcmp(first, second, size)
static long copy_from_kernel_nofault(void *to, const void *from, size_t size)
{
	return __copy(to, from, size, __COPY_QUIETLY) < 0 ? -EFAULT : 0;
}
#define probe_kernel_read(to, from, size) copy_from_kernel_nofault(to, from, size)
#define get_kernel_nofault(variable, pointer) copy_from_kernel_nofault(&(variable), pointer, sizeof(variable))
#define probe_kernel_address(pointer, variable) get_kernel_nofault(variable, pointer)

/* The memory of the current process */
/* A read by the script's own means is what gets a page faulted in. */
static bool __touch(const void *address) { return __script(long, "__builtin_peek_user", address, 1, -1) >= 0; }
static unsigned long copy_from_user(void *to, const void *from, unsigned long size)
{
	bool is_there = __touch(from) & __touch(from + size - 1);
	return __copy(to, from, size, __COPY_USER | __COPY_QUIETLY) < 0 || !is_there ? size : 0;
}
#define __copy_from_user(to, from, size) copy_from_user(to, from, size)
#define __copy_from_user_inatomic(to, from, size) copy_from_user(to, from, size)
#define copy_from_user_nofault(to, from, size) (copy_from_user(to, from, size) ? -EFAULT : 0)
#define get_user(variable, pointer) ({ __typeof__(*(pointer)) __got; \
	int __failure = copy_from_user_nofault(&__got, pointer, sizeof(__got)); (variable) = __got; __failure; })
#define __get_user(variable, pointer) get_user(variable, pointer)
static long strncpy_from_user(char *to, const char *from, long most)
{
	if (most <= 0)
		return 0;
	long copied = __touch(from) ? __copy(to, from, most, __COPY_USER | __COPY_TEXT | __COPY_QUIETLY) : -1;
	if (copied < 0 || (copied == most && copy_from_user(to + most - 1, from + most - 1, 1)))
		return -EFAULT;
	return to[copied - 1] ? copied : copied - 1;
}
static long strnlen_user(const char *text, long most)
{
	char byte = 1;
	long size = 0;
	while (byte && size <= most)
		if (get_user(byte, text + size++))
			return 0;
	return size;
}
static unsigned long copy_to_user(void *to, const void *from, unsigned long size)
{
	unsigned long done = 0;
	for (; done + 8 <= size; done += 8)
		__script(void, "__builtin_write_user", to + done, *(const long *)(from + done), 8);
	for (; done < size; done++)
		__script(void, "__builtin_write_user", to + done, *(const char *)(from + done), 1);
	return 0;
}
#define __copy_to_user(to, from, size) copy_to_user(to, from, size)
#define put_user(value, pointer) ({ __typeof__(*(pointer)) __put = (value); (int)copy_to_user(pointer, &__put, sizeof(__put)); })
#define __put_user(value, pointer) put_user(value, pointer)
#define access_ok(address, size) ((unsigned long)(address) < TASK_SIZE && (size) <= TASK_SIZE - (unsigned long)(address))

/* Strings */
static size_t strnlen(const char *text, size_t most)
{
	char piece[128];
	for (size_t length = 0;; length += sizeof(piece) - 1) {
		size_t room = most - length < sizeof(piece) ? most - length + 1 : sizeof(piece);
		size_t copied = __copy(piece, text + length, room, __COPY_TEXT);
		if (copied < sizeof(piece))
			return length + copied - 1;
	}
}
static size_t strlen(const char *text) { return strnlen(text, SIZE_MAX); }
static char *strcpy(char *to, const char *from) { return __read_text(to, from, INT_MAX); }
static size_t strlcpy(char *to, const char *from, size_t size)
{
	size_t copied = __copy(to, from, size, __COPY_TEXT);
	return copied < size ? copied - 1 : __text_length(from);
}
static ssize_t __bounded_copy(char *to, const char *from, size_t size)
{
	size_t copied = __copy(to, from, size, __COPY_TEXT);
	return copied && !from[copied - 1] ? copied - 1 : -E2BIG;
}
#define strscpy(to, from, ...) __bounded_copy(to, from, __SECOND(0, ##__VA_ARGS__, sizeof(to)))
static char *strncpy(char *to, const char *from, size_t size)
{
	size_t copied = __copy(to, from, size, __COPY_TEXT);
	if (copied < size)
		memset(to + copied, 0, size - copied);
	else if (size)
		to[size - 1] = from[size - 1];
	return to;
}
static char *strncat(char *to, const char *from, size_t most)
{
	__copy(to + strlen(to), from, most + 1, __COPY_TEXT);
	return to;
}
static char *strcat(char *to, const char *from) { return strncat(to, from, INT_MAX); }
static size_t strlcat(char *to, const char *from, size_t size)
{
	size_t length = strnlen(to, size);
	return length + strlcpy(to + length, from, size - length);
}
static int strncmp(const char *first, const char *second, size_t most)
{
	for (size_t index = 0; index < most; index++) {
		u8 left = first[index], right = second[index];
		if (left != right)
			return left < right ? -1 : 1;
		if (!left)
			break;
	}
	return 0;
}
static int strcmp(const char *first, const char *second) { return strncmp(first, second, SIZE_MAX); }
static int strncasecmp(const char *first, const char *second, size_t most)
{
	for (size_t index = 0; index < most; index++) {
		int left = tolower(first[index]), right = tolower(second[index]);
		if (left != right || !left)
			return left - right;
	}
	return 0;
}
static int strcasecmp(const char *first, const char *second) { return strncasecmp(first, second, SIZE_MAX); }
static char *strnchr(const char *text, size_t most, int wanted)
{
	for (; most--; text++)
		if (*text == (char)wanted)
			return (char *)text;
		else if (!*text)
			break;
	return NULL;
}
static char *strchr(const char *text, int wanted) { return strnchr(text, SIZE_MAX, wanted); }
static char *strchrnul(const char *text, int wanted) { return strchr(text, wanted) ?: (char *)text + strlen(text); }
static char *strrchr(const char *text, int wanted)
{
	const char *last = NULL;
	do
		if (*text == (char)wanted)
			last = text;
	while (*text++);
	return (char *)last;
}
static char *strnstr(const char *text, const char *wanted, size_t most)
{
	size_t length = strlen(wanted);
	for (; most >= length; most--, text++)
		if (!strncmp(text, wanted, length))
			return (char *)text;
		else if (!*text)
			break;
	return NULL;
}
static char *strstr(const char *text, const char *wanted) { return strnstr(text, wanted, SIZE_MAX); }
static size_t __span(const char *text, const char *set, bool is_in)
{
	size_t length = 0;
	while (text[length] && !strchr(set, text[length]) != is_in)
		length++;
	return length;
}
static size_t strspn(const char *text, const char *set) { return __span(text, set, true); }
static size_t strcspn(const char *text, const char *set) { return __span(text, set, false); }
static char *strpbrk(const char *text, const char *set)
{
	text += strcspn(text, set);
	return *text ? (char *)text : NULL;
}
static char *strsep(char **rest, const char *delimiters)
{
	char *token = *rest;
	if (token && (*rest = strpbrk(token, delimiters)))
		*(*rest)++ = 0;
	return token;
}
static char *skip_spaces(const char *text)
{
	while (isspace(*text))
		text++;
	return (char *)text;
}
static char *strim(char *text)
{
	for (size_t length = strlen(text); length && isspace(text[length - 1]);)
		text[--length] = 0;
	return skip_spaces(text);
}
#define strstrip(text) strim(text)
static char *strreplace(char *text, char old, char new)
{
	for (char *cursor = text; *cursor; cursor++)
		if (*cursor == old)
			*cursor = new;
	return text;
}
static bool strstarts(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }
static const char *kbasename(const char *path) { return (strrchr(path, '/') ?: path - 1) + 1; }

/* Numbers in text */
/* Returns the end of the digits, and says whether their value wrapped. */
static const char *__read_digits(const char *text, unsigned int base, u64 *value, bool *wraps)
{
	bool has_prefix = text[0] == '0' && (text[1] | 32) == 'x';
	if (!base)
		base = text[0] != '0' ? 10 : has_prefix && isxdigit(text[2]) ? 16 : 8;
	if (base == 16 && has_prefix)
		text += 2;
	*value = *wraps = 0;
	for (unsigned int digit; (digit = hex_to_bin(*text)) < base; text++) {
		*wraps |= *value > (U64_MAX - digit) / base;
		*value = *value * base + digit;
	}
	return text;
}
static unsigned long simple_strtoul(const char *text, char **end, unsigned int base)
{
	u64 value;
	bool wraps;
	text = __read_digits(text, base, &value, &wraps);
	if (end)
		*end = (char *)text;
	return value;
}
static long simple_strtol(const char *text, char **end, unsigned int base)
{
	bool is_negative = *text == '-';
	unsigned long value = simple_strtoul(text + is_negative, end, base);
	return is_negative ? -value : value;
}
#define simple_strtoull(text, end, base) simple_strtoul(text, end, base)
#define simple_strtoll(text, end, base) simple_strtol(text, end, base)
static int __parse_number(const char *text, unsigned int base, void *result, size_t size, bool is_signed)
{
	u64 value;
	bool wraps, is_negative = is_signed && *text == '-';
	text += is_negative || *text == '+';
	const char *end = __read_digits(text, base, &value, &wraps);
	if (wraps)
		return -ERANGE;
	if (end == text || (end[-1] | 32) == 'x' || end[*end == '\n'])
		return -EINVAL;
	if (value > (U64_MAX >> (64 - 8 * size + is_signed)) + is_negative)
		return -ERANGE;
	value = is_negative ? -value : value;
	memcpy(result, &value, size);
	return 0;
}
#define kstrtoint(text, base, result) __parse_number(text, base, result, 4, true)
#define kstrtouint(text, base, result) __parse_number(text, base, result, 4, false)
#define kstrtol(text, base, result) __parse_number(text, base, result, 8, true)
#define kstrtoul(text, base, result) __parse_number(text, base, result, 8, false)
#define kstrtoll(text, base, result) __parse_number(text, base, result, 8, true)
#define kstrtoull(text, base, result) __parse_number(text, base, result, 8, false)
#define kstrtou8(text, base, result) __parse_number(text, base, result, 1, false)
#define kstrtou16(text, base, result) __parse_number(text, base, result, 2, false)
#define kstrtou32(text, base, result) __parse_number(text, base, result, 4, false)
#define kstrtos32(text, base, result) __parse_number(text, base, result, 4, true)
#define kstrtou64(text, base, result) __parse_number(text, base, result, 8, false)
#define kstrtos64(text, base, result) __parse_number(text, base, result, 8, true)
#define sscanf(text, format, ...) __scan(text, format, (void *[]){ __VA_ARGS__ })
/* Reads one number of at most WIDTH characters into SIZE bytes; returns NULL if there is none. */
static const char *__scan_number(const char *text, size_t width, char kind, void *result, size_t size)
{
	char digits[72], *end;
	int base = kind == 'i' ? 0 : kind == 'o' ? 8 : (kind | 32) == 'x' ? 16 : 10;
	strscpy(digits, text, min(width, sizeof(digits) - 1) + 1);
	bool is_negative = *digits == '-' && (kind == 'd' || kind == 'i');
	if ((unsigned int)hex_to_bin(digits[is_negative]) >= (base ?: 10))
		return NULL;
	long value = simple_strtol(digits, &end, base);
	if (result)
		memcpy(result, &value, size);
	return text + (end - digits);
}
static int __scan(const char *text, const char *format, void **results)
{
	const char *start = text;
	int count = 0;
	for (; *format; format++) {
		if (isspace(*format)) {
			text = skip_spaces(text);
			continue;
		}
		if (*format != '%' || *++format == '%') {
			if (*format != *text++)
				break;
			continue;
		}
		void *result = *format == '*' ? NULL : *results++;
		size_t width = simple_strtoul(format + !result, (char **)&format, 10), size = 4;
		for (; *format == 'h' || (*format | 32) == 'l' || *format == 'z'; format++)
			size = *format == 'h' ? size / 2 : 8;
		char kind = *format;
		if (kind == 'n') {
			*(int *)result = text - start;
			continue;
		}
		if (!strchr("csdiuoxX", kind) || !kind)
			__fail("sscanf has no such conversion");
		if (kind != 'c')
			text = skip_spaces(text);
		if (!*text)
			break;
		width = width ?: kind == 'c' ? 1 : INT_MAX;
		if (kind == 'c' || kind == 's') {
			size_t length = 0;
			while (length < width && text[length] && (kind == 'c' || !isspace(text[length])))
				length++;
			if (result)
				memcpy(result, text, length);
			if (result && kind == 's')
				((char *)result)[length] = 0;
			text += length;
		} else if (!(text = __scan_number(text, width, kind, result, size))) {
			break;
		}
		count += result != NULL;
	}
	return count;
}
