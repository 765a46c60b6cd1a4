#pragma once
typedef _Bool atomic_bool, atomic_flag;
typedef char atomic_char;
typedef unsigned char atomic_uchar;
typedef short atomic_short;
typedef unsigned short atomic_ushort;
typedef int atomic_int, memory_order;
typedef unsigned int atomic_uint;
typedef long atomic_long, atomic_llong, atomic_intptr_t;
typedef unsigned long atomic_ulong, atomic_ullong, atomic_uintptr_t, atomic_size_t;
