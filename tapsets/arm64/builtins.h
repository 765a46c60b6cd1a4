/* The part of c/compiler/builtins.h that is arm64's own. */
typedef struct {
	void *__stack, *__gr_top, *__vr_top;
	int __gr_offs, __vr_offs;
} __builtin_va_list;
