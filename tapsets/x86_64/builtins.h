/* The part of c/compiler/builtins.h that is x86-64's own. */
typedef struct {
	unsigned int gp_offset, fp_offset;
	void *overflow_arg_area, *reg_save_area;
} __builtin_va_list[1];
