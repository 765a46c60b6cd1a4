/* Types */
typedef _Bool bool;
#define true 1
#define false 0
#define NULL ((void *)0)
typedef unsigned char u8;
typedef unsigned char __u8;
typedef unsigned char uint8_t;
typedef unsigned char u_int8_t;
typedef signed char s8;
typedef signed char __s8;
typedef signed char int8_t;
typedef unsigned short u16;
typedef unsigned short __u16;
typedef unsigned short uint16_t;
typedef unsigned short u_int16_t;
typedef unsigned short __be16;
typedef unsigned short __le16;
typedef signed short s16;
typedef signed short __s16;
typedef signed short int16_t;
typedef unsigned int u32;
typedef unsigned int __u32;
typedef unsigned int uint32_t;
typedef unsigned int u_int32_t;
typedef unsigned int __be32;
typedef unsigned int __le32;
typedef signed int s32;
typedef signed int __s32;
typedef signed int int32_t;
typedef unsigned long u64;
typedef unsigned long __u64;
typedef unsigned long uint64_t;
typedef unsigned long u_int64_t;
typedef unsigned long __be64;
typedef unsigned long __le64;
typedef signed long s64;
typedef signed long __s64;
typedef signed long int64_t;
typedef unsigned long size_t;
typedef unsigned long uintptr_t;
typedef unsigned long ulong;
typedef unsigned long u_long;
typedef unsigned long ino_t;
typedef unsigned long sector_t;
typedef unsigned long blkcnt_t;
typedef unsigned long pgoff_t;
typedef unsigned long phys_addr_t;
typedef unsigned long dma_addr_t;
typedef unsigned long cputime_t;
typedef unsigned long cycles_t;
typedef long ssize_t;
typedef long intptr_t;
typedef long ptrdiff_t;
typedef long off_t;
typedef long loff_t;
typedef long time_t;
typedef long time64_t;
typedef long ktime_t;
typedef long clock_t;
typedef long suseconds_t;
typedef unsigned int uint;
typedef unsigned int u_int;
typedef unsigned int uid_t;
typedef unsigned int gid_t;
typedef unsigned int dev_t;
typedef unsigned int gfp_t;
typedef unsigned int fmode_t;
typedef unsigned int __poll_t;
typedef unsigned int __wsum;
typedef int pid_t;
typedef int key_t;
typedef int clockid_t;
typedef unsigned short ushort;
typedef unsigned short u_short;
typedef unsigned short umode_t;
typedef unsigned short mode_t;
typedef unsigned short sa_family_t;
typedef unsigned short __sum16;
typedef unsigned char u_char;
typedef unsigned char unchar;
typedef void *__sighandler_t;

/* Annotations */
#define __user
#define __kernel
#define __iomem
#define __percpu
#define __rcu
#define __force
#define __bitwise
#define __init
#define __exit
#define __read_mostly
#define __must_check
#define __maybe_unused
#define __always_unused
#define __used
#define __pure
#define __cold
#define __kprobes
#define asmlinkage
#define notrace
#define noinline
#define fallthrough
#define __always_inline inline
#define __packed __attribute__((packed))
#define __aligned(alignment) __attribute__((aligned(alignment)))
#define __printf(format, first)
#define likely(condition) (!!(condition))
#define unlikely(condition) (!!(condition))
#define __builtin_expect(value, expected) ((long)(value))
#define EXPORT_SYMBOL(name)
#define EXPORT_SYMBOL_GPL(name)
#define MODULE_LICENSE(text)
#define MODULE_AUTHOR(text)
#define MODULE_DESCRIPTION(text)

/* The kernel and its configuration
 * Also LINUX_VERSION_CODE, UTS_RELEASE, every CONFIG_ option, MAXSTRINGLEN and the other limits. */
#define __KERNEL__ 1
#define __linux__ 1
#define __GNUC__ 12
#define __LP64__ 1
#define __LITTLE_ENDIAN 1234
#define __LITTLE_ENDIAN_BITFIELD 1
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ 1234
#define KERNEL_VERSION(major, minor, patch) \
	(((major) << 16) + ((minor) << 8) + ((patch) > 255 ? 255 : (patch)))
