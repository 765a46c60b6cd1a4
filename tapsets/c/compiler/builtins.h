/* What a C compiler knows without being told.  The headers beside this one are those that come with
 * a compiler, as far as declarations need them.  All serve @cast(p, "type", "<header>"). */
#define __builtin_offsetof(type, member) ((__SIZE_TYPE__) & ((type *)0)->member)
#define _Pragma(text)
#define __has_include(header) __has_include(header)
#define __has_include_next(header) __has_include_next(header)

typedef __int128 __int128_t;
typedef unsigned __int128 __uint128_t;
