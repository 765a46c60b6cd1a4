/* Functions that start with instructions which the kernel misreads.  They are never run. */
	.text
	.globl main, harmless_first, stores_first
	.type harmless_first, @function
harmless_first:
	vpbroadcastb %edi, %ymm17
	vpxor %xmm0, %xmm0, %xmm0
after_vectors:
	mov %edi, %eax
	ret
	.size harmless_first, . - harmless_first

	.type stores_first, @function
stores_first:
	vmovdqu %ymm0, (%rdi)
	ret
	.size stores_first, . - stores_first

table_first:
	.byte 1, 2, 3, 4
	.size table_first, 4

	.type main, @function
main:
	movabs $0x1122334455667788, %rax
	ret
	.size main, . - main
	.section .note.GNU-stack, "", @progbits