#define __SECOND(first, second, ...) second
#define __COMMA_IF_1 ,
#define __IS_ONE(value) __IS_ONE_PASTED(value)
#define __IS_ONE_PASTED(value) __IS_ONE_SPLIT(__COMMA_IF_##value)
#define __IS_ONE_SPLIT(comma) __SECOND(comma 1, 0, 0)
#define IS_BUILTIN(option) __IS_ONE(option)
#define IS_MODULE(option) __IS_ONE(option##_MODULE)
#define IS_ENABLED(option) (__IS_ONE(option) || __IS_ONE(option##_MODULE))
#define STAPCONF_TASK_UID 1
#define STAPCONF_LINUX_UIDGID_H 1
#define STAPCONF_DPATH_PATH 1
#define STAPCONF_X86_UNIREGS 1
#define STAPCONF_KTIME_GET_NS 1
#define STAPCONF_TASK_STATE 1

/* Limits */
#define BITS_PER_BYTE 8
#define BITS_PER_LONG 64
#define BITS_PER_LONG_LONG 64
#define U8_MAX 255
#define U16_MAX 65535
#define U32_MAX 4294967295U
#define U64_MAX (~0UL)
#define S32_MAX 2147483647
#define S32_MIN (-S32_MAX - 1)
#define S64_MAX 9223372036854775807
#define S64_MIN (-S64_MAX - 1)
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX (U16_MAX)
#define INT_MAX (S32_MAX)
#define INT_MIN (S32_MIN)
#define UINT_MAX (U32_MAX)
#define LONG_MAX (S64_MAX)
#define LONG_MIN (S64_MIN)
#define ULONG_MAX (U64_MAX)
#define LLONG_MAX (S64_MAX)
#define LLONG_MIN (S64_MIN)
#define ULLONG_MAX (U64_MAX)
#define SIZE_MAX (U64_MAX)

/* Structures */
#define offsetof(type, member) ((size_t)&((type *)0)->member)
#define __builtin_offsetof(type, member) offsetof(type, member)
#define sizeof_field(type, member) sizeof(((type *)0)->member)
#define FIELD_SIZEOF(type, member) sizeof_field(type, member)
#define offsetofend(type, member) (offsetof(type, member) + sizeof_field(type, member))
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define __stringify_1(...) #__VA_ARGS__
#define __stringify(...) __stringify_1(__VA_ARGS__)
#define static_assert(...) _Static_assert(__VA_ARGS__)
#define BUILD_BUG_ON(condition) ((void)sizeof(char[(condition) ? -1 : 1]))
#define BUG() STAP_ERROR("BUG")
#define BUG_ON(condition) do { if (condition) STAP_ERROR("BUG_ON(%s)", #condition); } while (0)
#define WARN_ON(condition) __warn_if(!!(condition), "WARN_ON(" #condition ")")
#define WARN_ON_ONCE(condition) WARN_ON(condition)
static int __warn_if(int holds, __text message)
{
	if (holds)
		__warn(message);
	return holds;
}

/* Errors */
#define ERESTARTSYS 512
#define ERESTARTNOINTR 513
#define ERESTARTNOHAND 514
#define ENOIOCTLCMD 515
#define ERESTART_RESTARTBLOCK 516
#define EPROBE_DEFER 517
#define EOPENSTALE 518
#define EBADHANDLE 521
#define ENOTSYNC 522
#define EBADCOOKIE 523
#define ENOTSUPP 524
#define ETOOSMALL 525
#define ESERVERFAULT 526
#define EBADTYPE 527
#define EJUKEBOX 528
#define EIOCBQUEUED 529
#define MAX_ERRNO 4095
#define IS_ERR_VALUE(value) ((unsigned long)(value) >= (unsigned long)-MAX_ERRNO)
#define IS_ERR(pointer) IS_ERR_VALUE(pointer)
static bool IS_ERR_OR_NULL(const void *pointer) { return !pointer || IS_ERR(pointer); }
#define PTR_ERR(pointer) ((long)(pointer))
#define ERR_PTR(error) ((void *)(long)(error))
#define ERR_CAST(pointer) ((void *)(pointer))
static int PTR_ERR_OR_ZERO(const void *pointer) { return IS_ERR(pointer) ? PTR_ERR(pointer) : 0; }

