#pragma once
#define __GNUC_VA_LIST
typedef __builtin_va_list __gnuc_va_list, va_list;
