# shellcheck shell=bash disable=SC2016
# Seeds: each form of operand.
printf %s '-4@%eax 1@%ah 8@%r10 -1@%sil 8f@%xmm0 %rdi' >registers
printf %s '-4@-20(%rbp) 8@(%rax,%rbx,8) 2@table(,%ecx, 4) 8@16+name(%rip)' >memory
printf %s '-4@$-7 8@$0x1ff 8@$name -8@%fs:name@tpoff+8' >others