/* Arithmetic */
#define __CHOOSE(a, order, b) __builtin_choose_expr(__builtin_constant_p((a) order (b)), \
	(a) order (b) ? (a) : (b), \
	({ __auto_type __left = (a); __auto_type __right = (b); __left order __right ? __left : __right; }))
#define min(a, b) __CHOOSE(a, <, b)
#define max(a, b) __CHOOSE(a, >, b)
#define min3(a, b, c) min(min(a, b), c)
#define max3(a, b, c) max(max(a, b), c)
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define clamp(value, low, high) min(max(value, low), high)
#define clamp_t(type, value, low, high) min_t(type, max_t(type, value, low), high)
#define clamp_val(value, low, high) clamp_t(__typeof__(value), value, low, high)
#define abs(value) ({ __auto_type __value = (value); \
	long __signed_value = sizeof(__value) == 4 ? (int)__value : (long)__value; \
	(__typeof__(__builtin_choose_expr(sizeof(__value) == 8, 0L, 0))) \
		(__signed_value < 0 ? -__signed_value : __signed_value); })
#define swap(a, b) do { __typeof__(a) __first = (a); (a) = (b); (b) = __first; } while (0)
#define DIV_ROUND_UP(number, divisor) (((number) + (divisor) - 1) / (divisor))
#define roundup(number, step) (DIV_ROUND_UP(number, step) * (step))
#define rounddown(number, step) ((number) / (step) * (step))
#define round_up(number, step) ALIGN(number, step)
#define round_down(number, step) ALIGN_DOWN(number, step)
#define ALIGN(number, step) (((number) + ((__typeof__(number))(step) - 1)) & ~((__typeof__(number))(step) - 1))
#define ALIGN_DOWN(number, step) ((number) & ~((__typeof__(number))(step) - 1))
#define IS_ALIGNED(number, step) (((number) & ((__typeof__(number))(step) - 1)) == 0)
#define PTR_ALIGN(pointer, step) ((__typeof__(pointer))ALIGN((unsigned long)(pointer), step))
#define upper_32_bits(number) ((u32)((u64)(number) >> 32))
#define lower_32_bits(number) ((u32)(number))
#define do_div(number, divisor) ({ u32 __divisor = (divisor), __remainder = (u64)(number) % __divisor; \
	(number) = (u64)(number) / __divisor; __remainder; })
static u64 div_u64(u64 number, u32 divisor) { return number / divisor; }
static s64 div_s64(s64 number, s32 divisor) { return number / divisor; }
static u64 div64_u64(u64 number, u64 divisor) { return number / divisor; }
static s64 div64_s64(s64 number, s64 divisor) { return number / divisor; }
static u64 div_u64_rem(u64 number, u32 divisor, u32 *remainder)
{
	*remainder = number % divisor;
	return number / divisor;
}
static unsigned long int_sqrt(unsigned long number)
{
	unsigned long root = 0;
	for (unsigned long bit = 1UL << 31; bit; bit >>= 1)
		if ((root | bit) * (root | bit) <= number)
			root |= bit;
	return root;
}
static u32 get_random_u32(void) { return __script(u32, "__builtin_random"); }
#define get_random_int() get_random_u32()
#define prandom_u32() get_random_u32()
static u64 get_random_u64(void) { return (u64)get_random_u32() << 32 | get_random_u32(); }
static void get_random_bytes(void *to, size_t size)
{
	for (size_t index = 0; index < size; index++)
		((u8 *)to)[index] = get_random_u32();
}

/* Bits */
#define BIT(number) (1UL << (number))
#define BIT_ULL(number) BIT(number)
#define _BITUL(number) BIT(number)
#define _BITULL(number) BIT(number)
#define _AC(number, suffix) (number##suffix)
#define GENMASK(high, low) (~0UL << (low) & ~0UL >> (63 - (high)))
#define GENMASK_ULL(high, low) GENMASK(high, low)
#define BITS_TO_LONGS(count) DIV_ROUND_UP(count, 64)
#define DECLARE_BITMAP(name, count) unsigned long name[BITS_TO_LONGS(count)]
static bool test_bit(unsigned long number, const void *words)
{
	return ((const unsigned long *)words)[number / 64] >> number % 64 & 1;
}
static void set_bit(unsigned long number, void *words) { ((unsigned long *)words)[number / 64] |= BIT(number % 64); }
static void clear_bit(unsigned long number, void *words) { ((unsigned long *)words)[number / 64] &= ~BIT(number % 64); }
#define __set_bit(number, words) set_bit(number, words)
#define __clear_bit(number, words) clear_bit(number, words)
static unsigned long find_next_bit(const unsigned long *words, unsigned long count, unsigned long number)
{
	for (; number < count; number = (number | 63) + 1)
		if (words[number / 64] >> number % 64)
			return min(number + __ffs(words[number / 64] >> number % 64), count);
	return count;
}
#define find_first_bit(words, count) find_next_bit(words, count, 0)
#define for_each_set_bit(number, words, count) \
	for ((number) = 0; ((number) = find_next_bit(words, count, number)) < (count); (number)++)
static unsigned int hweight64(u64 word)
{
	word -= word >> 1 & 0x5555555555555555;
	word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
	return (word + (word >> 4) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}
#define hweight8(word) hweight64((u8)(word))
#define hweight16(word) hweight64((u16)(word))
#define hweight32(word) hweight64((u32)(word))
#define hweight_long(word) hweight64(word)
static int fls64(u64 word)
{
	word |= word >> 1;
	word |= word >> 2;
	word |= word >> 4;
	word |= word >> 8;
	word |= word >> 16;
	return hweight64(word | word >> 32);
}
#define fls(word) fls64((u32)(word))
#define __fls(word) (fls64(word) - 1UL)
static unsigned long __ffs(unsigned long word) { return hweight64(~word & (word - 1)); }
static int ffs(unsigned int word) { return word ? __ffs(word) + 1 : 0; }
#define ffz(word) __ffs(~(word))
#define ilog2(number) (fls64(number) - 1)
static bool is_power_of_2(unsigned long number) { return number && !(number & (number - 1)); }
#define roundup_pow_of_two(number) (1UL << fls64((number) - 1))
#define __builtin_popcount(word) ((int)hweight32(word))
#define __builtin_popcountl(word) ((int)hweight64(word))
#define __builtin_popcountll(word) ((int)hweight64(word))
#define __builtin_clz(word) (32 - fls(word))
#define __builtin_clzl(word) (64 - fls64(word))
#define __builtin_clzll(word) (64 - fls64(word))
#define __builtin_ctz(word) ((int)__ffs(word))
#define __builtin_ctzl(word) ((int)__ffs(word))
#define __builtin_ctzll(word) ((int)__ffs(word))
static u32 rol32(u32 word, unsigned int count) { return word << (count & 31) | word >> (-count & 31); }
static u32 ror32(u32 word, unsigned int count) { return rol32(word, -count); }
static u32 hash_32(u32 value, unsigned int bits) { return value * 0x61c88647U >> (32 - bits); }
static u32 hash_64(u64 value, unsigned int bits) { return value * 0x61c8864680b583ebUL >> (64 - bits); }
static u32 __mix(u32 a, u32 b, u32 c)
{
	c = (c ^ b) - rol32(b, 14);
	a = (a ^ c) - rol32(c, 11);
	b = (b ^ a) - rol32(a, 25);
	c = (c ^ b) - rol32(b, 16);
	a = (a ^ c) - rol32(c, 4);
	b = (b ^ a) - rol32(a, 14);
	return (c ^ b) - rol32(b, 24);
}
static u32 __hash_words(u32 a, u32 b, u32 c, u32 seed) { return __mix(a + seed, b + seed, c + seed); }
#define jhash_1word(a, value) __hash_words(a, 0, 0, (value) + 0xdeadbeef + 4)
#define jhash_2words(a, b, value) __hash_words(a, b, 0, (value) + 0xdeadbeef + 8)
#define jhash_3words(a, b, c, value) __hash_words(a, b, c, (value) + 0xdeadbeef + 12)
#define hash_long(value, bits) hash_64(value, bits)
#define hash_ptr(pointer, bits) hash_64((unsigned long)(pointer), bits)

/* Byte order */
#define __SWAP16(x) ((u16)((u16)(x) << 8 | (u16)(x) >> 8))
#define __SWAP32(x) ((u32)(x) << 24 | ((u32)(x) & 0xff00) << 8 | ((u32)(x) >> 8 & 0xff00) | (u32)(x) >> 24)
static u16 __swap16(u16 value) { return __SWAP16(value); }
static u32 __swap32(u32 value) { return __SWAP32(value); }
static u64 swab64(u64 value) { return (u64)__swap32(value) << 32 | __swap32(value >> 32); }
#define swab16(x) __builtin_choose_expr(__builtin_constant_p(x), __SWAP16(x), __swap16(x))
#define swab32(x) __builtin_choose_expr(__builtin_constant_p(x), __SWAP32(x), __swap32(x))
#define ntohs(x) swab16(x)
#define htons(x) swab16(x)
#define ntohl(x) swab32(x)
#define htonl(x) swab32(x)
#define __constant_ntohs(x) swab16(x)
#define __constant_htons(x) swab16(x)
#define __constant_ntohl(x) swab32(x)
#define __constant_htonl(x) swab32(x)
#define __constant_cpu_to_be32(x) swab32(x)
#define __swab16(x) swab16(x)
#define __builtin_bswap16(x) swab16(x)
#define be16_to_cpu(x) swab16(x)
#define cpu_to_be16(x) swab16(x)
#define __be16_to_cpu(x) swab16(x)
#define __cpu_to_be16(x) swab16(x)
#define le16_to_cpu(x) ((u16)(x))
#define cpu_to_le16(x) ((u16)(x))
#define __le16_to_cpu(x) ((u16)(x))
#define __cpu_to_le16(x) ((u16)(x))
#define get_unaligned_le16(pointer) (*(const u16 *)(pointer))
#define get_unaligned_be16(pointer) swab16(get_unaligned_le16(pointer))
#define be16_to_cpup(pointer) get_unaligned_be16(pointer)
#define __swab32(x) swab32(x)
#define __builtin_bswap32(x) swab32(x)
#define be32_to_cpu(x) swab32(x)
#define cpu_to_be32(x) swab32(x)
#define __be32_to_cpu(x) swab32(x)
#define __cpu_to_be32(x) swab32(x)
#define le32_to_cpu(x) ((u32)(x))
#define cpu_to_le32(x) ((u32)(x))
#define __le32_to_cpu(x) ((u32)(x))
#define __cpu_to_le32(x) ((u32)(x))
#define get_unaligned_le32(pointer) (*(const u32 *)(pointer))
#define get_unaligned_be32(pointer) swab32(get_unaligned_le32(pointer))
#define be32_to_cpup(pointer) get_unaligned_be32(pointer)
#define __swab64(x) swab64(x)
#define __builtin_bswap64(x) swab64(x)
#define be64_to_cpu(x) swab64(x)
#define cpu_to_be64(x) swab64(x)
#define __be64_to_cpu(x) swab64(x)
#define __cpu_to_be64(x) swab64(x)
#define le64_to_cpu(x) ((u64)(x))
#define cpu_to_le64(x) ((u64)(x))
#define __le64_to_cpu(x) ((u64)(x))
#define __cpu_to_le64(x) ((u64)(x))
#define get_unaligned_le64(pointer) (*(const u64 *)(pointer))
#define get_unaligned_be64(pointer) swab64(get_unaligned_le64(pointer))
#define be64_to_cpup(pointer) get_unaligned_be64(pointer)
#define get_unaligned(pointer) (*(pointer))
